/* The model's graphs. A program keeps one, which it replays and updates. */
#include "api/model.h"

/* With six cells for each, these fit in the cells that graphs keep to. */
#define MAX_ACTIONS 6
#define GRAPH_CELLS 0x1f

static bool are_ordered(const struct model_graph *graph, size_t a, size_t b)
{
	return a == b || graph->nodes[a].ancestors >> b & 1 ||
	       graph->nodes[b].ancestors >> a & 1;
}

/* Give a node an action that shares no cell with a node that may run beside
 * it. */
static struct kfdrt_work *pick_work(struct program *program, size_t index,
				    kfdrt_device *device)
{
	struct model_graph *graph = &program->graph;
	struct action *action = &graph->nodes[index].action;

	for (int i = 0; i < MODEL_BUFFERS; i++) {
		program->taken.of[i] = (uint16_t)~GRAPH_CELLS;
		for (size_t other = 0; other < graph->count; other++)
			if (!are_ordered(graph, index, other))
				program->taken.of[i] |=
					graph->nodes[other].action.cells.of[i];
	}
	pick_action(program, device, action);
	return action_work(action, device);
}

/* Add a node after those in the mask @parents. With no @work it gets an
 * action. */
static void add_node(struct program *program, const struct kfdrt_work *work,
		     uint32_t parents)
{
	struct model_graph *graph = &program->graph;
	size_t index = graph->count++, dependencies[MODEL_NODES], count = 0;
	struct node *node = &graph->nodes[index];

	for (size_t i = 0; i < index; i++) {
		if (!(parents >> i & 1))
			continue;
		dependencies[count++] = graph->nodes[i].number;
		node->ancestors |= graph->nodes[i].ancestors | 1U << i;
	}
	if (!work)
		work = pick_work(program, index, pick_device(program));
	OK(kfdrt_graph_add(graph->handle, work, dependencies, count, NULL,
			   &node->number));
}

static void build(struct program *program)
{
	struct model_graph *graph = &program->graph;

	OK(kfdrt_graph_create(pick_device(program), &graph->handle));
	/* These three make a branch that blocks until its sibling has run. */
	if (!pick(program, 3)) {
		uint32_t *flag = rig_word();

		add_node(program, work_write(flag, 0), 0);
		add_node(
			program,
			work_stall(pick(program, 2) ? BY_VALUE : BY_HOST, flag),
			1);
		add_node(program, work_write(flag, 1), 1);
	}
	for (uint64_t left = 1 + pick(program, MAX_ACTIONS); left; left--)
		add_node(program, NULL, pick(program, 1U << graph->count));
	if (pick(program, 2))
		OK(kfdrt_graph_instantiate(graph->handle));
}

static void join(struct program *program, kfdrt_stream *waiter,
		 kfdrt_stream *waited)
{
	kfdrt_event *event;

	if (pick(program, 2)) {
		OK(kfdrt_stream_wait_stream(waiter, waited));
		return;
	}
	OK(kfdrt_event_create(0, &event));
	OK(kfdrt_event_record(event, waited));
	OK(kfdrt_stream_wait_event(waiter, event));
	kfdrt_event_destroy(event);
}

/* The streams may have earlier work pending, which the graph has no part in. */
static void capture(struct program *program)
{
	struct model_graph *graph = &program->graph;
	size_t origin = pick(program, MODEL_PLAIN_STREAMS), last = origin;
	/* For each stream, a mask of the nodes that its next call follows. */
	uint32_t seen[MODEL_PLAIN_STREAMS] = { 0 }, members = 1U << origin;

	OK(kfdrt_capture_begin(program->streams[origin]));
	for (uint64_t left = 1 + pick(program, MAX_ACTIONS); left; left--) {
		size_t now = pick(program, MODEL_PLAIN_STREAMS);
		kfdrt_stream *on = program->streams[now];
		size_t index = graph->count++;

		if (now != last &&
		    (!(members >> now & 1) || pick(program, 2))) {
			join(program, on, program->streams[last]);
			members |= 1U << now;
			seen[now] |= seen[last];
		}
		graph->nodes[index].ancestors = seen[now];
		OK(work_submit(on, pick_work(program, index,
					     kfdrt_stream_device(on))));
		OK(kfdrt_capture_last_node(on, &graph->nodes[index].number));
		seen[now] |= 1U << index;
		last = now;
	}
	graph->handle = graph_captured(program->streams[origin]);
}

static void replay(struct program *program)
{
	const struct model_graph *graph = &program->graph;

	OK(kfdrt_graph_replay(program->stream, graph->handle));
	for (size_t i = 0; i < graph->count; i++)
		action_apply(&graph->nodes[i].action);
}

/* The old graph's replays may still be pending. */
void model_new_graph(struct program *program)
{
	kfdrt_graph_destroy(program->graph.handle);
	memset(&program->graph, 0, sizeof(program->graph));
	(pick(program, 2) ? build : capture)(program);
	replay(program);
}

/* The update comes while the replay before it is most likely in flight. */
void model_replay_graph(struct program *program)
{
	struct model_graph *graph = &program->graph;
	size_t index;

	(graph->handle ? replay : model_new_graph)(program);
	index = pick(program, graph->count);
	if (!graph->nodes[index].action.count)
		return;
	OK(kfdrt_graph_update(graph->handle, graph->nodes[index].number,
			      pick_work(program, index, pick_device(program)),
			      NULL));
	replay(program);
}

void model_mend_graph(struct program *program, const struct buffer *buffer)
{
	const struct model_graph *graph = &program->graph;

	for (size_t i = 0; i < graph->count; i++) {
		const struct node *node = &graph->nodes[i];
		enum kfdrt_work_kind kind = node->action.kind;

		if (!node->action.cells.of[buffer - program->buffers])
			continue;
		/* The library cannot see what functions and kernels touch. */
		if (kind != KFDRT_WORK_KERNEL &&
		    kind != KFDRT_WORK_HOST_FUNCTION)
			FAILS(kfdrt_graph_replay(program->stream,
						 graph->handle),
			      -ESTALE);
		OK(kfdrt_graph_update(
			graph->handle, node->number,
			action_work(&node->action, pick_device(program)),
			NULL));
	}
}
