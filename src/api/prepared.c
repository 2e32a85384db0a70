/* A prepared batch is a graph of one node, under another type of handle. */
#include "api/work.h"

static int build(struct kfdrt_device *device, struct kfdrt_request *request,
		 struct kfdrt_graph **graph)
{
	const struct kfdrt_schedule *schedule;
	struct kfdrt_cmdbuf *cmdbuf;
	int error = kfdrt_record_node(device, 0, kfdrt_record_copies, request,
				      &cmdbuf);

	if (!error)
		error = kfdrt_graph_new(device, graph);
	if (!error) {
		/* Staging is the only compound work that a batch can have. */
		(*graph)->takes_turns =
			cmdbuf->commands.any_flags & COMMAND_COMPOUND;
		error = kfdrt_graph_append(*graph, cmdbuf, NULL, 0, NULL);
	}
	if (error)
		kfdrt_cmdbuf_put(cmdbuf);
	else
		error = kfdrt_graph_schedule(*graph, NULL, &schedule);
	if (error && *graph)
		kfdrt_object_destroy(&(*graph)->object);
	return error;
}

static int prepare(struct kfdrt_device *device, struct kfdrt_request request,
		   size_t *bad, kfdrt_batch **batch)
{
	KFDRT_KEEP_OPEN;
	int error = kfdrt_check_handle(device, "device");
	struct kfdrt_graph *graph = NULL;

	request.prepared = true;
	if (!error)
		error = batch ? build(device, &request, &graph)
			      : kfdrt_fail_null("batch");
	if (!error)
		*batch = (kfdrt_batch *)graph;
	if (bad)
		*bad = request.bad;
	return error;
}

int kfdrt_prepare_copies(kfdrt_device *device, const struct kfdrt_copy *copies,
			 size_t count, uint32_t flags, size_t *bad,
			 kfdrt_batch **batch)
{
	return prepare(device, kfdrt_request_of_copies(copies, count, flags),
		       bad, batch);
}

int kfdrt_prepare_boxes(kfdrt_device *device, const struct kfdrt_box *boxes,
			size_t count, uint32_t flags, size_t *bad,
			kfdrt_batch **batch)
{
	return prepare(device, kfdrt_request_of_boxes(boxes, count, flags), bad,
		       batch);
}

int kfdrt_replay(kfdrt_stream *stream, kfdrt_batch *batch)
{
	struct kfdrt_graph *graph = (struct kfdrt_graph *)batch;

	if (likely(kfdrt_graph_direct(stream, graph, true)))
		return 0;

	KFDRT_KEEP_OPEN;
	int error = kfdrt_check_handle(graph, "batch");
	const struct kfdrt_device *device = kfdrt_stream_device(stream);

	if (unlikely(error || !device))
		return error ? error : kfdrt_check_handle(stream, "stream");
	if (unlikely(device != graph->device))
		return kfdrt_fail(
			-EINVAL,
			"the batch was prepared for GPU %d, not GPU %d",
			graph->device->gpu->index, device->gpu->index);
	return kfdrt_submit_graph(stream, graph);
}

void kfdrt_batch_destroy(kfdrt_batch *batch)
{
	KFDRT_KEEP_OPEN;
	struct kfdrt_graph *graph = (struct kfdrt_graph *)batch;

	if (!kfdrt_is_live(graph))
		return;
	/* If this fails, the schedule outlives the graph as any other would. */
	kfdrt_wait_for_users(&graph->schedule->cmdbuf.user.resource, false);
	kfdrt_object_destroy(&graph->object);
}
