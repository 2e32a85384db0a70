#include "hip/stream/capture.h"

#include "hip/common/error.h"
#include "hip/common/thread.h"

#include <search.h>
#include <stdlib.h>

/* Where an event stands in a capture. */
struct mark {
	hipEvent_t event;
	struct hip_session *session;
	struct hip_list tips;
	LIST_ENTRY(mark) link;
};

/* One capture, which any number of streams can join. */
struct hip_session {
	struct hip_capture *origin;
	hipStreamCaptureMode mode;
	pthread_t thread;
	unsigned long long id;
	hipGraph_t graph;
	bool owned, failed;
	LIST_HEAD(, hip_capture) members;
	LIST_HEAD(, mark) marks;
	LIST_ENTRY(hip_session) link;
};

_Atomic unsigned int hip_capture_count;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, hip_session) sessions;
static void *marks; /* a tree, by event */
static unsigned long long last_id;

static hipError_t unlock(hipError_t error)
{
	pthread_mutex_unlock(&lock);
	return error;
}

static hipError_t fail_invalidated(void)
{
	return hip_fail(hipErrorStreamCaptureInvalidated,
			"a call was refused during the capture");
}

static void invalidate(struct hip_session *session)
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
		invalidate(capture->session);
	return !*graph || capture->session->failed ? fail_invalidated()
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
	pthread_mutex_lock(&lock);
	if (capture->session)
		return unlock(hip_fail(hipErrorIllegalState,
				       "the stream is capturing already"));

	struct hip_session *session = malloc(sizeof(*session));

	if (!session)
		return unlock(hip_fail_memory());
	*session = (struct hip_session){ .origin = capture,
					 .mode = mode,
					 .thread = pthread_self(),
					 .id = ++last_id,
					 .graph = graph,
					 .owned = owned };
	LIST_INSERT_HEAD(&sessions, session, link);
	enter(capture, session);
	hip_capture_count++;
	return unlock(hipSuccess);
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
	pthread_mutex_unlock(&lock);
	if (!wanted && session->owned)
		hip_graph_destroy(hip_graph_if_live(session->graph));
	free(session);
}

/* The capture no longer has to join the nodes that the stream stands at. */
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

	pthread_mutex_lock(&lock);

	struct hip_session *session = capture->session;

	if (!session)
		return unlock(find_graph(capture, &graph));
	if (session->origin != capture)
		return unlock(
			hip_fail(hipErrorStreamCaptureUnmatched,
				 "the capture was begun on another stream"));
	if (session->mode != hipStreamCaptureModeRelaxed &&
	    !pthread_equal(session->thread, pthread_self()))
		return unlock(hip_fail(hipErrorStreamCaptureWrongThread,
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
	pthread_mutex_lock(&lock);
	if (capture->session && capture->session->origin == capture) {
		end(capture->session, false);
		return;
	}
	if (capture->session)
		leave(capture);
	pthread_mutex_unlock(&lock);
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

	pthread_mutex_lock(&lock);

	hipError_t error = find_graph(capture, &graph);

	if (!error)
		error = hip_list_reserve(tips, 1);
	if (error)
		return unlock(error);
	tidy(tips, graph);
	error = hip_node_add(graph, action, child, (hipGraphNode_t *)tips->at,
			     tips->count, &node);
	if (!error) {
		node->capture = capture->session->id;
		tips->count = 0;
		hip_list_push(tips, node->handle);
	}
	return unlock(error);
}

hipError_t hip_capture_follow(struct hip_capture *capture,
			      const hipGraphNode_t *nodes, size_t count,
			      bool instead)
{
	struct hip_list tips = { 0 };
	struct hip_graph *graph;
	struct hip_node *node;

	pthread_mutex_lock(&lock);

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
		return unlock(error);
	}
	if (instead)
		let_go(capture);
	tidy(&tips, graph);
	hip_list_free(&capture->tips);
	capture->tips = tips;
	return unlock(hipSuccess);
}

hipStreamCaptureStatus
hip_capture_info(struct hip_capture *capture, unsigned long long *id,
		 hipGraph_t *graph, const hipGraphNode_t **nodes, size_t *count)
{
	if (!capture->status)
		return hipStreamCaptureStatusNone;
	pthread_mutex_lock(&lock);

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
	pthread_mutex_unlock(&lock);
	return status;
}

hipError_t hip_capture_mark(struct hip_capture *capture, hipEvent_t event)
{
	pthread_mutex_lock(&lock);

	struct mark *mark = find_mark(event);

	if (mark)
		remove_mark(mark);
	if (!capture->session)
		return unlock(hipSuccess);
	mark = malloc(sizeof(*mark));
	if (!mark)
		return unlock(hip_fail_memory());
	*mark = (struct mark){ .event = event, .session = capture->session };
	LIST_INSERT_HEAD(&capture->session->marks, mark, link);

	hipError_t error = tsearch(mark, &marks, compare)
				   ? add_tips(&mark->tips, capture->tips.at,
					      capture->tips.count)
				   : hip_fail_memory();

	if (error)
		remove_mark(mark);
	return unlock(error);
}

static hipError_t join(struct hip_capture *capture, const struct mark *mark)
{
	struct hip_graph *graph;

	if (!capture) {
		invalidate(mark->session);
		return hip_fail(hipErrorCapturedEvent,
				"the event was last recorded in a capture");
	}
	if (capture->session && capture->session != mark->session) {
		invalidate(capture->session);
		invalidate(mark->session);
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
	pthread_mutex_lock(&lock);

	const struct mark *mark = find_mark(event);

	if (mark)
		*error = join(capture, mark);
	pthread_mutex_unlock(&lock);
	return mark;
}

bool hip_capture_is_member(const struct hip_capture *capture)
{
	const struct hip_session *session;
	const struct hip_capture *each;
	bool found = false;

	pthread_mutex_lock(&lock);
	LIST_FOREACH(session, &sessions, link)
		LIST_FOREACH(each, &session->members, link)
			found |= each == capture;
	pthread_mutex_unlock(&lock);
	return found;
}

hipError_t hip_capture_refuse(struct hip_capture *capture)
{
	pthread_mutex_lock(&lock);
	if (capture->session && capture->session->failed)
		return unlock(fail_invalidated());
	if (capture->session)
		invalidate(capture->session);
	return unlock(hip_fail(
		hipErrorStreamCaptureUnsupported,
		"the stream is capturing, and this call cannot be captured"));
}

static bool binds_this_thread(const struct hip_session *session)
{
	if (session->mode == hipStreamCaptureModeRelaxed)
		return false;
	return pthread_equal(session->thread, pthread_self()) ||
	       (session->mode == hipStreamCaptureModeGlobal &&
		hip_thread.capture_mode == hipStreamCaptureModeGlobal);
}

static bool blocks(const struct hip_session *session,
		   const struct hip_device *device)
{
	const struct hip_capture *each;

	LIST_FOREACH(each, &session->members, link)
		if (each->blocks == device)
			return true;
	return false;
}

/*
 * Find the captures that @device's null stream would wait for or, with no
 * @device, those that bind this thread, and @fail them. Return: whether there
 * were any.
 */
static bool find_conflicts(const struct hip_device *device, bool fail)
{
	struct hip_session *each;
	bool any = false;

	if (!hip_capture_count)
		return false;
	pthread_mutex_lock(&lock);
	LIST_FOREACH(each, &sessions, link) {
		if (!(device ? blocks(each, device) : binds_this_thread(each)))
			continue;
		if (fail)
			invalidate(each);
		any = true;
	}
	pthread_mutex_unlock(&lock);
	return any;
}

static hipError_t fail_forbidden(const char *what)
{
	return hip_fail(hipErrorStreamCaptureUnsupported,
			"%s is not allowed while a stream is capturing", what);
}

hipError_t hip_capture_forbid(const char *what)
{
	if (hip_thread.capture_mode == hipStreamCaptureModeRelaxed ||
	    !find_conflicts(NULL, true))
		return hipSuccess;
	return fail_forbidden(what);
}

hipError_t hip_capture_forbid_any(const char *what)
{
	struct hip_session *each;

	if (!hip_capture_count)
		return hipSuccess;
	pthread_mutex_lock(&lock);
	LIST_FOREACH(each, &sessions, link)
		invalidate(each);
	return unlock(LIST_EMPTY(&sessions) ? hipSuccess
					    : fail_forbidden(what));
}

static hipError_t check_null(const struct hip_device *device, bool fail)
{
	if (!find_conflicts(device, fail))
		return hipSuccess;
	return hip_fail(hipErrorStreamCaptureImplicit,
			"the null stream would wait for a capturing stream");
}

hipError_t hip_capture_forbid_null(const struct hip_device *device)
{
	return check_null(device, true);
}

hipError_t hip_capture_check_null(const struct hip_device *device)
{
	return check_null(device, false);
}

void hip_captures_forget(void)
{
	LIST_INIT(&sessions);
	marks = NULL;
	hip_capture_count = 0;
	pthread_mutex_init(&lock, NULL);
	hip_graph_memory_forget();
	hip_user_objects_forget();
}
