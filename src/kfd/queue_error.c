#include "kfd/queue_error.h"

#include "base/util.h"

#define EXCEPTION(code) (1ull << ((code) - 1))
#define PAGE_FAULT EXCEPTION(5)
#define NEEDS_SCRATCH 0x401 /* for waves of 64 or of 32 */

/*
 * The signal's values are those of ROCr's DynamicQueueEventsHandler(), and the
 * codes those of enum kfd_dbg_trap_exception_code. The first match is the
 * cause.
 */
static const struct {
	uint32_t inactive, bits;
	const char *cause;
} causes[] = {
	{ 0, EXCEPTION(1), "a wave aborted (abort, assert or __builtin_trap)" },
	{ 0, EXCEPTION(2), "a wave trapped" },
	{ 0, EXCEPTION(3), "a wave had a math error" },
	{ 0, EXCEPTION(4), "a wave met an illegal instruction" },
	{ 0, PAGE_FAULT, "a wave had a memory violation" },
	{ 0, EXCEPTION(6),
	  "a wave used an address outside every aperture, or a misaligned atomic" },
	{ NEEDS_SCRATCH, 0,
	  "a dispatch needs more scratch than the queue has" },
	{ 0x2, EXCEPTION(16), "a dispatch has bad dimensions" },
	{ 0x4, EXCEPTION(17), "a dispatch asks for too much LDS" },
	{ 0x8, EXCEPTION(18), "a dispatch has a bad code address" },
	{ 0x20, EXCEPTION(19) | EXCEPTION(20),
	  "a packet is of an unsupported format" },
	{ 0x40, EXCEPTION(21), "a dispatch has a bad workgroup size" },
	{ 0x80, EXCEPTION(22), "a dispatch needs too many registers" },
	{ 0x100, EXCEPTION(23), "a vendor packet is unsupported" },
	{ 0, EXCEPTION(30), "it could not be preempted" },
};

static const char *cause_of(uint64_t inactive, uint64_t bits)
{
	if (!inactive && !bits)
		return NULL;
	for (size_t i = 0; i < ARRAY_SIZE(causes); i++)
		if (inactive & causes[i].inactive || bits & causes[i].bits)
			return causes[i].cause;
	return "the error is unknown";
}

struct kfdrt_halt kfdrt_queue_error_read(const struct kfdrt_queue_error *error)
{
	/* Reading in this order cannot miss a value that is being moved from
	 * the signal to @answered. */
	uint64_t signal = __atomic_load_n(error->signal, __ATOMIC_ACQUIRE);
	uint64_t answered = error->answered;
	uint64_t inactive = answered ? answered : signal;
	uint64_t bits = error->bits;

	return (struct kfdrt_halt){ cause_of(inactive, bits), inactive, bits };
}

struct kfdrt_halt kfdrt_queue_error_answer(struct kfdrt_queue_error *error)
{
	struct kfdrt_halt halt = kfdrt_queue_error_read(error);

	/*
	 * Clearing a request for scratch would tell firmware that it has been
	 * met. Queues get their scratch beforehand, so such a request is an
	 * error and is left standing.
	 */
	if (halt.inactive && !(halt.inactive & NEEDS_SCRATCH) &&
	    !error->answered) {
		error->answered = halt.inactive;
		__atomic_store_n(error->signal, 0, __ATOMIC_RELEASE);
	}
	return halt;
}

bool kfdrt_halt_is_page_fault(struct kfdrt_halt halt)
{
	return halt.bits & PAGE_FAULT;
}
