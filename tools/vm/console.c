#include "vm/console.h"

#include "common/text.h"
#include "vm/host.h"
#include "vm/layout.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define CONTEXT_LINES 4

/* How the kernel's reports of its own faults begin. */
static const char *const complaints[] = {
	"------------[ cut here ]",
	"WARNING: ",
	"BUG: ",
	"kernel BUG at ",
	"Oops: ",
	"general protection fault",
	"UBSAN: ",
	"Kernel panic - ",
	"watchdog: BUG: ",
};

void console_open(struct console *console, const struct vm_options *options)
{
	console->verbose = options->verbose;
	if (!options->console)
		return;
	console->copy = fopen(options->console, "we");
	host_need(console->copy ? 0 : -1, options->console);
}

/* Skip the time, and the caller that some kernels add: "[ 1.5][ T1] ". */
static const char *message_of(const char *line)
{
	while (*line == '[' && strchr(line, ']'))
		line = strchr(line, ']') + 1;
	return line + strspn(line, " ");
}

static bool is_complaint(const char *message)
{
	for (size_t i = 0; i < COUNT_OF(complaints); i++)
		if (!strncmp(message, complaints[i], strlen(complaints[i])))
			return true;
	return false;
}

static void add_to_report(struct console *console, const char *line)
{
	if (console->report_lines < CONSOLE_REPORT_LINES)
		memcpy(console->report[console->report_lines++], line,
		       CONSOLE_LINE_SIZE);
}

/* Start the report with the preceding lines, which often hold the cause. */
static void start_report(struct console *console)
{
	console->complained = true;
	for (size_t i = console->lines - min_u64(console->lines, CONTEXT_LINES);
	     i < console->lines; i++)
		add_to_report(console, console->tail[i % CONSOLE_TAIL_LINES]);
}

static void take_line(struct console *console)
{
	char *line = console->line;

	line[console->length] = '\0';
	console->length = 0;
	text_make_printable(line);
	if (strstr(line, CONSOLE_END)) {
		console->ended = true;
		return;
	}
	if (console->copy)
		fprintf(console->copy, "%s\n", line);
	if (console->verbose)
		fprintf(stderr, "%s\n", line);
	if (!console->complained && is_complaint(message_of(line)))
		start_report(console);
	memcpy(console->tail[console->lines++ % CONSOLE_TAIL_LINES], line,
	       CONSOLE_LINE_SIZE);
	if (console->complained)
		add_to_report(console, line);
}

bool console_read(struct console *console, int fd)
{
	char bytes[4096];
	ssize_t got;
	bool open;

	while ((got = read(fd, bytes, sizeof(bytes))) > 0)
		for (ssize_t i = 0; i < got; i++) {
			if (bytes[i] != '\r' && bytes[i] != '\n')
				console->line[console->length++] =
					bytes[i] == '\t' ? ' ' : bytes[i];
			if (bytes[i] == '\n' ||
			    console->length == CONSOLE_LINE_SIZE - 1)
				take_line(console);
		}
	open = got < 0 && errno == EAGAIN;
	if (!open && console->length)
		take_line(console);
	if (console->copy)
		fflush(console->copy);
	return open;
}

void console_show(const struct console *console)
{
	size_t first =
		console->lines - min_u64(console->lines, CONSOLE_TAIL_LINES);

	if (console->verbose)
		return;
	for (size_t i = 0; i < console->report_lines; i++)
		fprintf(stderr, "  %s\n", console->report[i]);
	for (size_t i = first; !console->report_lines && i < console->lines;
	     i++)
		fprintf(stderr, "  %s\n",
			console->tail[i % CONSOLE_TAIL_LINES]);
}

bool console_close(struct console *console)
{
	bool whole = !console->copy || !ferror(console->copy);

	return (!console->copy || !fclose(console->copy)) && whole;
}
