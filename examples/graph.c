/*
 * Graphs: capture a step that forks and joins, replay it, and then give one of
 * its nodes other work. One branch uploads the first half of a buffer while the
 * other fills the second half, and the whole buffer then comes back.
 */
#include "check.h"

#include <string.h>

#define HALF ((size_t)65536)
#define REPLAYS 3
#define FIRST_FILL 0xaa
#define SECOND_FILL 0xbb

static void *input, *buffer, *output;

static char *second_half(void)
{
	return (char *)buffer + HALF;
}

static kfdrt_graph *capture(kfdrt_device *gpu, kfdrt_stream *stream,
			    size_t *fill_node)
{
	kfdrt_stream *branch;
	kfdrt_graph *graph;
	kfdrt_event *event;

	check(kfdrt_stream_create(gpu, 0, &branch));
	check(kfdrt_event_create(0, &event));
	check(kfdrt_capture_begin(stream));

	/* The branch enters the capture by waiting for one of its events. */
	check(kfdrt_event_record(event, stream));
	check(kfdrt_stream_wait_event(branch, event));
	check(kfdrt_copy(stream, buffer, input, HALF, 0));
	check(kfdrt_fill(branch, second_half(), FIRST_FILL, 1, HALF, 0));
	check(kfdrt_capture_last_node(branch, fill_node));

	/* The download runs after both branches. */
	check(kfdrt_event_record(event, branch));
	check(kfdrt_stream_wait_event(stream, event));
	check(kfdrt_copy(stream, output, buffer, 2 * HALF, 0));

	check(kfdrt_capture_end(stream, &graph));
	kfdrt_event_destroy(event);
	kfdrt_stream_destroy(branch);
	return graph;
}

static void change_fill(kfdrt_graph *graph, size_t node, int byte)
{
	struct kfdrt_box box = {
		.dst = second_half(), .width = HALF, .height = 1, .depth = 1
	};
	struct kfdrt_work work = {
		.kind = KFDRT_WORK_FILL,
		.fill = { .box = &box, .pattern = byte, .pattern_size = 1 },
	};

	check(kfdrt_graph_update(graph, node, &work, NULL));
}

/* Each replay reads the input as it is then. Return: the wrong bytes. */
static size_t replay(kfdrt_stream *stream, kfdrt_graph *graph, int fill)
{
	const unsigned char *bytes = output;
	size_t wrong = 0;

	for (int step = 1; step <= REPLAYS; step++) {
		memset(input, step, HALF);
		memset(output, 0, 2 * HALF);
		check(kfdrt_graph_replay(stream, graph));
		check(kfdrt_stream_wait(stream, KFDRT_FOREVER));
		for (size_t i = 0; i < 2 * HALF; i++)
			wrong += bytes[i] != (i < HALF ? step : fill);
	}
	return wrong;
}

int main(void)
{
	size_t fill_node, wrong;
	kfdrt_stream *stream;
	kfdrt_graph *graph;
	kfdrt_device *gpu;

	check(kfdrt_open(0, &gpu));
	check(kfdrt_stream_create(gpu, 0, &stream));
	check(kfdrt_alloc_host(gpu, HALF, 0, &input));
	check(kfdrt_alloc_device(gpu, 2 * HALF, 0, &buffer));
	check(kfdrt_alloc_host(gpu, 2 * HALF, 0, &output));

	graph = capture(gpu, stream, &fill_node);
	wrong = replay(stream, graph, FIRST_FILL);
	change_fill(graph, fill_node, SECOND_FILL);
	wrong += replay(stream, graph, SECOND_FILL);

	printf("%d replays, %zu wrong bytes\n", 2 * REPLAYS, wrong);
	kfdrt_graph_destroy(graph);
	kfdrt_close(gpu);
	return wrong != 0;
}
