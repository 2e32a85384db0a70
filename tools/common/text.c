#include "common/text.h"

#include "common/cli.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

size_t text_utf8_length(const char *text)
{
	static const uint32_t smallest[] = { 0, 0, 0x80, 0x800, 0x10000 };
	const unsigned char *bytes = (const unsigned char *)text;
	size_t length;
	uint32_t code;

	if (bytes[0] < 0x80)
		return 1;
	if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
		return 0;
	length = 2 + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
	code = bytes[0] & (0x7fu >> length);
	for (size_t i = 1; i < length; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (bytes[i] & 0x3f);
	}
	if (code < smallest[length] || code > 0x10ffff ||
	    (code >= 0xd800 && code <= 0xdfff))
		return 0;
	return length;
}

void text_make_printable(char *text)
{
	while (*text) {
		const unsigned char *bytes = (const unsigned char *)text;
		size_t length = text_utf8_length(text);

		if (!length || bytes[0] < ' ' || bytes[0] == 0x7f ||
		    (bytes[0] == 0xc2 && bytes[1] < 0xa0))
			*text++ = '?';
		else
			text += length;
	}
}

void text_append(char *text, size_t size, const char *format, ...)
{
	size_t used = strlen(text);
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text + used, size - used, format, arguments);
	va_end(arguments);
}

/* Where to end a line of @room columns. A word or a `command` stays whole. */
static size_t line_length(const char *text, size_t room)
{
	size_t length = 0, at = 0;
	bool quoted = false;

	for (; text[at] && text[at] != '\n'; at++) {
		if (at > room && length)
			return length;
		quoted ^= text[at] == '`';
		if (text[at] == ' ' && !quoted)
			length = at;
	}
	return at > room && length ? length : at;
}

static void wrap(FILE *out, const char *label, int indent, const char *text)
{
	for (; *text; label = "") {
		size_t length = line_length(text, TEXT_COLUMNS - indent);

		fprintf(out, "%-*s%.*s\n", length ? indent : 0, label,
			(int)length, text);
		text += length + (text[length] != '\0');
	}
}

void text_wrap(FILE *out, int indent, const char *text)
{
	wrap(out, "", indent, text);
}

void text_print_labelled(FILE *out, const char *label, int indent,
			 const char *text)
{
	char *copy = cli_need(strdup(text));

	text_make_printable(copy);
	wrap(out, label, indent, copy);
	free(copy);
}

struct short_text text_bytes(uint64_t bytes)
{
	static const char *const units[] = { "B",   "KiB", "MiB", "GiB",
					     "TiB", "PiB", "EiB" };
	unsigned int unit = bytes ? (63 - __builtin_clzll(bytes)) / 10 : 0;
	uint64_t scale = (uint64_t)1 << 10 * unit;
	struct short_text result;

	snprintf(result.text, sizeof(result.text), "%.*f %s",
		 bytes % scale != 0, (double)bytes / (double)scale,
		 units[unit]);
	return result;
}

struct short_text text_duration(double ns)
{
	static const char *const units[] = { "ns", "us", "ms", "s" };
	struct short_text result;
	size_t unit = 0;

	for (; ns >= 999.5 && unit < COUNT_OF(units) - 1; unit++)
		ns /= 1000;
	snprintf(result.text, sizeof(result.text), "%.*f %s",
		 (ns < 99.95) + (ns < 9.995), ns, units[unit]);
	return result;
}
