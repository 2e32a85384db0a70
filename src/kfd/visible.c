#include "kfd/visible.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define NONE SIZE_MAX
#define UUID_PREFIX "GPU-"
#define MAX_NUMBER_LENGTH 20

struct item {
	const char *text;
	size_t length;
};

static struct item trimmed(struct item item)
{
	while (item.length && isspace((unsigned char)item.text[0])) {
		item.text++;
		item.length--;
	}
	while (item.length &&
	       isspace((unsigned char)item.text[item.length - 1]))
		item.length--;
	return item;
}

/* HIP drops quotes around a list, which a container's env file leaves in. */
static struct item whole_list(const char *text, enum kfdrt_list_rules rules)
{
	struct item list = { text, strlen(text) }, bare = trimmed(list);

	if (rules == LIST_HIP && bare.length >= 2 && bare.text[0] == '"' &&
	    bare.text[bare.length - 1] == '"')
		return (struct item){ bare.text + 1, bare.length - 2 };
	return list;
}

static bool next_item(struct item *list, struct item *item)
{
	const char *comma = memchr(list->text, ',', list->length);
	size_t length = comma ? (size_t)(comma - list->text) : list->length;

	if (!list->length)
		return false;
	*item = (struct item){ list->text, length };
	list->text += length + !!comma;
	list->length -= length + !!comma;
	return true;
}

/* ROCr takes a number in any of C's spellings, and HIP only plain decimal. */
static size_t by_position(struct item item, enum kfdrt_list_rules rules)
{
	char text[MAX_NUMBER_LENGTH + 1], plain[MAX_NUMBER_LENGTH + 1], *end;
	long position;

	if (!item.length || item.length > MAX_NUMBER_LENGTH)
		return NONE;
	snprintf(text, sizeof(text), "%.*s", (int)item.length, item.text);
	position = strtol(text, &end, 0);
	snprintf(plain, sizeof(plain), "%ld", position);
	if (*end || position < 0 ||
	    (rules == LIST_HIP && strcmp(text, plain) != 0))
		return NONE;
	return position;
}

static bool starts_uuid(struct item item, enum kfdrt_list_rules rules,
			uint64_t unique_id)
{
	char uuid[24] = UUID_PREFIX "XX";

	if (unique_id)
		snprintf(uuid, sizeof(uuid), UUID_PREFIX "%016" PRIx64,
			 unique_id);
	if (rules == LIST_HIP)
		return item.length >= strlen(UUID_PREFIX) &&
		       !strncmp(uuid, item.text, item.length);
	return unique_id && item.length > strlen(UUID_PREFIX) &&
	       !strncasecmp(uuid, item.text, item.length);
}

/*
 * HIP takes the first match, and ROCr wants there to be only one. Partitions
 * that share an id count as one here, or no UUID would select any of them.
 */
static size_t by_uuid(struct item item, enum kfdrt_list_rules rules,
		      const uint64_t *unique_ids, size_t count)
{
	size_t found = NONE;

	for (size_t i = 0; i < count; i++) {
		if (!starts_uuid(item, rules, unique_ids[i]))
			continue;
		if (found == NONE)
			found = i;
		else if (rules == LIST_ROCR &&
			 unique_ids[i] != unique_ids[found])
			return NONE;
	}
	return found;
}

static bool holds(const size_t *positions, size_t count, size_t position)
{
	for (size_t i = 0; i < count; i++)
		if (positions[i] == position)
			return true;
	return false;
}

bool kfdrt_visible_hip_applies(const char *list)
{
	return list && (!list[0] || whole_list(list, LIST_HIP).length);
}

size_t kfdrt_visible_choose(const char *list, enum kfdrt_list_rules rules,
			    const uint64_t *unique_ids, size_t count,
			    size_t *chosen)
{
	struct item left = whole_list(list, rules), item;
	size_t taken = 0;

	while (next_item(&left, &item)) {
		size_t position;

		if (rules == LIST_ROCR)
			item = trimmed(item);
		position = by_position(item, rules);
		if (position == NONE)
			position = by_uuid(item, rules, unique_ids, count);
		if (position >= count)
			break;
		if (!holds(chosen, taken, position))
			chosen[taken++] = position;
		else if (rules == LIST_ROCR)
			break;
	}
	return taken;
}

size_t kfdrt_visible_reach(const char *list)
{
	/* A position by HIP's rules is the same one by ROCr's. */
	struct item left = whole_list(list, LIST_ROCR), item;
	size_t reach = 0;

	while (next_item(&left, &item)) {
		size_t position = by_position(item, LIST_ROCR);

		if (position == NONE)
			return SIZE_MAX;
		if (position >= reach)
			reach = position + 1;
	}
	return reach;
}
