#include "selftest/output.h"

#include "common/options.h"
#include "common/table.h"
#include "common/text.h"

#include <inttypes.h>
#include <string.h>

#define DETAIL_COLUMN 25
#define NOTE_COLUMN 13

static const char *const status_names[STATUSES] = { "fail", "pass", "skip" };

static const struct {
	const char *name, *text;
} retries[] = {
	[RETRY_FAILS] = { "fails", "It fails in safe mode too." },
	[RETRY_CURED] = { "cured", "It passes in safe mode." },
	[RETRY_PASSES] = { "passes",
			   "It passes when repeated with nothing changed, so the fault comes and goes. Try --soak." },
	[RETRY_INTERRUPTED] = { "interrupted",
				"The retries were interrupted." },
};

static bool is_shown(const struct output *output, const struct outcome *outcome)
{
	return !output->failures_only || outcome->status == STATUS_FAIL;
}

void output_start(struct output *output, const struct settings *settings)
{
	bool safe = settings->safe || option_value("safe");

	if (output->format == FORMAT_TAP)
		puts("TAP version 13");
	if (output->format == FORMAT_TEXT && safe)
		puts("Safe mode is on.");
	if (output->format != FORMAT_JSON)
		return;
	output->json.out = stdout;
	json_document(&output->json, "kfdrt-selftest", 1);
	json_string(&output->json, "library", kfdrt_version());
	json_bool(&output->json, "safe", safe);
	json_array(&output->json, "rungs");
}

void output_gpu(struct output *output, int gpu, const char *name)
{
	if (output->format == FORMAT_JSON || output->failures_only || !name[0])
		return;
	if (output->format == FORMAT_TAP)
		fputs("# ", stdout);
	else if (output->shown)
		putchar('\n');
	printf("GPU %d: %s\n", gpu, name);
}

/* Print one line of a failure. In TAP it is YAML, which takes JSON strings. */
static void note(const struct output *output, const char *key, const char *text)
{
	char label[NOTE_COLUMN + 1];

	if (!text[0])
		return;
	if (output->format == FORMAT_TAP) {
		printf("  %s: ", key);
		json_string(&(struct json){ .out = stdout }, NULL, text);
		putchar('\n');
	} else {
		snprintf(label, sizeof(label), "      %s", key);
		text_print_labelled(stdout, label, NOTE_COLUMN, text);
	}
}

/* A detail that is too long for its line is broken at each semicolon. */
static void print_detail(const char *label, const struct outcome *outcome)
{
	char detail[sizeof(outcome->detail)];
	char *rest = detail;
	const char *part;

	memcpy(detail, outcome->detail, sizeof(detail));
	if (DETAIL_COLUMN + strlen(detail) <= TEXT_COLUMNS ||
	    outcome->status != STATUS_PASS) {
		text_print_labelled(stdout, label, DETAIL_COLUMN, detail);
		return;
	}
	for (; (part = strsep(&rest, ";")); label = "")
		text_print_labelled(stdout, label, DETAIL_COLUMN,
				    part + (part[0] == ' '));
}

static void print_head(const struct output *output, const struct trial *trial,
		       const struct outcome *outcome)
{
	static const char *const labels[STATUSES] = { "FAIL", "ok", "skip" };
	char label[64];

	snprintf(label, sizeof(label), "%-6s%s", labels[outcome->status],
		 trial->name);
	if (outcome->status == STATUS_FAIL && output->failures_only)
		printf("%s on GPU %d, with --seed %" PRIu64 "\n", label,
		       trial->gpu, trial->seed);
	else if (outcome->status == STATUS_FAIL || !outcome->detail[0])
		puts(label);
	else
		print_detail(label, outcome);
}

static void print_tap_head(const struct output *output,
			   const struct trial *trial,
			   const struct outcome *outcome)
{
	char detail[sizeof(outcome->detail)];

	memcpy(detail, outcome->detail, sizeof(detail));
	text_make_printable(detail);
	printf("%sok %" PRIu64 " - gpu%d %s",
	       outcome->status == STATUS_FAIL ? "not " : "", output->shown,
	       trial->gpu, trial->name);
	if (outcome->status == STATUS_FAIL)
		printf("\n  ---\n  seed: %" PRIu64 "\n", trial->seed);
	else if (outcome->status == STATUS_SKIP)
		printf(" # SKIP %s\n", detail);
	else
		printf("%s%s\n", detail[0] ? "\n# " : "", detail);
}

void output_outcome(struct output *output, const struct trial *trial,
		    const struct outcome *outcome)
{
	output->counts[outcome->status]++;
	if (!is_shown(output, outcome) || output->format == FORMAT_JSON)
		return;
	output->shown++;
	if (output->format == FORMAT_TAP)
		print_tap_head(output, trial, outcome);
	else
		print_head(output, trial, outcome);
	if (outcome->status == STATUS_FAIL) {
		note(output, "while", outcome->step);
		note(output, "error", outcome->message);
	}
	fflush(stdout);
}

/* The advised mask must also hold the engines that were excluded earlier. */
static struct cure_text cure_of(const struct trial *trial,
				const struct diagnosis *diagnosis)
{
	struct cure cure = diagnosis->cure;

	if (cure.engines)
		cure.engines |= trial->cure.engines;
	return cure_text(cure);
}

static void write_failure(struct json *json, const struct trial *trial,
			  const struct outcome *outcome,
			  const struct diagnosis *diagnosis)
{
	struct cure_text cure = cure_of(trial, diagnosis);

	json_string(json, "while", outcome->step);
	json_string(json, "error", outcome->message);
	json_int(json, "errno", -outcome->error);
	json_string(json, "cause", diagnosis->cause);
	json_string(json, "retry", retries[diagnosis->retry].name);
	json_string(json, "cure", cure.text[0] ? cure.text : NULL);
	json_string(json, "dump", outcome->dump[0] ? outcome->dump : NULL);
}

static void write_rung(struct json *json, const struct trial *trial,
		       const struct outcome *outcome,
		       const struct diagnosis *diagnosis)
{
	json_object(json, NULL);
	json_string(json, "name", trial->name);
	json_int(json, "gpu", trial->gpu);
	json_string(json, "status", status_names[outcome->status]);
	json_uint(json, "seed", trial->seed);
	json_double(json, "seconds", outcome->seconds);
	if (diagnosis)
		write_failure(json, trial, outcome, diagnosis);
	else
		json_string(json, "detail", outcome->detail);
	if (outcome->status == STATUS_PASS) {
		json_uint(json, "dispatches", outcome->counts.dispatches);
		json_uint(json, "doorbells", outcome->counts.doorbells);
		json_uint(json, "sdma_packets", outcome->counts.sdma_packets);
	}
	json_end(json);
}

void output_diagnosis(struct output *output, const struct trial *trial,
		      const struct outcome *outcome,
		      const struct diagnosis *diagnosis)
{
	if (output->format == FORMAT_JSON && is_shown(output, outcome))
		write_rung(&output->json, trial, outcome, diagnosis);
	if (output->format != FORMAT_JSON && diagnosis) {
		struct cure_text cure = cure_of(trial, diagnosis);

		if (cure.text[0] && output->format == FORMAT_TEXT)
			text_append(cure.text, sizeof(cure.text),
				    " (the rungs below run with it)");
		note(output, "cause", diagnosis->cause);
		note(output, "retry", retries[diagnosis->retry].text);
		note(output, "cure", cure.text);
		if (output->format == FORMAT_TAP) {
			note(output, "dump", outcome->dump);
			puts("  ...");
		} else if (outcome->dump[0]) {
			printf("      dump   kfdrt decode %s\n", outcome->dump);
		}
	}
	fflush(stdout);
}

void output_round(struct output *output, uint64_t seed, double seconds)
{
	fprintf(output->format == FORMAT_JSON ? stderr : stdout,
		"%sRound %u, seed %" PRIu64 ": %" PRIu64
		" passed in %.0f s so far\n",
		output->format == FORMAT_TAP ? "# " : "", output->rounds, seed,
		output->counts[STATUS_PASS], seconds);
	fflush(stdout);
}

static void print_end(const struct output *output, double seconds)
{
	struct cure_text cure = cure_text(output->cure);

	printf("\n%" PRIu64 " passed, %" PRIu64 " failed, %" PRIu64
	       " skipped, in %.1f s.\n",
	       output->counts[STATUS_PASS], output->counts[STATUS_FAIL],
	       output->counts[STATUS_SKIP], seconds);
	if (output->every_engine)
		text_wrap(
			stdout, 0,
			"Every SDMA engine of a GPU failed, so suspect what they share: firmware, doorbells, or the way to host memory.");
	if (cure.text[0])
		printf("To work around %s:\n  export %s\n",
		       output->uncured ? "some of this" : "this", cure.text);
	if (output->counts[STATUS_FAIL])
		puts("`kfdrt report --output FILE` gathers what a bug report needs.");
}

void output_end(struct output *output, double seconds)
{
	struct cure_text cure = cure_text(output->cure);
	struct json *json = &output->json;

	if (output->format == FORMAT_TEXT) {
		print_end(output, seconds);
	} else if (output->format == FORMAT_TAP) {
		printf("1..%" PRIu64 "\n", output->shown);
	} else {
		json_end(json);
		json_uint(json, "passed", output->counts[STATUS_PASS]);
		json_uint(json, "failed", output->counts[STATUS_FAIL]);
		json_uint(json, "skipped", output->counts[STATUS_SKIP]);
		json_uint(json, "rounds", output->rounds);
		json_double(json, "seconds", seconds);
		json_string(json, "cure", cure.text[0] ? cure.text : NULL);
		json_end(json);
	}
}

static void write_ladder(void)
{
	struct json json = { .out = stdout };

	json_document(&json, "kfdrt-ladder", 1);
	json_array(&json, "rungs");
	for (const struct rung *rung = ladder; rung < ladder + ladder_length;
	     rung++) {
		json_object(&json, NULL);
		json_string(&json, "name", rung->name);
		json_bool(&json, "numbered", rung->repetition != ONCE);
		json_string(&json, "about", rung->about);
		json_string(&json, "fallback", rung->fallback);
		json_end(&json);
	}
	json_end(&json);
	json_end(&json);
}

void output_ladder(enum format format)
{
	static const char *const headings[] = { "rung", "what it tests" };
	struct table table = { .headings = headings,
			       .columns = COUNT_OF(headings) };

	if (format == FORMAT_JSON) {
		write_ladder();
		return;
	}
	for (const struct rung *rung = ladder; rung < ladder + ladder_length;
	     rung++) {
		table_cell(&table, "%s%s", rung->name,
			   rung->repetition == ONCE ? "" : "-N");
		table_cell(&table, "%s", rung->about);
	}
	table_print(&table, stdout);
	table_free(&table);
}
