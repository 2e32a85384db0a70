/* Batches of pitched boxes. */
#include "api/suites.h"

/* Run boxes whose pointers are offsets, and compare with memcpy(). */
static struct kfdrt_counters check_boxes(struct kfdrt_box *boxes, size_t count,
					 enum kind to, enum kind from,
					 size_t size, bool in_place,
					 uint32_t flags)
{
	uint8_t *dst = rig_alloc(to, size, 1),
		*expected = rig_alloc(PAGEABLE, size, 1);
	uint8_t *src = in_place ? dst : rig_alloc(from, size, 2);
	uint8_t *source = rig_alloc(PAGEABLE, size, in_place ? 1 : 2);
	struct kfdrt_counters counts;

	for (size_t i = 0; i < count; i++) {
		struct kfdrt_box model = boxes[i];

		model.dst = expected + (uintptr_t)boxes[i].dst;
		model.src = source + (uintptr_t)boxes[i].src;
		rig_copy_box(&model);
		boxes[i].dst = dst + (uintptr_t)boxes[i].dst;
		boxes[i].src = src + (uintptr_t)boxes[i].src;
	}
	rig_count();
	OK(kfdrt_copy_boxes(stream, boxes, count, flags, NULL));
	counts = rig_count();
	rig_sync(stream);
	SAME(dst, expected, size);
	return counts;
}

#define INNER 64
#define SIDE ((size_t)INNER + 2)
#define ROW (SIDE * sizeof(double))

/* The 26 ghost regions of a periodic grid, and the inner cells that feed
 * them. */
static size_t halo(struct kfdrt_box *boxes, bool packed)
{
	static const size_t ghost[] = { 0, 1, INNER + 1 },
			    inner[] = { INNER, 1, 1 };
	static const size_t extent[] = { 1, INNER, 1 };
	size_t count = 0, used = 0;

	for (int i = 0; i < 27; i++) {
		int x = i % 3, y = i / 3 % 3, z = i / 9;
		struct kfdrt_box box = {
			(void *)(ghost[x] * sizeof(double) +
				 (ghost[y] + ghost[z] * SIDE) * ROW),
			(void *)(inner[x] * sizeof(double) +
				 (inner[y] + inner[z] * SIDE) * ROW),
			extent[x] * sizeof(double),
			extent[y],
			extent[z],
			ROW,
			ROW * SIDE,
			ROW,
			ROW * SIDE,
			0,
			0
		};

		if (packed) {
			box.dst = (void *)used;
			box.dst_row_pitch = box.width;
			box.dst_slice_pitch = box.width * box.height;
		}
		if (i != 13) {
			used += box.width * box.height * box.depth;
			boxes[count++] = box;
		}
	}
	return count;
}

START_TEST(a_halo_is_one_dispatch)
{
	struct kfdrt_box boxes[26];
	struct kfdrt_counters counts =
		check_boxes(boxes, halo(boxes, _i), DEVICE, DEVICE,
			    ROW * SIDE * SIDE, !_i, KFDRT_COPY_CHAINED);

	ck_assert_uint_eq(counts.dispatches, 1);
	ck_assert_uint_eq(counts.doorbells, 1);
}

START_TEST(a_halo_on_sdma_is_a_packet_a_box)
{
	struct kfdrt_box boxes[26];
	struct kfdrt_counters counts =
		check_boxes(boxes, halo(boxes, _i), DEVICE, DEVICE,
			    ROW * SIDE * SIDE, !_i, KFDRT_COPY_SDMA);

	ck_assert_uint_eq(counts.sdma_packets, 26);
	ck_assert_uint_eq(counts.doorbells, 1);
}

START_TEST(a_thin_box_has_no_cliff)
{
	size_t rows = rig_full_size() ? 1 << 20 : 1 << 16,
	       pitch = _i % 2 ? 1042 : 1024;
	struct kfdrt_box box = { NULL, NULL, 1, rows, 1, 1, 0, pitch, 0, 0, 0 };
	struct kfdrt_counters counts = check_boxes(
		&box, 1, DEVICE, PINNED, rows * pitch, false, engines[_i / 2]);

	/* A packet takes 16,384 rows, of every fourth where a pitch is odd. */
	ck_assert_uint_eq(counts.dispatches + counts.sdma_packets,
			  _i / 2 ? rows / 16384 : 1);
}

START_TEST(a_contiguous_box_becomes_a_linear_copy)
{
	struct kfdrt_box box = { NULL,	NULL, 3,     20000, 5, 3,
				 60000, 3,    60000, 0,	    0 };

	ck_assert_uint_eq(check_boxes(&box, 1, DEVICE, PINNED, 300000, false,
				      KFDRT_COPY_SDMA)
				  .sdma_packets,
			  1);
}

/* Each is past one limit of a sub-window packet, or of the staging buffer. */
static const struct kfdrt_box awkward[] = {
	{ (void *)1, (void *)2, 40001, 3, 2, 40004, 120012, 40008, 120024, 0,
	  0 },
	{ NULL, (void *)16, 300000, 3, 1, 300016, 0, 300032, 0, 0, 0 },
	{ (void *)3, NULL, 5, 16385, 1, 8, 0, 12, 0, 0, 0 },
	{ NULL, (void *)1, 3, 2, 2049, 4, 12, 8, 16, 0, 0 },
	{ NULL, NULL, 7, 3, 1, 600000, 0, 7, 0, 0, 0 },
	{ (void *)2, NULL, 6, 9, 7, 7, 65, 10, 91, 0, 0 },
	{ NULL, NULL, 1000, 700, 4, 1001, 700701, 1002, 701402, 0, 0 },
};

START_TEST(awkward_boxes_reach_every_kind)
{
	static const enum kind kinds[] = { PINNED, PAGEABLE, LAZY };

	for (size_t i = 0; i < COUNT(awkward); i++) {
		struct kfdrt_box box = awkward[i];
		enum kind kind = kinds[_i % 3];
		size_t size = i + 1 == COUNT(awkward) ? 3 * MIB : 1300 * KIB;

		check_boxes(&box, 1, i % 2 ? kind : DEVICE,
			    i % 2 ? DEVICE : kind, size, false,
			    engines[_i / 3]);
	}
}

START_TEST(chained_boxes_run_in_turn)
{
	const size_t size = 64 * KIB;
	uint8_t *hops[] = { rig_alloc(PAGEABLE, size, 0),
			    rig_alloc(DEVICE, size, 1),
			    rig_alloc(DEVICE, size, 2),
			    rig_alloc(PINNED, size, 3),
			    rig_alloc(PAGEABLE, size, 4) };
	struct kfdrt_box boxes[COUNT(hops) - 1];

	for (size_t i = 0; i < COUNT(boxes); i++)
		boxes[i] = (struct kfdrt_box){
			hops[i + 1], hops[i], 64,
			32,	     32,      .flags = KFDRT_COPY_READ_IN_CALL
		};
	OK(kfdrt_copy_boxes(stream, boxes, COUNT(boxes),
			    KFDRT_COPY_CHAINED | engines[_i], NULL));
	rig_sync(stream);
	SAME(hops[4], hops[0], size);
}

START_TEST(a_box_is_filled_row_by_row)
{
	uint8_t *memory = rig_alloc(_i, 4 * KIB, 1),
		*expected = rig_read(memory, 4 * KIB);
	struct kfdrt_box box = {
		memory + 3, NULL, 22, 5, 3, 41, 300, .flags = 0
	};

	OK(kfdrt_fill_box(stream, &box, 0x0201, 2, 0));
	for (size_t i = 0; i < 22 * 5 * 3; i++)
		expected[3 + i % 22 + i / 22 % 5 * 41 + i / 110 * 300] =
			1 + i % 2;
	rig_sync(stream);
	SAME(memory, expected, 4 * KIB);
}

void add_box_tests(Suite *suite)
{
	TCase *tests = rig_case(suite, "boxes");

	tcase_add_loop_test(tests, a_halo_is_one_dispatch, 0, 2);
	tcase_add_loop_test(tests, a_halo_on_sdma_is_a_packet_a_box, 0, 2);
	tcase_add_loop_test(tests, a_thin_box_has_no_cliff, 0, 2 * GPU_ENGINES);
	tcase_add_test(tests, a_contiguous_box_becomes_a_linear_copy);
	tcase_add_loop_test(tests, awkward_boxes_reach_every_kind, 0,
			    3 * COUNT(engines));
	tcase_add_loop_test(tests, chained_boxes_run_in_turn, 0,
			    COUNT(engines));
	tcase_add_loop_test(tests, a_box_is_filled_row_by_row, 0, KIND_COUNT);
}
