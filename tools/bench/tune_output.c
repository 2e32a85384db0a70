/* A tuning as a profile, with its timings in comments, and as JSON. */
#include "bench/tune.h"
#include "common/text.h"

#include <inttypes.h>
#include <stdlib.h>

static void write_setting(const struct tuned *found, FILE *out)
{
	int ways = found->ways[1] ? 2 : 1;

	if (found->cause[0]) {
		fprintf(out, "\n# %s keeps its built-in value: %s.\n",
			found->key, found->cause);
		return;
	}
	fprintf(out, "\n# %15s", found->varied);
	for (int way = 0; way < ways; way++)
		fprintf(out, " %11s", found->ways[way]);
	for (size_t i = 0; i < found->count; i++) {
		fprintf(out, "\n# %15" PRIu64, found->points[i]);
		for (int way = 0; way < ways; way++)
			fprintf(out, " %11s",
				text_duration(found->times[way][i]).text);
	}
	if (found->value == TUNE_NEVER)
		fprintf(out, "\n%s = never\n", found->key);
	else
		fprintf(out, "\n%s = %" PRIu64 "\n", found->key, found->value);
}

void tuning_write_profile(const void *context, FILE *out)
{
	const struct tuning *tuning = context;
	const struct settings *settings = tuning->settings;

	fprintf(out, "kfdrt-profile 1\n# Measured by %s.\n",
		machine_summary(settings).text);
	fputs("# Times are medians, from the call to the end of the wait.\n",
	      out);
	if (settings->machine.simulated)
		fputs("# SIMULATED: these values say nothing about any board.\n",
		      out);
	fprintf(out, "gpu = %s\n", settings->machine.gpu.name);
	for (size_t i = 0; i < tuning->count; i++)
		write_setting(&tuning->found[i], out);
}

static void write_found(struct json *json, const struct tuned *found)
{
	json_object(json, found->key);
	if (found->cause[0] || found->value == TUNE_NEVER)
		json_string(json, "value", found->cause[0] ? NULL : "never");
	else
		json_uint(json, "value", found->value);
	json_string(json, "skipped", found->cause[0] ? found->cause : NULL);
	json_string(json, "varied", found->varied);
	json_array(json, "points");
	for (size_t i = 0; i < found->count; i++)
		json_uint(json, NULL, found->points[i]);
	json_end(json);
	json_object(json, "times_ns");
	for (int way = 0; way < 2 && found->ways[way]; way++) {
		json_array(json, found->ways[way]);
		for (size_t i = 0; i < found->count; i++)
			json_double(json, NULL, found->times[way][i]);
		json_end(json);
	}
	json_end(json);
	json_end(json);
}

void tuning_print_json(const struct tuning *tuning)
{
	struct json json = { .out = stdout };
	char *text;
	size_t size;
	FILE *profile = cli_need(open_memstream(&text, &size));

	tuning_write_profile(tuning, profile);
	fclose(profile);
	json_document(&json, "kfdrt-tuning", 1);
	machine_write(tuning->settings, &json);
	json_object(&json, "settings");
	for (size_t i = 0; i < tuning->count; i++)
		write_found(&json, &tuning->found[i]);
	json_end(&json);
	json_string(&json, "profile", text);
	json_end(&json);
	free(text);
}
