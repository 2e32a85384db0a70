#include "explain/group.h"

#include "common/cli.h"
#include "common/text.h"

#include <inttypes.h>
#include <string.h>
#include <strings.h>

/* A group may span this much, which is far more than any machine holds. */
#define MAX_BYTES ((uint64_t)1 << 44)
#define MAX_OFFSET 4095

static const char *const kind_names[KIND_COUNT] = {
	"device", "pinned", "registered", "lazy", "managed", "pageable",
};

static const struct flag {
	const char *name;
	uint32_t bit;
} flags[] = {
	{ "swap", KFDRT_COPY_SWAP },
	{ "indirect-src", KFDRT_COPY_INDIRECT_SRC },
	{ "indirect-dst", KFDRT_COPY_INDIRECT_DST },
	{ "read-in-call", KFDRT_COPY_READ_IN_CALL },
	{ "read-any-time", KFDRT_COPY_READ_ANY_TIME },
	{ "shader", KFDRT_COPY_SHADER },
	{ "sdma", KFDRT_COPY_SDMA },
	{ "cpu", KFDRT_COPY_CPU },
};

static uint64_t parse_number(const char *key, const char *text, uint64_t min,
			     uint64_t max)
{
	uint64_t value;

	if (!text || !cli_number(text, &value) || value < min || value > max)
		cli_misuse("%s is \"%s\"; use a whole number from %" PRIu64
			   " to %" PRIu64 "%s",
			   key, text ? text : "", min, max,
			   max >= 4096 ? ", such as 4096 or 4K" : "");
	return value;
}

static struct end parse_end(const char *key, char *text, int gpu)
{
	const char *name = strsep(&text, ":");

	if (text)
		gpu = (int)parse_number("the GPU", text, 0,
					KFDRT_MAX_DEVICES - 1);
	for (int kind = 0; kind < KIND_COUNT; kind++)
		if (!strcasecmp(name, kind_names[kind]))
			return (struct end){ kind, gpu };
	cli_misuse(
		"%s is \"%s\"; choose from device, pinned, registered, lazy, managed, pageable",
		key, name);
}

static void parse_box(struct group *group, char *text)
{
	group->box = true;
	group->width =
		parse_number("the width", strsep(&text, "xX"), 1, MAX_BYTES);
	group->height =
		parse_number("the height", strsep(&text, "xX"), 1, MAX_BYTES);
	group->depth = text ? parse_number("the depth", text, 1, MAX_BYTES) : 1;
}

/* Return: false if there is no setting @key. */
static bool parse_setting(struct group *group, const char *key, char *value,
			  int gpu)
{
	bool is_size = !strcasecmp(key, "size"),
	     is_box = !strcasecmp(key, "box");

	if (group->width && (group->box ? is_size : is_box))
		cli_misuse("a group takes size= or box=, but not both");
	if (is_size)
		group->width = parse_number(key, value, 1, MAX_BYTES);
	else if (is_box)
		parse_box(group, value);
	else if (!strcasecmp(key, "count"))
		group->count = parse_number(key, value, 1, KFDRT_MAX_ENTRIES);
	else if (!strcasecmp(key, "pitch"))
		group->pitch = parse_number(key, value, 1, MAX_BYTES);
	else if (!strcasecmp(key, "offset"))
		group->offset = parse_number(key, value, 0, MAX_OFFSET);
	else if (!strcasecmp(key, "from"))
		group->from = parse_end(key, value, gpu);
	else if (!strcasecmp(key, "to"))
		group->to = parse_end(key, value, gpu);
	else
		return false;
	return true;
}

/* Return: false if there is no flag @word. */
static bool parse_flag(struct group *group, const char *word)
{
	for (size_t i = 0; i < COUNT_OF(flags); i++) {
		if (!strcasecmp(word, flags[i].name)) {
			group->flags |= flags[i].bit;
			return true;
		}
	}
	if (strcasecmp(word, "adjacent") != 0)
		return false;
	group->adjacent = true;
	return true;
}

/* A setting that lacks its value is told what an empty value would be told. */
static void parse_part(struct group *group, char *part, int gpu)
{
	char *value = part + strspn(part, " "), empty[] = "";
	const char *key = strsep(&value, "=");

	if (parse_flag(group, key)) {
		if (value)
			cli_misuse("%s is a flag, and takes no value", key);
	} else if (!parse_setting(group, key, value ? value : empty, gpu)) {
		cli_misuse("a group has no %s \"%s\"",
			   value ? "setting" : "flag", key);
	}
}

/* Fill in the default pitch, and check the settings against each other. */
static void complete(struct group *group)
{
	uint64_t bytes;

	if (!group->width)
		cli_misuse(
			"each group needs size= or box=, as in count=4096,size=4K");
	if (group->pitch && !group->box)
		cli_misuse("pitch= is for a box");
	if (!group->pitch)
		group->pitch = group->box ? 2 * group->width : group->width;
	if (group->pitch < group->width)
		cli_misuse("the pitch is less than the width");
	if (__builtin_mul_overflow(group->pitch, group->height, &bytes) ||
	    __builtin_mul_overflow(bytes, group->depth, &bytes) ||
	    __builtin_mul_overflow(bytes, group->count, &bytes) ||
	    bytes > MAX_BYTES)
		cli_misuse("a group spans at most %s",
			   text_bytes(MAX_BYTES).text);
}

struct group group_parse(char *text, int gpu)
{
	struct group group = { .count = 1,
			       .height = 1,
			       .depth = 1,
			       .from = { KIND_PINNED, gpu },
			       .to = { KIND_DEVICE, gpu } };
	char *part;

	while ((part = strtok_r(text, ",", &text)))
		parse_part(&group, part, gpu);
	complete(&group);
	return group;
}
