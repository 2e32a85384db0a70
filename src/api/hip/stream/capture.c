/* Beginning and ending captures, and adding nodes and streams to them. */
#include "hip/stream/capture.h"

#include "hip/common/error.h"
#include "hip/stream/session.h"

#include <search.h>
#include <stdlib.h>

/* The nodes that an event follows, since it was recorded in a capture. */
struct mark {
	hipEvent_t event;
	struct hip_session *session;
	struct hip_list tips;
	LIST_ENTRY(mark) link;
};

_Atomic unsigned int hip_capture_count;

pthread_mutex_t hip_capture_lock = PTHREAD_MUTEX_INITIALIZER;
struct hip_session_list hip_sessions;

static void *marks; /* a tree, by event */
static unsigned long long last_id;

hipError_t hip_fail_invalidated(void)
{
	return hip_fail(hipErrorStreamCaptureInvalidated,
			"a call was refused during the capture");
}

void hip_session_invalidate(struct hip_session *session)
{
	struct hip_capture *each;

	session->failed = true;
	LIST_FOREACH(each, &session->members, link)
		each->status = hipStreamCaptureStatusInvalidated;
}

/* Give the graph of the stream's capture, unless that cannot go on. */
static hipError_t find_graph(const struct hip_capture *capture,
			     struct hip_graph **graph)
{
	if (!capture->session)
		return hip_fail(hipErrorIllegalState,
				"the stream is not capturing");
	*graph = hip_graph_if_live(capture->session->graph);
	if (!*graph)
		hip_session_invalidate(capture->session);
	return !*graph || capture->session->failed ? hip_fail_invalidated()
						   : hipSuccess;
}

static void enter(struct hip_capture *capture, struct hip_session *session)
{
	capture->session = session;
	capture->status = hipStreamCaptureStatusActive;
	LIST_INSERT_HEAD(&session->members, capture, link);
}

static void leave(struct hip_capture *capture)
{
	LIST_REMOVE(capture, link);
	hip_list_free(&capture->tips);
	capture->session = NULL;
	capture->status = hipStreamCaptureStatusNone;
}

static int compare(const void *left, const void *right)
{
	uintptr_t a = (uintptr_t)((const struct mark *)left)->event;
	uintptr_t b = (uintptr_t)((const struct mark *)right)->event;

	return (a > b) - (a < b);
}

static struct mark *find_mark(hipEvent_t event)
{
	struct mark **found =
		tfind(&(struct mark){ .event = event }, &marks, compare);

	return found ? *found : NULL;
}

static void remove_mark(struct mark *mark)
{
	tdelete(mark, &marks, compare);
	LIST_REMOVE(mark, link);
	hip_list_free(&mark->tips);
	free(mark);
}

hipError_t hip_capture_begin(struct hip_capture *capture,
			     hipStreamCaptureMode mode, hipGraph_t graph,
			     bool owned)
{
	pthread_mutex_lock(&hip_capture_lock);
	if (capture->session)
		return hip_capture_unlock(
			hip_fail(hipErrorIllegalState,
				 "the stream is capturing already"));

	struct hip_session *session = malloc(sizeof(*session));

	if (!session)
		return hip_capture_unlock(hip_fail_memory());
	*session = (struct hip_session){ .origin = capture,
					 .mode = mode,
					 .thread = pthread_self(),
					 .id = ++last_id,
					 .graph = graph,
					 .owned = owned };
	LIST_INSERT_HEAD(&hip_sessions, session, link);
	enter(capture, session);
	hip_capture_count++;
	return hip_capture_unlock(hipSuccess);
}

/* End @session and unlock. Its own graph goes too, unless it is @wanted. */
static void end(struct hip_session *session, bool wanted)
{
	struct mark *next;

	while (!LIST_EMPTY(&session->members))
		leave(LIST_FIRST(&session->members));
	for (struct mark *mark = LIST_FIRST(&session->marks); mark;
	     mark = next) {
		next = LIST_NEXT(mark, link);
		remove_mark(mark);
	}
	LIST_REMOVE(session, link);
	hip_capture_count--;
	pthread_mutex_unlock(&hip_capture_lock);
	if (!wanted && session->owned)
		hip_graph_destroy(hip_graph_if_live(session->graph));
	free(session);
}

/* Exempt the stream's tips from the check that every branch was joined. */
static void let_go(const struct hip_capture *capture)
{
	for (size_t i = 0; i < capture->tips.count; i++) {
		struct hip_node *node = hip_node_if_live(capture->tips.at[i]);

		if (node)
			node->capture = 0;
	}
}

static hipError_t check_joined(const struct hip_capture *origin,
			       const struct hip_graph *graph)
{
	let_go(origin);
	hip_for_each_node(node, graph)
		if (node->capture == origin->session->id && !node->after.count)
			return hip_fail(
				hipErrorStreamCaptureUnjoined,
				"the stream has not waited for all that others added to its capture");
	return hipSuccess;
}

hipError_t hip_capture_end(struct hip_capture *capture, hipGraph_t *handle)
{
	struct hip_graph *graph;

	pthread_mutex_lock(&hip_capture_lock);

	struct hip_session *session = capture->session;

	if (!session)
		return hip_capture_unlock(find_graph(capture, &graph));
	if (session->origin != capture)
		return hip_capture_unlock(
			hip_fail(hipErrorStreamCaptureUnmatched,
				 "the capture was begun on another stream"));
	if (session->mode != hipStreamCaptureModeRelaxed &&
	    !pthread_equal(session->thread, pthread_self()))
		return hip_capture_unlock(
			hip_fail(hipErrorStreamCaptureWrongThread,
				 "another thread began this capture"));

	hipError_t error = find_graph(capture, &graph);

	if (!error)
		error = check_joined(capture, graph);
	if (!error && handle)
		*handle = session->graph;
	end(session, !error && handle);
	return error;
}

void hip_capture_abandon(struct hip_capture *capture)
{
	if (!capture->status)
		return;
	pthread_mutex_lock(&hip_capture_lock);
	if (capture->session && capture->session->origin == capture) {
		end(capture->session, false);
		return;
	}
	if (capture->session)
		leave(capture);
	pthread_mutex_unlock(&hip_capture_lock);
}

/* Drop the tips that have been destroyed, and those that are there twice. */
static void tidy(struct hip_list *tips, struct hip_graph *graph)
{
	uint64_t stamp = ++graph->stamp;
	size_t kept = 0;

	for (size_t i = 0; i < tips->count; i++) {
		struct hip_node *node = hip_node_if_live(tips->at[i]);

		if (node && node->stamp != stamp) {
			node->stamp = stamp;
			tips->at[kept++] = tips->at[i];
		}
	}
	tips->count = kept;
}

static hipError_t add_tips(struct hip_list *tips, void *const *nodes,
			   size_t count)
{
	hipError_t error = hip_list_reserve(tips, count);

	for (size_t i = 0; i < count && !error; i++)
		hip_list_push(tips, nodes[i]);
	return error;
}

hipError_t hip_capture_add(struct hip_capture *capture,
			   struct hip_action *action, struct hip_graph *child)
{
	struct hip_list *tips = &capture->tips;
	struct hip_graph *graph;
	struct hip_node *node;

	pthread_mutex_lock(&hip_capture_lock);

	hipError_t error = find_graph(capture, &graph);

	if (!error)
		error = hip_list_reserve(tips, 1);
	if (error)
		return hip_capture_unlock(error);
	tidy(tips, graph);
	error = hip_node_add(graph, action, child, (hipGraphNode_t *)tips->at,
			     tips->count, &node);
	if (!error) {
		node->capture = capture->session->id;
		tips->count = 0;
		hip_list_push(tips, node->handle);
	}
	return hip_capture_unlock(error);
}

hipError_t hip_capture_follow(struct hip_capture *capture,
			      const hipGraphNode_t *nodes, size_t count,
			      bool instead)
{
	struct hip_list tips = { 0 };
	struct hip_graph *graph;
	struct hip_node *node;

	pthread_mutex_lock(&hip_capture_lock);

	hipError_t error = find_graph(capture, &graph);

	if (!error && count && !nodes)
		error = hip_fail_null(dependencies);
	if (!error && count > graph->node_count)
		error = hip_invalid(
			"%zu dependencies are more than the graph has nodes",
			count);
	for (size_t i = 0; i < count && !error; i++)
		error = hip_node_find_in(graph, nodes[i], &node);
	/* @nodes may be the stream's own list, so build another. */
	if (!error && !instead)
		error = add_tips(&tips, capture->tips.at, capture->tips.count);
	if (!error)
		error = add_tips(&tips, (void *const *)nodes, count);
	if (error) {
		hip_list_free(&tips);
		return hip_capture_unlock(error);
	}
	if (instead)
		let_go(capture);
	tidy(&tips, graph);
	hip_list_free(&capture->tips);
	capture->tips = tips;
	return hip_capture_unlock(hipSuccess);
}

hipStreamCaptureStatus
hip_capture_info(struct hip_capture *capture, unsigned long long *id,
		 hipGraph_t *graph, const hipGraphNode_t **nodes, size_t *count)
{
	if (!capture->status)
		return hipStreamCaptureStatusNone;
	pthread_mutex_lock(&hip_capture_lock);

	hipStreamCaptureStatus status = capture->status;
	bool active = status == hipStreamCaptureStatusActive;

	if (active && id)
		*id = capture->session->id;
	if (active && graph)
		*graph = capture->session->graph;
	if (active && nodes)
		*nodes = (hipGraphNode_t *)capture->tips.at;
	if (active && count)
		*count = capture->tips.count;
	pthread_mutex_unlock(&hip_capture_lock);
	return status;
}

hipError_t hip_capture_mark(struct hip_capture *capture, hipEvent_t event)
{
	pthread_mutex_lock(&hip_capture_lock);

	struct mark *mark = find_mark(event);

	if (mark)
		remove_mark(mark);
	if (!capture->session)
		return hip_capture_unlock(hipSuccess);
	mark = malloc(sizeof(*mark));
	if (!mark)
		return hip_capture_unlock(hip_fail_memory());
	*mark = (struct mark){ .event = event, .session = capture->session };
	LIST_INSERT_HEAD(&capture->session->marks, mark, link);

	hipError_t error = tsearch(mark, &marks, compare)
				   ? add_tips(&mark->tips, capture->tips.at,
					      capture->tips.count)
				   : hip_fail_memory();

	if (error)
		remove_mark(mark);
	return hip_capture_unlock(error);
}

static hipError_t join(struct hip_capture *capture, const struct mark *mark)
{
	struct hip_graph *graph;

	if (!capture) {
		hip_session_invalidate(mark->session);
		return hip_fail(hipErrorCapturedEvent,
				"the event was last recorded in a capture");
	}
	if (capture->session && capture->session != mark->session) {
		hip_session_invalidate(capture->session);
		hip_session_invalidate(mark->session);
		return hip_fail(
			hipErrorStreamCaptureMerge,
			"the event and the stream are in different captures");
	}

	hipError_t error = find_graph(mark->session->origin, &graph);

	if (!error)
		error = add_tips(&capture->tips, mark->tips.at,
				 mark->tips.count);
	if (error)
		return error;
	tidy(&capture->tips, graph);
	if (!capture->session)
		enter(capture, mark->session);
	return hipSuccess;
}

bool hip_capture_join(struct hip_capture *capture, hipEvent_t event,
		      hipError_t *error)
{
	pthread_mutex_lock(&hip_capture_lock);

	const struct mark *mark = find_mark(event);

	if (mark)
		*error = join(capture, mark);
	pthread_mutex_unlock(&hip_capture_lock);
	return mark;
}

bool hip_capture_is_member(const struct hip_capture *capture)
{
	const struct hip_session *session;
	const struct hip_capture *each;
	bool found = false;

	pthread_mutex_lock(&hip_capture_lock);
	LIST_FOREACH(session, &hip_sessions, link)
		LIST_FOREACH(each, &session->members, link)
			found |= each == capture;
	pthread_mutex_unlock(&hip_capture_lock);
	return found;
}

void hip_captures_forget(void)
{
	LIST_INIT(&hip_sessions);
	marks = NULL;
	hip_capture_count = 0;
	pthread_mutex_init(&hip_capture_lock, NULL);
	hip_graph_memory_forget();
	hip_user_objects_forget();
}
