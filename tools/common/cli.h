/* A subcommand's options as one table, which also gives its --help. */
#ifndef KFDRT_TOOLS_CLI_H
#define KFDRT_TOOLS_CLI_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define EXIT_USAGE 2

#define CLI_MAX_OPTIONS 48

/* Set one of flag, text, number and list. A table ends with a NULL name. */
struct cli_option {
	const char *name;
	const char *argument; /* its name in the help; NULL for a flag */
	const char *help;
	bool *flag;
	const char **text;
	uint64_t *number; /* written as for cli_number() */
	uint64_t min, max; /* of a number; a max of 0 means none */
	struct cli_list *list;
};

/* Words from an option that may be repeated, each time as "a,b,c". */
struct cli_list {
	const char *words[64];
	size_t count;
};

struct cli_command {
	const char *usage; /* what follows the subcommand's name */
	const char *about; /* printed above the options */
	const char *notes; /* printed below them, or NULL */
	const struct cli_option *options;
	int min_operands, max_operands;
	bool operands_end_options; /* as when they are a command to run */
};

/*
 * Read the options. --help and a mistake print their message and exit.
 * Return: the index in @argv of the first operand.
 */
int cli_parse(const struct cli_command *command, int argc, char **argv);

/* Parse "4096", "0x1000", "4K" or "4 KiB". K, M, G and T are powers of 1024. */
bool cli_number(const char *text, uint64_t *value);

/* Print "kfdrt COMMAND: message" on stderr. Return: EXIT_FAILURE. */
int cli_fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Print such a message, point to --help, and exit with EXIT_USAGE. */
_Noreturn void cli_misuse(const char *format, ...)
	__attribute__((format(printf, 1, 2)));

/* Return @allocation. If it is NULL, report the lack of memory and exit. */
void *cli_need(void *allocation) __attribute__((returns_nonnull));

#endif
