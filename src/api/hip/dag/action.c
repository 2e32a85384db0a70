#include "hip/dag/action.h"

#include "hip/common/error.h"

#include <stdlib.h>
#include <string.h>

hipError_t hip_action_create(struct hip_action **action)
{
	*action = calloc(1, sizeof(**action));
	if (!*action)
		return hip_fail_memory();
	(*action)->references = 1;
	(*action)->type = hipGraphNodeTypeEmpty;
	return hipSuccess;
}

void hip_action_put(struct hip_action *action)
{
	if (!action || --action->references)
		return;
	hip_graph_memory_put(action->memory,
			     action->type == hipGraphNodeTypeMemFree);
	kfdrt_graph_destroy(action->recorded);
	free(action->work);
	free(action->kept);
	free(action);
}

hipError_t hip_action_keep(struct hip_action *action, const void *bytes,
			   size_t size)
{
	action->kept = malloc(size);
	if (!action->kept)
		return hip_fail_memory();
	memcpy(action->kept, bytes, size);
	return hipSuccess;
}

static hipError_t record(struct hip_action *action, struct hip_device *device,
			 const struct kfdrt_work *work, size_t count)
{
	int result = kfdrt_graph_create(device->native, &action->recorded);

	for (size_t i = 0; i < count && !result; i++)
		result = kfdrt_graph_add(action->recorded, &work[i], NULL, 0,
					 NULL, NULL);
	action->steps = count;
	return hip_result(result);
}

static size_t is_known(const void *pointer)
{
	struct kfdrt_pointer_info info;

	return !kfdrt_pointer_info(pointer, &info, sizeof(info)) &&
	       info.kind != KFDRT_MEMORY_PAGEABLE;
}

/* libkfdrt would take an operand that has been freed for pageable memory. */
static size_t count_known(const struct kfdrt_work *work)
{
	size_t known = 0;

	if (work->kind == KFDRT_WORK_FILL)
		return is_known(work->fill.box->dst);
	for (size_t i = 0;
	     work->kind == KFDRT_WORK_COPIES && i < work->copies.count; i++)
		known += is_known(work->copies.list[i].dst) +
			 is_known(work->copies.list[i].src);
	for (size_t i = 0;
	     work->kind == KFDRT_WORK_BOXES && i < work->boxes.count; i++)
		known += is_known(work->boxes.list[i].dst) +
			 is_known(work->boxes.list[i].src);
	return known;
}

/* Only work that has no list comes in several steps. */
static hipError_t save(struct hip_action *action, const struct kfdrt_work *work)
{
	size_t bytes = action->steps * sizeof(*work), list_bytes = 0;

	if (work->kind == KFDRT_WORK_COPIES)
		list_bytes = work->copies.count * sizeof(struct kfdrt_copy);
	else if (work->kind == KFDRT_WORK_BOXES)
		list_bytes = work->boxes.count * sizeof(struct kfdrt_box);
	else if (work->kind == KFDRT_WORK_FILL)
		list_bytes = sizeof(struct kfdrt_box);
	else if (work->kind == KFDRT_WORK_PREFETCH ||
		 work->kind == KFDRT_WORK_DISCARD)
		list_bytes = work->ranges.count * sizeof(struct kfdrt_range);

	action->work = calloc(1, bytes + list_bytes);
	if (!action->work)
		return hip_fail_memory();
	memcpy(action->work, work, bytes);
	/*
	 * Every kind of work keeps the pointer to its list at the same offset.
	 */
	if (list_bytes)
		action->work->copies.list =
			memcpy(action->work + action->steps, work->copies.list,
			       list_bytes);
	action->known_operands = count_known(work);
	return hipSuccess;
}

static bool reads_in_call(const struct kfdrt_work *work)
{
	bool boxes = work->kind == KFDRT_WORK_BOXES;
	uint32_t flags = work->flags;

	if (!boxes && work->kind != KFDRT_WORK_COPIES)
		return false;
	for (size_t i = 0; i < work->copies.count; i++)
		flags |= boxes ? work->boxes.list[i].flags
			       : work->copies.list[i].flags;
	return flags & KFDRT_COPY_READ_IN_CALL;
}

hipError_t hip_action_renew(struct hip_action *action, size_t step)
{
	if (!action->work)
		return hip_fail(
			hipErrorInvalidDeviceFunction,
			"the module of one of the graph's kernels has been unloaded");
	/* A source that was read during the capture may be gone by now. */
	if (reads_in_call(action->work) ||
	    count_known(action->work) < action->known_operands)
		return hip_invalid(
			"memory that the graph copies or fills has been freed, unmapped or unregistered");
	return hip_result(kfdrt_graph_update(action->recorded, step,
					     &action->work[step], NULL));
}

bool hip_action_is_batch(const struct hip_action *action)
{
	const struct kfdrt_work *work = action->work;

	return work &&
	       !(work->kind == KFDRT_WORK_COPIES && work->copies.count == 1) &&
	       !(work->kind == KFDRT_WORK_BOXES && work->boxes.count == 1);
}

static hipPitchedPtr pitched(const void *corner, size_t row_pitch,
			     size_t slice_pitch, const struct kfdrt_box *box)
{
	size_t pitch = row_pitch ? row_pitch : box->width;

	return make_hipPitchedPtr((void *)corner, pitch, box->width,
				  slice_pitch && pitch ? slice_pitch / pitch
						       : box->height);
}

static hipMemcpy3DParms copy_of(const struct kfdrt_box *box, uint32_t flags)
{
	bool dst = flags & KFDRT_COPY_KNOWN_DST,
	     src = flags & KFDRT_COPY_KNOWN_SRC;

	return (hipMemcpy3DParms){
		.srcPtr = pitched(box->src, box->src_row_pitch,
				  box->src_slice_pitch, box),
		.dstPtr = pitched(box->dst, box->dst_row_pitch,
				  box->dst_slice_pitch, box),
		.extent = { box->width, box->height, box->depth },
		.kind = dst ? (src ? hipMemcpyDeviceToDevice
				   : hipMemcpyHostToDevice)
			    : (src ? hipMemcpyDeviceToHost : hipMemcpyDefault),
	};
}

hipMemcpy3DParms hip_action_plain_copy(const struct hip_action *action)
{
	const struct kfdrt_work *work = action->work;

	if (!work || hip_action_is_batch(action))
		return (hipMemcpy3DParms){ 0 };
	if (work->kind == KFDRT_WORK_BOXES)
		return copy_of(work->boxes.list, work->flags);

	const struct kfdrt_copy *copy = work->copies.list;

	return copy_of(&(struct kfdrt_box){ copy->dst, copy->src, copy->size,
					    .height = 1, .depth = 1 },
		       work->flags);
}

static hipError_t describe_values(struct hip_action *action,
				  const struct kfdrt_work *work, size_t count)
{
	static const unsigned int flags[] = {
		[KFDRT_WAIT_AT_LEAST] = hipStreamWaitValueGte,
		[KFDRT_WAIT_EQUAL] = hipStreamWaitValueEq,
		[KFDRT_WAIT_ANY_SET] = hipStreamWaitValueAnd,
		[KFDRT_WAIT_ANY_CLEAR] = hipStreamWaitValueNor,
	};
	hipStreamBatchMemOpParams *ops = calloc(count, sizeof(*ops));

	if (!ops)
		return hip_fail_memory();
	for (size_t i = 0; i < count; i++) {
		bool waits = work[i].kind == KFDRT_WORK_WAIT_VALUE;
		bool wide = work[i].value.width == sizeof(uint64_t);

		ops[i].waitValue = (struct kfdrt_hip_value_op){
			.operation =
				waits ? (wide ? hipStreamMemOpWaitValue64
					      : hipStreamMemOpWaitValue32)
				      : (wide ? hipStreamMemOpWriteValue64
					      : hipStreamMemOpWriteValue32),
			.address = work[i].value.address,
			.value64 = work[i].value.value,
			.flags = waits ? flags[work[i].value.condition]
				 : work[i].flags
					 ? hipExtStreamWriteValueIncrement
					 : 0,
		};
	}
	action->kept = ops;
	action->batch = (hipBatchMemOpNodeParams){ .count = (unsigned int)count,
						   .paramArray = ops };
	return hipSuccess;
}

hipError_t hip_action_work(struct hip_action *action, struct hip_device *device,
			   const struct kfdrt_work *work, size_t count)
{
	hipError_t error = record(action, device, work, count);

	if (error)
		return error;
	action->type = hipGraphNodeTypeMemcpy;
	switch (work->kind) {
	case KFDRT_WORK_HOST_FUNCTION:
		action->type = hipGraphNodeTypeHost;
		action->host = (hipHostNodeParams){ work->host.function,
						    work->host.context };
		return hipSuccess;
	case KFDRT_WORK_RECORD_EVENT:
		action->type = hipGraphNodeTypeEventRecord;
		return hipSuccess;
	case KFDRT_WORK_WAIT_EVENT:
		action->type = hipGraphNodeTypeWaitEvent;
		return hipSuccess;
	case KFDRT_WORK_WAIT_VALUE:
	case KFDRT_WORK_WRITE_VALUE:
		action->type = hipGraphNodeTypeBatchMemOp;
		error = describe_values(action, work, count);
		break;
	case KFDRT_WORK_FILL:
		action->type = hipGraphNodeTypeMemset;
		action->fill = (hipMemsetParams){
			.dst = work->fill.box->dst,
			.elementSize = (unsigned int)work->fill.pattern_size,
			.height = work->fill.box->height,
			.pitch = work->fill.box->dst_row_pitch,
			.value = (unsigned int)work->fill.pattern,
			.width =
				work->fill.box->width / work->fill.pattern_size,
		};
		break;
	default:
		/* HIP has no type for a prefetch, which also moves memory. */
		break;
	}
	if (!error)
		error = save(action, work);
	if (!error && action->type == hipGraphNodeTypeMemcpy)
		action->copy = hip_action_plain_copy(action);
	return error;
}

static hipError_t save_arguments(struct hip_action *action,
				 const kfdrt_kernel *kernel,
				 const struct kfdrt_launch *launch)
{
	struct kfdrt_kernel_info info;
	int result = kfdrt_kernel_info(kernel, &info, sizeof(info));

	if (result)
		return hip_result(result);

	size_t count = launch->arguments ? info.arguments : 0;
	size_t packed_size =
		launch->arguments || launch->packed_size > info.kernarg_bytes
			? info.packed_bytes
			: launch->packed_size;
	size_t start =
		(sizeof(struct hip_arguments) + count * sizeof(void *) + 15) &
		~(size_t)15;
	struct hip_arguments *arguments =
		calloc(1, start + packed_size + strlen(info.name) + 1);

	if (!arguments)
		return hip_fail_memory();
	action->kept = action->kernel.arguments = arguments;
	arguments->bytes = start + packed_size;
	arguments->count = count;
	arguments->packed_size = packed_size;

	char *packed = (char *)arguments + start;

	action->kernel.name =
		memcpy(packed + packed_size, info.name, strlen(info.name));
	if (!launch->arguments && launch->packed) {
		void *extra[] = { HIP_LAUNCH_PARAM_BUFFER_POINTER,
				  memcpy(packed, launch->packed, packed_size),
				  HIP_LAUNCH_PARAM_BUFFER_SIZE,
				  &arguments->packed_size,
				  HIP_LAUNCH_PARAM_END };

		memcpy(arguments->extra, extra, sizeof(extra));
	}
	for (size_t i = 0; i < count; i++) {
		size_t offset, size;

		result = kfdrt_kernel_argument(kernel, i, &offset, &size);
		if (result)
			return hip_result(result);
		arguments->pointers[i] =
			memcpy(packed + offset, launch->arguments[i], size);
	}
	return hipSuccess;
}

struct hip_arguments *hip_arguments_copy(const struct hip_arguments *arguments)
{
	struct hip_arguments *copy = malloc(arguments->bytes);
	const char *from = (const char *)arguments;

	if (!copy)
		return NULL;
	memcpy(copy, arguments, arguments->bytes);
	for (size_t i = 0; i < copy->count; i++)
		copy->pointers[i] =
			(char *)copy + ((char *)copy->pointers[i] - from);
	if (copy->extra[0]) {
		copy->extra[1] = (char *)copy + ((char *)copy->extra[1] - from);
		copy->extra[3] = &copy->packed_size;
	}
	return copy;
}

static uint32_t whole(uint32_t items, uint32_t group_size)
{
	return items && group_size ? (items - 1) / group_size + 1 : items;
}

hipError_t hip_action_kernel(struct hip_action *action,
			     struct hip_device *device, const void *function,
			     const kfdrt_kernel *kernel,
			     const struct kfdrt_launch *launch)
{
	struct kfdrt_work work = { KFDRT_WORK_KERNEL,
				   .kernel = { kernel, launch } };
	const uint32_t *groups = launch->groups, *size = launch->group_size;
	hipError_t error = record(action, device, &work, 1);

	action->type = hipGraphNodeTypeKernel;
	action->kernel.params = (hipKernelNodeParams){
		.blockDim = { size[0], size[1], size[2] },
		.func = (void *)function,
		.gridDim = { groups[0], groups[1], groups[2] },
		.sharedMemBytes = launch->lds_bytes,
	};
	if (launch->flags & KFDRT_LAUNCH_ITEMS) {
		action->kernel.items =
			(dim3){ groups[0], groups[1], groups[2] };
		action->kernel.params.gridDim =
			(dim3){ whole(groups[0], size[0]),
				whole(groups[1], size[1]),
				whole(groups[2], size[2]) };
	}
	action->kernel.cooperative = launch->flags & KFDRT_LAUNCH_COOPERATIVE;
	action->kernel.device = device->index;
	return error ? error : save_arguments(action, kernel, launch);
}

hipError_t hip_action_alloc(struct hip_action *action,
			    const hipMemAllocNodeParams *params)
{
	const hipMemLocation *location = &params->poolProps.location;
	size_t count = params->accessDescCount;
	uint64_t peers = 0;

	if (!params->bytesize ||
	    params->poolProps.allocType != hipMemAllocationTypePinned ||
	    location->type != hipMemLocationTypeDevice ||
	    hip_device_check(location->id))
		return hip_invalid(
			"a node allocates at least a byte, pinned, on a device that exists");
	if (count && (!params->accessDescs || count > KFDRT_MAX_DEVICES))
		return hip_invalid("the list of access is null or too long");
	for (size_t i = 0; i < count; i++) {
		const hipMemAccessDesc *access = &params->accessDescs[i];

		if (access->location.type != hipMemLocationTypeDevice ||
		    hip_device_check(access->location.id))
			return hip_invalid(
				"access %zu is not for a device that exists",
				i);
		if (access->flags)
			peers |= (uint64_t)1 << access->location.id;
	}

	hipError_t error =
		count ? hip_action_keep(action, params->accessDescs,
					count * sizeof(hipMemAccessDesc))
		      : hipSuccess;

	action->type = hipGraphNodeTypeMemAlloc;
	action->alloc = *params;
	action->alloc.accessDescs = action->kept;
	return error ? error
		     : hip_graph_memory_create(
			       location->id, peers, params->bytesize,
			       &action->memory, &action->alloc.dptr);
}

hipError_t hip_action_free(struct hip_action *action, void *pointer)
{
	action->type = hipGraphNodeTypeMemFree;
	action->alloc.dptr = pointer;
	return hip_graph_memory_claim(pointer, &action->memory);
}
