/* A libFuzzer target for the parsers of text from sysfs and the environment. */
#include "kfd/fuzz_topology.h"

#include "kfd/topology.h"
#include "kfd/visible.h"

#include <stdlib.h>
#include <string.h>

static void try_node(const char *text, size_t size)
{
	struct kfdrt_save_sizes sizes;
	struct kfdrt_node node;

	if (kfdrt_parse_node(text, size, &node) || kfdrt_node_check(&node))
		return;
	/* Each XCC's header has to lie inside the area, and its offset has to
	 * fit 32 bits. */
	sizes = kfdrt_node_save_sizes(&node);
	if (sizes.context < 64 ||
	    sizes.total < (uint64_t)sizes.context * node.num_xcc ||
	    sizes.total > UINT32_MAX)
		abort();
}

static void try_list(const char *text, size_t size, enum kfdrt_list_rules rules)
{
	static const uint64_t unique_ids[] = { 0xab, 0, 0xabc0000000000000, 7 };
	size_t chosen[4];
	char *list = strndup(text, size);
	size_t count;

	if (!list)
		return;
	count = kfdrt_visible_choose(list, rules, unique_ids, 4, chosen);
	for (size_t i = 0; i < count; i++)
		if (chosen[i] >= 4 || chosen[i] >= kfdrt_visible_reach(list))
			abort();
	free(list);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const char *text = (const char *)data;
	struct kfdrt_io_link link;
	struct kfdrt_cache cache;
	struct kfdrt_bank bank;
	uint32_t number;

	try_node(text, size);
	kfdrt_parse_link(text, size, &link);
	kfdrt_parse_bank(text, size, &bank);
	kfdrt_parse_cache(text, size, &cache);
	kfdrt_parse_number(text, size, &number);
	try_list(text, size, LIST_ROCR);
	try_list(text, size, LIST_HIP);
	return 0;
}
