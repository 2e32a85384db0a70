/* Which calls take the fast path. No result shows it, so this reads a count. */
#include "queues/queue.h"

#include "api/rig.h"

#define SIZE 4096
#define CALLS 20

static uint8_t *dst, *src;
static uint32_t engine;
static kfdrt_batch *prepared;

static void copy(void)
{
	OK(kfdrt_copy(stream, dst, src, SIZE, engine));
}

static void batch(void)
{
	const struct kfdrt_copy halves[] = {
		{ dst + SIZE / 2, src + SIZE / 2, SIZE / 2, 0, 0 },
		{ dst, src, SIZE / 2, 0, 0 },
	};

	OK(kfdrt_copy_batch(stream, halves, COUNT(halves), engine, NULL));
}

static void replay(void)
{
	const struct kfdrt_copy whole = { dst, src, SIZE, 0, 0 };

	if (!prepared)
		OK(kfdrt_prepare_copies(gpu, &whole, 1, engine, NULL,
					&prepared));
	OK(kfdrt_replay(stream, prepared));
}

static void launch(void)
{
	rig_add(stream, dst, SIZE, 1);
}

static void (*const calls[])(void) = { copy, batch, replay };

/* How many of CALLS calls take it, once one has warmed the stream. */
static uint64_t count_direct(void (*call)(void))
{
	uint64_t before;

	call();
	before = kfdrt_queue_totals().direct;
	for (int i = 0; i < CALLS; i++)
		call();
	return kfdrt_queue_totals().direct - before;
}

static void allocate(void)
{
	dst = rig_alloc(DEVICE, SIZE, 1);
	src = rig_alloc(PINNED, SIZE, 2);
	prepared = NULL;
}

START_TEST(a_warm_streams_copies_take_it)
{
	engine = engines[_i % GPU_ENGINES];
	ck_assert_uint_eq(count_direct(calls[_i / GPU_ENGINES]), CALLS);
	rig_sync(stream);
	SAME(dst, src, SIZE);
}

START_TEST(a_warm_streams_launches_take_it)
{
	uint8_t *expected = rig_read(dst, SIZE);

	ck_assert_uint_eq(count_direct(launch), CALLS);
	for (size_t i = 0; i < SIZE; i++)
		expected[i] += 1 + CALLS;
	rig_sync(stream);
	SAME(dst, expected, SIZE);
}

START_TEST(a_held_streams_calls_do_not)
{
	engine = KFDRT_COPY_SHADER;
	calls[_i]();
	OK(kfdrt_stream_hold(stream));
	ck_assert_uint_eq(count_direct(calls[_i]), 0);
	rig_sync(stream);
	ck_assert_uint_eq(count_direct(calls[_i]), CALLS);
}

static Suite *make_suite(void)
{
	Suite *suite = suite_create("direct");
	TCase *tests = rig_case(suite, "fast path");

	tcase_add_checked_fixture(tests, allocate, NULL);
	tcase_add_loop_test(tests, a_warm_streams_copies_take_it, 0,
			    COUNT(calls) * GPU_ENGINES);
	tcase_add_test(tests, a_warm_streams_launches_take_it);
	tcase_add_loop_test(tests, a_held_streams_calls_do_not, 0,
			    COUNT(calls));
	return suite;
}

int main(int argc, char **argv)
{
	static const char *const machines[] = { "--board mi300a",
						"--board mi300x", NULL };

	(void)argc;
	return harness_main(argv, make_suite, machines);
}
