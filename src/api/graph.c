/* The calls that build, change and replay a graph. */
#include "api/work.h"

static_assert(sizeof(struct kfdrt_work) == 128, "it may not grow");

int kfdrt_graph_create(kfdrt_device *device, kfdrt_graph **graph)
{
	KFDRT_KEEP_OPEN;
	int error = graph ? kfdrt_check_handle(device, "device")
			  : kfdrt_fail_null("graph");

	return error ? error : kfdrt_graph_new(device, graph);
}

void kfdrt_graph_destroy(kfdrt_graph *graph)
{
	KFDRT_KEEP_OPEN;

	if (kfdrt_is_live(graph))
		kfdrt_object_destroy(&graph->object);
}

static int record_event(struct kfdrt_cmdbuf *cmdbuf, void *arguments)
{
	const struct kfdrt_work *work = arguments;

	cmdbuf->event = work->event;
	cmdbuf->records = work->kind == KFDRT_WORK_RECORD_EVENT;
	return kfdrt_check_handle(work->event, "event");
}

/* *@cmdbuf is NULL for an empty node, and after a failure. */
static int record_kind(struct kfdrt_device *device, struct kfdrt_work work,
		       size_t *bad, struct kfdrt_cmdbuf **cmdbuf)
{
	static kfdrt_recorder *const without_flags[] = {
		[KFDRT_WORK_KERNEL] = kfdrt_record_launch,
		[KFDRT_WORK_HOST_FUNCTION] = kfdrt_record_host_function,
		[KFDRT_WORK_WAIT_VALUE] = kfdrt_record_wait_value,
		[KFDRT_WORK_RECORD_EVENT] = record_event,
		[KFDRT_WORK_WAIT_EVENT] = record_event,
	};
	struct kfdrt_ranges_call ranges = { &work, KFDRT_NO_ENTRY };
	struct kfdrt_request request;
	int error;

	switch (work.kind) {
	case KFDRT_WORK_COPIES:
	case KFDRT_WORK_BOXES:
		request = work.kind == KFDRT_WORK_COPIES
				  ? kfdrt_request_of_copies(work.copies.list,
							    work.copies.count,
							    work.flags)
				  : kfdrt_request_of_boxes(work.boxes.list,
							   work.boxes.count,
							   work.flags);
		error = kfdrt_record_node(device, 0, kfdrt_record_copies,
					  &request, cmdbuf);
		*bad = request.bad;
		return error;
	case KFDRT_WORK_PREFETCH:
	case KFDRT_WORK_DISCARD:
	case KFDRT_WORK_BLOCKS:
		error = kfdrt_record_node(device, 0,
					  work.kind == KFDRT_WORK_BLOCKS
						  ? kfdrt_record_blocks
						  : kfdrt_record_ranges,
					  &ranges, cmdbuf);
		*bad = ranges.bad;
		return error;
	case KFDRT_WORK_FILL:
		return kfdrt_record_node(device, 0, kfdrt_record_fill, &work,
					 cmdbuf);
	case KFDRT_WORK_WRITE_VALUE:
		return kfdrt_record_node(device, 0, kfdrt_record_write_value,
					 &work, cmdbuf);
	case KFDRT_WORK_SHARED:
		error = kfdrt_check_flags(work.flags, 0);
		if (!error)
			error = kfdrt_check_handle(work.shared.graph,
						   "shared graph");
		return error ? error
			     : kfdrt_graph_share(work.shared.graph,
						 work.shared.node, cmdbuf);
	default:
		if (work.kind >= ARRAY_SIZE(without_flags))
			return kfdrt_fail(-EINVAL,
					  "there is no kind of work %u",
					  work.kind);
		error = kfdrt_check_flags(work.flags, 0);
		if (error || work.kind == KFDRT_WORK_EMPTY)
			return error;
		return kfdrt_record_node(device, 0, without_flags[work.kind],
					 &work, cmdbuf);
	}
}

static int record_work(struct kfdrt_graph *graph, const struct kfdrt_work *work,
		       size_t *bad, struct kfdrt_cmdbuf **cmdbuf)
{
	int error = work ? kfdrt_check_handle(graph, "graph")
			 : kfdrt_fail_null("work");
	size_t culprit = KFDRT_NO_ENTRY;

	*cmdbuf = NULL;
	if (!error && work->device)
		error = kfdrt_check_handle(work->device, "device");
	if (!error)
		error = record_kind(work->device ? work->device : graph->device,
				    *work, &culprit, cmdbuf);
	if (bad)
		*bad = culprit;
	return error;
}

int kfdrt_graph_add(kfdrt_graph *graph, const struct kfdrt_work *work,
		    const size_t *dependencies, size_t count, size_t *bad,
		    size_t *node)
{
	KFDRT_KEEP_OPEN;
	struct kfdrt_cmdbuf *cmdbuf;
	int error = record_work(graph, work, bad, &cmdbuf);

	if (!error)
		error = count && !dependencies
				? kfdrt_fail_null("the list of dependencies")
				: kfdrt_graph_append(graph, cmdbuf,
						     dependencies, count, node);
	if (error)
		kfdrt_cmdbuf_put(cmdbuf);
	return error;
}

int kfdrt_graph_update(kfdrt_graph *graph, size_t node,
		       const struct kfdrt_work *work, size_t *bad)
{
	KFDRT_KEEP_OPEN;
	struct kfdrt_cmdbuf *cmdbuf;
	int error = record_work(graph, work, bad, &cmdbuf);

	if (!error)
		error = kfdrt_graph_replace(graph, node, cmdbuf);
	if (error)
		kfdrt_cmdbuf_put(cmdbuf);
	return error;
}

int kfdrt_graph_node_count(kfdrt_graph *graph, size_t *count)
{
	KFDRT_KEEP_OPEN;
	int error = count ? kfdrt_check_handle(graph, "graph")
			  : kfdrt_fail_null("count");

	if (error)
		return error;
	kfdrt_lock(&graph->lock, LOCK_GRAPH);
	*count = graph->dag.node_count;
	kfdrt_unlock(&graph->lock);
	return 0;
}

int kfdrt_graph_instantiate(kfdrt_graph *graph)
{
	KFDRT_KEEP_OPEN;
	int error = kfdrt_check_handle(graph, "graph");
	const struct kfdrt_schedule *schedule;
	uint32_t lanes;

	if (!error)
		error = kfdrt_graph_schedule(graph, NULL, &schedule);
	if (error)
		return error;
	/* Another thread's change may have dropped that schedule. */
	kfdrt_lock(&graph->lock, LOCK_GRAPH);
	lanes = graph->schedule ? graph->schedule->lanes : 0;
	kfdrt_unlock(&graph->lock);
	/* Each lane but the first runs on a stream of its own. */
	if (lanes > 1)
		kfdrt_pool_provide(
			kfdrt_pool_of(&graph->device->pools, KFDRT_AQL_ENGINE),
			lanes - 1);
	return 0;
}

int kfdrt_graph_replay(kfdrt_stream *stream, kfdrt_graph *graph)
{
	if (likely(kfdrt_graph_direct(stream, graph, false)))
		return 0;

	KFDRT_KEEP_OPEN;
	int error = kfdrt_check_handle(graph, "graph");

	if (!error)
		error = kfdrt_check_handle(stream, "stream");
	return error ? error : kfdrt_submit_graph(stream, graph);
}
