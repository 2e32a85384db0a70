#include "api/copy/chain.h"

/* A bucket of an open hash table: the latest writer of an address. */
struct writer {
	uint64_t dst; /* 0 if the bucket is empty */
	uint32_t phase;
};

static struct writer *find(struct writer *table, unsigned int bits,
			   uint64_t address)
{
	uint64_t at = kfdrt_hash(address) >> (64 - bits);

	while (table[at].dst && table[at].dst != address)
		at = (at + 1) & (bit_u64(bits) - 1);
	return &table[at];
}

int kfdrt_chain(struct kfdrt_cmdbuf *cmdbuf, struct kfdrt_resolved *batch)
{
	unsigned int bits = 65 - __builtin_clzll(batch->count | 1);
	size_t size = sizeof(struct writer) << bits;
	struct writer *table = kfdrt_cmdbuf_alloc(cmdbuf, size);
	uint32_t last_phase = 0;

	if (!table)
		return -ENOMEM;
	memset(table, 0, size);
	for (uint32_t i = 0; i < batch->count; i++) {
		struct kfdrt_move *move = &batch->moves[i];
		struct writer *writer = find(table, bits, move->box.src);

		if (writer->dst)
			move->phase = writer->phase + 1;
		writer = find(table, bits, move->box.dst);
		writer->dst = move->box.dst;
		writer->phase = max_u64(writer->phase, move->phase);
		last_phase = max_u64(last_phase, move->phase);
	}
	kfdrt_arena_shrink(&cmdbuf->heap, table, (char *)table + size);
	return (int)last_phase + 1;
}
