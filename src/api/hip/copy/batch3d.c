/* hipMemcpy3DBatchAsync(). */
#include "hip/common/batch.h"
#include "hip/copy/box.h"
#include "hip/copy/copy.h"
#include "hip/copy/owners.h"
#include "hip/stream/record.h"

/* Find the operand's array, or set NULL if the operand is a pointer. */
static hipError_t find_array(const hipMemcpy3DOperand *operand,
			     const struct hip_array **array)
{
	*array = NULL;
	if (operand->type == hipMemcpyOperandTypePointer)
		return hipSuccess;
	if (operand->type != hipMemcpyOperandTypeArray)
		return hip_invalid("%d is no type of operand", operand->type);
	return hip_array_find(operand->op.array.array, hipErrorInvalidValue,
			      array);
}

static hipError_t find_side(const hipMemcpy3DOperand *operand,
			    const struct hip_array *array, size_t element,
			    hipExtent box, struct hip_side *side)
{
	if (array) {
		hipOffset3D at = operand->op.array.offset;

		return hip_side_in_array(
			array,
			make_hipPos(hip_box_bytes(at.x, element), at.y, at.z),
			box, side);
	}

	size_t rows = operand->op.ptr.layerHeight;

	if (rows && rows < box.height)
		return hip_invalid("%zu rows do not fit a slice of %zu",
				   box.height, rows);
	return hip_side_in_memory(
		operand->op.ptr.ptr,
		hip_box_bytes(operand->op.ptr.rowLength, element), rows,
		make_hipPos(0, 0, 0), box, side);
}

static hipError_t convert(const hipMemcpy3DBatchOp *op,
			  struct kfdrt_box *native)
{
	const struct hip_array *dst_array, *src_array;
	struct hip_side dst, src;
	hipExtent box = op->extent;
	size_t element;
	uint32_t flags;

	if (!hip_copy_order(op->srcAccessOrder, &flags))
		return hip_invalid("%d is no access order", op->srcAccessOrder);
	if (!box.width || !box.height || !box.depth)
		return hip_invalid("an extent is 0");

	hipError_t error = find_array(&op->dst, &dst_array);

	if (!error)
		error = find_array(&op->src, &src_array);
	if (!error)
		error = hip_box_element(dst_array, src_array, &element);
	if (error)
		return error;

	box.width = hip_box_bytes(box.width, element);
	error = find_side(&op->dst, dst_array, element, box, &dst);
	if (!error)
		error = find_side(&op->src, src_array, element, box, &src);
	if (!error)
		hip_box_between(&dst, &src, box, flags, native);
	return error;
}

static inline bool find_pointer_side(const hipMemcpy3DOperand *operand,
				     hipExtent box, struct hip_side *side)
{
	size_t pitch = operand->op.ptr.rowLength ? operand->op.ptr.rowLength
						 : box.width;
	size_t rows = operand->op.ptr.layerHeight ? operand->op.ptr.layerHeight
						  : box.height;

	*side = (struct hip_side){ operand->op.ptr.ptr, pitch, pitch * rows };
	return operand->type == hipMemcpyOperandTypePointer && side->corner &&
	       box.width <= pitch && pitch < INT32_MAX && box.height <= rows &&
	       rows <= UINT32_MAX;
}

/*
 * This is the fast path for an op between two pointers. It returns false for
 * any op that convert() might refuse.
 */
static inline bool convert_pointers(const hipMemcpy3DBatchOp *op,
				    struct kfdrt_box *native)
{
	hipExtent box = op->extent;
	struct hip_side dst, src;
	uint32_t flags;

	if (!box.width || !box.height || !box.depth ||
	    !hip_copy_order(op->srcAccessOrder, &flags) ||
	    !find_pointer_side(&op->dst, box, &dst) ||
	    !find_pointer_side(&op->src, box, &src))
		return false;
	hip_box_between(&dst, &src, box, flags, native);
	return true;
}

static void ignore_step(void *context, const struct kfdrt_step *step)
{
	(void)context;
	(void)step;
}

/* Op @refused is bad, but an earlier one may overrun its allocation. */
static hipError_t blame_first(const struct hip_stream *stream,
			      const struct kfdrt_box *boxes, size_t refused,
			      size_t *failed)
{
	if (refused && !hip_is_capturing(stream) &&
	    kfdrt_plan_boxes(stream->native, boxes, refused, 0, failed,
			     ignore_step, NULL) &&
	    *failed < refused)
		return hip_fail_as(hipErrorInvalidValue);
	*failed = refused;
	return hip_invalid("entry %zu: %s", refused, kfdrt_hip_last_error());
}

static hipError_t queue_in_order(const struct hip_stream *stream,
				 const struct kfdrt_box *boxes, size_t count,
				 size_t *failed)
{
	uint32_t flags = KFDRT_COPY_CHAINED | hip_batch_flags();
	int result = kfdrt_copy_boxes(stream->native, boxes, count,
				      flags | KFDRT_COPY_LOCAL, failed);
	uint64_t owners = 0;

	if (result != -EXDEV)
		return hip_result(result);
	*failed = SIZE_MAX;
	for (size_t i = 0; i < count; i++)
		owners |= hip_copy_owner(boxes[i].dst, boxes[i].src);

	hipError_t error = hip_owners_precede(stream, &owners);

	if (!error)
		error = hip_result(kfdrt_copy_boxes(stream->native, boxes,
						    count, flags, failed));
	return error ? error : hip_owners_follow(stream, owners);
}

static hipError_t run(struct hip_stream *stream, const hipMemcpy3DBatchOp *ops,
		      size_t count, struct kfdrt_box *boxes, size_t *failed)
{
	for (size_t i = 0; i < count; i++)
		if (!convert_pointers(&ops[i], &boxes[i]) &&
		    convert(&ops[i], &boxes[i]))
			return blame_first(stream, boxes, i, failed);
	if (hip_is_capturing(stream))
		return hip_capture_work(
			stream,
			&(struct kfdrt_work){ KFDRT_WORK_BOXES,
					      KFDRT_COPY_CHAINED,
					      .boxes = { boxes, count } },
			1);
	return queue_in_order(stream, boxes, count, failed);
}

hipError_t hipMemcpy3DBatchAsync(size_t count, hipMemcpy3DBatchOp *ops,
				 size_t *failed, unsigned long long flags,
				 hipStream_t handle)
{
	struct hip_stream *stream;
	struct kfdrt_box *boxes;
	size_t unwanted;

	if (!failed)
		failed = &unwanted;
	if (flags || !ops || !count) {
		*failed = SIZE_MAX;
		return hip_invalid(
			"the call takes at least one op, and no flags");
	}

	hipError_t error = hip_stream_or_capture(handle, &stream);

	if (error)
		return error;
	*failed = SIZE_MAX;
	error = hip_entries(count, sizeof(*boxes), (void **)&boxes);
	if (!error)
		error = run(stream, ops, count, boxes, failed);
	hip_entries_release();
	return error;
}
