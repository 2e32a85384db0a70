#include "common/json.h"

#include "common/text.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static void put_quoted(FILE *out, const char *text)
{
	putc('"', out);
	while (*text) {
		unsigned char first = (unsigned char)*text;
		size_t length = text_utf8_length(text);

		if (!length)
			fputs("\\ufffd", out);
		else if (first == '"' || first == '\\')
			fprintf(out, "\\%c", first);
		else if (first == '\n')
			fputs("\\n", out);
		else if (first < ' ' || strchr("<>&\x7f", first))
			fprintf(out, "\\u%04x", first);
		else
			fwrite(text, 1, length, out);
		text += length ? length : 1;
	}
	putc('"', out);
}

static void new_line(const struct json *json)
{
	fprintf(json->out, "\n%*s", (int)(2 * json->depth), "");
}

static void start_value(struct json *json, const char *key)
{
	if (!json->depth)
		return;
	if (json->filled)
		putc(',', json->out);
	json->filled = true;
	new_line(json);
	if (key) {
		put_quoted(json->out, key);
		fputs(": ", json->out);
	}
}

static void open_level(struct json *json, const char *key, bool array)
{
	uint64_t bit = (uint64_t)1 << json->depth;

	start_value(json, key);
	putc(array ? '[' : '{', json->out);
	json->arrays = array ? json->arrays | bit : json->arrays & ~bit;
	json->depth++;
	json->filled = false;
}

void json_object(struct json *json, const char *key)
{
	open_level(json, key, false);
}

void json_array(struct json *json, const char *key)
{
	open_level(json, key, true);
}

void json_end(struct json *json)
{
	json->depth--;
	if (json->filled)
		new_line(json);
	putc(json->arrays >> json->depth & 1 ? ']' : '}', json->out);
	json->filled = true;
	if (!json->depth)
		putc('\n', json->out);
}

void json_document(struct json *json, const char *format, unsigned int version)
{
	json_object(json, NULL);
	json_string(json, "format", format);
	json_uint(json, "version", version);
}

void json_string(struct json *json, const char *key, const char *text)
{
	start_value(json, key);
	if (text)
		put_quoted(json->out, text);
	else
		fputs("null", json->out);
}

void json_uint(struct json *json, const char *key, uint64_t value)
{
	start_value(json, key);
	fprintf(json->out, "%" PRIu64, value);
}

void json_int(struct json *json, const char *key, int64_t value)
{
	start_value(json, key);
	fprintf(json->out, "%" PRId64, value);
}

void json_bool(struct json *json, const char *key, bool value)
{
	json_raw(json, key, value ? "true" : "false");
}

void json_double(struct json *json, const char *key, double value)
{
	start_value(json, key);
	if (isfinite(value))
		fprintf(json->out, "%.9g", value);
	else
		fputs("null", json->out);
}

void json_hex(struct json *json, const char *key, uint64_t value)
{
	start_value(json, key);
	fprintf(json->out, "\"0x%" PRIx64 "\"", value);
}

void json_raw(struct json *json, const char *key, const char *text)
{
	start_value(json, key);
	fputs(text, json->out);
}
