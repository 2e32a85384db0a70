/* Text that came from outside, and numbers for people to read. */
#ifndef KFDRT_TOOLS_TEXT_H
#define KFDRT_TOOLS_TEXT_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

#define TEXT_COLUMNS 80

/* The length of the UTF-8 character that @text starts with; 0 if it is none. */
size_t text_utf8_length(const char *text);

/* Replace control characters and stray bytes, which steer terminals, by '?'. */
void text_make_printable(char *text);

/* Add to the string in @text, cutting it short at @size. */
void text_append(char *text, size_t size, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/* Print @text as lines of at most 80 columns, each after @indent spaces. */
void text_wrap(FILE *out, int indent, const char *text);

/* As text_wrap(), with @label in the first indent and @text made printable. */
void text_print_labelled(FILE *out, const char *label, int indent,
			 const char *text);

static inline const char *text_plural(uint64_t count)
{
	return count == 1 ? "" : "s";
}

/* This is returned by value, so text_bytes(n).text can be passed to printf. */
struct short_text {
	char text[24];
};

/* "512 B", "4 KiB", "1.5 GiB" */
struct short_text text_bytes(uint64_t bytes);

/* "740 ns", "12.3 us", "1.50 s" */
struct short_text text_duration(double ns);

#endif
