#include "common/cli.h"

#include "base/size.h"
#include "common/text.h"

#include <getopt.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define HELP_COLUMN 22
/* What getopt_long() returns for entry 0 of a table: past every character. */
#define FIRST_CODE 256

static const char *command_name = "";

static void complain(const char *format, va_list arguments)
{
	fflush(stdout);
	fprintf(stderr, "kfdrt%s%s: ", command_name[0] ? " " : "",
		command_name);
	vfprintf(stderr, format, arguments);
	putc('\n', stderr);
}

int cli_fail(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	complain(format, arguments);
	va_end(arguments);
	return EXIT_FAILURE;
}

void cli_misuse(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	complain(format, arguments);
	va_end(arguments);
	fprintf(stderr, "See `kfdrt %s --help`.\n", command_name);
	exit(EXIT_USAGE);
}

void *cli_need(void *allocation)
{
	if (!allocation)
		exit(cli_fail("out of memory"));
	return allocation;
}

bool cli_number(const char *text, uint64_t *value)
{
	return kfdrt_parse_size(text, value);
}

static void print_option(const struct cli_option *option)
{
	int width = printf("  --%s %s", option->name,
			   option->argument ? option->argument : "");

	if (width >= HELP_COLUMN ||
	    HELP_COLUMN + strlen(option->help) > TEXT_COLUMNS) {
		putchar('\n');
		text_wrap(stdout, HELP_COLUMN, option->help);
	} else {
		printf("%*s%s\n", HELP_COLUMN - width, "", option->help);
	}
}

static _Noreturn void print_help(const struct cli_command *command)
{
	printf("usage: kfdrt %s %s\n\n", command_name, command->usage);
	text_wrap(stdout, 0, command->about);
	putchar('\n');
	for (const struct cli_option *o = command->options; o->name; o++)
		print_option(o);
	print_option(&(struct cli_option){ .name = "help",
					   .help = "print this text" });
	if (command->notes) {
		putchar('\n');
		text_wrap(stdout, 0, command->notes);
	}
	exit(EXIT_SUCCESS);
}

static void store_number(const struct cli_option *option, const char *text)
{
	uint64_t max = option->max ? option->max : UINT64_MAX;

	if (cli_number(text, option->number) &&
	    *option->number >= option->min && *option->number <= max)
		return;
	if (option->max)
		cli_misuse("--%s is \"%s\"; use a whole number from %" PRIu64
			   " to %" PRIu64,
			   option->name, text, option->min, max);
	cli_misuse("--%s is \"%s\"; use a whole number from %" PRIu64
		   " up, below 2^64",
		   option->name, text, option->min);
}

static void store_words(const struct cli_option *option, char *text)
{
	struct cli_list *list = option->list;
	size_t before = list->count;
	const char *word;

	while ((word = strtok_r(text, ", ", &text))) {
		if (list->count == COUNT_OF(list->words))
			cli_misuse("--%s takes at most %zu names", option->name,
				   list->count);
		list->words[list->count++] = word;
	}
	if (list->count == before)
		cli_misuse("--%s is empty", option->name);
}

static void store(const struct cli_option *option, char *text)
{
	if (option->flag)
		*option->flag = true;
	else if (option->text)
		*option->text = text;
	else if (option->number)
		store_number(option, text);
	else
		store_words(option, text);
}

static _Noreturn void refuse_option(int code, const char *word)
{
	if (code == ':')
		cli_misuse("%s needs a value", word);
	if (optopt >= FIRST_CODE)
		cli_misuse("%.*s takes no value", (int)strcspn(word, "="),
			   word);
	if (optopt)
		cli_misuse("there is no option -%c", optopt);
	cli_misuse("there is no option %s", word);
}

int cli_parse(const struct cli_command *command, int argc, char **argv)
{
	struct option longs[CLI_MAX_OPTIONS + 2] = { { .name = "help",
						       .val = 'h' } };
	const struct cli_option *options = command->options;
	const char *shorts = command->operands_end_options ? "+:h" : ":h";
	int code;

	command_name = argv[0];
	for (int i = 0; i < CLI_MAX_OPTIONS && options[i].name; i++)
		longs[i + 1] = (struct option){
			.name = options[i].name,
			.has_arg = options[i].flag ? no_argument
						   : required_argument,
			.val = FIRST_CODE + i,
		};
	optind = 0;
	while ((code = getopt_long(argc, argv, shorts, longs, NULL)) != -1) {
		if (code == 'h')
			print_help(command);
		if (code < FIRST_CODE)
			refuse_option(code, argv[optind - 1]);
		store(&options[code - FIRST_CODE], optarg);
	}
	if (argc - optind < command->min_operands)
		cli_misuse("usage: kfdrt %s %s", command_name, command->usage);
	if (argc - optind > command->max_operands)
		cli_misuse("\"%s\" was not expected",
			   argv[optind + command->max_operands]);
	return optind;
}
