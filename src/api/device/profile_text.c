/* Reading and writing the text of a profile. */
#include "api/device/profile.h"

#include "api/device/workers.h"
#include "base/error.h"
#include "base/size.h"
#include "base/util.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <strings.h>

#define MAGIC "kfdrt-profile"
#define FORMAT_VERSION "1"
#define MAX_LINE 256
#define UTF8_MARK "\xef\xbb\xbf"

struct key {
	const char *name;
	size_t offset;
	uint64_t min, max;
};

#define KEY(name, field, min, max) \
	{ name, offsetof(struct kfdrt_profile, field), min, max }
#define CROSSOVER(name, field) KEY(name, field, 0, PROFILE_NEVER)

/* The places of the two settings of which one follows the other. */
enum {
	KEY_ENGINES = 6,
	KEY_DIRECTION_ENGINES
};

static const struct key keys[] = {
	CROSSOVER("sdma_to_device_min_bytes", sdma_min_bytes[LINK_TO_DEVICE]),
	CROSSOVER("sdma_to_host_min_bytes", sdma_min_bytes[LINK_TO_HOST]),
	CROSSOVER("sdma_local_min_bytes", sdma_min_bytes[LINK_LOCAL]),
	CROSSOVER("sdma_peer_min_bytes", sdma_min_bytes[LINK_PEER]),
	CROSSOVER("sdma_host_min_bytes", sdma_min_bytes[LINK_HOST]),
	CROSSOVER("sdma_box_min_bytes", sdma_box_min_bytes),
	[KEY_ENGINES] = KEY("sdma_engines", sdma_engines, 1, 16),
	[KEY_DIRECTION_ENGINES] =
		KEY("sdma_direction_engines", sdma_direction_engines, 1, 16),
	KEY("sdma_share_bytes", sdma_share_bytes, 4 * KIB, PROFILE_NEVER),
	KEY("cpu_max_bytes", cpu_max_bytes, 0, GIB),
	KEY("caller_max_bytes", caller_max_bytes, 0, GIB),
	KEY("cpu_threads", cpu_threads, 1, 1 + KFDRT_MAX_HELPERS),
	CROSSOVER("pin_min_bytes", pin_min_bytes),
	KEY("stage_bytes", stage_bytes, 4 * KIB, GIB),
	CROSSOVER("device_table_bytes", device_table_bytes),
};

struct parser {
	const char *gpu;
	struct kfdrt_profile profile;
	bool has_header;
	unsigned int line;
	unsigned int set_at[ARRAY_SIZE(keys)];
};

static uint64_t *field(const struct kfdrt_profile *profile,
		       const struct key *key)
{
	return (uint64_t *)((char *)profile + key->offset);
}

static int parse_header(struct parser *parser, const char *name,
			const char *value)
{
	if (strcasecmp(name, MAGIC) != 0)
		return kfdrt_fail(-EINVAL, "a profile starts with \"%s %s\"",
				  MAGIC, FORMAT_VERSION);
	if (strcmp(value, FORMAT_VERSION) != 0)
		return kfdrt_fail(
			-ENOTSUP,
			"the version is \"%s\", and this kfdrt reads version %s",
			value, FORMAT_VERSION);
	parser->has_header = true;
	return 0;
}

static int fail_not_a_number(const struct key *key, const char *text)
{
	if (!strstr(key->name, "bytes"))
		return kfdrt_fail(
			-EINVAL,
			"%s is \"%s\"; write a whole number from %" PRIu64
			" to %" PRIu64,
			key->name, text, key->min, key->max);
	return kfdrt_fail(
		-EINVAL,
		"%s is \"%s\"; write a whole number such as 4096 or 64 KiB%s",
		key->name, text, key->max == PROFILE_NEVER ? ", or never" : "");
}

static int parse_number(const struct key *key, const char *text,
			uint64_t *value)
{
	if (!strcasecmp(text, "never"))
		*value = PROFILE_NEVER;
	else if (!kfdrt_parse_size(text, value))
		return fail_not_a_number(key, text);
	if (*value < key->min || *value > key->max)
		return kfdrt_fail(-EINVAL, "%s is %s, but its %s is %" PRIu64,
				  key->name, text,
				  *value < key->min ? "minimum" : "maximum",
				  *value < key->min ? key->min : key->max);
	return 0;
}

static int parse_setting(struct parser *parser, const char *name,
			 const char *value)
{
	if (!strcasecmp(name, "gpu")) {
		if (!strcasecmp(value, parser->gpu))
			return 0;
		return kfdrt_fail(-EINVAL,
				  "it is for \"%s\", but the GPU is \"%s\"",
				  value, parser->gpu);
	}
	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		if (strcasecmp(name, keys[i].name) != 0)
			continue;
		if (parser->set_at[i])
			return kfdrt_fail(-EINVAL,
					  "%s is set on line %u already",
					  keys[i].name, parser->set_at[i]);
		parser->set_at[i] = parser->line;
		return parse_number(&keys[i], value,
				    field(&parser->profile, &keys[i]));
	}
	return kfdrt_fail(-EINVAL, "there is no setting \"%s\"", name);
}

/* Copy a line without its comment, and with each run of blanks as one space. */
static int tidy(const char *text, size_t length, char line[MAX_LINE + 1])
{
	bool gap = false;
	size_t used = 0;

	for (size_t i = 0; i < length && text[i] != '#'; i++) {
		if (text[i] == ' ' || text[i] == '\t') {
			gap = used > 0;
			continue;
		}
		if (!isascii(text[i]) || !isprint(text[i]))
			return kfdrt_fail(
				-EINVAL,
				"column %zu has byte 0x%02x; outside a comment, use only printable ASCII, spaces and tabs",
				i + 1, (unsigned char)text[i]);
		if (used + gap >= MAX_LINE)
			return kfdrt_fail(-E2BIG, "it is over %d bytes long",
					  MAX_LINE);
		if (gap)
			line[used++] = ' ';
		line[used++] = text[i];
		gap = false;
	}
	line[used] = '\0';
	return 0;
}

static int parse_line(struct parser *parser, const char *text, size_t length)
{
	char name[MAX_LINE + 1];
	int error = tidy(text, length, name);
	char *end, *value;

	if (error || !name[0])
		return error;
	end = name + strcspn(name, " =:");
	value = end + (*end == ' ');
	value += *value == '=' || *value == ':';
	value += *value == ' ';
	*end = '\0';
	return parser->has_header ? parse_setting(parser, name, value)
				  : parse_header(parser, name, value);
}

/* UTF-16 starts with a byte-order mark, or with a character that is half 0. */
static bool is_utf16(const char *text, size_t size)
{
	return size >= 2 &&
	       (!memcmp(text, "\xff\xfe", 2) || !memcmp(text, "\xfe\xff", 2) ||
		!text[0] != !text[1]);
}

int kfdrt_profile_parse(const char *text, size_t size, const char *gpu,
			struct kfdrt_profile *profile)
{
	struct parser parser = { .gpu = gpu, .profile = *profile };
	size_t at = 0;

	if (size > PROFILE_MAX_FILE)
		return kfdrt_fail(-E2BIG, "it is over %d bytes long",
				  PROFILE_MAX_FILE);
	if (is_utf16(text, size))
		return kfdrt_fail(
			-EINVAL,
			"line 1: the file looks like UTF-16; save it as UTF-8");
	if (size >= strlen(UTF8_MARK) &&
	    !memcmp(text, UTF8_MARK, strlen(UTF8_MARK)))
		at = strlen(UTF8_MARK);
	while (at < size) {
		size_t end = at;
		int error;

		while (end < size && text[end] != '\n' && text[end] != '\r')
			end++;
		parser.line++;
		error = parse_line(&parser, text + at, end - at);
		if (error)
			return kfdrt_fail(error, "line %u: %s", parser.line,
					  kfdrt_error_text());
		at = end + 1;
		at += at < size && text[end] == '\r' && text[at] == '\n';
	}
	if (!parser.has_header)
		return kfdrt_fail(-EINVAL,
				  "line 1: a profile starts with \"%s %s\"",
				  MAGIC, FORMAT_VERSION);
	/* A file with one count of engines means it for every link. */
	if (parser.set_at[KEY_ENGINES] && !parser.set_at[KEY_DIRECTION_ENGINES])
		parser.profile.sdma_direction_engines =
			parser.profile.sdma_engines;
	*profile = parser.profile;
	return 0;
}

size_t kfdrt_profile_format(const struct kfdrt_profile *profile,
			    const char *gpu, char *text, size_t size)
{
	size_t length = snprintf(text, size, "%s %s\ngpu = %s\n", MAGIC,
				 FORMAT_VERSION, gpu);

	for (size_t i = 0; i < ARRAY_SIZE(keys); i++) {
		uint64_t value = *field(profile, &keys[i]);
		size_t used = min_u64(length, size);
		char number[24] = "never";

		if (value != PROFILE_NEVER)
			snprintf(number, sizeof(number), "%" PRIu64, value);
		length += snprintf(text + used, size - used, "%s = %s\n",
				   keys[i].name, number);
	}
	return length;
}
