/*
 * Builders of the batch shaders' tables: begin, add each record, finish.
 *
 * A table is only ever written, in ascending order but for one index word per
 * 64 records, so it may be write-combined. It holds no address of its own: it
 * can be built anywhere and uploaded. The GPU only reads it, in part through
 * the scalar cache, so the dispatch needs an acquire fence as kernargs do.
 *
 * Keep the builder in a local variable whose address goes nowhere else; then
 * it stays in registers. Addresses are below 2^56, and a table's sizes add up
 * to less than 2^63.
 */
#ifndef KFDRT_KERNELS_TABLE_H
#define KFDRT_KERNELS_TABLE_H

#include "kernels/builtin.h"

#define KFDRT_TABLE_MAX_RECORDS (1u << 24)

struct kfdrt_table {
	uint64_t *base;
	uint64_t *next;
	uint64_t length; /* where the next record starts on the line */
	uint32_t count;
	uint32_t capacity;
	enum kfdrt_blit_kernel kernel;
};

/* Only the inline functions below call this. */
void kfdrt_table_index(uint64_t *base, uint32_t capacity, uint32_t count,
		       uint64_t end);
uint64_t kfdrt_table_write_box(uint64_t *record, uint64_t start,
			       const struct kfdrt_blit_box *box);
void kfdrt_table_dispatch(struct kfdrt_blit *blit, uint64_t address,
			  uint64_t length, uint32_t count, uint32_t capacity);

/* Words of the index that precede @level; level 0 is the zero after it. */
static inline size_t kfdrt_table_level(size_t capacity, int level)
{
	size_t words = 0;

	for (int above = KFDRT_INDEX_LEVELS; above > level; above--)
		words += capacity >> (above * KFDRT_INDEX_BITS);
	return words;
}

/** Bytes for a table of up to @capacity copies, swaps and indirect copies. */
static inline size_t kfdrt_table_bytes(size_t capacity)
{
	return (kfdrt_table_level(capacity, 0) + 1) * sizeof(uint64_t) +
	       capacity * sizeof(struct kfdrt_blit_entry);
}

/** Bytes for a table of up to @capacity boxes. */
static inline size_t kfdrt_table_box_bytes(size_t capacity)
{
	return (kfdrt_table_level(capacity, 0) + 1) * sizeof(uint64_t) +
	       capacity * sizeof(struct kfdrt_blit_box_record);
}

/** Start a table in @memory. It takes either entries or boxes, not both. */
static inline void kfdrt_table_begin(struct kfdrt_table *table, void *memory,
				     size_t capacity)
{
	table->base = (uint64_t *)memory;
	table->next = table->base + kfdrt_table_level(capacity, 0);
	*table->next++ = 0;
	table->length = 0;
	table->count = 0;
	table->capacity = (uint32_t)capacity;
	table->kernel = KFDRT_BLIT_BATCH;
}

static inline void kfdrt_table_advance(struct kfdrt_table *table,
				       size_t record_size, uint64_t end)
{
	table->next += record_size / sizeof(uint64_t);
	table->length = (end + KFDRT_UNIT - 1) & ~(uint64_t)(KFDRT_UNIT - 1);
	if (__builtin_expect(++table->count % KFDRT_INDEX_FANOUT == 0, 0))
		kfdrt_table_index(table->base, table->capacity, table->count,
				  end);
}

static inline void kfdrt_table_append(struct kfdrt_table *table, uint64_t dst,
				      uint64_t src, uint64_t span)
{
	struct kfdrt_blit_entry *entry = (struct kfdrt_blit_entry *)table->next;
	uint64_t end = table->length + span;

	entry->dst = dst;
	entry->src = src;
	entry->end = end;
	kfdrt_table_advance(table, sizeof(*entry), end);
}

/* The size with its lead. A longer lead leaves a long copy long. */
static inline uint64_t kfdrt_table_span(const struct kfdrt_table *table,
					uint64_t dst, uint64_t size)
{
	return ((dst - table->length) &
		KFDRT_LEAD_MASK(dst % KFDRT_UNIT + size)) +
	       size;
}

/** Add a copy. One of no bytes is dropped. */
static inline void kfdrt_table_add(struct kfdrt_table *table, uint64_t dst,
				   uint64_t src, uint64_t size)
{
	if (size)
		kfdrt_table_append(table, dst, src,
				   kfdrt_table_span(table, dst, size));
}

/**
 * Add an entry with any of KFDRT_BLIT_SWAP, KFDRT_BLIT_INDIRECT_SRC and
 * KFDRT_BLIT_INDIRECT_DST. An indirect operand is the address of 8 bytes that
 * hold the real one when the batch runs, and that the batch does not write.
 */
static inline void kfdrt_table_add_flags(struct kfdrt_table *table,
					 uint64_t dst, uint64_t src,
					 uint64_t size, unsigned int flags)
{
	uint64_t span = flags & KFDRT_BLIT_INDIRECT_DST
				? KFDRT_UNIT - 1 + size
				: kfdrt_table_span(table, dst, size);

	if (!size)
		return;
	if (flags)
		table->kernel = KFDRT_BLIT_MIXED;
	kfdrt_table_append(table,
			   dst | (uint64_t)flags << KFDRT_BLIT_FLAG_SHIFT, src,
			   span);
}

/** Add a box. An empty one is dropped. */
static inline void kfdrt_table_add_box(struct kfdrt_table *table,
				       const struct kfdrt_blit_box *box)
{
	if (!box->width || !box->height || !box->depth)
		return;
	table->kernel = KFDRT_BLIT_BOXES;
	kfdrt_table_advance(
		table, sizeof(struct kfdrt_blit_box_record),
		kfdrt_table_write_box(table->next, table->length, box));
}

/**
 * Describe the one dispatch that runs the table once it is at GPU @address. To
 * move it later, change @blit->args.table.table.
 *
 * Return: how many bytes of the table, from its start, are in use; or 0, with
 * @blit untouched, if there is nothing to run.
 */
static inline size_t kfdrt_table_finish(const struct kfdrt_table *table,
					uint64_t address,
					struct kfdrt_blit *blit)
{
	if (!table->count)
		return 0;
	blit->kernel = table->kernel;
	kfdrt_table_dispatch(blit, address, table->length, table->count,
			     table->capacity);
	return (size_t)(table->next - table->base) * sizeof(uint64_t);
}

#endif
