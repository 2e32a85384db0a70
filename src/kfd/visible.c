#include "kfd/visible.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#define NONE SIZE_MAX
#define UUID_PREFIX "GPU-"
#define MAX_DIGITS 9

struct item {
	const char *text;
	size_t length;
};

/* Take the next item, without the space around it. */
static bool next_item(const char **list, struct item *item)
{
	const char *at = *list;
	const char *end = at + strcspn(at, ",");

	if (!*at)
		return false;
	*list = *end ? end + 1 : end;
	while (at < end && isspace((unsigned char)*at))
		at++;
	while (at < end && isspace((unsigned char)end[-1]))
		end--;
	*item = (struct item){ at, end - at };
	return true;
}

static size_t by_position(struct item item)
{
	size_t position = 0;

	if (!item.length || item.length > MAX_DIGITS)
		return NONE;
	for (size_t i = 0; i < item.length; i++) {
		if (!isdigit((unsigned char)item.text[i]))
			return NONE;
		position = 10 * position + (item.text[i] - '0');
	}
	return position;
}

static size_t by_uuid(struct item item, const uint64_t *unique_ids,
		      size_t count)
{
	size_t found = NONE;

	if (item.length <= strlen(UUID_PREFIX))
		return NONE;
	for (size_t i = 0; i < count; i++) {
		char uuid[24];

		snprintf(uuid, sizeof(uuid), UUID_PREFIX "%016" PRIx64,
			 unique_ids[i]);
		if (!unique_ids[i] ||
		    strncasecmp(uuid, item.text, item.length) != 0)
			continue;
		if (found != NONE)
			return NONE;
		found = i;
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

size_t kfdrt_visible_choose(const char *list, enum kfdrt_list_rules rules,
			    const uint64_t *unique_ids, size_t count,
			    size_t *chosen)
{
	struct item item;
	size_t taken = 0;

	while (next_item(&list, &item)) {
		size_t position = by_position(item);

		if (position == NONE)
			position = by_uuid(item, unique_ids, count);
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
	struct item item;
	size_t reach = 0;

	while (next_item(&list, &item)) {
		size_t position = by_position(item);

		if (position == NONE)
			return SIZE_MAX;
		if (position >= reach)
			reach = position + 1;
	}
	return reach;
}
