/* kfdrt explain: the plan for a described batch. */
#include "commands.h"
#include "common/json.h"
#include "common/table.h"
#include "common/text.h"
#include "explain/batch.h"

#include <inttypes.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define MAX_GROUPS 64
#define PROFILE_SIZE 4096
/* A staged batch has thousands of steps, which differ in little. */
#define SHOWN_STEPS 24

static const char *const engine_names[] = { "shader", "sdma", "cpu" };

struct total {
	uint64_t steps, packets, bytes;
};

struct plan {
	/* Steps go to @json if it has a file, and otherwise to @table. */
	struct json json;
	struct table table;
	struct total totals[COUNT_OF(engine_names)];
	uint64_t steps, shown;
};

static void write_step(struct json *json, const struct kfdrt_step *step)
{
	json_object(json, NULL);
	json_uint(json, "order", step->order);
	json_string(json, "what", step->what);
	json_string(json, "engine", engine_names[step->engine]);
	if (step->device != KFDRT_HOST)
		json_int(json, "device", step->device);
	if (step->sdma_engine >= 0)
		json_int(json, "sdma_engine", step->sdma_engine);
	json_uint(json, "entries", step->entries);
	json_uint(json, "bytes", step->bytes);
	json_uint(json, "packets", step->packets);
	json_string(json, "why", step->why);
	json_end(json);
}

static void add_row(struct table *table, const struct kfdrt_step *step)
{
	char engine[48] = "";

	if (step->device != KFDRT_HOST)
		text_append(engine, sizeof(engine), "GPU %d ", step->device);
	text_append(engine, sizeof(engine), "%s", engine_names[step->engine]);
	if (step->sdma_engine >= 0)
		text_append(engine, sizeof(engine), " %d", step->sdma_engine);
	table_cell(table, "%u", step->order);
	table_cell(table, "%s", step->what);
	table_cell(table, "%s", engine);
	table_cell(table, "%" PRIu64, step->entries);
	table_cell(table, "%s", text_bytes(step->bytes).text);
	table_cell(table, "%" PRIu64, step->packets);
	table_cell(table, "%s", step->why ? step->why : "");
}

static void take_step(void *context, const struct kfdrt_step *step)
{
	struct plan *plan = context;
	struct total *total = &plan->totals[step->engine];

	total->steps++;
	total->packets += step->packets;
	total->bytes += step->bytes;
	if (plan->json.out)
		write_step(&plan->json, step);
	else if (plan->steps < plan->shown)
		add_row(&plan->table, step);
	plan->steps++;
}

static void print_plan(const struct plan *plan)
{
	table_print(&plan->table, stdout);
	if (plan->steps > plan->shown)
		printf("and %" PRIu64 " more steps, which --all shows\n",
		       plan->steps - plan->shown);
	puts("\nSteps of the same order run side by side. In all:");
	for (size_t i = 0; i < COUNT_OF(engine_names); i++) {
		const struct total *total = &plan->totals[i];

		if (total->steps)
			printf("  %s: %s; steps %" PRIu64 ", packets %" PRIu64
			       "\n",
			       engine_names[i], text_bytes(total->bytes).text,
			       total->steps, total->packets);
	}
}

struct request {
	struct group groups[MAX_GROUPS];
	size_t count;
	uint64_t device;
	bool busy, all, json, profile;
};

struct gpu_setup {
	struct kfdrt_device_info gpu;
	char path[PATH_MAX], profile[PROFILE_SIZE];
};

static void explain_in_text(const struct request *request, kfdrt_stream *stream,
			    struct gpu_setup *setup)
{
	static const char *const headings[] = { ">order", "step",
						"engine", ">entries",
						">bytes", ">packets",
						"why" };
	struct plan plan = {
		.table = { .headings = headings,
			   .columns = COUNT_OF(headings) },
		.shown = request->all ? UINT64_MAX : SHOWN_STEPS,
	};

	plan_groups(stream, request->groups, request->count, take_step, &plan);
	text_make_printable(setup->path);
	printf("On %s stream of GPU %d, %s, with the %s%s:\n\n",
	       request->busy ? "a busy" : "an idle", (int)request->device,
	       setup->gpu.name,
	       setup->path[0] ? "profile " : "built-in profile", setup->path);
	print_plan(&plan);
	table_free(&plan.table);
}

/* Build the document in memory, so that a refused batch does not leave half of
 * one on standard output. */
static void explain_in_json(const struct request *request, kfdrt_stream *stream,
			    const struct gpu_setup *setup)
{
	static struct plan plan;
	static char *text;
	struct json *json = &plan.json;
	size_t size;

	json->out = cli_need(open_memstream(&text, &size));
	json_document(json, "kfdrt-plan", 1);
	json_uint(json, "device", request->device);
	json_string(json, "gpu", setup->gpu.name);
	json_bool(json, "busy", request->busy);
	json_string(json, "profile_file", setup->path[0] ? setup->path : NULL);
	json_string(json, "profile", setup->profile);
	json_array(json, "steps");
	if (request->count)
		plan_groups(stream, request->groups, request->count, take_step,
			    &plan);
	json_end(json);
	json_end(json);
	fclose(json->out);
	fputs(text, stdout);
	free(text);
}

static void parse(int argc, char **argv, struct request *request)
{
	const struct cli_option options[] = {
		{ "gpu", "N", "the stream's GPU; 0 by default",
		  .number = &request->device, .max = KFDRT_MAX_DEVICES - 1 },
		{ "busy", NULL, "plan for a stream that has work pending",
		  .flag = &request->busy },
		{ "all", NULL, "show every step of a long plan",
		  .flag = &request->all },
		{ "show-profile", NULL,
		  "print the profile in force; no group is needed",
		  .flag = &request->profile },
		{ "json", NULL, "print JSON", .flag = &request->json },
		{ .name = NULL },
	};
	const struct cli_command command = {
		.usage = "[OPTION]... GROUP...",
		.about =
			"Show how a batch would run: its engines, its packets, and why. Nothing is copied. Each GROUP describes like entries of the batch, as in count=4096,size=4K,from=pinned,to=device",
		.notes =
			"A group's settings: count=N; size=BYTES, or box=WIDTHxHEIGHT[xDEPTH] with pitch=BYTES (twice the width by default); offset=BYTES from an aligned address; from=KIND[:GPU] (pinned by default) and to=KIND[:GPU] (device). Kinds: device, pinned, registered, lazy, managed, pageable. Its flags: adjacent, swap, indirect-src, indirect-dst, read-in-call, read-any-time, and one of shader, sdma and cpu.",
		.options = options,
		.max_operands = MAX_GROUPS,
	};

	for (int i = cli_parse(&command, argc, argv); i < argc; i++)
		request->groups[request->count++] =
			group_parse(argv[i], (int)request->device);
	if (!request->count && !request->profile)
		cli_misuse("describe a batch, as in count=4096,size=4K");
}

int cmd_explain(int argc, char **argv)
{
	static struct request request;
	static struct gpu_setup setup;
	kfdrt_device *device;
	kfdrt_stream *stream;

	parse(argc, argv, &request);
	explain_check(kfdrt_open((int)request.device, &device));
	explain_check(kfdrt_device_info((int)request.device, &setup.gpu,
					sizeof(setup.gpu)));
	explain_check(kfdrt_get_option("profile", setup.path, PATH_MAX));
	explain_check(
		kfdrt_device_profile(device, setup.profile, PROFILE_SIZE));
	explain_check(kfdrt_stream_create(device, KFDRT_STREAM_LAZY, &stream));
	/* To the planner a held stream is a busy one. */
	if (request.busy)
		explain_check(kfdrt_stream_hold(stream));

	if (request.json) {
		explain_in_json(&request, stream, &setup);
		return EXIT_SUCCESS;
	}
	if (request.count)
		explain_in_text(&request, stream, &setup);
	if (request.profile)
		printf("%s%s", request.count ? "\n" : "", setup.profile);
	return EXIT_SUCCESS;
}
