/* SDMA packets, dword by dword, and their cutting at sizes too large to run. */
#include "harness/harness.h"
#include "sdma/split.h"

#include <string.h>

#define POISON 0xdeadbeef
#define A 0x0000123456789ac0
#define B 0x00007edcba987640
#define GIB ((uint64_t)1 << 30)

static uint32_t out[16];

static uint32_t *poisoned(void)
{
	for (size_t i = 0; i < 16; i++)
		out[i] = POISON;
	return out;
}

#define WRITES(end, ...)                                               \
	do {                                                           \
		const uint32_t wanted[] = { __VA_ARGS__, POISON };     \
		ck_assert_int_eq((end) - out, sizeof(wanted) / 4 - 1); \
		ck_assert_mem_eq(out, wanted, sizeof(wanted));         \
	} while (0)

START_TEST(encoders_write_every_dword)
{
	WRITES(sdma_encode_linear(poisoned(), SDMA_COPY, A, B, 256), 1, 255, 0,
	       0xba987640, 0x7edc, 0x56789ac0, 0x1234);
	WRITES(sdma_encode_linear(poisoned(), SDMA_COPY_SWAP, A, B, 64), 0x901,
	       63, 0, 0xba987640, 0x7edc, 0x56789ac0, 0x1234);
	WRITES(sdma_encode_window(
		       poisoned(), (struct sdma_surface){ A + 2, 64, 640 },
		       (struct sdma_surface){ B, 32, 0 }, 1, 5, 6, 7),
	       0x20000401, 0xba987640, 0x7edc, 0, 15 << 13, 0, 0x56789ac0,
	       0x1234, 1, 31 << 13, 319, 0x50004, 6);
	WRITES(sdma_encode_fill(poisoned(), A, 7, 16), 0x8000000b, 0x56789ac0,
	       0x1234, 7, 12);
	WRITES(sdma_encode_fence(poisoned(), A, 9), 5, 0x56789ac0, 0x1234, 9);
	WRITES(sdma_encode_trap(poisoned(), 3), 6, 3);
	WRITES(sdma_encode_poll(poisoned(), A, SDMA_EQUAL, 4), 0xb0000008,
	       0x56789ac0, 0x1234, 4, 0xffffffff, 0x0fff0004);
	WRITES(sdma_encode_decrement(poisoned(), A), 0x5e00000a, 0x56789ac0,
	       0x1234, 0xffffffff, 0xffffffff, 0, 0, 0);
	WRITES(sdma_encode_timestamp(poisoned(), A), 0x20d, 0x56789ac0, 0x1234);
	WRITES(sdma_encode_hdp_flush(poisoned()), 8, 0, 0x80000000, 0, 0, 0);
}

/* What packets move, as sums that do not depend on how it was cut. */
struct tally {
	struct kfdrt_sdma_sink sink;
	uint64_t packets, bytes, dst_sum, src_sum;
};

/* Twice the sum of the addresses in a box, modulo 2^64. */
static uint64_t address_sum(uint64_t base, uint64_t pitch, uint64_t slice,
			    const uint64_t extent[3])
{
	return extent[0] * extent[1] * extent[2] *
	       (2 * base + extent[0] - 1 + (extent[1] - 1) * pitch +
		(extent[2] - 1) * slice);
}

static uint64_t join(const uint32_t *dwords)
{
	return dwords[0] | (uint64_t)dwords[1] << 32;
}

/* Decode as the hardware would: an overflowing field loses its top. */
static uint64_t surface_sum(const uint32_t *side, unsigned int shift,
			    const uint64_t extent[3])
{
	return address_sum(
		(join(side) & ~(uint64_t)3) + ((side[2] & 0x3fff) << shift),
		(uint64_t)((side[3] >> 13) + 1) << shift,
		(uint64_t)((side[4] & 0xfffffff) + 1) << shift, extent);
}

static int add_up(struct kfdrt_sdma_sink *sink, const uint32_t *packet,
		  size_t dwords, uint64_t bytes)
{
	struct tally *tally = (struct tally *)sink;
	uint64_t extent[3] = { (packet[1] & 0x3fffffff) + 1, 1, 1 };
	unsigned int shift = packet[0] >> 29;

	if (dwords == SDMA_WINDOW_DWORDS) {
		extent[0] = (uint64_t)((packet[11] & 0x3fff) + 1) << shift;
		extent[1] = (packet[11] >> 16 & 0x3fff) + 1;
		extent[2] = (packet[12] & 0x7ff) + 1;
		tally->src_sum += surface_sum(packet + 1, shift, extent);
		tally->dst_sum += surface_sum(packet + 6, shift, extent);
	} else {
		tally->src_sum += address_sum(join(packet + 3), 0, 0, extent);
		tally->dst_sum += address_sum(join(packet + 5), 0, 0, extent);
	}
	tally->packets++;
	tally->bytes += bytes;
	return bytes != extent[0] * extent[1] * extent[2];
}

static struct tally check_box(struct kfdrt_blit_box box, bool cautious)
{
	const uint64_t extent[3] = { box.width, box.height, box.depth };
	struct tally tally = { .sink = { add_up, cautious } };

	ck_assert_int_eq(kfdrt_sdma_split_box(&tally.sink, &box), 0);
	ck_assert_uint_eq(tally.bytes, box.width * box.height * box.depth);
	ck_assert_uint_eq(tally.dst_sum, address_sum(box.dst, box.dst_pitch,
						     box.dst_slice, extent));
	ck_assert_uint_eq(tally.src_sum, address_sum(box.src, box.src_pitch,
						     box.src_slice, extent));
	return tally;
}

START_TEST(a_long_copy_is_cut_at_the_count_field)
{
	struct kfdrt_blit_box box = { A + 1, 0, 0, B, 0, 0, 5 * GIB, 1, 1 };

	ck_assert_uint_eq(check_box(box, false).packets, 6);
	ck_assert_uint_eq(check_box(box, true).packets, 1280);
}

START_TEST(random_boxes_around_the_limits_are_covered)
{
	uint64_t seed = 1;

	for (int i = 0; i < 400; i++) {
		uint64_t unit = 1 << harness_random(&seed) % 5, pitches[2],
			 slices[2];
		uint64_t width = unit * (1 + harness_random(&seed) %
						     (i % 3 == 0 ? 40000 : 30));
		uint64_t height =
			1 + harness_random(&seed) % (i % 3 == 1 ? 40000 : 9);
		uint64_t depth =
			1 + harness_random(&seed) % (i % 3 == 2 ? 5000 : 3);

		for (int side = 0; side < 2; side++) {
			pitches[side] = width + unit * (harness_random(&seed) %
							(1 << i % 21));
			slices[side] =
				pitches[side] * height +
				unit * (harness_random(&seed) % (1 << i % 31));
		}
		check_box(
			(struct kfdrt_blit_box){
				A + harness_random(&seed) % 4 * unit,
				pitches[0], slices[0],
				B + harness_random(&seed) % 4 * unit,
				pitches[1], slices[1], width, height, depth },
			false);
	}
}

int main(void)
{
	Suite *suite = suite_create("sdma");
	TCase *tests = tcase_create("packets");

	tcase_add_test(tests, encoders_write_every_dword);
	tcase_add_test(tests, a_long_copy_is_cut_at_the_count_field);
	tcase_add_test(tests, random_boxes_around_the_limits_are_covered);
	suite_add_tcase(suite, tests);
	return harness_run(suite);
}
