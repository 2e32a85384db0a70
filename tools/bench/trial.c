#include "bench/trial.h"

#include "common/child.h"
#include "common/text.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A log gets a line of progress at the first of these intervals. A terminal is
 * updated for every trial, once the second has passed. */
#define PROGRESS_SECONDS 5.0
#define TERMINAL_PROGRESS_SECONDS 0.5
#define EXIT_SKIPPED 77
#define ERASE_LINE "\r\033[K"

struct call {
	void (*run)(void *context);
	void *context;
};

static bool line_is_open;

/* A trial frees nothing and does not close its runtime, so it ends with
 * _exit(). */
static int make_call(void *context)
{
	const struct call *call = context;

	call->run(call->context);
	fflush(NULL);
	_exit(EXIT_SUCCESS);
}

static __attribute__((format(printf, 2, 0))) _Noreturn void
end_trial(int status, const char *format, va_list arguments)
{
	vfprintf(stderr, format, arguments);
	putc('\n', stderr);
	_exit(status);
}

void trial_fail(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	end_trial(EXIT_FAILURE, format, arguments);
}

void trial_skip(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	end_trial(EXIT_SKIPPED, format, arguments);
}

static const char *last_line(char *text)
{
	size_t length = strlen(text);
	const char *newline;

	while (length && text[length - 1] == '\n')
		text[--length] = '\0';
	newline = strrchr(text, '\n');
	return newline ? newline + 1 : text;
}

bool trial_run(const struct settings *settings, void (*run)(void *context),
	       void *context, char cause[CAUSE_SIZE])
{
	struct call call = { run, context };
	struct child child = { .run = make_call,
			       .context = &call,
			       .timeout = (double)settings->timeout,
			       .capture = true };
	const char *said;

	child_run(&child);
	cause[0] = '\0';
	if (child.status) {
		said = last_line(child.errors);
		if ((child.status != EXIT_FAILURE &&
		     child.status != EXIT_SKIPPED) ||
		    !said[0])
			text_append(cause, CAUSE_SIZE, "it %s%s", child.fate,
				    said[0] ? ": " : "");
		text_append(cause, CAUSE_SIZE, "%s", said);
		text_make_printable(cause);
	}
	free(child.output);
	free(child.errors);
	return !child.status || child.status == EXIT_SKIPPED;
}

void trial_progress(size_t done, size_t total, const char *format, ...)
{
	static double due;
	bool terminal = isatty(STDERR_FILENO);
	double now = clock_seconds();
	va_list arguments;

	if (!due)
		due = now +
		      (terminal ? TERMINAL_PROGRESS_SECONDS : PROGRESS_SECONDS);
	if (now < due)
		return;
	fprintf(stderr, "%s[%zu/%zu] ", terminal ? ERASE_LINE : "", done + 1,
		total);
	va_start(arguments, format);
	vfprintf(stderr, format, arguments);
	va_end(arguments);
	line_is_open = terminal;
	if (!terminal) {
		putc('\n', stderr);
		due = now + PROGRESS_SECONDS;
	}
}

void trial_progress_end(void)
{
	if (line_is_open)
		fputs(ERASE_LINE, stderr);
	line_is_open = false;
}
