/*
 * A streaming JSON writer. Every call takes the member's key, which is NULL for
 * an array's element and for the outermost value. Closing the outermost value
 * ends the line. Write errors stay in the FILE, for the caller to check once.
 */
#ifndef KFDRT_TOOLS_JSON_H
#define KFDRT_TOOLS_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

/* Start as { .out = file }. Nesting is at most 64 deep. */
struct json {
	FILE *out;
	unsigned int depth;
	uint64_t arrays; /* bit i: level i is an array */
	bool filled; /* the innermost level has a member */
};

void json_object(struct json *json, const char *key);
void json_array(struct json *json, const char *key);
void json_end(struct json *json);

/* Open a command's output, an object that starts with a format and version. */
void json_document(struct json *json, const char *format, unsigned int version);

/*
 * Any bytes are safe: what is not UTF-8 becomes U+FFFD, and '<', '>' and '&'
 * are escaped, so that the output may stand in a page's script. NULL is null.
 */
void json_string(struct json *json, const char *key, const char *text);

void json_uint(struct json *json, const char *key, uint64_t value);
void json_int(struct json *json, const char *key, int64_t value);
void json_bool(struct json *json, const char *key, bool value);

/* Write nine significant digits. Infinities and NaN become null. */
void json_double(struct json *json, const char *key, double value);

/* Write a string such as "0x1f", as most readers round numbers past 2^53. */
void json_hex(struct json *json, const char *key, uint64_t value);

/* Insert @text, which is one JSON value already. */
void json_raw(struct json *json, const char *key, const char *text);

#endif
