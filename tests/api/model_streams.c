/* The model's steps that tie streams together, in ways that invite deadlock. */
#include "api/model.h"

#include <pthread.h>

#define CROWD 7

static bool has_implicit_order(const struct program *program,
			       const kfdrt_stream *asked)
{
	return asked == program->streams[MODEL_DEFAULT] ||
	       asked == program->streams[MODEL_ORDERED];
}

/* The wait comes first, which a naive queue would deadlock on. */
static void pass_baton(struct program *program, kfdrt_stream *from,
		       kfdrt_stream *to)
{
	program->batons++;
	OK(work_submit(to, work_wait(program->baton, program->batons)));
	OK(work_submit(from, work_write(program->baton, program->batons)));
	OK(kfdrt_stream_ring(from));
}

/* The implicit order holds for work, so the new stream has to get some. */
static void follow_implicitly(struct program *program)
{
	struct action action;

	pick_action(program, gpu, &action);
	OK(work_submit(program->stream, action_work(&action, gpu)));
	action_apply(&action);
}

void model_change_stream(struct program *program)
{
	kfdrt_stream *from = program->stream;
	kfdrt_stream *to = program->streams[pick(program, MODEL_STREAMS)];
	uint64_t way = to == from ? 0 : pick(program, 4);

	program->stream = to;
	if (has_implicit_order(program, from) &&
	    has_implicit_order(program, to)) {
		follow_implicitly(program);
	} else if (way == 1) {
		OK(kfdrt_stream_wait_stream(to, from));
	} else if (way == 2) {
		pass_baton(program, from, to);
	} else if (way == 3 && !program->spinning) {
		rig_sync(from);
	} else {
		OK(kfdrt_event_record(program->event, from));
		OK(kfdrt_stream_wait_event(to, program->event));
	}
}

/* Each stream waits for a value that only a stream submitted later writes. */
static void take_turns(struct program *program, kfdrt_stream **streams,
		       const struct action *actions, size_t count)
{
	uint32_t *baton = program->baton, first = program->batons + 1;

	for (size_t i = count; i--;) {
		kfdrt_device *device = kfdrt_stream_device(streams[i]);

		OK(work_submit(streams[i], work_wait(baton, first + i)));
		OK(work_submit(streams[i], action_work(&actions[i], device)));
		OK(work_submit(streams[i], work_write(baton, first + i + 1)));
	}
	OK(work_submit(program->stream, work_write(baton, first)));
	OK(kfdrt_stream_ring(program->stream));
	OK(kfdrt_stream_wait_stream(program->stream, streams[count - 1]));
	program->batons = first + count;
}

static void fork_and_join(struct program *program, kfdrt_stream **streams,
			  const struct action *actions, size_t count)
{
	OK(kfdrt_event_record(program->event, program->stream));
	for (size_t i = 0; i < count; i++) {
		kfdrt_device *device = kfdrt_stream_device(streams[i]);

		OK(kfdrt_stream_wait_event(streams[i], program->event));
		OK(work_submit(streams[i], action_work(&actions[i], device)));
		OK(kfdrt_stream_wait_stream(program->stream, streams[i]));
	}
}

/* More new streams than there are queues, destroyed with their work pending. */
void model_crowd(struct program *program)
{
	size_t count = CROWD - pick(program, 3);
	kfdrt_device *device = pick_device(program);
	bool in_turns = pick(program, 2);
	struct action actions[CROWD];
	kfdrt_stream *streams[CROWD] = { NULL };

	for (size_t i = 0; i < count; i++) {
		OK(kfdrt_stream_create(device, 0, &streams[i]));
		if (in_turns)
			program->taken = (struct cells){ 0 };
		pick_action(program, device, &actions[i]);
		action_apply(&actions[i]);
	}
	(in_turns ? take_turns : fork_and_join)(program, streams, actions,
						count);
	for (size_t i = 0; i < count; i++)
		kfdrt_stream_destroy(streams[i]);
}

/* The resident kernel takes single copies and fills on an idle stream, which
 * chance alone would seldom bring about. Other work follows with no wait. */
void model_reside(struct program *program)
{
	kfdrt_device *device = pick_device(program);
	kfdrt_stream *resident;
	struct action action;

	OK(kfdrt_stream_create(device, KFDRT_STREAM_RESIDENT, &resident));
	OK(kfdrt_stream_wait_stream(resident, program->stream));
	for (uint64_t i = 0, count = 2 + pick(program, 10); i < count; i++) {
		if (i % 6 == 0 && !program->spinning)
			rig_sync(resident);
		program->taken = (struct cells){ 0 };
		if (i % 6 == 5)
			pick_action(program, device, &action);
		else if (pick(program, 3))
			pick_batch(program, KFDRT_WORK_COPIES, 1, 0, &action);
		else
			pick_fill(program, &action);
		if (i % 6 != 5)
			action.flags = KFDRT_COPY_SHADER;
		OK(work_submit(resident, action_work(&action, device)));
		action_apply(&action);
	}
	OK(kfdrt_stream_wait_stream(program->stream, resident));
	kfdrt_stream_destroy(resident);
}

static bool has_one_queue(void)
{
	char value[16];

	OK(kfdrt_get_option("aql_queues", value, sizeof(value)));
	return !strcmp(value, "1");
}

/* @words are the spinning kernel's flag, and then a word that holds 1. */
static void release_spinner(struct program *program, kfdrt_device *device,
			    uint32_t *words)
{
	uint64_t way = pick(program, 4);
	kfdrt_stream *releaser;

	OK(kfdrt_stream_create(device, 0, &releaser));
	if (way < GPU_ENGINES)
		OK(kfdrt_copy(releaser, words, words + 1, 4, engines[way]));
	else if (way == GPU_ENGINES)
		rig_add(releaser, words, 1, 1);
	else
		OK(work_submit(releaser, work_write(words, 1)));
	kfdrt_stream_destroy(releaser);
}

/*
 * A kernel spins while more work piles up behind it, until an independent
 * stream lets it go. That needs a queue besides the kernel's own, so only one
 * kernel spins in the process at a time.
 */
void model_spin(struct program *program)
{
	static pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
	kfdrt_stream *spinner = program->stream;
	uint32_t *words;
	kfdrt_event *end;

	if (has_one_queue()) {
		model_crowd(program);
		return;
	}
	words = rig_word();
	OK(kfdrt_event_create(0, &end));
	pthread_mutex_lock(&turn);
	OK(work_submit(spinner, work_write(words + 1, 1)));
	rig_launch(spinner, "stall", 1, 1, (void *[]){ &words });
	OK(kfdrt_event_record(end, spinner));
	program->spinning = true;
	for (uint64_t left = 1 + pick(program, 4); left; left--)
		model_step(program);
	program->spinning = false;

	/* The kernel is next on its stream once the second word is written. */
	OK(kfdrt_stream_ring(spinner));
	rig_await(words + 1, 1);
	release_spinner(program, kfdrt_stream_device(spinner), words);
	OK(kfdrt_event_wait(end, 100000 * MILLISECOND));
	pthread_mutex_unlock(&turn);
	kfdrt_event_destroy(end);
}
