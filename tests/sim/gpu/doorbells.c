/* Waves ring doorbells. */
#include "suites.h"

#define FENCE_BYTES 16
#define SYSTEM_SCOPE (1u << 25 | 1u << 16)
/* global_store_dwordx2 v0, v[2:3], s[4:5] sc0 sc1 */
#define STORE_64_BITS 0xde758000u, 0x00040200u

static struct queue aql;
static uint64_t *done;

/* A queue with a fence in its ring, of which it has not been told. */
static struct queue loaded_queue(void)
{
	struct queue queue = sdma_queue();

	done = rig_alloc(PAGE, MEMORY_HOST);
	sdma_put(&queue, SDMA_FENCE(done, 1));
	poke(&queue.pointers->write_id, FENCE_BYTES);
	return queue;
}

/* KERNEL_STORE with 64 bits, by one lane. @dropped is taken off the store. */
static struct kernel *ringer(uint32_t dropped)
{
	static const uint32_t ending[] = {
		0xbefe0181, /* s_mov_b64 exec, 1 */
		0x7e040206, /* v_mov_b32 v2, s6 */
		0x7e060207, /* v_mov_b32 v3, s7 */
		STORE_64_BITS, S_ENDPGM,
	};
	struct kernel *kernel = load_kernel(KERNEL_STORE, MEMORY_HOST);

	for (int i = 0; i < COUNT(ending); i++)
		kernel->code[STORE_MOVE_WORD + i] = ending[i];
	kernel->code[STORE_MOVE_WORD + 3] &= ~dropped;
	return kernel;
}

static void ring_by(const struct kernel *kernel, const struct queue *queue,
		    uint32_t memory_flags)
{
	aql = aql_queue();
	aql_put(&aql, dispatch(kernel, IN_ORDER, 1,
			       kernargs(rig_gpu_doorbell(queue, memory_flags),
					FENCE_BYTES)));
	aql_ring(&aql);
}

START_TEST(a_wave_starts_an_sdma_queue)
{
	struct queue queue = loaded_queue();

	ring_by(ringer(0), &queue, _i ? MEMORY_UNCACHED : 0);
	rig_await(done, 1);
	ck_assert_uint_eq(harness_stat("doorbells", 0), 2);
}
END_TEST

START_TEST(a_store_of_32_bits_is_refused)
{
	struct queue queue = loaded_queue();

	ring_by(load_kernel(KERNEL_STORE, MEMORY_HOST), &queue, 0);
	rig_expect_error("one aligned 64-bit store");
}
END_TEST

/* Linux maps system memory uncached only on a discrete GPU. */
START_TEST(a_plain_store_needs_an_uncached_mapping)
{
	struct queue queue = loaded_queue();

	ring_by(ringer(SYSTEM_SCOPE), &queue, _i ? MEMORY_UNCACHED : 0);
	if (!_i && rig_is_apu())
		rig_expect_error("would stay in the L2");
	else
		rig_await(done, 1);
}
END_TEST

/* The second queue is on engine 1, whose range starts within a block. */
START_TEST(an_odd_engine_needs_its_doorbells_aligned)
{
	struct queue queue;

	if (_i)
		harness_inject("unaligned-doorbells");
	sdma_queue();
	queue = loaded_queue();
	ring_by(ringer(0), &queue, MEMORY_UNCACHED);
	if (_i) {
		aql_finish(&aql);
		rig_sleep(SETTLE_MS);
		ck_assert_uint_eq(peek(done), 0);
		sdma_ring(&queue);
	}
	rig_await(done, 1);
}
END_TEST

void add_doorbell_tests(Suite *suite)
{
	TCase *tests = add_case(suite, "doorbells");

	tcase_add_loop_test(tests, a_wave_starts_an_sdma_queue, 0, 2);
	tcase_add_test(tests, a_store_of_32_bits_is_refused);
	tcase_add_loop_test(tests, a_plain_store_needs_an_uncached_mapping, 0,
			    2);
	tcase_add_loop_test(tests, an_odd_engine_needs_its_doorbells_aligned, 0,
			    2);
}
