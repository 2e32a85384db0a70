/* Waits on, and writes of, a word of memory in stream order. */
#include "hip/memory/pointer.h"
#include "hip/stream/record.h"

#include <stdlib.h>

#define MAX_OPS 256

struct value_op {
	bool is_wait;
	void *address;
	size_t width;
	uint64_t value, mask;
	unsigned int flags;
};

static const enum kfdrt_condition conditions[] = {
	[hipStreamWaitValueGte] = KFDRT_WAIT_AT_LEAST,
	[hipStreamWaitValueEq] = KFDRT_WAIT_EQUAL,
	[hipStreamWaitValueAnd] = KFDRT_WAIT_ANY_SET,
	[hipStreamWaitValueNor] = KFDRT_WAIT_ANY_CLEAR,
};

static hipError_t describe(const struct value_op *op, struct kfdrt_work *work)
{
	struct kfdrt_pointer_info info;
	hipError_t error = hip_range_known(op->address, op->width, &info);

	if (error)
		return error;
	if ((uintptr_t)op->address % op->width)
		return hip_invalid("%p is not aligned to %zu bytes",
				   op->address, op->width);
	*work = (struct kfdrt_work){ .kind = KFDRT_WORK_WRITE_VALUE,
				     .value = { op->address, op->width,
						op->value, .mask = op->mask } };
	if (op->is_wait && op->flags <= hipStreamWaitValueNor) {
		work->kind = KFDRT_WORK_WAIT_VALUE;
		work->value.condition = conditions[op->flags];
	} else if (!op->is_wait &&
		   (op->flags == hipExtStreamWriteValueIncrement ||
		    op->flags == hipExtStreamWriteValueDecrement)) {
		work->flags = KFDRT_VALUE_ADD;
		if (op->flags == hipExtStreamWriteValueDecrement)
			work->value.value = -op->value;
	} else if (op->flags) {
		return hip_invalid("flags %#x are unknown", op->flags);
	}
	return hipSuccess;
}

static int queue(kfdrt_stream *stream, const struct kfdrt_work *work)
{
	void *address = work->value.address;
	size_t width = work->value.width;
	uint64_t value = work->value.value;

	if (work->kind == KFDRT_WORK_WAIT_VALUE)
		return kfdrt_stream_wait_value(stream, address, width,
					       work->value.condition, value,
					       work->value.mask);
	if (work->flags & KFDRT_VALUE_ADD)
		return kfdrt_stream_add_value(stream, address, width, value);
	return kfdrt_stream_write_value(stream, address, width, value);
}

static hipError_t submit(struct hip_stream *stream,
			 const struct kfdrt_work *work, size_t count)
{
	int result = 0;

	if (hip_is_capturing(stream))
		return hip_capture_work(stream, work, count);
	for (size_t i = 0; i < count && !result; i++)
		result = queue(stream->native, &work[i]);
	return hip_result(result);
}

static hipError_t run(hipStream_t handle, const struct value_op *op)
{
	struct hip_stream *stream;
	struct kfdrt_work work;
	hipError_t error = hip_stream_or_capture(handle, &stream);

	if (!error)
		error = describe(op, &work);
	return error ? error : submit(stream, &work, 1);
}

hipError_t hipStreamWaitValue32(hipStream_t handle, void *address,
				uint32_t value, unsigned int flags,
				uint32_t mask)
{
	struct value_op op = {
		true, address, sizeof(value), value, mask, flags
	};

	return run(handle, &op);
}

hipError_t hipStreamWaitValue64(hipStream_t handle, void *address,
				uint64_t value, unsigned int flags,
				uint64_t mask)
{
	struct value_op op = {
		true, address, sizeof(value), value, mask, flags
	};

	return run(handle, &op);
}

hipError_t hipStreamWriteValue32(hipStream_t handle, void *address,
				 uint32_t value, unsigned int flags)
{
	struct value_op op = { false, address, sizeof(value), value, 0, flags };

	return run(handle, &op);
}

hipError_t hipStreamWriteValue64(hipStream_t handle, void *address,
				 uint64_t value, unsigned int flags)
{
	struct value_op op = { false, address, sizeof(value), value, 0, flags };

	return run(handle, &op);
}

static hipError_t convert(const struct kfdrt_hip_value_op *theirs,
			  struct kfdrt_work *work)
{
	hipStreamBatchMemOpType type = theirs->operation;
	bool narrow = type == hipStreamMemOpWaitValue32 ||
		      type == hipStreamMemOpWriteValue32;

	if (!narrow && type != hipStreamMemOpWaitValue64 &&
	    type != hipStreamMemOpWriteValue64)
		return hip_invalid("operation %d is neither a wait nor a write",
				   type);

	const struct value_op op = {
		.is_wait = type == hipStreamMemOpWaitValue32 ||
			   type == hipStreamMemOpWaitValue64,
		.address = theirs->address,
		.width = narrow ? sizeof(uint32_t) : sizeof(uint64_t),
		.value = narrow ? theirs->value : theirs->value64,
		.mask = narrow ? UINT32_MAX : UINT64_MAX,
		.flags = theirs->flags,
	};

	return describe(&op, work);
}

hipError_t hipStreamBatchMemOp(hipStream_t handle, unsigned int count,
			       hipStreamBatchMemOpParams *ops,
			       unsigned int flags)
{
	struct hip_stream *stream;

	if (!ops || flags || !count || count > MAX_OPS)
		return hip_invalid(
			"the call takes 1 to %d operations and no flags",
			MAX_OPS);

	hipError_t error = hip_stream_or_capture(handle, &stream);

	if (error)
		return error;

	struct kfdrt_work *work = malloc(count * sizeof(*work));

	if (!work)
		return hip_fail_memory();

	int state = hip_cancel_disable();

	for (unsigned int i = 0; i < count && !error; i++)
		error = convert(&ops[i].waitValue, &work[i]);
	if (!error)
		error = submit(stream, work, count);
	hip_cancel_restore(state);
	free(work);
	return error;
}
