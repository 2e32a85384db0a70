/* The guest's console: kept, copied, and watched for the kernel's complaints.
 */
#ifndef KFDRT_VM_CONSOLE_H
#define KFDRT_VM_CONSOLE_H

#include "vm/options.h"

#include <stdio.h>

#define CONSOLE_LINE_SIZE 512
#define CONSOLE_TAIL_LINES 80
#define CONSOLE_REPORT_LINES 120

struct console {
	FILE *copy; /* For --console. */
	bool verbose;
	bool ended; /* The guest has written its last line. */

	char line[CONSOLE_LINE_SIZE];
	size_t length;

	/* The latest lines, as a ring. */
	char tail[CONSOLE_TAIL_LINES][CONSOLE_LINE_SIZE];
	size_t lines;

	/* The first oops, BUG or warning, and the lines around it. */
	bool complained;
	char report[CONSOLE_REPORT_LINES][CONSOLE_LINE_SIZE];
	size_t report_lines;
};

/* @console must be zeroed. */
void console_open(struct console *console, const struct vm_options *options);

/* Take all that has arrived on @fd. Return: false at its end. */
bool console_read(struct console *console, int fd);

/* Print the kernel's complaint on stderr or, if it made none, the tail. */
void console_show(const struct console *console);

/* Return: false, with errno set, if the copy is not whole. */
bool console_close(struct console *console);

#endif
