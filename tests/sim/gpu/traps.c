/* Traps and exceptions reach the host only through a handler that is right. */
#include "suites.h"

#include <string.h>

#define S_ILLEGAL 0xbfff0000u
#define MATH_ERROR 4

/* It reports a math error whatever the cause, and halts. */
/* clang-format off */
static const uint32_t handler[] = {
	0xbefe00ff, 0x80000000, /* s_mov_b32 exec_lo, 0x80000000 */
	0xbf90000a, /* s_sendmsg sendmsg(MSG_GET_DOORBELL) */
	0xbf0d9f7e, /* s_bitcmp1_b32 exec_lo, 31 */
	0xbf85fffe, /* s_cbranch_scc1 -2 */
	0x866eff7e, 0x3ff, /* s_and_b32 ttmp2, exec_lo, 0x3ff */
	0x877cff6e, MATH_ERROR << 10, /* s_or_b32 m0, ttmp2, ... */
	0xbf900001, /* s_sendmsg sendmsg(MSG_INTERRUPT) */
	0xbf8d0001, /* s_sethalt 1 */
	0xbe801f6c, /* s_rfe_b64 ttmp[0:1] */
};
/* clang-format on */
#define WAIT_WORD 4

static uint32_t *install(uint32_t memory_flags)
{
	uint32_t *code = rig_alloc(PAGE, memory_flags);

	memcpy(code, handler, sizeof(handler));
	rig_set_trap_handler(code);
	return code;
}

static struct amd_signal *start(struct queue *queue, bool illegal)
{
	struct kernel *kernel = load_kernel(KERNEL_TRAP, MEMORY_HOST);
	union packet packet = dispatch(kernel, IN_ORDER, 1, kernargs(NULL, 0));
	struct amd_signal *done = rig_signal(1);

	if (illegal)
		kernel->code[0] = S_ILLEGAL;
	packet.completion = ADDRESS(done);
	aql_put(queue, packet);
	aql_ring(queue);
	return done;
}

START_TEST(with_no_handler_a_trap_is_skipped_and_an_exception_halts)
{
	struct queue queue = aql_queue();
	struct amd_signal *done;

	rig_await(&start(&queue, false)->value, 0);
	done = start(&queue, true);
	rig_await_stat("workgroups", 2);
	rig_sleep(SETTLE_MS);
	ck_assert_uint_eq(peek(&done->value), 1);
	ck_assert_uint_eq(peek(queue.error_word), 0);
}
END_TEST

START_TEST(the_handler_chooses_the_error_and_the_queue)
{
	struct queue first = aql_queue(), second = aql_queue();
	struct amd_signal *done;

	install(MEMORY_HOST);
	done = start(&second, _i);
	ck_assert(rig_wait_event(second.error_event, NULL, EVENT_PATIENCE_MS));
	ck_assert_uint_eq(peek(second.error_word), MATH_ERROR);
	aql_finish(&first);
	ck_assert_uint_eq(peek(first.error_word), 0);
	ck_assert_uint_eq(peek(&done->value), 1);
}
END_TEST

START_TEST(a_handler_that_does_not_wait_gets_no_doorbell_id)
{
	struct queue first = aql_queue(), second = aql_queue();

	install(MEMORY_HOST)[WAIT_WORD] = S_NOP;
	start(&second, false);
	rig_await(first.error_word, MATH_ERROR);
	ck_assert_uint_eq(peek(second.error_word), 0);
}
END_TEST

START_TEST(a_handler_must_be_executable)
{
	struct queue queue = aql_queue();
	uint32_t *code = install(MEMORY_GTT | MEMORY_WRITABLE);

	start(&queue, false);
	rig_expect_fault(code);
}
END_TEST

void add_trap_tests(Suite *suite)
{
	TCase *tests = add_case(suite, "traps");

	tcase_add_test(
		tests,
		with_no_handler_a_trap_is_skipped_and_an_exception_halts);
	tcase_add_loop_test(tests, the_handler_chooses_the_error_and_the_queue,
			    0, 2);
	tcase_add_test(tests, a_handler_that_does_not_wait_gets_no_doorbell_id);
	tcase_add_test(tests, a_handler_must_be_executable);
}
