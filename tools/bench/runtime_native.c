#include "bench/runtime.h"
#include "bench/trial.h"

#include <stdlib.h>

static kfdrt_device *device;
static int peer_index;
static kfdrt_event *stamps[2];

void native_check(int error)
{
	if (error)
		trial_fail("%s", kfdrt_last_error());
}

kfdrt_device *native_device(void)
{
	return device;
}

static void *alloc(enum memory kind, size_t size)
{
	kfdrt_device *owner = device;
	void *memory;

	if (kind == MEMORY_PEER)
		native_check(kfdrt_open(peer_index, &owner));
	if (kind == MEMORY_DEVICE || kind == MEMORY_PEER)
		native_check(kfdrt_alloc_device(owner, size, 0, &memory));
	else if (kind == MEMORY_PINNED)
		native_check(kfdrt_alloc_host(owner, size, 0, &memory));
	else
		memory = pageable_alloc(size);
	if (kind == MEMORY_REGISTERED)
		native_check(kfdrt_register(memory, size, NULL, 0));
	return memory;
}

void *native_stream(uint32_t flags)
{
	kfdrt_stream *stream;

	native_check(kfdrt_stream_create(device, flags, &stream));
	return stream;
}

static void *new_stream(void)
{
	return native_stream(0);
}

static void copy(void *stream, void *dst, const void *src, size_t size)
{
	native_check(kfdrt_copy(stream, dst, src, size, 0));
}

static void await(void *stream)
{
	native_check(kfdrt_stream_wait(stream, KFDRT_FOREVER));
}

static void release(void *memory)
{
	native_check(kfdrt_free(memory));
}

static void destroy_stream(void *stream)
{
	kfdrt_stream_destroy(stream);
}

static void wait_all(void)
{
	native_check(kfdrt_device_wait(device, KFDRT_FOREVER));
}

static void wait_stream(void *stream, void *other)
{
	native_check(kfdrt_stream_wait_stream(stream, other));
}

static void wait_value(void *stream, void *word)
{
	native_check(kfdrt_stream_wait_value(stream, word, sizeof(uint32_t),
					     KFDRT_WAIT_EQUAL, 1, UINT32_MAX));
}

static kfdrt_batch *prepare_copies(const struct work *work)
{
	struct kfdrt_copy *copies =
		cli_need(calloc(work->count, sizeof(*copies)));
	kfdrt_batch *batch;

	for (size_t i = 0; i < work->count; i++)
		copies[i] = (struct kfdrt_copy){ .dst = work->dsts[i],
						 .src = work->srcs[i],
						 .size = work->sizes[i] };
	native_check(kfdrt_prepare_copies(device, copies, work->count, 0, NULL,
					  &batch));
	free(copies);
	return batch;
}

static void convert(struct work *work, bool prepare)
{
	kfdrt_batch *batch = NULL;

	if (prepare && work->boxes)
		native_check(kfdrt_prepare_boxes(device, work->boxes,
						 work->count, 0, NULL, &batch));
	else if (prepare)
		batch = prepare_copies(work);
	work->converted = batch;
}

static void loop(void *stream, const struct work *work)
{
	for (size_t i = 0; i < work->count; i++)
		native_check(work->boxes
				     ? kfdrt_copy_boxes(stream, &work->boxes[i],
							1, 0, NULL)
				     : kfdrt_copy(stream, work->dsts[i],
						  work->srcs[i], work->sizes[i],
						  0));
}

static void batch(void *stream, const struct work *work)
{
	native_check(kfdrt_copy_arrays(stream, work->dsts,
				       (const void *const *)work->srcs,
				       work->sizes, work->count, 0, NULL));
}

static void box_batch(void *stream, const struct work *work)
{
	native_check(
		kfdrt_copy_boxes(stream, work->boxes, work->count, 0, NULL));
}

static void replay(void *stream, const struct work *work)
{
	native_check(kfdrt_replay(stream, work->converted));
}

void native_hold(void *stream, const void *gate)
{
	static kfdrt_kernel *kernel;
	void *arguments[] = { &gate };
	kfdrt_module *module;

	if (!kernel) {
		native_check(
			kfdrt_module_load(device, selftest_hsaco,
					  (uintptr_t)selftest_hsaco_end -
						  (uintptr_t)selftest_hsaco,
					  &module));
		native_check(kfdrt_module_kernel(module, HOLD_KERNEL, &kernel));
	}
	native_check(kfdrt_launch(
		stream, kernel,
		&(struct kfdrt_launch){ .groups = { 1 },
					.group_size = { HOLD_LANES },
					.arguments = arguments }));
}

static void stamp(void *stream, int which)
{
	if (!stamps[which])
		native_check(
			kfdrt_event_create(KFDRT_EVENT_TIMED, &stamps[which]));
	native_check(kfdrt_event_record(stamps[which], stream));
}

static double stamped_ns(void)
{
	int64_t elapsed;

	native_check(kfdrt_event_elapsed(stamps[0], stamps[1], &elapsed));
	return (double)elapsed;
}

const struct runtime *runtime_open_native(int index, int peer,
					  const char *engine)
{
	static const struct runtime runtime = {
		.alloc = alloc,
		.new_stream = new_stream,
		.copy = copy,
		.wait = await,
		.release = release,
		.destroy_stream = destroy_stream,
		.wait_all = wait_all,
		.wait_stream = wait_stream,
		.wait_value = wait_value,
		.convert = convert,
		.loop = loop,
		.batch = batch,
		.box_batch = box_batch,
		.replay = replay,
		.hold = native_hold,
		.stamp = stamp,
		.stamped_ns = stamped_ns,
	};

	native_check(kfdrt_set_option("engine", engine));
	native_check(kfdrt_open(index, &device));
	peer_index = peer;
	return &runtime;
}
