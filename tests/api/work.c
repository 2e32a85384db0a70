#include "api/work.h"

static _Thread_local struct {
	struct kfdrt_work work;
	struct kfdrt_copy copy;
	struct kfdrt_box box;
	struct kfdrt_range range;
	struct kfdrt_launch launch;
	void *arguments[3];
	void *pointer;
	uint32_t count, amount;
} last;

static struct kfdrt_work *start(enum kfdrt_work_kind kind, uint32_t flags)
{
	memset(&last, 0, sizeof(last));
	last.work.kind = kind;
	last.work.flags = flags;
	return &last.work;
}

struct kfdrt_work *work_empty(void)
{
	return start(KFDRT_WORK_EMPTY, 0);
}

struct kfdrt_work *work_copy(void *dst, const void *src, size_t size,
			     uint32_t flags)
{
	struct kfdrt_work *work = start(KFDRT_WORK_COPIES, flags);

	last.copy = (struct kfdrt_copy){ dst, src, size, 0, 0 };
	work->copies.list = &last.copy;
	work->copies.count = 1;
	return work;
}

struct kfdrt_work *work_box(struct kfdrt_box box, uint32_t flags)
{
	struct kfdrt_work *work = start(KFDRT_WORK_BOXES, flags);

	last.box = box;
	work->boxes.list = &last.box;
	work->boxes.count = 1;
	return work;
}

struct kfdrt_work *work_fill(void *dst, uint8_t byte, size_t size,
			     uint32_t flags)
{
	struct kfdrt_work *work = start(KFDRT_WORK_FILL, flags);

	last.box = (struct kfdrt_box){ dst, NULL, size, 1, 1, .flags = 0 };
	work->fill.box = &last.box;
	work->fill.pattern = byte;
	work->fill.pattern_size = 1;
	return work;
}

struct kfdrt_work *work_host(void (*function)(void *), void *context)
{
	struct kfdrt_work *work = start(KFDRT_WORK_HOST_FUNCTION, 0);

	work->host.function = function;
	work->host.context = context;
	return work;
}

struct kfdrt_work *work_write(uint32_t *word, uint32_t value)
{
	struct kfdrt_work *work = start(KFDRT_WORK_WRITE_VALUE, 0);

	work->value.address = word;
	work->value.width = sizeof(*word);
	work->value.value = value;
	return work;
}

struct kfdrt_work *work_wait(uint32_t *word, uint32_t at_least)
{
	struct kfdrt_work *work = work_write(word, at_least);

	work->kind = KFDRT_WORK_WAIT_VALUE;
	work->value.condition = KFDRT_WAIT_AT_LEAST;
	work->value.mask = UINT64_MAX;
	return work;
}

struct kfdrt_work *work_range(enum kfdrt_work_kind kind, void *pointer,
			      size_t size, int location)
{
	struct kfdrt_work *work = start(kind, 0);

	last.range = (struct kfdrt_range){ pointer, size, location, 0 };
	work->ranges.list = &last.range;
	work->ranges.count = 1;
	return work;
}

static struct kfdrt_work *work_kernel(kfdrt_device *device, const char *name,
				      void *pointer, uint32_t items)
{
	struct kfdrt_work *work = start(KFDRT_WORK_KERNEL, 0);
	uint32_t group_size = items < 256 ? items : 256;
	kfdrt_kernel *kernel;

	OK(kfdrt_module_kernel(rig_module(device), name, &kernel));
	last.pointer = pointer;
	last.arguments[0] = &last.pointer;
	last.arguments[1] = &last.count;
	last.arguments[2] = &last.amount;
	last.launch = (struct kfdrt_launch){ { (items + 255) / 256 },
					     { group_size },
					     .arguments = last.arguments };
	work->device = device;
	work->kernel.kernel = kernel;
	work->kernel.launch = &last.launch;
	return work;
}

struct kfdrt_work *work_mix(kfdrt_device *device, void *bytes, uint32_t count,
			    uint32_t amount)
{
	struct kfdrt_work *work = work_kernel(device, "mix", bytes, count);

	last.count = count;
	last.amount = amount;
	return work;
}

void mix_on_host(uint8_t *bytes, size_t count, uint32_t amount)
{
	for (size_t i = 0; i < count; i++)
		bytes[i] = bytes[i] * 5 + amount;
}

struct kfdrt_work *work_stall(enum stall how, uint32_t *flag)
{
	if (how == BY_KERNEL)
		return work_kernel(gpu, "stall", flag, 1);
	return how == BY_VALUE ? work_wait(flag, 1)
			       : work_host(rig_block, flag);
}

void count_call(void *word)
{
	__atomic_add_fetch((uint32_t *)word, 1, __ATOMIC_ACQ_REL);
}

int work_submit(kfdrt_stream *on, const struct kfdrt_work *work)
{
	switch (work->kind) {
	case KFDRT_WORK_COPIES:
		return kfdrt_copy_batch(on, work->copies.list,
					work->copies.count, work->flags, NULL);
	case KFDRT_WORK_BOXES:
		return kfdrt_copy_boxes(on, work->boxes.list, work->boxes.count,
					work->flags, NULL);
	case KFDRT_WORK_FILL:
		return kfdrt_fill_box(on, work->fill.box, work->fill.pattern,
				      work->fill.pattern_size, work->flags);
	case KFDRT_WORK_KERNEL:
		return kfdrt_launch(on, work->kernel.kernel,
				    work->kernel.launch);
	case KFDRT_WORK_HOST_FUNCTION:
		return kfdrt_host_function(on, work->host.function,
					   work->host.context);
	case KFDRT_WORK_WAIT_VALUE:
		return kfdrt_stream_wait_value(
			on, work->value.address, work->value.width,
			work->value.condition, work->value.value,
			work->value.mask);
	case KFDRT_WORK_WRITE_VALUE:
		return kfdrt_stream_write_value(on, work->value.address,
						work->value.width,
						work->value.value);
	case KFDRT_WORK_PREFETCH:
		return kfdrt_prefetch_batch(on, work->ranges.list,
					    work->ranges.count, work->flags,
					    NULL);
	case KFDRT_WORK_DISCARD:
		return kfdrt_discard_batch(on, work->ranges.list,
					   work->ranges.count, work->flags,
					   NULL);
	default:
		return 0;
	}
}

kfdrt_graph *graph_new(void)
{
	kfdrt_graph *graph;

	OK(kfdrt_graph_create(gpu, &graph));
	return graph;
}

size_t graph_size(kfdrt_graph *graph)
{
	size_t count;

	OK(kfdrt_graph_node_count(graph, &count));
	return count;
}

size_t graph_add(kfdrt_graph *graph, const struct kfdrt_work *work,
		 size_t after)
{
	size_t node;

	OK(kfdrt_graph_add(graph, work, &after, after != KFDRT_NO_NODE, NULL,
			   &node));
	return node;
}

size_t graph_append(kfdrt_graph *graph, const struct kfdrt_work *work)
{
	size_t count = graph_size(graph);

	return graph_add(graph, work, count ? count - 1 : KFDRT_NO_NODE);
}

kfdrt_graph *graph_of(const struct kfdrt_work *work)
{
	kfdrt_graph *graph = graph_new();

	graph_append(graph, work);
	return graph;
}

kfdrt_graph *graph_captured(kfdrt_stream *origin)
{
	kfdrt_graph *graph;

	OK(kfdrt_capture_end(origin, &graph));
	return graph;
}

void graph_run(kfdrt_graph *graph)
{
	OK(kfdrt_graph_replay(stream, graph));
	rig_sync(stream);
}
