/* kfdrt selftest: its options, and the rounds of a soak. */
#include "commands.h"

#include "common/child.h"
#include "common/system.h"
#include "selftest/climb.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_BLOCKS 4096
#define SMALL_BLOCKS 64
#define MAX_BLOCKS (1 << 20)
#define MAX_TIMEOUT 86400

struct request {
	struct cli_list gpus;
	const char *timeout;
	uint64_t soak, seed;
	bool list, tap, json;
};

static volatile sig_atomic_t interrupted;
static pid_t climber;

/* The parent goes on to print its summary. A rung's process dies at once. */
static void stop_climbing(int number)
{
	interrupted = 1;
	if (getpid() == climber)
		return;
	signal(number, SIG_DFL);
	raise(number);
}

static void check_patterns(const struct cli_list *list)
{
	for (size_t i = 0; i < list->count; i++)
		if (!pattern_is_known(list->words[i]))
			cli_misuse(
				"no rung is called \"%s\"; --list shows them",
				list->words[i]);
}

static void settle_options(struct climb *climb, const struct request *request)
{
	struct settings *settings = &climb->settings;
	char *end;

	settings->timeout = strtod(request->timeout, &end);
	if (*end ||
	    !(settings->timeout > 0 && settings->timeout <= MAX_TIMEOUT))
		cli_misuse(
			"--timeout is \"%s\"; use seconds, such as 0.5 or 60, up to %d",
			request->timeout, MAX_TIMEOUT);
	if (request->tap && request->json)
		cli_misuse("choose --tap or --json");
	if (request->tap || request->json)
		climb->output.format = request->tap ? FORMAT_TAP : FORMAT_JSON;
	if (!settings->blocks)
		settings->blocks =
			settings->small ? SMALL_BLOCKS : DEFAULT_BLOCKS;
	if (!settings->dumps)
		settings->dumps = system_temporary_folder();
	else if (access(settings->dumps, W_OK | X_OK))
		cli_misuse("--dumps %s: %s", settings->dumps, strerror(errno));
	check_patterns(&climb->only);
	check_patterns(&climb->skip);
}

static uint64_t choose_gpus(const struct cli_list *list, int count)
{
	uint64_t chosen = 0, gpu;

	for (size_t i = 0; i < list->count; i++) {
		if (!cli_number(list->words[i], &gpu) ||
		    gpu >= (uint64_t)(count ? count : KFDRT_MAX_DEVICES))
			cli_misuse(
				"there is no GPU \"%s\"; `kfdrt info` lists them",
				list->words[i]);
		chosen |= (uint64_t)1 << gpu;
	}
	return chosen ? chosen : UINT64_MAX >> (64 - (count ? count : 1));
}

static int run_rounds(struct climb *climb, const struct request *request)
{
	struct output *output = &climb->output;
	double start = clock_seconds();
	uint64_t gpus, seed = request->seed;

	climb->machine = survey_machine(&climb->settings);
	gpus = choose_gpus(&request->gpus, climb->machine->count);
	/* With no GPU, run the open rung whatever was chosen: it says why. */
	if (!climb->machine->count)
		climb->only.count = climb->skip.count = 0;
	climber = getpid();
	signal(SIGINT, stop_climbing);
	signal(SIGTERM, stop_climbing);
	output_start(output, &climb->settings);
	do {
		for (uint64_t left = gpus; left && !interrupted;
		     left &= left - 1)
			climb_gpu(climb, __builtin_ctzll(left), seed);
		output->rounds += !interrupted;
		if (request->soak && !interrupted)
			output_round(output, seed, clock_seconds() - start);
		output->failures_only = true;
		seed++;
	} while (!interrupted && !output->counts[STATUS_FAIL] &&
		 output->counts[STATUS_PASS] &&
		 clock_seconds() - start < (double)request->soak);
	output_end(output, clock_seconds() - start);

	if (output->counts[STATUS_FAIL])
		return EXIT_FAILURE;
	if (!output->rounds)
		return cli_fail("interrupted");
	if (!output->counts[STATUS_PASS])
		return cli_fail(
			climb->skip.count
				? "none of the chosen rungs ran: --skip left them out, or they cannot run on this machine"
				: "none of the chosen rungs can run on this machine");
	return EXIT_SUCCESS;
}

int cmd_selftest(int argc, char **argv)
{
	struct request request = { .timeout = "10", .seed = 1 };
	struct climb climb = { .settings.stop = &interrupted };
	const struct cli_option options[] = {
		{ "list", NULL, "list the rungs", .flag = &request.list },
		{ "only", "RUNG,...",
		  "run only these rungs; * and ? match as in a shell",
		  .list = &climb.only },
		{ "skip", "RUNG,...", "leave these rungs out",
		  .list = &climb.skip },
		{ "gpu", "N,...", "test only these GPUs",
		  .list = &request.gpus },
		{ "safe", NULL, "run in safe mode",
		  .flag = &climb.settings.safe },
		{ "timeout", "SECONDS",
		  "wait this long for the GPU at a time (10)",
		  .text = &request.timeout },
		{ "soak", "SECONDS",
		  "repeat with new seeds for this long, or until a failure",
		  .number = &request.soak },
		{ "seed", "N", "seed the random data and shapes (1)",
		  .number = &request.seed, .max = UINT32_MAX },
		{ "blocks", "N",
		  "move this many 4 KiB blocks in the kv rungs (4096)",
		  .number = &climb.settings.blocks, .min = 1,
		  .max = MAX_BLOCKS },
		{ "small", NULL, "move little data, for slow emulators",
		  .flag = &climb.settings.small },
		{ "dumps", "DIR",
		  "write the dumps of hangs and faults here ($TMPDIR)",
		  .text = &climb.settings.dumps },
		{ "tap", NULL, "print TAP", .flag = &request.tap },
		{ "json", NULL, "print JSON", .flag = &request.json },
		{ 0 },
	};
	const struct cli_command command = {
		.usage = "[OPTION]...",
		.about =
			"Test each GPU with a series of small tests, called rungs, from opening the device to large batches. Each rung runs in its own process. One that fails is retried in safe mode, to find the option that works around the fault.",
		.notes =
			"Rungs choose their own engines, whatever KFDRT_ENGINE says.\nExit status: 0, or 1 if a rung failed or none ran.",
		.options = options,
	};

	cli_parse(&command, argc, argv);
	settle_options(&climb, &request);
	if (!request.list)
		return run_rounds(&climb, &request);
	output_ladder(climb.output.format);
	return EXIT_SUCCESS;
}
