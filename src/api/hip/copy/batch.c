/* hipMemcpyBatchAsync(). The checks run in HIP's order, which sets *failed. */
#include "hip/common/batch.h"
#include "hip/copy/copy.h"
#include "hip/copy/owners.h"
#include "hip/memory/pointer.h"
#include "hip/stream/record.h"

#include <string.h>

#define INDIRECT (KFDRT_COPY_INDIRECT_SRC | KFDRT_COPY_INDIRECT_DST)

struct batch {
	void **dsts, **srcs;
	const size_t *sizes;
	size_t count;
	const hipMemcpyAttributes *attributes;
	const size_t *starts;
	size_t runs;
	/* The native flags of all entries, ANDed and ORed together. */
	uint32_t all_flags, any_flags;
};

/* Hints and unknown flags are ignored. Return: whether the order is valid. */
static bool convert_flags(const hipMemcpyAttributes *attributes,
			  uint32_t *flags)
{
	bool valid = hip_copy_order(attributes->srcAccessOrder, flags);

	if (attributes->flags & hipMemcpyFlagExtPreferCE)
		*flags |= KFDRT_COPY_SDMA;
	if (attributes->flags & hipMemcpyFlagExtOpIndirectSrc)
		*flags |= KFDRT_COPY_INDIRECT_SRC;
	if (attributes->flags & hipMemcpyFlagExtOpIndirectDst)
		*flags |= KFDRT_COPY_INDIRECT_DST;
	/* A swap writes its source, so it can only run in stream order. */
	if (attributes->flags & hipMemcpyFlagExtOpSwap)
		*flags = (*flags | KFDRT_COPY_SWAP) &
			 ~(KFDRT_COPY_READ_IN_CALL | KFDRT_COPY_READ_ANY_TIME);
	return valid;
}

static hipError_t check_attributes(struct batch *batch)
{
	if (!batch->attributes || !batch->starts)
		return hip_invalid("the attributes or their indices are null");

	hipError_t error =
		hip_check_runs(batch->starts, batch->runs, batch->count);

	if (error)
		return error;
	batch->all_flags = UINT32_MAX;
	batch->any_flags = 0;
	for (size_t i = 0; i < batch->runs; i++) {
		uint32_t flags;

		if (!convert_flags(&batch->attributes[i], &flags))
			return hip_invalid(
				"attribute %zu: %d is no access order", i,
				batch->attributes[i].srcAccessOrder);
		if (flags & KFDRT_COPY_SWAP && flags & INDIRECT)
			return hip_invalid(
				"attribute %zu: a swap cannot be indirect", i);
		batch->all_flags &= flags;
		batch->any_flags |= flags;
	}
	return hipSuccess;
}

/*
 * Return: the index of the first 0, or @count. This is all that the layer does
 * for each entry, so it looks at eight at a time: subtracting 1 sets the top
 * bit of 0, and of no size that a copy can have.
 */
static size_t first_zero(const size_t *sizes, size_t count)
{
	typedef uint64_t pair __attribute__((vector_size(16)));
	size_t i = 0;

	for (; i + 8 <= count; i += 8) {
		pair a, b, c, d;

		memcpy(&a, &sizes[i], sizeof(a));
		memcpy(&b, &sizes[i + 2], sizeof(b));
		memcpy(&c, &sizes[i + 4], sizeof(c));
		memcpy(&d, &sizes[i + 6], sizeof(d));

		pair tops = (a - 1) | (b - 1) | (c - 1) | (d - 1);

		if ((tops[0] | tops[1]) >> 63)
			break;
	}
	while (i < count && sizes[i])
		i++;
	return i;
}

static void spell_out(const struct batch *batch, struct kfdrt_copy *copies)
{
	for (size_t i = 0, run = 0; i < batch->count; run++) {
		size_t end = hip_run_end(batch->starts, batch->runs,
					 batch->count, run);
		uint32_t flags = batch->all_flags;

		if (batch->runs)
			convert_flags(&batch->attributes[run], &flags);
		for (; i < end; i++)
			copies[i] = (struct kfdrt_copy){ batch->dsts[i],
							 batch->srcs[i],
							 batch->sizes[i], flags,
							 0 };
	}
}

static bool is_known_host(uint32_t kind)
{
	return kind != KFDRT_MEMORY_DEVICE && kind != KFDRT_MEMORY_PAGEABLE;
}

/* Check an entry's ranges, and say whether HIP would run it on gfx942. */
static hipError_t check_entry(const struct kfdrt_copy *copy, bool *supported)
{
	size_t dst_size = copy->flags & KFDRT_COPY_INDIRECT_DST ? sizeof(void *)
								: copy->size;
	size_t src_size = copy->flags & KFDRT_COPY_INDIRECT_SRC ? sizeof(void *)
								: copy->size;
	struct kfdrt_pointer_info dst, src;
	hipError_t error = hip_operand_check(copy->dst, dst_size, &dst);

	if (!error)
		error = hip_operand_check(copy->src, src_size, &src);
	if (error)
		return error;

	*supported = !(copy->flags & INDIRECT);
	if (copy->flags & KFDRT_COPY_SWAP)
		*supported = dst.kind == KFDRT_MEMORY_DEVICE
				     ? is_known_host(src.kind)
				     : src.kind == KFDRT_MEMORY_DEVICE &&
					       is_known_host(dst.kind);
	return hipSuccess;
}

/* A bad range anywhere is reported before an unsupported operation. */
static hipError_t check_operations(const struct kfdrt_copy *copies,
				   size_t count)
{
	size_t refused = count;

	for (size_t i = 0; i < count; i++) {
		bool supported;

		if (check_entry(&copies[i], &supported))
			return hip_invalid("entry %zu: %s", i,
					   kfdrt_hip_last_error());
		if (!supported && refused == count)
			refused = i;
	}
	if (refused == count)
		return hipSuccess;
	return hip_fail(
		hipErrorNotSupported,
		"entry %zu: %s; kfdrt_copy_batch() has no such limit", refused,
		copies[refused].flags & INDIRECT
			? "HIP has no indirect operands on gfx942"
			: "HIP swaps only device memory with pinned, registered or managed memory");
}

/* @copies is NULL if the batch's own arrays will do. */
static int queue(kfdrt_stream *stream, const struct batch *batch,
		 const struct kfdrt_copy *copies, uint32_t flags)
{
	flags |= hip_batch_flags();
	if (copies)
		return kfdrt_copy_batch(stream, copies, batch->count, flags,
					NULL);
	return kfdrt_copy_arrays(stream, batch->dsts,
				 (const void *const *)batch->srcs, batch->sizes,
				 batch->count, flags | batch->all_flags, NULL);
}

static hipError_t queue_in_order(const struct hip_stream *stream,
				 const struct batch *batch,
				 const struct kfdrt_copy *copies)
{
	int result = queue(stream->native, batch, copies, KFDRT_COPY_LOCAL);
	uint64_t owners = 0;

	if (result != -EXDEV)
		return hip_result(result);
	for (size_t i = 0; i < batch->count; i++)
		owners |= hip_copy_owner(batch->dsts[i], batch->srcs[i]);

	hipError_t error = hip_owners_precede(stream, &owners);

	if (!error)
		error = hip_result(queue(stream->native, batch, copies, 0));
	return error ? error : hip_owners_follow(stream, owners);
}

static hipError_t run(struct hip_stream *stream, const struct batch *batch)
{
	bool special = batch->any_flags & (KFDRT_COPY_SWAP | INDIRECT);
	struct kfdrt_copy *copies;

	/* A batch whose entries are all alike is passed on as it is. */
	if (!special && batch->any_flags == batch->all_flags &&
	    !hip_is_capturing(stream))
		return queue_in_order(stream, batch, NULL);

	hipError_t error =
		hip_entries(batch->count, sizeof(*copies), (void **)&copies);

	if (error)
		return error;
	spell_out(batch, copies);
	if (special)
		error = check_operations(copies, batch->count);
	if (!error && hip_is_capturing(stream))
		error = hip_capture_work(
			stream,
			&(struct kfdrt_work){
				KFDRT_WORK_COPIES,
				.copies = { copies, batch->count } },
			1);
	else if (!error)
		error = queue_in_order(stream, batch, copies);
	hip_entries_release();
	return error;
}

hipError_t hipMemcpyBatchAsync(void **dsts, void **srcs, size_t *sizes,
			       size_t count, hipMemcpyAttributes *attributes,
			       size_t *starts, size_t attribute_count,
			       size_t *failed, hipStream_t handle)
{
	/*
	 * With no attributes, HIP has read a pageable source by the time that
	 * it returns.
	 */
	const uint32_t plain = KFDRT_COPY_READ_PAGEABLE_IN_CALL;
	struct batch batch = { dsts,	   srcs,   sizes,	    count,
			       attributes, starts, attribute_count, plain,
			       plain };
	struct hip_stream *stream;
	hipError_t error = hip_stream_or_capture(handle, &stream);

	if (error)
		return error;
	if (!dsts || !srcs || !sizes || !count)
		return hip_invalid("an array is null, or the batch is empty");
	if (count > KFDRT_MAX_ENTRIES)
		return hip_invalid("%zu entries are past the limit of %zu",
				   count, KFDRT_MAX_ENTRIES);
	if (attribute_count && (error = check_attributes(&batch)))
		return error;

	size_t empty = first_zero(sizes, count);

	if (failed)
		*failed = empty < count ? empty : SIZE_MAX;
	if (empty < count)
		return hip_invalid("entry %zu is empty", empty);
	return run(stream, &batch);
}
