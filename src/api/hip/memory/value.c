/* Waits on, and writes of, a word of memory in stream order. */
#include "hip/memory/pointer.h"
#include "hip/stream/stream.h"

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

static hipError_t check(const struct value_op *op)
{
	struct kfdrt_pointer_info info;
	hipError_t error = hip_range_known(op->address, op->width, &info);

	if (error)
		return error;
	if ((uintptr_t)op->address % op->width)
		return hip_invalid("%p is not aligned to %zu bytes",
				   op->address, op->width);
	if (!op->is_wait && (op->flags == hipExtStreamWriteValueIncrement ||
			     op->flags == hipExtStreamWriteValueDecrement))
		return hip_fail(
			hipErrorNotSupported,
			"a stream can store a value, but not add to one");
	if (op->flags > (op->is_wait ? hipStreamWaitValueNor : 0))
		return hip_invalid("flags %#x are unknown", op->flags);
	return hipSuccess;
}

static int queue(kfdrt_stream *stream, const struct value_op *op)
{
	if (!op->is_wait)
		return kfdrt_stream_write_value(stream, op->address, op->width,
						op->value);
	return kfdrt_stream_wait_value(stream, op->address, op->width,
				       conditions[op->flags], op->value,
				       op->mask);
}

static hipError_t run(hipStream_t handle, const struct value_op *ops,
		      size_t count)
{
	struct hip_stream *stream;
	hipError_t error = hip_stream_for_work(handle, &stream);
	int result = 0;

	for (size_t i = 0; i < count && !error; i++)
		error = check(&ops[i]);
	if (error)
		return error;
	for (size_t i = 0; i < count && !result; i++)
		result = queue(stream->native, &ops[i]);
	return hip_result(result);
}

hipError_t hipStreamWaitValue32(hipStream_t handle, void *address,
				uint32_t value, unsigned int flags,
				uint32_t mask)
{
	struct value_op op = {
		true, address, sizeof(value), value, mask, flags
	};

	return run(handle, &op, 1);
}

hipError_t hipStreamWaitValue64(hipStream_t handle, void *address,
				uint64_t value, unsigned int flags,
				uint64_t mask)
{
	struct value_op op = {
		true, address, sizeof(value), value, mask, flags
	};

	return run(handle, &op, 1);
}

hipError_t hipStreamWriteValue32(hipStream_t handle, void *address,
				 uint32_t value, unsigned int flags)
{
	struct value_op op = { false, address, sizeof(value), value, 0, flags };

	return run(handle, &op, 1);
}

hipError_t hipStreamWriteValue64(hipStream_t handle, void *address,
				 uint64_t value, unsigned int flags)
{
	struct value_op op = { false, address, sizeof(value), value, 0, flags };

	return run(handle, &op, 1);
}

static hipError_t convert(const struct kfdrt_hip_value_op *theirs,
			  struct value_op *op)
{
	hipStreamBatchMemOpType type = theirs->operation;
	bool narrow = type == hipStreamMemOpWaitValue32 ||
		      type == hipStreamMemOpWriteValue32;

	if (!narrow && type != hipStreamMemOpWaitValue64 &&
	    type != hipStreamMemOpWriteValue64)
		return hip_invalid("operation %d is neither a wait nor a write",
				   type);
	*op = (struct value_op){
		.is_wait = type == hipStreamMemOpWaitValue32 ||
			   type == hipStreamMemOpWaitValue64,
		.address = theirs->address,
		.width = narrow ? sizeof(uint32_t) : sizeof(uint64_t),
		.value = narrow ? theirs->value : theirs->value64,
		.mask = narrow ? UINT32_MAX : UINT64_MAX,
		.flags = theirs->flags,
	};
	return hipSuccess;
}

hipError_t hipStreamBatchMemOp(hipStream_t handle, unsigned int count,
			       hipStreamBatchMemOpParams *ops,
			       unsigned int flags)
{
	struct value_op ours[MAX_OPS];

	if (!ops || flags || !count || count > MAX_OPS)
		return hip_invalid(
			"the call takes 1 to %d operations and no flags",
			MAX_OPS);

	int state = hip_cancel_disable();
	hipError_t error = hipSuccess;

	for (unsigned int i = 0; i < count && !error; i++)
		error = convert(&ops[i].waitValue, &ours[i]);
	if (!error)
		error = run(handle, ours, count);
	hip_cancel_restore(state);
	return error;
}
