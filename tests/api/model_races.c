/*
 * The model's step in which another thread releases the source of its copies.
 * Each copy is either refused and changes nothing, or brings the right bytes.
 */
#include "api/background.h"
#include "api/model.h"

#include <sched.h>

#define SIZE 200
#define ATTEMPTS 6

/* An allocation this large has a mapping of its own, whose address is not
 * handed out again soon. A small one's may be, at once, so only what was
 * prepared before the race can name it. */
#define LARGE MIB

enum way {
	DIRECT,
	PREPARE,
	BUILD,
	REPLAY_BATCH,
	REPLAY_GRAPH,
	WAY_COUNT
};

struct race {
	enum way way;
	uint8_t *victim, byte;
	struct place dst;
	uint32_t engine;
	kfdrt_batch *batch;
	kfdrt_graph *graph;
	/* The release starts once this many attempts have. */
	uint32_t head_start, attempts;
};

static int release_in_time(void *argument)
{
	struct race *race = argument;

	while (rig_peek(&race->attempts) <= race->head_start)
		sched_yield();
	return release_memory(race->victim);
}

static struct kfdrt_work *the_copy(const struct race *race)
{
	return work_copy(race->dst.buffer->memory + race->dst.at, race->victim,
			 SIZE, race->engine);
}

static int record(struct program *program, struct race *race)
{
	kfdrt_device *device = kfdrt_stream_device(program->stream);

	if (race->way == PREPARE || race->way == REPLAY_BATCH)
		return kfdrt_prepare_copies(device, the_copy(race)->copies.list,
					    1, race->engine, NULL,
					    &race->batch);
	kfdrt_graph_destroy(race->graph);
	OK(kfdrt_graph_create(device, &race->graph));
	return kfdrt_graph_add(race->graph, the_copy(race), NULL, 0, NULL,
			       NULL);
}

static int attempt(struct program *program, struct race *race)
{
	int error = 0;

	if (race->way < REPLAY_BATCH)
		race->dst = pick_place(program, SIZE, false);
	count_call(&race->attempts);
	if (race->way == PREPARE || race->way == BUILD)
		error = record(program, race);
	if (race->way == DIRECT)
		error = work_submit(program->stream, the_copy(race));
	else if (!error && race->graph)
		error = kfdrt_graph_replay(program->stream, race->graph);
	else if (!error)
		error = kfdrt_replay(program->stream, race->batch);
	if (!error)
		memset(race->dst.buffer->shadow + race->dst.at, race->byte,
		       SIZE);
	else if (error != -ESTALE)
		FAILS(error, -EINVAL);
	return error;
}

static uint8_t *new_victim(struct program *program, enum kind kind, bool large)
{
	void *victim;

	if (kind == REGISTERED)
		return rig_alloc(REGISTERED, SIZE, 0);
	OK((kind == DEVICE ? kfdrt_alloc_device : kfdrt_alloc_host)(
		pick_device(program), large ? LARGE : SIZE, 0, &victim));
	return victim;
}

void model_race(struct program *program)
{
	struct race race = { .way = pick(program, WAY_COUNT) };
	enum kind kind = pick(program, REGISTERED + 1);
	bool replays = race.way >= REPLAY_BATCH;
	struct background releaser;

	race.victim = new_victim(program, kind, !replays || pick(program, 2));
	race.byte = pick(program, 256);
	race.engine = pick_engine(program);
	race.head_start = pick(program, ATTEMPTS / 2);
	OK(kfdrt_fill(program->stream, race.victim, race.byte, 1, SIZE, 0));
	if (replays) {
		race.dst = pick_place(program, SIZE, false);
		OK(record(program, &race));
	}
	/* On an idle stream the release has nothing to wait for at first. */
	if (pick(program, 2))
		rig_sync(program->stream);

	background_start(&releaser, release_in_time, &race);
	while (!releaser.id)
		sched_yield();
	for (int i = 0; i < ATTEMPTS; i++)
		attempt(program, &race);
	OK(background_finish(&releaser));

	/* A range that is no longer registered is just pageable. */
	FAILS(attempt(program, &race), replays		    ? -ESTALE
				       : kind == REGISTERED ? 0
							    : -EINVAL);
	kfdrt_graph_destroy(race.graph);
}
