/* kfdrt bench: its options, and the choice among its four modes. */
#include "bench/cpu.h"
#include "bench/host_cost.h"
#include "bench/job.h"
#include "bench/scaling.h"
#include "bench/trial.h"
#include "commands.h"
#include "common/text.h"

#include <stdlib.h>
#include <strings.h>

#define SIMULATED_SCALE 64
#define MAX_SCALE 4096
#define MAX_RUNS 1000000
#define MAX_CPU 1023
#define NO_CPU UINT64_MAX

/* The options that no other file needs. */
struct choices {
	bool json, csv, list, host_cost, scaling, tune;
	const char *output;
	uint64_t cpu;
};

bool is_selected(const struct cli_list *list, const char *word)
{
	for (size_t i = 0; i < list->count; i++)
		if (!strcasecmp(list->words[i], word))
			return true;
	return !list->count;
}

static void check_words(const char *option, const struct cli_list *list,
			const char *const *names, size_t count)
{
	char known[512] = "";

	for (size_t i = 0; i < count; i++)
		text_append(known, sizeof(known), "%s%s", i ? ", " : "",
			    names[i]);
	for (size_t i = 0; i < list->count; i++) {
		size_t k = 0;

		while (k < count && strcasecmp(list->words[i], names[k]) != 0)
			k++;
		if (k == count)
			cli_misuse("--%s is \"%s\"; choose from %s", option,
				   list->words[i], known);
	}
}

static void check_lists(const struct settings *settings,
			const struct choices *choices)
{
	const char *names[64];
	size_t count = 0;

	while ((names[count] = choices->host_cost ? figure_name(count)
			       : choices->scaling ? scaling_name(count)
						  : shapes[count].name))
		count++;
	check_words("only", &settings->only, names, count);
	if (choices->host_cost)
		check_words("engine", &settings->engines, side_names,
			    SIDE_AGAINST);
	else
		check_words("engine", &settings->engines, engine_names,
			    ENGINE_COUNT);
	check_words("direction", &settings->directions, direction_names, H2H);
	check_words("method", &settings->methods, method_names, METHOD_COUNT);
}

static void refuse_if(bool given, const char *option, const char *mode)
{
	if (given)
		cli_misuse("--%s does not go with --%s", option, mode);
}

static void check_choices(const struct settings *settings,
			  const struct choices *choices)
{
	const char *mode = choices->tune      ? "tune"
			   : choices->scaling ? "scaling"
					      : "host-cost";

	refuse_if(choices->json && choices->csv, "json", "csv");
	if (choices->output && !choices->tune)
		cli_misuse("--output is for the profile of --tune");
	if (choices->tune || choices->host_cost || choices->scaling) {
		refuse_if(settings->html, "html", mode);
		refuse_if(settings->raw, "raw", mode);
		refuse_if(settings->directions.count, "direction", mode);
		refuse_if(settings->methods.count, "method", mode);
	}
	if (choices->tune || choices->scaling) {
		refuse_if(choices->host_cost, "host-cost", mode);
		refuse_if(settings->against, "against", mode);
	}
	if (choices->tune) {
		refuse_if(choices->scaling, "scaling", mode);
		refuse_if(choices->csv, "csv", mode);
		refuse_if(settings->only.count, "only", mode);
		refuse_if(settings->engines.count, "engine", mode);
	}
	refuse_if(choices->host_cost && settings->scale, "scale", mode);
	if (choices->scaling && settings->engines.count > 1)
		cli_misuse("--scaling takes one engine");
	if (choices->cpu != NO_CPU && !cpu_is_allowed((int)choices->cpu))
		cli_misuse("this process may not run on CPU %d",
			   (int)choices->cpu);
	check_lists(settings, choices);
}

static void parse(int argc, char **argv, struct settings *settings,
		  struct choices *choices)
{
	const struct cli_option options[] = {
		{ "quick", NULL, "a few shapes, in a few seconds and 300 MiB",
		  .flag = &settings->quick },
		{ "against", "LIB",
		  "run the same work through this libamdhip64",
		  .text = &settings->against },
		{ "host-cost", NULL, "measure what calls cost the CPU instead",
		  .flag = &choices->host_cost },
		{ "scaling", NULL,
		  "compare costs among 100 and 10,000 objects instead",
		  .flag = &choices->scaling },
		{ "tune", NULL,
		  "measure crossovers and print a profile instead",
		  .flag = &choices->tune },
		{ "output", "FILE", "write that profile to a file",
		  .text = &choices->output },
		{ "list", NULL, "describe the shapes", .flag = &choices->list },
		{ "only", "NAME,...", "these shapes, figures or populations",
		  .list = &settings->only },
		{ "direction", "NAME,...",
		  "h2d, d2h, d2d, peer, registered-h2d, registered-d2h, pageable-h2d, pageable-d2h, pageable-both",
		  .list = &settings->directions },
		{ "method", "NAME,...",
		  "batch, loop (a call for each entry), prepared",
		  .list = &settings->methods },
		{ "engine", "NAME,...", "auto, shader, sdma; cpu only if named",
		  .list = &settings->engines },
		{ "scale", "N", "divide the shapes by N; 64 on the simulator",
		  .number = &settings->scale, .min = 1, .max = MAX_SCALE },
		{ "runs", "N", "runs of each; by default as many as fit 0.2 s",
		  .number = &settings->runs, .min = 1, .max = MAX_RUNS },
		{ "gpu", "N", "the GPU; 0 by default",
		  .number = &settings->device, .max = KFDRT_MAX_DEVICES - 1 },
		{ "cpu", "N", "the CPU to run on; by default one near the GPU",
		  .number = &choices->cpu, .max = MAX_CPU },
		{ "timeout", "SECONDS", "for each measurement; 600 by default",
		  .number = &settings->timeout, .min = 1, .max = 1000000 },
		{ "force", NULL,
		  "take times on the simulator too, meaningless as they are",
		  .flag = &settings->force },
		{ "raw", NULL, "give every sample", .flag = &settings->raw },
		{ "json", NULL, "print JSON", .flag = &choices->json },
		{ "csv", NULL, "print CSV", .flag = &choices->csv },
		{ "html", "FILE", "also write a page of plots",
		  .text = &settings->html },
		{ .name = NULL },
	};
	const struct cli_command command = {
		.usage = "[OPTION]...",
		.about =
			"Time copies by shape, direction and engine, and verify their bytes. Each measurement runs in a process of its own. On the simulator it reports host costs and counts only.",
		.notes =
			"With --host-cost and --scaling, --runs counts the processes that measure each figure, and is 5 by default.\nWith --scaling, the populations are idle, destroyed and pending streams, allocations, batches and graphs. --scale divides them, and is 1 by default. It takes one --engine, by default shader.\nExit status: 0 if every measurement was made, whatever it shows; otherwise 1.",
		.options = options,
	};

	cli_parse(&command, argc, argv);
	check_choices(settings, choices);
	settings->format = choices->json  ? OUTPUT_JSON
			   : choices->csv ? OUTPUT_CSV
					  : OUTPUT_TABLE;
}

static int list_shapes(void)
{
	for (const struct shape *shape = shapes; shape->name; shape++)
		printf("%-15s%s\n", shape->name, shape->about);
	return EXIT_SUCCESS;
}

static void open_other_library(void *context)
{
	const struct settings *settings = context;

	runtime_open_hip(settings->against, (int)settings->device, -1);
}

int cmd_bench(int argc, char **argv)
{
	static struct settings settings = { .timeout = 600 };
	struct choices choices = { .cpu = NO_CPU };
	char cause[CAUSE_SIZE];

	parse(argc, argv, &settings, &choices);
	if (choices.list)
		return list_shapes();
	if ((settings.html && !can_write_file(settings.html)) ||
	    (choices.output && !can_write_file(choices.output)))
		return EXIT_FAILURE;
	if (!machine_describe(&settings, cause))
		return cli_fail("%s", cause);
	if (settings.against &&
	    !trial_run(&settings, open_other_library, &settings, cause))
		return cli_fail("--against: %s", cause);

	/* CPU 0 takes more than its share of interrupts. */
	settings.cpu = choices.cpu == NO_CPU
			       ? cpu_next(0, settings.machine.gpu.numa_node)
			       : (int)choices.cpu;
	if (!settings.scale)
		settings.scale = settings.machine.simulated && !choices.scaling
					 ? SIMULATED_SCALE
					 : 1;
	if (choices.tune)
		return bench_tune(&settings, choices.output);
	if (choices.scaling)
		return bench_scaling(&settings);
	return choices.host_cost ? bench_host_cost(&settings)
				 : bench_copies(&settings);
}
