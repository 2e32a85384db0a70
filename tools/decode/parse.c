/* Reading a dump, which may have been mailed, pasted or cut short. */
#include "decode/dump.h"

#include "common/cli.h"
#include "common/text.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

#define MAGIC "kfdrt-dump "
#define BLANKS " \t"
#define UTF8_BOM "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"
#define MAX_POSITION ((uint64_t)1 << 62)

enum value_type {
	UNSIGNED,
	SIGNED,
	WORD,
	REST_OF_LINE
};

struct key {
	const char *name;
	enum value_type type;
	size_t offset;
};

struct data_record {
	uint64_t at;
	const char *words;
};

struct end_record {
	const char *crc32;
};

#define KEY(record, name, type) { #name, type, offsetof(struct record, name) }

/* Every key is required. */
static const struct key gpu_keys[] = {
	KEY(dump_gpu, index, SIGNED),
	KEY(dump_gpu, id, UNSIGNED),
	KEY(dump_gpu, name, REST_OF_LINE),
	{ 0 },
};
static const struct key fault_keys[] = {
	KEY(dump_fault, gpu, SIGNED),
	KEY(dump_fault, address, UNSIGNED),
	KEY(dump_fault, cause, REST_OF_LINE),
	{ 0 },
};
static const struct key queue_keys[] = {
	KEY(dump_queue, number, UNSIGNED), KEY(dump_queue, gpu, SIGNED),
	KEY(dump_queue, kind, WORD),	   KEY(dump_queue, engine, SIGNED),
	KEY(dump_queue, id, UNSIGNED),	   KEY(dump_queue, base, UNSIGNED),
	KEY(dump_queue, size, UNSIGNED),   KEY(dump_queue, read, UNSIGNED),
	KEY(dump_queue, write, UNSIGNED),  { 0 },
};
static const struct key halt_keys[] = {
	KEY(dump_halt, queue, UNSIGNED),
	KEY(dump_halt, inactive, UNSIGNED),
	KEY(dump_halt, exceptions, UNSIGNED),
	KEY(dump_halt, cause, REST_OF_LINE),
	{ 0 },
};
static const struct key stream_keys[] = {
	KEY(dump_stream, number, UNSIGNED),
	KEY(dump_stream, gpu, SIGNED),
	KEY(dump_stream, submitted, UNSIGNED),
	KEY(dump_stream, published, UNSIGNED),
	KEY(dump_stream, completed, UNSIGNED),
	KEY(dump_stream, backlog, UNSIGNED),
	{ 0 },
};
static const struct key signal_keys[] = {
	KEY(dump_signal, address, UNSIGNED),
	KEY(dump_signal, value, SIGNED),
	KEY(dump_signal, stream, SIGNED),
	{ 0 },
};
static const struct key range_keys[] = {
	KEY(dump_range, start, UNSIGNED),
	KEY(dump_range, size, UNSIGNED),
	KEY(dump_range, gpu, SIGNED),
	KEY(dump_range, kind, REST_OF_LINE),
	{ 0 },
};
static const struct key data_keys[] = {
	KEY(data_record, at, UNSIGNED),
	KEY(data_record, words, REST_OF_LINE),
	{ 0 },
};
static const struct key end_keys[] = { KEY(end_record, crc32, WORD), { 0 } };

#define LISTED(name, list)                                \
	{ #name, name##_keys, sizeof(struct dump_##name), \
	  offsetof(struct dump, list) }

static const struct record {
	const char *name;
	const struct key *keys;
	size_t size;
	size_t list; /* its offset in the dump */
} records[] = {
	LISTED(gpu, gpus),     LISTED(fault, faults),	LISTED(queue, queues),
	LISTED(halt, halts),   LISTED(stream, streams), LISTED(signal, signals),
	LISTED(range, ranges),
};

struct parser {
	struct dump *dump;
	char *next, *end;
	size_t line;
	bool ended;
	/* Of the lines so far: as they are, and without what a mailer adds. */
	uint32_t crc, trimmed_crc;
};

static __attribute__((format(printf, 2, 3))) bool fail(struct parser *parser,
						       const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(parser->dump->error, sizeof(parser->dump->error), format,
		  arguments);
	va_end(arguments);
	text_make_printable(parser->dump->error);
	parser->dump->error_line = parser->line;
	return false;
}

static void *append(struct dump_list *list, size_t size)
{
	/* Grow at each power of two. */
	if (!(list->count & (list->count - 1)))
		list->items = cli_need(
			reallocarray(list->items, 2 * list->count + 1, size));
	return memset((char *)list->items + list->count++ * size, 0, size);
}

static char *take_word(char **text)
{
	char *word = *text + strspn(*text, BLANKS);
	char *end = word + strcspn(word, BLANKS);

	*text = end + (*end != '\0');
	*end = '\0';
	return word;
}

/* A negative number is stored as its two's complement. */
static bool parse_number(const char *text, bool is_signed, uint64_t *value)
{
	bool negative = is_signed && text[0] == '-';
	char *end;

	text += negative;
	if (!isdigit((unsigned char)text[0]))
		return false;
	errno = 0;
	*value = strtoull(text, &end,
			  tolower((unsigned char)text[1]) == 'x' ? 16 : 10);
	if (negative)
		*value = -*value;
	return !errno && !*end;
}

static bool parse_dword(const char *text, uint32_t *value)
{
	if (strspn(text, "0123456789abcdefABCDEF") != 8 ||
	    (text[8] && !strchr(BLANKS, text[8])))
		return false;
	*value = strtoul(text, NULL, 16);
	return true;
}

/* Store the value that *@text starts with, and move past it. */
static bool take_value(struct parser *parser, const struct key *key,
		       char **text, void *record)
{
	void *field = (char *)record + key->offset;
	char *value = *text;

	*text += key->type == REST_OF_LINE ? strlen(value)
					   : strcspn(value, BLANKS);
	if (**text)
		*(*text)++ = '\0';
	if (key->type == WORD || key->type == REST_OF_LINE) {
		*(const char **)field = value;
		return true;
	}
	return parse_number(value, key->type == SIGNED, field) ||
	       fail(parser, "%s is \"%.40s\", which is not a number", key->name,
		    value);
}

static bool parse_keys(struct parser *parser, const char *type,
		       const struct key *keys, char *text, void *record)
{
	uint32_t seen = 0;

	while (*(text += strspn(text, BLANKS))) {
		size_t length = strcspn(text, "=" BLANKS);
		const struct key *key = keys;

		while (key->name && (strlen(key->name) != length ||
				     strncmp(key->name, text, length) != 0))
			key++;
		if (!key->name || text[length] != '=') {
			take_word(&text);
			continue;
		}
		text += length + 1;
		if (!take_value(parser, key, &text, record))
			return false;
		seen |= 1u << (key - keys);
	}
	for (const struct key *key = keys; key->name; key++)
		if (!(seen >> (key - keys) & 1))
			return fail(parser, "this %s record has no %s=", type,
				    key->name);
	return true;
}

static bool parse_listed(struct parser *parser, const struct record *record,
			 char *text)
{
	struct dump_list *list =
		(struct dump_list *)((char *)parser->dump + record->list);

	if (list->count == DUMP_MAX_RECORDS)
		return fail(parser,
			    "more than %zu %s records, which is the limit",
			    list->count, record->name);
	if (parse_keys(parser, record->name, record->keys, text,
		       append(list, record->size)))
		return true;
	list->count--;
	return false;
}

static bool parse_data(struct parser *parser, char *text)
{
	struct dump *dump = parser->dump;
	struct data_record data = { .words = "" };
	struct dump_queue *queue;

	if (!dump->queues.count)
		return fail(parser, "data comes before any queue");
	if (!parse_keys(parser, "data", data_keys, text, &data))
		return false;
	queue = (struct dump_queue *)dump->queues.items + dump->queues.count -
		1;
	if (data.at % 4 || data.at > MAX_POSITION)
		return fail(parser,
			    "at=%" PRIu64 " is not a position in a ring",
			    data.at);
	if (!queue->words) {
		queue->at = data.at;
		queue->first_word = dump->words.count;
	} else if (data.at != queue->at + 4 * queue->words) {
		return fail(
			parser,
			"at=%" PRIu64 " should be %" PRIu64
			": a line or a word before it is missing or repeated",
			data.at, queue->at + 4 * queue->words);
	}
	for (; *(data.words += strspn(data.words, BLANKS)); data.words += 8) {
		uint32_t word;

		if (!parse_dword(data.words, &word))
			return fail(parser, "\"%.*s\" is not 8 hex digits",
				    (int)strcspn(data.words, BLANKS),
				    data.words);
		*(uint32_t *)append(&dump->words, sizeof(word)) = word;
		queue->words++;
	}
	return true;
}

static bool parse_end(struct parser *parser, char *text)
{
	struct end_record end = { .crc32 = "" };
	uint32_t stated;

	parser->ended = true;
	if (!parse_keys(parser, "end", end_keys, text, &end))
		return false;
	if (!parse_dword(end.crc32, &stated))
		return fail(parser, "\"%.40s\" is not 8 hex digits", end.crc32);
	return stated == parser->crc || stated == parser->trimmed_crc ||
	       fail(parser,
		    "the checksum is %08x, but the lines above give %08x: one was changed, wrapped or lost",
		    stated, parser->trimmed_crc);
}

static bool parse_magic(struct parser *parser, const char *text)
{
	uint64_t version;

	if (strncmp(text, MAGIC, strlen(MAGIC)) != 0 ||
	    !parse_number(text + strlen(MAGIC), false, &version))
		return true;
	parser->dump->found = version == DUMP_VERSION;
	return parser->dump->found || fail(parser,
					   "this dump is version %" PRIu64
					   ", and this kfdrt reads version %d",
					   version, DUMP_VERSION);
}

static bool parse_record(struct parser *parser, char *text)
{
	const char *type = take_word(&text);

	if (!strcmp(type, "reason"))
		parser->dump->reason = text + strspn(text, BLANKS);
	if (!strcmp(type, "data"))
		return parse_data(parser, text);
	for (size_t i = 0; i < COUNT_OF(records); i++)
		if (!strcmp(type, records[i].name))
			return parse_listed(parser, &records[i], text);
	return true;
}

static uint32_t add_line(uint32_t crc, const char *line, size_t length)
{
	crc = crc32(crc, (const Bytef *)line, length);
	return crc32(crc, (const Bytef *)"\n", 1);
}

/* Cut the next line off at LF, CR or both. Return: its length. */
static size_t take_line(struct parser *parser)
{
	char *line = parser->next;
	char *end = line;

	while (end < parser->end && *end != '\n' && *end != '\r')
		end++;
	parser->next = end + 1 + (end[0] == '\r' && end[1] == '\n');
	parser->line++;
	*end = '\0';
	return end - line;
}

/* Undo what mailers do to spaces. Return: the line's new end. */
static char *mend_spaces(char *line, const char *end)
{
	char *out = line;

	for (const char *in = line; in < end; in++) {
		bool no_break =
			!strncmp(in, NO_BREAK_SPACE, strlen(NO_BREAK_SPACE));

		*out++ = no_break ? ' ' : *in;
		in += no_break;
	}
	while (out > line && (out[-1] == ' ' || out[-1] == '\t'))
		out--;
	*out = '\0';
	return out;
}

static bool parse_line(struct parser *parser)
{
	char *line = parser->next;
	size_t length = take_line(parser);
	uint32_t crc = add_line(parser->crc, line, length);
	const char *end = mend_spaces(line, line + length);
	char *text = line + strspn(line, ">" BLANKS);
	bool first = !parser->dump->found;

	if (first && !parse_magic(parser, text))
		return false;
	if (!parser->dump->found || text == end)
		return true;
	if (length > DUMP_MAX_LINE)
		return fail(parser, "a line may have %d bytes at most",
			    DUMP_MAX_LINE);
	if (text + strlen(text) != end)
		return fail(parser, "this line holds a NUL byte");
	if (!strncmp(text, "end", 3) && strchr(BLANKS, text[3]))
		return parse_end(parser, text + 3);
	parser->crc = crc;
	parser->trimmed_crc = add_line(parser->trimmed_crc, text, end - text);
	return first || parse_record(parser, text);
}

/* Windows PowerShell writes redirected output as UTF-16. */
static bool convert_utf16(struct parser *parser, size_t *size)
{
	iconv_t converter = iconv_open("UTF-8", "UTF-16");
	size_t room = *size / 2 * 3;
	char *in = parser->dump->text;
	char *text, *out;

	if (converter == (iconv_t)-1)
		return fail(parser, "it is UTF-16; save it as UTF-8");
	text = out = cli_need(malloc(room + 1));
	/* What follows a bad character is lost, and shows as a cut. */
	iconv(converter, &in, size, &out, &room);
	iconv_close(converter);
	free(parser->dump->text);
	parser->dump->text = text;
	*out = '\0';
	*size = out - text;
	return true;
}

static bool parse_lines(struct parser *parser, size_t size)
{
	struct dump *dump = parser->dump;

	if ((!strncmp(dump->text, "\xff\xfe", 2) ||
	     !strncmp(dump->text, "\xfe\xff", 2)) &&
	    !convert_utf16(parser, &size))
		return false;
	parser->next = dump->text;
	parser->end = dump->text + size;
	if (!strncmp(dump->text, UTF8_BOM, strlen(UTF8_BOM)))
		parser->next += strlen(UTF8_BOM);
	while (!parser->ended && parser->next < parser->end)
		if (!parse_line(parser))
			return false;
	if (!dump->found) {
		parser->line = 0;
		return fail(parser,
			    "this is no dump: no line reads \"" MAGIC "%d\"",
			    DUMP_VERSION);
	}
	return parser->ended ||
	       fail(parser, "the dump is cut short: it has no end record");
}

bool dump_parse(struct dump *dump, char *text, size_t size)
{
	struct parser parser = { .dump = dump };
	bool whole;

	*dump = (struct dump){ .text = text, .reason = "" };
	whole = parse_lines(&parser, size);
	dump_index(dump);
	return whole;
}

void dump_free(struct dump *dump)
{
	for (size_t i = 0; i < COUNT_OF(records); i++)
		free(((struct dump_list *)((char *)dump + records[i].list))
			     ->items);
	free(dump->words.items);
	free(dump->text);
}
