/* The kfdrt command: picks a subcommand and runs it. */
#include "commands.h"

#include "common/text.h"

#include <kfdrt.h>
#include <stdlib.h>
#include <string.h>

static const struct command {
	const char *name;
	const char *summary;
	int (*run)(int argc, char **argv);
} commands[] = {
	{ "info", "list the GPUs and their health", cmd_info },
	{ "doctor", "check the machine or a program, and say what to fix",
	  cmd_doctor },
	{ "selftest", "test each part of each GPU", cmd_selftest },
	{ "bench", "measure copies, host costs or a board's crossovers",
	  cmd_bench },
	{ "explain", "show how a batch would run, and why", cmd_explain },
	{ "decode", "print the dump of a hang or fault", cmd_decode },
	{ "report", "gather what a bug report needs in one file", cmd_report },
	{ "run", "run a ROCm program on kfdrt", cmd_run },
	{ "sim", "run a command on simulated GPUs", cmd_sim },
	{ "vm", "run a command on emulated GPUs and the real kernel driver",
	  cmd_vm },
};

static void usage(FILE *out)
{
	fputs("usage: kfdrt COMMAND [OPTION]...\n\n", out);
	for (size_t i = 0; i < COUNT_OF(commands); i++)
		fprintf(out, "  %-10s%s\n", commands[i].name,
			commands[i].summary);
	fputs("\nEach command takes --help. `kfdrt --version` prints the version.\n",
	      out);
}

int run_command(int argc, char **argv)
{
	for (size_t i = 0; i < COUNT_OF(commands); i++)
		if (!strcmp(argv[0], commands[i].name))
			return commands[i].run(argc, argv);
	cli_fail("there is no command \"%s\"", argv[0]);
	usage(stderr);
	return EXIT_USAGE;
}

int main(int argc, char **argv)
{
	int status = EXIT_SUCCESS;

	if (argc < 2) {
		usage(stderr);
		return EXIT_USAGE;
	}
	if (!strcmp(argv[1], "--help") || !strcmp(argv[1], "-h"))
		usage(stdout);
	else if (!strcmp(argv[1], "--version"))
		printf("kfdrt %s\n", kfdrt_version());
	else
		status = run_command(argc - 1, argv + 1);
	if (fflush(stdout) || ferror(stdout))
		return cli_fail("cannot write all of the output");
	return status;
}
