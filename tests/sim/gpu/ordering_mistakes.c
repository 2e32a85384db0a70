/*
 * Mistakes that a hostile GPU turns into wrong bytes. Each experiment runs both
 * with the mistake, where it must go wrong, and without, where it never may.
 */
#include "suites.h"

#include <string.h>

#define SIZE COPY_GROUP_BYTES
#define CORRECT_RUNS 20
#define MAX_MISTAKEN_RUNS 2000
#define MEMORY_COHERENT (1u << 26)

static struct queue aql, sdma;
static struct kernel *copy, *store;
static uint8_t *source, *result, *vram;
static uint32_t round_number;

static void set_up(void)
{
	aql = aql_queue();
	sdma = sdma_queue();
	copy = load_kernel(KERNEL_COPY, MEMORY_HOST);
	store = load_kernel(KERNEL_STORE, MEMORY_HOST);
	source = rig_alloc(SIZE, MEMORY_HOST);
	result = rig_alloc(SIZE, MEMORY_HOST);
	vram = rig_alloc(SIZE, MEMORY_VRAM | MEMORY_COHERENT);
}

/* An experiment should bring the source to the result. */
static bool goes_right(void (*experiment)(bool), bool mistake)
{
	harness_fill(source, SIZE, ++round_number);
	experiment(mistake);

	bool right = !memcmp(result, source, SIZE);

	aql_finish(&aql);
	return right;
}

static void expect_caught(void (*experiment)(bool))
{
	unsigned runs = 0;

	for (unsigned i = 0; i < CORRECT_RUNS; i++)
		ck_assert_msg(goes_right(experiment, false),
			      "the correct program went wrong");
	while (runs < MAX_MISTAKEN_RUNS && goes_right(experiment, true))
		runs++;
	ck_assert_msg(runs < MAX_MISTAKEN_RUNS, "the mistake went unseen");
}

#define MISTAKE(name)                                \
	static void name##_experiment(bool mistake); \
	START_TEST(name)                             \
	{                                            \
		expect_caught(name##_experiment);    \
	}                                            \
	END_TEST                                     \
	static void name##_experiment(bool mistake)

static void put_copy(void *to, const void *from, unsigned flags)
{
	aql_put(&aql, dispatch(copy, flags, 1, kernargs(to, ADDRESS(from))));
}

static void sdma_copy_now(void *to, const void *from)
{
	sdma_put(&sdma, SDMA_COPY(to, from, SIZE));
	sdma_finish(&sdma);
}

MISTAKE(trusting_coherent_memory_without_a_system_release)
{
	put_copy(vram, source, ACQUIRE(SYSTEM));
	aql_finish_with(&aql, BARRIER_BIT | RELEASE(mistake ? AGENT : SYSTEM));
	memcpy(result, vram, SIZE);
}

MISTAKE(agent_release_before_sdma)
{
	put_copy(vram, source, ACQUIRE(SYSTEM));
	aql_finish_with(&aql, BARRIER_BIT | RELEASE(mistake ? AGENT : SYSTEM));
	sdma_copy_now(result, vram);
}

MISTAKE(no_release_between_kernels)
{
	put_copy(vram, source,
		 ACQUIRE(SYSTEM) | RELEASE(mistake ? NONE : AGENT));
	put_copy(result, vram, BARRIER_BIT | ACQUIRE(AGENT));
	aql_finish(&aql);
}

MISTAKE(no_acquire_after_sdma)
{
	uint64_t *arguments = kernargs(result, ADDRESS(vram));

	aql_put(&aql, dispatch(copy, IN_ORDER, 1, arguments));
	aql_finish_with(&aql, BARRIER_BIT);
	sdma_copy_now(vram, source);
	aql_put(&aql,
		dispatch(copy, ACQUIRE(mistake ? NONE : SYSTEM), 1, arguments));
	aql_finish(&aql);
}

/* With loads that pass the vector cache by, only NC memory goes stale. */
MISTAKE(peer_memory_taken_for_local_memory)
{
	static uint8_t *peer;

	if (!peer)
		peer = rig_alloc_on_peer();

	uint8_t *middle = mistake ? peer : vram;
	uint64_t *arguments = kernargs(result, ADDRESS(middle));

	copy->code[COPY_LOAD_WORD] |= NON_TEMPORAL;
	aql_put(&aql, dispatch(copy, IN_ORDER, 1, arguments));
	aql_finish_with(&aql, BARRIER_BIT);
	sdma_copy_now(middle, source);
	aql_put(&aql, dispatch(copy, ACQUIRE(NONE), 1, arguments));
	aql_finish(&aql);
}

MISTAKE(no_write_back_in_a_kernel_without_release)
{
	static const uint32_t ending[] = { BUFFER_WBL2_SYSTEM, S_ENDPGM };
	static struct kernel *releasing;

	if (!releasing)
		releasing = load_kernel(KERNEL_COPY, MEMORY_HOST);
	memcpy(&releasing->code[COPY_END_WORD], ending, sizeof(ending));
	aql_put(&aql, dispatch(mistake ? copy : releasing, ACQUIRE(SYSTEM), 1,
			       kernargs(vram, ADDRESS(source))));
	aql_finish_with(&aql, BARRIER_BIT);
	memcpy(result, vram, SIZE);
}

MISTAKE(no_acquire_for_rewritten_kernargs)
{
	uint64_t *arguments = kernargs(vram, ADDRESS(source));

	aql_put(&aql, dispatch(copy, IN_ORDER, 1, arguments));
	aql_finish_with(&aql, BARRIER_BIT);
	arguments[0] = ADDRESS(result);
	aql_put(&aql,
		dispatch(copy, ACQUIRE(mistake ? NONE : AGENT), 1, arguments));
	aql_finish(&aql);
}

MISTAKE(no_barrier_bit_between_kernels)
{
	put_copy(vram, source, FENCES(SYSTEM));
	put_copy(result, vram, mistake ? FENCES(SYSTEM) : IN_ORDER);
	aql_finish(&aql);
}

MISTAKE(no_fence_between_sdma_copies)
{
	sdma_put(&sdma, SDMA_COPY(vram, source, SIZE));
	if (!mistake)
		sdma_put(&sdma, SDMA_FENCE(result, 0));
	sdma_copy_now(result, vram);
}

MISTAKE(no_wait_between_queues)
{
	struct amd_signal *copied = (struct amd_signal *)(source + PAGE / 2);

	poke(&copied->value, 1);
	sdma_put(&sdma, SDMA_COPY(vram, source, SIZE));
	sdma_put(&sdma, SDMA_DECREMENT(&copied->value));
	aql_put(&aql, barrier(0, mistake ? NULL : copied));
	put_copy(result, vram, IN_ORDER);
	sdma_ring(&sdma);
	aql_finish(&aql);
	sdma_finish(&sdma);
}

MISTAKE(kernargs_recycled_when_the_read_pointer_moves)
{
	uint64_t *arguments = kernargs(result, ADDRESS(source));

	aql_put(&aql, dispatch(copy, IN_ORDER, 1, arguments));
	aql_ring(&aql);
	rig_await(&aql.pointers->read_id, aql.written);
	if (!mistake)
		aql_finish(&aql);
	poke(&arguments[0], ADDRESS(vram));
	aql_finish(&aql);
}

MISTAKE(no_instruction_cache_invalidation)
{
	uint32_t constant = round_number % 64;

	memcpy(result, source, SIZE);
	memcpy(source, &constant, sizeof(constant));
	store->code[STORE_MOVE_WORD] = V_MOV_V1(constant);
	if (!mistake)
		aql_put(&aql, invalidate_code());
	aql_put(&aql, dispatch(store, IN_ORDER, 1, kernargs(result, 0)));
	aql_finish(&aql);
}

/* ThreadSanitizer's builds cannot single-step, so they hold no store back. */
#if defined(__SANITIZE_THREAD__) || !defined(__x86_64__)
#define HOLDS_STORES false
#elif defined(__has_feature)
#define HOLDS_STORES !__has_feature(thread_sanitizer)
#else
#define HOLDS_STORES true
#endif

enum flush {
	BY_REGISTER,
	BY_READ_BACK,
	BY_SDMA_PACKET,
	FLUSHES
};
static enum flush flush;

static void write_vram_experiment(bool mistake)
{
	volatile uint64_t *word = (uint64_t *)vram;

	memset(source + sizeof(*word), 0, SIZE - sizeof(*word));
	*word = 0;
	*word = peek(source);
	if (!mistake && flush == BY_REGISTER)
		rig_flush_hdp();
	if (!mistake && flush == BY_READ_BACK)
		ck_assert_uint_eq(*word, peek(source));
	if (!mistake && flush == BY_SDMA_PACKET)
		sdma_put(&sdma, SDMA_HDP_FLUSH);
	sdma_copy_now(result, vram);
}

START_TEST(no_hdp_flush_after_writing_vram)
{
	flush = _i;
	expect_caught(write_vram_experiment);
}
END_TEST

void add_ordering_mistakes(Suite *suite)
{
	TCase *tests = add_case(suite, "ordering");

	tcase_add_checked_fixture(tests, set_up, NULL);
	tcase_add_test(tests,
		       trusting_coherent_memory_without_a_system_release);
	tcase_add_test(tests, agent_release_before_sdma);
	tcase_add_test(tests, no_release_between_kernels);
	tcase_add_test(tests, no_acquire_after_sdma);
	tcase_add_test(tests, peer_memory_taken_for_local_memory);
	tcase_add_test(tests, no_write_back_in_a_kernel_without_release);
	tcase_add_test(tests, no_acquire_for_rewritten_kernargs);
	tcase_add_test(tests, no_barrier_bit_between_kernels);
	tcase_add_test(tests, no_fence_between_sdma_copies);
	tcase_add_test(tests, no_wait_between_queues);
	tcase_add_test(tests, kernargs_recycled_when_the_read_pointer_moves);
	tcase_add_test(tests, no_instruction_cache_invalidation);
	if (HOLDS_STORES)
		tcase_add_loop_test(tests, no_hdp_flush_after_writing_vram, 0,
				    FLUSHES);
}
