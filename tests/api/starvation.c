/* A stream gets its turn beside others that always have more work pending. */
#include "api/suites.h"
#include "api/work.h"

#define SIZE (64 * KIB)
#define MAX_RIVALS 8

struct contest {
	size_t rivals;
	/* The calls that each rival makes in a round. */
	int calls;
	int rounds;
	/* Each rival has 64 bytes of its own at the destination of a copy. */
	struct kfdrt_work busy;
	struct kfdrt_copy copy;
};

static void submit_round(const struct contest *contest, kfdrt_stream **rivals,
			 kfdrt_event **ends)
{
	for (size_t i = 0; i < contest->calls * contest->rivals; i++) {
		struct kfdrt_work work = contest->busy;
		struct kfdrt_copy copy = contest->copy;

		if (work.kind == KFDRT_WORK_COPIES) {
			copy.dst =
				(uint8_t *)copy.dst + i % contest->rivals * 64;
			work.copies.list = &copy;
		}
		OK(work_submit(rivals[i % contest->rivals], &work));
	}
	for (size_t i = 0; i < contest->rivals; i++)
		OK(kfdrt_event_record(ends[i], rivals[i]));
}

/*
 * The rivals are kept two rounds ahead, so none runs dry. The rig's stream is
 * held back by @flag until they have begun, and must finish before they do.
 */
static void expect_a_turn(const struct contest *contest, uint32_t *flag)
{
	kfdrt_event *ends[3][MAX_RIVALS];
	kfdrt_stream *rivals[MAX_RIVALS];
	int error = -ETIMEDOUT;

	for (size_t i = 0; i < contest->rivals; i++) {
		rivals[i] = rig_stream(0);
		for (size_t j = 0; j < COUNT(ends); j++)
			OK(kfdrt_event_create(0, &ends[j][i]));
	}
	for (int round = 0; error == -ETIMEDOUT && round < contest->rounds;
	     round++) {
		submit_round(contest, rivals, ends[round % 3]);
		if (round == 1)
			rig_release(flag);
		for (size_t i = 0; i < contest->rivals; i++)
			OK(kfdrt_event_wait(ends[(round + 1) % 3][i],
					    KFDRT_FOREVER));
		error = kfdrt_stream_wait(stream, 0);
	}
	OK(error);
}

static struct contest copying(void *dst, const void *src, uint32_t flags)
{
	struct contest contest = { .rivals = MAX_RIVALS,
				   .calls = 20,
				   .rounds = 200,
				   .busy = *work_copy(dst, src, 64, flags) };

	contest.copy = *contest.busy.copies.list;
	return contest;
}

/* The rivals always hold one piece, and the copy needs the whole budget. */
START_TEST(a_copy_that_needs_the_whole_lazy_budget_gets_it)
{
	const size_t size = 8 * SIZE;
	uint8_t *lazy = rig_alloc(LAZY, 2 * size, 1),
		*device = rig_alloc(DEVICE, 2 * size, 2);
	struct contest contest =
		copying(device + size, lazy + 2 * size - 64, engines[_i]);
	uint32_t *flag = rig_stall_by(stream, BY_HOST);

	OK(kfdrt_copy(stream, device, lazy, size, engines[_i]));
	expect_a_turn(&contest, flag);
	SAME(device, lazy, size);
}

START_TEST(a_staged_copy_gets_its_buffers)
{
	uint8_t *pageable = rig_alloc(PAGEABLE, SIZE, 1),
		*device = rig_alloc(DEVICE, 2 * SIZE, 2);
	struct contest contest =
		copying(device + SIZE, pageable, KFDRT_COPY_SDMA);
	uint32_t *flag = rig_stall_by(stream, BY_HOST);

	OK(kfdrt_copy(stream, device, pageable, SIZE, KFDRT_COPY_SDMA));
	expect_a_turn(&contest, flag);
	SAME(device, pageable, SIZE);
}

/* A round of the rivals' is more than the one ring holds. */
START_TEST(a_copy_gets_into_a_ring_that_others_keep_full)
{
	uint8_t *src = rig_alloc(PINNED, SIZE, 1),
		*device = rig_alloc(DEVICE, 2 * SIZE, 2);
	struct contest contest = copying(device + SIZE, src, KFDRT_COPY_SHADER);
	uint32_t *flag = rig_stall_by(stream, BY_HOST);

	OK(kfdrt_set_option("aql_queues", "1"));
	contest.rivals = 2;
	contest.calls = 2100;
	contest.rounds = 8;
	OK(kfdrt_copy(stream, device, src, SIZE, KFDRT_COPY_SHADER));
	expect_a_turn(&contest, flag);
	SAME(device, src, SIZE);
}

static void do_nothing(void *unused)
{
	(void)unused;
}

/* The rivals keep a kernel on every queue, or every worker thread busy. */
START_TEST(work_of_each_kind_gets_a_queue_or_a_thread)
{
	uint32_t *flag = rig_stall_by(stream, BY_HOST), *word = rig_word();
	struct contest contest = { .rivals = MAX_RIVALS,
				   .calls = 20,
				   .rounds = 200 };
	uint32_t *out = (uint32_t *)rig_alloc(PINNED, 8, 0), count = 20;

	rig_add(stream, word, 1, 1);
	OK(work_submit(stream, work_wait(word, 1)));
	OK(kfdrt_copy(stream, word + 1, word, 4, KFDRT_COPY_SHADER));
	/* Its queue's scratch has to grow first. */
	rig_launch(stream, "small_stack", 1, 2, (void *[]){ &out, &count });
	OK(kfdrt_host_function(stream, count_call, word + 1));
	contest.busy = _i ? *work_host(do_nothing, NULL)
			  : *work_mix(gpu, rig_word(), 1, 1);
	expect_a_turn(&contest, flag);
	ck_assert_uint_eq(word[1], 2);
	ck_assert_uint_eq(out[1], 190);
}

void add_starvation_tests(Suite *suite)
{
	TCase *tests = rig_case(suite, "starvation");

	tcase_add_loop_test(tests,
			    a_copy_that_needs_the_whole_lazy_budget_gets_it, 0,
			    GPU_ENGINES);
	tcase_add_test(tests, a_staged_copy_gets_its_buffers);
	tcase_add_test(tests, a_copy_gets_into_a_ring_that_others_keep_full);
	tcase_add_loop_test(tests, work_of_each_kind_gets_a_queue_or_a_thread,
			    0, 2);
}
