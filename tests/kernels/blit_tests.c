/* The built-in shaders against memcpy, with every stray byte a fault. */
#include <stdlib.h>
#include <string.h>

#include "kernels/copy.h"
#include "kernels/pairs.h"
#include "rig.h"
#include "suite.h"

#define ARENA (12u << 20)

/* The GPU's address of the arena, whose low half of bits carries early on. */
#define BASE (RIG_DATA + (1ull << 32) - 20000)

enum {
	READABLE = 1,
	WRITABLE = 2
};

static struct rig *rig;
static uint8_t *memory, *expected, *rights;
static size_t used;
static uint64_t seed;

static bool allowed(uint64_t offset, size_t size, uint8_t right)
{
	if (offset > used || size > used - offset)
		return false;
	for (size_t i = 0; i < size; i++)
		right &= rights[offset + i];
	return right;
}

static int read_arena(void *context, uint64_t address, void *data, size_t size)
{
	(void)context;
	if (!allowed(address - BASE, size, READABLE))
		return 1;
	memcpy(data, memory + (address - BASE), size);
	return 0;
}

static int write_arena(void *context, uint64_t address, const void *data,
		       size_t size)
{
	(void)context;
	if (!allowed(address - BASE, size, WRITABLE))
		return 1;
	memcpy(memory + (address - BASE), data, size);
	return 0;
}

static void set_up(void)
{
	rig = rig_create();
	rig->read = read_arena;
	rig->write = write_arena;
	memory = rig_allocate(ARENA);
	expected = rig_allocate(ARENA);
	rights = rig_allocate(ARENA);
	used = 0;
	seed = 1;
}

static void tear_down(void)
{
	free(rig->table.bytes);
	rig_destroy(rig);
	free(memory);
	free(expected);
	free(rights);
}

static uint64_t below(uint64_t limit)
{
	return harness_random(&seed) % limit;
}

/* From 1 to 2^@bits, as likely in any octave, and often round. */
static size_t any_size(unsigned int bits)
{
	size_t octave = (size_t)1 << below(bits + 1);

	return below(4) ? 1 + below(octave) : octave;
}

/* Take @size random bytes that start @lead bytes into a unit. */
static size_t take(size_t size, size_t lead, uint8_t right)
{
	size_t at = used + (lead - used) % KFDRT_UNIT;

	if (at + size > ARENA)
		ck_abort_msg("the arena is full");
	harness_fill(memory + used, at + size - used, harness_random(&seed));
	memcpy(expected + used, memory + used, at + size - used);
	memset(rights + used, 0, at - used);
	memset(rights + at, right, size);
	used = at + size;
	return at;
}

static size_t any_lead(void)
{
	return below(3) ? below(KFDRT_UNIT) : 0;
}

/* Only vast work gets tiles of several steps from the builders. */
static void retile(struct kfdrt_blit *blit, struct kfdrt_blit_tiling *tiling,
		   uint32_t steps)
{
	uint32_t waves = (blit->grid / KFDRT_WAVE + steps - 1) / steps;

	if (steps == 1)
		return;
	*tiling = (struct kfdrt_blit_tiling){ steps, 4 };
	blit->workgroup = 4 * KFDRT_WAVE;
	blit->grid = (waves + 3) / 4 * blit->workgroup;
}

static void run_and_compare(const struct kfdrt_blit *blit)
{
	rig_run(rig, blit);
	if (memcmp(memory, expected, used) != 0)
		ck_abort_msg("%s left wrong bytes",
			     kfdrt_blit_name(blit->kernel));
	used = 0;
}

static void begin(struct kfdrt_table *table, size_t capacity, size_t bytes)
{
	rig->table = (struct rig_range){ rig_allocate(bytes), bytes };
	memset(rig->table.bytes, 0xa5, bytes);
	kfdrt_table_begin(table, rig->table.bytes, capacity);
}

static void finish(struct kfdrt_table *table, enum kfdrt_blit_kernel kernel,
		   uint32_t steps)
{
	struct kfdrt_blit blit;
	size_t bytes = kfdrt_table_finish(table, RIG_TABLE, &blit);

	ck_assert_uint_gt(bytes, 0);
	ck_assert_uint_le(bytes, rig->table.size);
	ck_assert_int_eq(blit.kernel, kernel);
	rig->table.size = bytes;
	retile(&blit, &blit.args.table.tiling, steps);
	run_and_compare(&blit);
}

START_TEST(single_copy_at_every_alignment)
{
	static const size_t sizes[] = { 1,    8,    63,	   64,	 65,
					80,   1023, 4081,  4095, 4096,
					4097, 4112, 16384, 21000 };

	for (size_t lead = 0; lead < KFDRT_UNIT; lead++) {
		for (size_t i = 0; i < sizeof(sizes) / sizeof(sizes[0]); i++) {
			size_t dst = take(sizes[i], lead, WRITABLE);
			size_t src = take(sizes[i], any_lead(), READABLE);
			struct kfdrt_blit blit;

			memcpy(expected + dst, memory + src, sizes[i]);
			kfdrt_blit_copy(&blit, BASE + dst, BASE + src,
					sizes[i]);
			if (blit.kernel == KFDRT_BLIT_COPY)
				retile(&blit, &blit.args.copy.tiling, _i);
			run_and_compare(&blit);
		}
	}
}
END_TEST

static size_t slot_for(size_t target)
{
	uint64_t address = BASE + target;
	size_t slot = take(sizeof(address), any_lead(), READABLE);

	memcpy(memory + slot, &address, sizeof(address));
	memcpy(expected + slot, &address, sizeof(address));
	return slot;
}

static void add_entry(struct kfdrt_table *table, size_t size, bool aligned,
		      unsigned int flags)
{
	uint8_t both = flags & KFDRT_BLIT_SWAP ? READABLE | WRITABLE : 0;
	size_t dst = take(size, aligned ? 0 : any_lead(), WRITABLE | both);
	size_t src = take(size, any_lead(), READABLE | both);

	memcpy(expected + dst, memory + src, size);
	if (both)
		memcpy(expected + src, memory + dst, size);
	if (flags & KFDRT_BLIT_INDIRECT_DST)
		dst = slot_for(dst);
	if (flags & KFDRT_BLIT_INDIRECT_SRC)
		src = slot_for(src);
	if (flags)
		kfdrt_table_add_flags(table, BASE + dst, BASE + src, size,
				      flags);
	else
		kfdrt_table_add(table, BASE + dst, BASE + src, size);
}

START_TEST(random_batch)
{
	static const size_t counts[] = {
		1, 2, 63, 64, 65, 128, 300, 4096, 4200
	};
	size_t count = counts[_i % 9], capacity = count + (_i % 2 ? 9000 : 0);
	unsigned int bits = count > 300 ? 3 + _i / 9 : 8 + _i / 9;
	bool mixed = _i / 9 % 2;
	struct kfdrt_table table;

	seed = _i;
	begin(&table, capacity, kfdrt_table_bytes(capacity));
	add_entry(&table, any_size(16), false, mixed ? 1 + below(7) : 0);
	for (size_t i = 1; i < count; i++)
		add_entry(&table, any_size(bits), false, mixed ? below(8) : 0);
	finish(&table, mixed ? KFDRT_BLIT_MIXED : KFDRT_BLIT_BATCH,
	       1 + _i / 18);
}
END_TEST

START_TEST(entries_on_either_side_of_long)
{
	struct kfdrt_table table;

	begin(&table, 200, kfdrt_table_bytes(200));
	for (int i = 0; i < 200; i++)
		add_entry(&table,
			  KFDRT_LONG_COPY + 4 - i % 25 - (i % 7 ? 0 : 100),
			  false, _i ? below(8) : 0);
	finish(&table, _i ? KFDRT_BLIT_MIXED : KFDRT_BLIT_BATCH, 1);
}
END_TEST

START_TEST(equal_entries_need_only_scalar_table_reads)
{
	struct kfdrt_table table;

	begin(&table, 100, kfdrt_table_bytes(100));
	for (int i = 0; i < 100; i++)
		add_entry(&table, (size_t)_i * 4096, true, 0);
	finish(&table, KFDRT_BLIT_BATCH, 1);
	ck_assert_uint_eq(rig->vector_table_reads, 0);
}
END_TEST

/* Sizes, and the bytes that their addresses are aligned to. */
static const size_t pair_shapes[][2] = {
	{ 1, 1 },	{ 8, 8 },      { 15, 1 },    { 16, 16 },
	{ 17, 4 },	{ 64, 64 },    { 100, 4 },   { 4096, 256 },
	{ 4096, 2 },	{ 4100, 16 },  { 16383, 1 }, { 16384, 16 },
	{ 16384, 128 }, { 20001, 64 },
};

static void add_pair(struct kfdrt_pairs *pairs, size_t size, size_t grain,
		     size_t lead)
{
	size_t at[2];

	for (int i = 0; i < 2; i++) {
		take(below(3) * grain + (lead - BASE - used) % grain, used, 0);
		at[i] = take(size, used, i ? READABLE : WRITABLE);
	}
	memcpy(expected + at[0], memory + at[1], size);
	kfdrt_pairs_add(pairs, BASE + at[0], BASE + at[1], size);
}

static void begin_pairs(struct kfdrt_pairs *pairs, size_t count, size_t size,
			size_t grain, size_t lead)
{
	/* Far from the entries, so that offsets use their top bits. */
	uint64_t model = (BASE & -grain) + lead;
	uint64_t far = (grain < KFDRT_CACHE_LINE ? grain : KFDRT_CACHE_LINE)
		       << 30;

	free(rig->table.bytes);
	rig->table.size = kfdrt_pairs_bytes(count);
	rig->table.bytes = rig_allocate(rig->table.size);
	kfdrt_pairs_begin(pairs, rig->table.bytes, count, model + far,
			  model - far, size, grain);
}

/* Return: the bytes of the table. */
static size_t finish_pairs(const struct kfdrt_pairs *pairs, uint32_t steps)
{
	struct kfdrt_blit blit;
	struct kfdrt_blit_batch_args *args = &blit.args.batch;
	size_t bytes = kfdrt_pairs_finish(pairs, RIG_TABLE, &blit);
	uint64_t tile = (uint64_t)steps * KFDRT_STEP;

	ck_assert_uint_le(bytes, rig->table.size);
	rig->table.size = bytes;
	if (steps > 1)
		blit.grid += steps * KFDRT_WAVE;
	retile(&blit, &args->table.tiling, steps);
	args->pairs.tiles_end =
		(args->pairs.tiles_end + tile - 1) / tile * tile;
	run_and_compare(&blit);
	return bytes;
}

START_TEST(pairs_with_and_without_others)
{
	size_t size = pair_shapes[_i][0], grain = pair_shapes[_i][1];
	struct kfdrt_pairs pairs;

	for (uint32_t round = 0; round < 4; round++) {
		size_t count = size < 1000 ? 500 + below(300) : 16 + below(8);
		size_t lead = round ? below(grain) : 0;

		begin_pairs(&pairs, count, size, grain, lead);
		for (size_t i = 0; i < count; i++) {
			if (round < 2 || i % KFDRT_PAIRS_PER_OTHER != 7)
				add_pair(&pairs, size, grain, lead);
			else
				add_pair(&pairs, below(2) ? size : any_size(13),
					 1, 0);
		}
		ck_assert_uint_eq(pairs.size, size);

		size_t bytes = finish_pairs(&pairs, 1 + round % 2 * 2);

		if (round < 2)
			ck_assert_uint_eq(bytes, 8 * count);
		if (!round && size % KFDRT_STEP == 0 &&
		    grain >= KFDRT_CACHE_LINE)
			ck_assert_uint_eq(rig->vector_table_reads, 0);
	}
}
END_TEST

START_TEST(copies_out_of_reach_are_not_pairs)
{
	const uint64_t reach = 16ull << 31, model = RIG_DATA;
	struct kfdrt_pairs pairs;

	rig->table.bytes = rig_allocate(kfdrt_pairs_bytes(32));
	kfdrt_pairs_begin(&pairs, rig->table.bytes, 32, model, model, 64, 16);
	kfdrt_pairs_add(&pairs, model - reach, model + reach - 16, 64);
	kfdrt_pairs_add(&pairs, model + reach - 16, model - reach, 64);
	ck_assert_uint_eq(pairs.others.count, 0);
	kfdrt_pairs_add(&pairs, model - reach - 16, model, 64);
	kfdrt_pairs_add(&pairs, model, model + reach, 64);
	kfdrt_pairs_add(&pairs, model + 8, model, 64);
	kfdrt_pairs_add(&pairs, model, model, 48);
	ck_assert_uint_eq(pairs.others.count, 4);
	ck_assert_uint_eq(pairs.size, 64);
	kfdrt_pairs_add(&pairs, model, model, 48);
	ck_assert_uint_eq(pairs.size, 0);
}
END_TEST

START_TEST(empty_records_make_no_dispatch)
{
	struct kfdrt_blit_box flat = { .width = 8, .height = 8 };
	struct kfdrt_table table;
	struct kfdrt_blit blit;

	begin(&table, 3, kfdrt_table_box_bytes(3));
	kfdrt_table_add(&table, BASE + 1, BASE, 0);
	kfdrt_table_add_flags(&table, BASE, BASE, 0, KFDRT_BLIT_INDIRECT_DST);
	kfdrt_table_add_box(&table, &flat);
	ck_assert_uint_eq(kfdrt_table_finish(&table, RIG_TABLE, &blit), 0);
}
END_TEST

/* Room for one side of @box, with rights to its rows alone. */
static uint64_t take_rows(const struct kfdrt_blit_box *box, uint64_t *pitch,
			  uint64_t *slice, uint8_t right)
{
	uint64_t grain = 1 << below(5);
	size_t at;

	*pitch = (box->width + below(20) + grain - 1) / grain * grain;
	*slice = *pitch * box->height + below(3) * (1 << below(5));
	at = take(*slice * box->depth, any_lead(), 0);
	for (uint64_t z = 0; z < box->depth; z++)
		for (uint64_t y = 0; y < box->height; y++)
			memset(rights + at + z * *slice + y * *pitch, right,
			       box->width);

	/* A pitch that is not used may be anything. */
	if (box->height == 1)
		*pitch = harness_random(&seed);
	if (box->depth == 1)
		*slice = harness_random(&seed);
	return BASE + at;
}

/* About 2^@bits bytes at most, spent in any proportion on the three axes. */
static struct kfdrt_blit_box any_box(unsigned int bits)
{
	unsigned int across = below(bits + 1);
	unsigned int rows = bits - across < 10 ? bits - across : 10;
	unsigned int down = below(rows + 1);
	struct kfdrt_blit_box box = {
		.width = 1 + below(1 << across),
		.height = 1 + below(1 << down),
		.depth = 1 + below(1 << (rows - down)),
	};

	box.dst = take_rows(&box, &box.dst_pitch, &box.dst_slice, WRITABLE);
	box.src = take_rows(&box, &box.src_pitch, &box.src_slice, READABLE);
	return box;
}

static uint8_t *expected_row(const struct kfdrt_blit_box *box, uint64_t row)
{
	return expected +
	       (box->dst - BASE + row / box->height * box->dst_slice +
		row % box->height * box->dst_pitch);
}

START_TEST(random_boxes)
{
	size_t count = _i % 3 ? 100 + _i : 1;
	struct kfdrt_table table;

	seed = _i;
	begin(&table, count, kfdrt_table_box_bytes(count));
	for (size_t i = 0; i < count; i++) {
		struct kfdrt_blit_box box = any_box(below(2) ? 15 : 6);

		for (uint64_t row = 0; row < box.height * box.depth; row++)
			memcpy(expected_row(&box, row),
			       memory + (box.src - BASE +
					 row / box.height * box.src_slice +
					 row % box.height * box.src_pitch),
			       box.width);
		kfdrt_table_add_box(&table, &box);
	}
	finish(&table, KFDRT_BLIT_BOXES, 1 + _i / 6);
}
END_TEST

START_TEST(random_fills)
{
	for (int i = 0; i < 200; i++) {
		struct kfdrt_blit_box box = any_box(15);
		uint64_t pattern = harness_random(&seed);
		unsigned int size = 1 << below(4);
		struct kfdrt_blit blit;

		for (uint64_t row = 0; row < box.height * box.depth; row++) {
			uint8_t *bytes = expected_row(&box, row);

			for (uint64_t x = 0; x < box.width; x++)
				bytes[x] = pattern >> x % size * 8;
		}
		if (box.height * box.depth == 1)
			kfdrt_blit_fill(&blit, box.dst, box.width, pattern,
					size);
		else
			kfdrt_blit_fill_box(&blit, &box, pattern, size);
		retile(&blit, &blit.args.fill.tiling, _i);
		run_and_compare(&blit);
	}
}
END_TEST

START_TEST(write_stores_one_word)
{
	const uint64_t value = 0x1122334455667788;
	unsigned int size = 4 << _i;
	size_t at = take(size, size, WRITABLE);
	struct kfdrt_blit blit;

	memcpy(expected + at, &value, size);
	kfdrt_blit_write(&blit, BASE + at, value, size);
	run_and_compare(&blit);
}
END_TEST

/* The wait goes on at @before and ends at @after. */
static const struct {
	enum kfdrt_blit_condition condition;
	unsigned int size;
	uint64_t value, mask, before, after;
} waits[] = {
	{ KFDRT_BLIT_EQ, 4, 5, ~0ull, 6, 5 },
	{ KFDRT_BLIT_EQ, 8, 5, ~0ull, 5 | 1ull << 32, 5 },
	{ KFDRT_BLIT_EQ, 4, 0x50, 0xf0, 0x05, 0x15f },
	{ KFDRT_BLIT_NE, 8, 0, ~0xffull, 0xff, 1ull << 40 },
	{ KFDRT_BLIT_GE, 4, 5, ~0ull, 4, 0x80000005 },
	{ KFDRT_BLIT_GE, 8, 1ull << 32, ~0ull, UINT32_MAX, 1ull << 32 },
	{ KFDRT_BLIT_REACHED, 4, 2, ~0ull, UINT32_MAX, 2 },
	{ KFDRT_BLIT_REACHED, 4, UINT32_MAX, ~0ull, UINT32_MAX - 1, 1 },
	{ KFDRT_BLIT_REACHED, 8, 2, ~0ull, UINT64_MAX, UINT32_MAX },
	{ KFDRT_BLIT_AND, 4, 0x18, 0x0f, 0x17, 0x08 },
	{ KFDRT_BLIT_NOR, 4, 0x0c, 0x0f, 0x03, 0xf1 },
	{ KFDRT_BLIT_NOR, 4, 0, ~0ull, UINT32_MAX, UINT32_MAX - 1 },
};

START_TEST(wait_ends_on_its_condition_or_cancel)
{
	unsigned int size = waits[_i].size;
	size_t word = take(size, 0, READABLE), cancel = take(4, 0, READABLE);
	struct kfdrt_blit blit;

	for (int cancelled = 0; cancelled < 2; cancelled++) {
		memcpy(memory + word, &waits[_i].before, size);
		memset(memory + cancel, 0, 4);
		kfdrt_blit_wait(&blit, BASE + word, size, waits[_i].condition,
				waits[_i].value, waits[_i].mask,
				cancelled ? BASE + cancel : 0);
		rig_prepare(rig, &blit);
		ck_assert(!rig_start(rig, 0));
		ck_assert(!rig_resume(rig));
		if (cancelled)
			memory[cancel + 3] = 1;
		else
			memcpy(memory + word, &waits[_i].after, size);
		ck_assert(rig_resume(rig));
	}
}
END_TEST

TCase *blit_tests(void)
{
	TCase *tests = tcase_create("blits");

	tcase_add_checked_fixture(tests, set_up, tear_down);
	tcase_add_loop_test(tests, single_copy_at_every_alignment, 1, 3);
	tcase_add_loop_test(tests, random_batch, 0, 72);
	tcase_add_loop_test(tests, equal_entries_need_only_scalar_table_reads,
			    1, 4);
	tcase_add_loop_test(tests, entries_on_either_side_of_long, 0, 2);
	tcase_add_loop_test(tests, pairs_with_and_without_others, 0,
			    sizeof(pair_shapes) / sizeof(pair_shapes[0]));
	tcase_add_test(tests, copies_out_of_reach_are_not_pairs);
	tcase_add_test(tests, empty_records_make_no_dispatch);
	tcase_add_loop_test(tests, random_boxes, 0, 18);
	tcase_add_loop_test(tests, random_fills, 1, 3);
	tcase_add_loop_test(tests, write_stores_one_word, 0, 2);
	tcase_add_loop_test(tests, wait_ends_on_its_condition_or_cancel, 0,
			    sizeof(waits) / sizeof(waits[0]));
	return tests;
}
