/* kfdrt bench: its options, and the choice among its three jobs. */
#include "bench/cpu.h"
#include "bench/host_cost.h"
#include "commands.h"

#include <stdlib.h>
#include <strings.h>

bool is_selected(const struct cli_list *list, const char *word)
{
	for (size_t i = 0; i < list->count; i++)
		if (!strcasecmp(list->words[i], word))
			return true;
	return !list->count;
}

int cmd_bench(int argc, char **argv)
{
	static struct settings settings = { .timeout = 600 };
	bool json = false, csv = false, host_cost = false;
	uint64_t cpu = UINT64_MAX;
	const struct cli_option options[] = {
		{ "host-cost", NULL, "measure what calls cost the CPU",
		  .flag = &host_cost },
		{ "against", "LIB",
		  "run the same work through this libamdhip64 too",
		  .text = &settings.against },
		{ "only", "NAME,...", "these figures alone",
		  .list = &settings.only },
		{ "engine", "NAME,...", "shader or sdma",
		  .list = &settings.engines },
		{ "runs", "N", "repeats of each", .number = &settings.runs,
		  .min = 1, .max = 1000 },
		{ "cpu", "N", "the CPU to run on", .number = &cpu,
		  .max = 1023 },
		{ "quick", NULL, "a short run", .flag = &settings.quick },
		{ "json", NULL, "print JSON", .flag = &json },
		{ "csv", NULL, "print CSV", .flag = &csv },
		{ NULL },
	};
	const struct cli_command command = {
		.usage = "[OPTION]...",
		.about = "Measure what calls cost the CPU.",
		.options = options
	};
	char cause[CAUSE_SIZE];

	cli_parse(&command, argc, argv);
	settings.format = json ? OUTPUT_JSON : csv ? OUTPUT_CSV : OUTPUT_TABLE;
	if (!machine_describe(&settings, cause))
		return cli_fail("%s", cause);
	settings.cpu = cpu != UINT64_MAX
			       ? (int)cpu
			       : cpu_next(0, settings.machine.gpu.numa_node);
	return bench_host_cost(&settings);
}
