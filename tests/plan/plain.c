/* The fast path's shortcuts, through the public API. */
#include "harness/harness.h"

#include <errno.h>
#include <kfdrt.h>
#include <string.h>

#define SIZE 256
#define LAPS 3
#define MAX_BUFFERS 700
#define PIECE 16

#define OK(call) ck_assert_msg(!(call), "%s", kfdrt_last_error())

/* One, a few, and round the number that the fast path remembers. */
static const size_t buffer_counts[] = { 1, 2, 80, 255, 256, 257, MAX_BUFFERS };

static kfdrt_device *device;
static kfdrt_stream *stream;
static char *srcs[MAX_BUFFERS], *dsts[MAX_BUFFERS];
static struct kfdrt_copy copies[LAPS * MAX_BUFFERS];

static void start(void)
{
	OK(kfdrt_open(0, &device));
	OK(kfdrt_stream_create(device, 0, &stream));
}

static void stop(void)
{
	kfdrt_close(device);
}

/* The last lap ends where the buffers do. Return: the number of entries. */
static size_t go_round(size_t buffers)
{
	for (size_t i = 0; i < buffers; i++) {
		OK(kfdrt_alloc_host(device, SIZE, 0, (void **)&srcs[i]));
		OK(kfdrt_alloc_host(device, SIZE, 0, (void **)&dsts[i]));
		harness_fill(srcs[i], SIZE, i);
		memset(dsts[i], 0, SIZE);
	}
	for (size_t i = 0; i < LAPS * buffers; i++) {
		size_t at = SIZE - PIECE - 2 * PIECE * (LAPS - 1 - i / buffers);

		copies[i] = (struct kfdrt_copy){ .dst = dsts[i % buffers] + at,
						 .src = srcs[i % buffers] + at,
						 .size = PIECE };
	}
	return LAPS * buffers;
}

START_TEST(buffers_in_turn_are_copied)
{
	size_t count = go_round(buffer_counts[_i / 2]);

	OK(kfdrt_copy_batch(stream, copies, count,
			    _i % 2 ? KFDRT_COPY_SDMA : KFDRT_COPY_SHADER,
			    NULL));
	OK(kfdrt_stream_wait(stream, KFDRT_FOREVER));
	for (size_t i = 0; i < count; i++)
		ck_assert(!memcmp(copies[i].dst, copies[i].src, PIECE));
}
END_TEST

START_TEST(remembered_buffer_still_has_its_end)
{
	size_t count = go_round(buffer_counts[_i / 2]), bad;
	struct kfdrt_copy *last = &copies[count - 1];

	if (_i % 2)
		last->dst = (char *)last->dst + 1;
	else
		last->src = (const char *)last->src + 1;
	ck_assert_int_eq(kfdrt_copy_batch(stream, copies, count,
					  KFDRT_COPY_SHADER, &bad),
			 -EINVAL);
	ck_assert_uint_eq(bad, count - 1);
}
END_TEST

/* Runs of entries that stay, go round a few pairs of buffers, or scatter. */
static size_t wander(uint64_t *seed)
{
	static size_t used[2][MAX_BUFFERS];
	size_t count = 0;

	memset(used, 0, sizeof(used));
	for (int run = 0; run < 12; run++) {
		size_t first = harness_random(seed) % MAX_BUFFERS;
		size_t lap = 1 + harness_random(seed) % (run % 2 ? 300 : 4);
		size_t stay = 1 + harness_random(seed) % 3;
		size_t length =
			1 + harness_random(seed) % (LAPS * MAX_BUFFERS / 12);
		bool scatter = harness_random(seed) % 3 == 0;

		for (size_t i = 0; i < length; i++) {
			size_t to = (first + i / stay % lap) % MAX_BUFFERS;
			size_t from =
				scatter ? harness_random(seed) % MAX_BUFFERS
					: to;

			if (used[0][to] == SIZE)
				continue;
			copies[count++] = (struct kfdrt_copy){
				.dst = dsts[to] + used[0][to]++,
				.src = srcs[from] + used[1][from]++ % SIZE,
				.size = 1
			};
		}
	}
	return count;
}

static void add_step(void *total, const struct kfdrt_step *step)
{
	struct kfdrt_step *sum = total;

	sum->entries += step->entries;
	sum->bytes += step->bytes;
	sum->packets += step->packets;
	sum->engine |= 1u << step->engine;
}

/* Only a call that runs takes the fast path. A plan takes the general one. */
START_TEST(any_order_is_planned_as_the_general_path_would)
{
	uint32_t flags = _i % 2 ? KFDRT_COPY_SDMA : KFDRT_COPY_SHADER;
	uint64_t seed = _i;

	OK(kfdrt_stream_create(device, KFDRT_STREAM_TIMESTAMPS, &stream));
	go_round(MAX_BUFFERS);
	for (int round = 0; round < 20; round++) {
		struct kfdrt_step planned = { 0 }, ran = { 0 };
		size_t count = wander(&seed), wrong = 0;

		OK(kfdrt_plan_copies(stream, copies, count, flags, NULL,
				     add_step, &planned));
		OK(kfdrt_copy_batch(stream, copies, count, flags, NULL));
		OK(kfdrt_stream_wait(stream, KFDRT_FOREVER));
		OK(kfdrt_stream_read_times(stream, add_step, &ran));
		ck_assert_uint_eq(ran.entries, planned.entries);
		ck_assert_uint_eq(ran.bytes, count);
		ck_assert_uint_eq(ran.packets, planned.packets);
		ck_assert_uint_eq(ran.engine, planned.engine);
		for (size_t i = 0; i < count; i++)
			wrong += *(char *)copies[i].dst !=
				 *(const char *)copies[i].src;
		ck_assert_uint_eq(wrong, 0);
	}
}
END_TEST

START_TEST(a_bad_entry_is_found_in_any_order)
{
	uint64_t seed = 1;

	go_round(MAX_BUFFERS);
	for (int round = 0; round < 600; round++) {
		size_t count = wander(&seed), bad;
		size_t at = harness_random(&seed) % count;
		struct kfdrt_copy *copy = &copies[at];

		switch (round % 6) {
		case 0:
			copy->size = SIZE + 1;
			break;
		case 1:
			copy->size = -(uintptr_t)copy->dst;
			break;
		case 2:
			copy->dst = (void *)UINTPTR_MAX;
			break;
		case 3:
			copy->src = (void *)UINTPTR_MAX;
			break;
		case 4:
			*copy = (struct kfdrt_copy){ .size = 1 };
			break;
		default:
			copy->reserved = 1;
		}
		ck_assert_int_lt(kfdrt_copy_batch(stream, copies, count,
						  KFDRT_COPY_SHADER, &bad),
				 0);
		ck_assert_uint_eq(bad, at);
	}
}
END_TEST

static void take_engine(void *engine, const struct kfdrt_step *step)
{
	*(int *)engine = step->sdma_engine;
}

START_TEST(single_copy_takes_the_planned_sdma_engine)
{
	static const char *const excluded[] = { "0", "1", "2" };
	struct kfdrt_copy copy = { .size = SIZE };
	int planned = -1, used = -2;
	void *ends[2];

	OK(kfdrt_stream_create(device, KFDRT_STREAM_TIMESTAMPS, &stream));
	OK(kfdrt_alloc_device(device, SIZE, 0, &ends[0]));
	OK(kfdrt_alloc_host(device, SIZE, 0, &ends[1]));
	/* Both engines get their queues in the first two rounds. */
	for (int i = 0; i < 12; i++) {
		OK(kfdrt_set_option("sdma_exclude", excluded[i / 4]));
		copy.dst = ends[i % 2];
		copy.src = ends[!(i % 2)];
		OK(kfdrt_plan_copies(stream, &copy, 1, KFDRT_COPY_SDMA, NULL,
				     take_engine, &planned));
		OK(kfdrt_copy_batch(stream, &copy, 1, KFDRT_COPY_SDMA, NULL));
		OK(kfdrt_stream_wait(stream, KFDRT_FOREVER));
		OK(kfdrt_stream_read_times(stream, take_engine, &used));
		ck_assert_int_eq(used, planned);
	}
}
END_TEST

static Suite *make_suite(void)
{
	const int variants =
		2 * sizeof(buffer_counts) / sizeof(buffer_counts[0]);
	Suite *suite = suite_create("plain");
	TCase *tcase = tcase_create("plain");

	tcase_set_timeout(tcase, 120);
	tcase_add_checked_fixture(tcase, start, stop);
	tcase_add_loop_test(tcase, buffers_in_turn_are_copied, 0, variants);
	tcase_add_loop_test(tcase, remembered_buffer_still_has_its_end, 0,
			    variants);
	tcase_add_loop_test(
		tcase, any_order_is_planned_as_the_general_path_would, 0, 4);
	tcase_add_test(tcase, a_bad_entry_is_found_in_any_order);
	tcase_add_test(tcase, single_copy_takes_the_planned_sdma_engine);
	suite_add_tcase(suite, tcase);
	return suite;
}

int main(int argc, char **argv)
{
	static const char *const machines[] = { "--board mi300x", NULL };

	(void)argc;
	return harness_main(argv, make_suite, machines);
}
