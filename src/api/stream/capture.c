#include "api/stream/capture.h"

#include "base/fork.h"

static pthread_mutex_t lock KFDRT_PER_PROCESS;

static int fail_ended(void)
{
	return kfdrt_fail(-EINVAL, "the capture has ended");
}

static void join(struct kfdrt_stream *stream, struct kfdrt_stream *origin,
		 size_t node)
{
	LIST_INSERT_HEAD(&origin->capture.members, stream, capture.link);
	stream->capture.node = node;
	kfdrt_lock(&stream->lock, LOCK_STREAM);
	stream->capture.origin = origin;
	stream->direct = NULL;
	kfdrt_unlock(&stream->lock);
}

static void drop_member(struct kfdrt_stream *stream)
{
	LIST_REMOVE(stream, capture.link);
	stream->capture.origin = NULL;
}

static struct kfdrt_graph *end(struct kfdrt_stream *origin)
{
	while (!LIST_EMPTY(&origin->capture.members))
		drop_member(LIST_FIRST(&origin->capture.members));
	return origin->capture.graph;
}

int kfdrt_capture_begin(kfdrt_stream *stream)
{
	KFDRT_KEEP_OPEN;
	int error = kfdrt_check_handle(stream, "stream");

	if (error)
		return error;
	kfdrt_lock(&lock, LOCK_CAPTURE);
	error = stream->capture.origin
			? kfdrt_fail(-EBUSY, "the stream is capturing already")
			: kfdrt_graph_new(stream->device,
					  &stream->capture.graph);
	if (!error) {
		stream->capture.id++;
		join(stream, stream, KFDRT_NO_NODE);
	}
	kfdrt_unlock(&lock);
	return error;
}

int kfdrt_capture_end(kfdrt_stream *stream, kfdrt_graph **graph)
{
	KFDRT_KEEP_OPEN;
	int error = graph ? kfdrt_check_handle(stream, "stream")
			  : kfdrt_fail_null("graph");
	const struct kfdrt_schedule *schedule;

	if (error)
		return error;
	kfdrt_lock(&lock, LOCK_CAPTURE);
	*graph = stream->capture.origin == stream ? end(stream) : NULL;
	kfdrt_unlock(&lock);
	if (!*graph)
		return kfdrt_fail(-EINVAL,
				  "no capture was begun on this stream");
	/* If this fails, the first replay tries again and gives the error. */
	kfdrt_graph_schedule(*graph, NULL, &schedule);
	return 0;
}

void kfdrt_capture_leave(struct kfdrt_stream *stream)
{
	struct kfdrt_graph *graph = NULL;

	if (likely(!stream->capture.origin))
		return;
	kfdrt_lock(&lock, LOCK_CAPTURE);
	if (stream->capture.origin == stream)
		graph = end(stream);
	else if (stream->capture.origin)
		drop_member(stream);
	kfdrt_unlock(&lock);
	if (graph)
		kfdrt_object_destroy(&graph->object);
}

/* Add a node after the stream's last, and after @other if that is one. */
static int append(struct kfdrt_stream *stream, struct kfdrt_cmdbuf *cmdbuf,
		  size_t other)
{
	size_t dependencies[] = { stream->capture.node, other };

	return kfdrt_graph_append(
		stream->capture.origin->capture.graph, cmdbuf, dependencies,
		(dependencies[0] != KFDRT_NO_NODE) + (other != KFDRT_NO_NODE),
		&stream->capture.node);
}

int kfdrt_capture_call(struct kfdrt_stream *stream, kfdrt_recorder *record,
		       void *arguments)
{
	struct kfdrt_cmdbuf *cmdbuf;
	int error = kfdrt_record_node(stream->device, stream->flags, record,
				      arguments, &cmdbuf);

	if (error)
		return error;
	kfdrt_lock(&lock, LOCK_CAPTURE);
	error = stream->capture.origin ? append(stream, cmdbuf, KFDRT_NO_NODE)
				       : fail_ended();
	kfdrt_unlock(&lock);
	if (error)
		kfdrt_cmdbuf_put(cmdbuf);
	return error;
}

int kfdrt_capture_graph(struct kfdrt_stream *stream, struct kfdrt_graph *graph)
{
	kfdrt_lock(&lock, LOCK_CAPTURE);
	struct kfdrt_stream *origin = stream->capture.origin;
	int error = origin ? kfdrt_graph_embed(origin->capture.graph, graph,
					       &stream->capture.node)
			   : fail_ended();

	kfdrt_unlock(&lock);
	return error;
}

struct kfdrt_capture_point kfdrt_capture_position(struct kfdrt_stream *stream)
{
	struct kfdrt_capture_point point = { 0 };

	if (likely(!stream->capture.origin))
		return point;
	kfdrt_lock(&lock, LOCK_CAPTURE);
	point.origin = stream->capture.origin;
	point.id = point.origin ? point.origin->capture.id : 0;
	point.node = stream->capture.node;
	kfdrt_unlock(&lock);
	return point;
}

int kfdrt_capture_wait(struct kfdrt_stream *stream,
		       struct kfdrt_capture_point point)
{
	struct kfdrt_stream *origin = point.origin;
	int error = 0;

	kfdrt_lock(&lock, LOCK_CAPTURE);
	if (origin && (origin->capture.origin != origin ||
		       origin->capture.id != point.id))
		error = kfdrt_fail(
			-EBUSY,
			"the event was last recorded in a capture that has ended");
	else if (!origin ||
		 (stream->capture.origin && stream->capture.origin != origin))
		error = kfdrt_fail(
			-EBUSY,
			"a capturing stream cannot wait for work outside its capture");
	else if (!stream->capture.origin)
		join(stream, origin, point.node);
	else if (stream->capture.node == KFDRT_NO_NODE)
		stream->capture.node = point.node;
	else if (point.node != KFDRT_NO_NODE &&
		 point.node != stream->capture.node)
		error = append(stream, NULL, point.node);
	kfdrt_unlock(&lock);
	return error;
}

int kfdrt_capture_last_node(kfdrt_stream *stream, size_t *node)
{
	KFDRT_KEEP_OPEN;
	int error = node ? kfdrt_check_handle(stream, "stream")
			 : kfdrt_fail_null("node");
	struct kfdrt_capture_point point;

	if (error)
		return error;
	point = kfdrt_capture_position(stream);
	if (!point.origin)
		return kfdrt_fail(-ENOENT, "the stream is not capturing");
	*node = point.node;
	return 0;
}
