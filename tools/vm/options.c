#include "vm/options.h"

#include "common/cli.h"

#include <inttypes.h>
#include <limits.h>
#include <regex.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_KERNEL "7.2"
#define DEFAULT_TIMEOUT 600
#define DEFAULT_CPUS 2
#define DEFAULT_VRAM (16 * GIB)
#define DEFAULT_NODE_MEMORY (4 * GIB)
#define MAX_CPUS 64
#define MAX_MEMORY (512 * GIB)
#define MAX_TIMEOUT 10000000
#define MAX_SDMA_DELAY 10000

/* Both go on the kernel's command line, which holds 2,048 bytes in all. */
#define MAX_OPTIONS_LENGTH 500

/* For SVM, the kernel keeps a `struct page` of 64 bytes for each VRAM page. */
#define VRAM_PER_BYTE_OF_MEMORY (PAGE / 64)

static bool matches(const char *text, const char *pattern)
{
	regex_t regex;
	bool match;

	if (regcomp(&regex, pattern, REG_EXTENDED | REG_NOSUB))
		return false;
	match = !regexec(&regex, text, 0, NULL, 0);
	regfree(&regex);
	return match;
}

static _Noreturn void list_boards(void)
{
	for (const struct board *board = boards; board->name; board++)
		if (!device_refusal(&(struct device_options){ .board = board,
							      .packages = 1 }))
			printf("%-16s up to %2u GPUs  %s\n", board->name,
			       board->max_packages * board->partitions,
			       board->summary);
	exit(EXIT_SUCCESS);
}

static void choose_board(struct device_options *device, const char *name,
			 uint64_t gpus)
{
	const struct board *board = board_find(name);
	const char *refusal;
	unsigned limit;

	if (!strcmp(name, "list"))
		list_boards();
	if (!board)
		cli_misuse("there is no board \"%s\"; try --board list", name);
	limit = board->max_packages * board->partitions;
	if (gpus > limit)
		cli_misuse("%s takes 1 to %u GPUs, not %" PRIu64, name, limit,
			   gpus);
	if (board->apu && device->vram_size)
		cli_misuse("%s has no VRAM of its own; use --memory", name);
	if (!board->apu && !device->vram_size)
		device->vram_size = DEFAULT_VRAM;
	device->board = board;
	device->packages = (gpus + board->partitions - 1) / board->partitions;
	refusal = device_refusal(device);
	if (refusal)
		cli_misuse("cannot emulate this %s: %s", name, refusal);
}

/* Real machines of several packages are always a hive. */
static void choose_hive(struct vm_options *options, bool no_hive)
{
	struct device_options *device = &options->device;
	bool oopses = device->board->apu && !strcmp(options->kernel, "6.12");

	if (device->hive && no_hive)
		cli_misuse("choose one of --hive and --no-hive");
	if (device->hive && oopses)
		cli_misuse("Linux 6.12 oopses in a hive of %s that has no "
			   "security processor; use " DEFAULT_KERNEL,
			   device->board->name);
	device->hive = device->packages > 1 && !no_hive && !oopses;
}

static void size_machine(struct vm_options *options)
{
	const struct device_options *device = &options->device;
	unsigned nodes = device->board->apu ? device->packages : 1;
	uint64_t overhead =
		device->packages * device->vram_size / VRAM_PER_BYTE_OF_MEMORY;

	options->numa_nodes = nodes;
	if (!options->cpus)
		options->cpus = max_u64(DEFAULT_CPUS, nodes);
	if (options->cpus < nodes)
		cli_misuse("%u packages need --cpus %u or more", nodes, nodes);
	if (!options->memory)
		options->memory = nodes * DEFAULT_NODE_MEMORY + overhead;
	if (options->memory < nodes * GIB)
		cli_misuse("this machine needs --memory %uG or more", nodes);
	options->memory = align_up(options->memory / nodes, 2 * MIB) * nodes;
}

static const char *resolve_kernel(const char *kernel)
{
	const char *path;

	if (matches(kernel, "^[0-9]+\\.[0-9]+$"))
		return kernel;
	path = realpath(kernel, NULL);
	if (!path)
		cli_misuse("--kernel is no series, such as " DEFAULT_KERNEL
			   ", and no path: %s: %m",
			   kernel);
	return path;
}

static void check_texts(const struct vm_options *options)
{
	if (strlen(options->kernel_options) > MAX_OPTIONS_LENGTH ||
	    strlen(options->module_options) > MAX_OPTIONS_LENGTH)
		cli_misuse("--kernel-options and --module-options take at most "
			   "%d characters each",
			   MAX_OPTIONS_LENGTH);
	if (!matches(options->module_options,
		     "^ *([a-zA-Z0-9_]+=[^[:space:]\"]+( +|$))*$"))
		cli_misuse(
			"--module-options is \"%s\"; use NAME=VALUE, with "
			"spaces between several and no space or quote in a value",
			options->module_options);
	if (!matches(options->mirror, "^([a-z+]+:[^[:space:]]+)?$"))
		cli_misuse("--mirror is \"%s\", which is no URL",
			   options->mirror);
}

static char *current_folder(void)
{
	char *folder = realpath(".", NULL);

	if (!folder)
		cli_misuse("cannot name the current folder: %m");
	if (matches(folder, "^/run$|^/(proc|sys|dev)(/|$)") &&
	    !matches(folder, "^/dev/shm(/|$)"))
		cli_misuse("the guest has a %s of its own; start elsewhere",
			   folder);
	return folder;
}

void options_parse(struct vm_options *options, int argc, char **argv)
{
	struct device_options *device = &options->device;
	const char *board = boards[0].name, *seed = NULL;
	uint64_t gpus = 1, sdma_delay = 0;
	bool no_hive = false;
	const struct cli_option table[] = {
		{ "board", "NAME", "mi300a by default; `list` lists the boards",
		  .text = &board },
		{ "gpus", "N",
		  "how many GPUs, or partitions, rounded up to whole packages; "
		  "1 by default",
		  .number = &gpus, .min = 1, .max = MAX_GPUS },
		{ "hive", NULL,
		  "join the packages by xGMI, as is the default where it works",
		  .flag = &device->hive },
		{ "no-hive", NULL, "leave them apart", .flag = &no_hive },
		{ "vram", "SIZE", "of each package; 16G by default",
		  .number = &device->vram_size, .min = DEVICE_MIN_VRAM,
		  .max = DEVICE_MAX_VRAM },
		{ "memory", "SIZE",
		  "of the guest; by default 4G, for each package of an MI300A, "
		  "and a 64th of the VRAM",
		  .number = &options->memory, .min = GIB, .max = MAX_MEMORY },
		{ "cpus", "N", "2 by default, and one for each MI300A at least",
		  .number = &options->cpus, .min = 1, .max = MAX_CPUS },
		{ "kernel", "KERNEL",
		  "a series of Debian's, 6.12 or 7.2 (the default), or the path "
		  "of a build tree, an unpacked package or a vmlinuz",
		  .text = &options->kernel },
		{ "kernel-options", "TEXT", "add to the kernel's command line",
		  .text = &options->kernel_options },
		{ "module-options", "TEXT", "amdgpu's, such as \"noretry=0\"",
		  .text = &options->module_options },
		{ "ftrace", NULL,
		  "let ftrace see amdgpu's functions, which triples the boot time",
		  .flag = &options->ftrace },
		{ "xnack", NULL, "start processes with XNACK on",
		  .flag = &options->xnack },
		{ "hostile", "SEED",
		  "run work as late, reordered and stale as is allowed",
		  .text = &seed },
		{ "sdma-delay", "MS",
		  "start each of the kernel's own SDMA jobs this late",
		  .number = &sdma_delay, .max = MAX_SDMA_DELAY },
		{ "timeout", "SECONDS",
		  "for the boot and the command; 600 by default, 0 for none",
		  .number = &options->timeout, .max = MAX_TIMEOUT },
		{ "trace", "FILE",
		  "write each packet and interrupt as a line of text",
		  .text = &options->trace },
		{ "console", "FILE", "write the kernel's log",
		  .text = &options->console },
		{ "verbose", NULL, "show the kernel's log on stderr",
		  .flag = &options->verbose },
		{ "fetch", NULL, "only fill the cache, for this --kernel",
		  .flag = &options->fetch_only },
		{ "mirror", "URL",
		  "a Debian archive to fetch from, if apt has none",
		  .text = &options->mirror },
		{ 0 },
	};
	const struct cli_command command = {
		.usage = "[OPTION]... -- COMMAND [ARGUMENT]...",
		.about =
			"Run COMMAND in a virtual machine, where Linux's own amdgpu "
			"drives emulated GPUs. It sees this machine's files, and can "
			"change only those in the current folder. A first run fetches "
			"QEMU and the kernel into ~/.cache/kfdrt.",
		.notes =
			"Exit status: that of COMMAND; 124 after the timeout; 125 if "
			"the machine failed, or its kernel warned; 126 or 127 if "
			"COMMAND cannot be run or found.",
		.options = table,
		.max_operands = INT_MAX,
		.operands_end_options = true,
	};

	*options = (struct vm_options){
		.kernel = DEFAULT_KERNEL,
		.kernel_options = "",
		.module_options = "",
		.mirror = "",
		.timeout = DEFAULT_TIMEOUT,
	};
	options->command = argv + cli_parse(&command, argc, argv);
	device->hostile = seed;
	if (seed && !cli_number(seed, &device->seed))
		cli_misuse(
			"--hostile is \"%s\"; use a whole number from 0 to 2^64 - 1",
			seed);
	device->trace = options->trace;
	device->sdma_delay_ms = sdma_delay;
	choose_board(device, board, gpus);
	choose_hive(options, no_hive);
	size_machine(options);
	check_texts(options);
	options->kernel = resolve_kernel(options->kernel);
	if (options->fetch_only && *options->command)
		cli_misuse("--fetch runs no command");
	if (!options->fetch_only && !*options->command)
		cli_misuse("usage: kfdrt vm %s", command.usage);
	options->folder = current_folder();
}
