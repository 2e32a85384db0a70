#include "bench/crowd.h"

const struct population_text populations[POPULATION_COUNT] = {
	[POPULATION_IDLE] = { "idle",
			      "streams that have each run a copy and are idle" },
	[POPULATION_DESTROYED] = { "destroyed",
				   "such streams, which were then destroyed" },
	[POPULATION_PENDING] = { "pending",
				 "streams with a copy each behind one stalled stream" },
	[POPULATION_ALLOCATIONS] = { "allocations",
				     "device allocations of 4 KiB, each copied to once" },
	[POPULATION_BATCHES] = { "batches",
				 "prepared batches of one entry, each replayed once" },
	[POPULATION_GRAPHS] = { "graphs",
				"graphs of one copy, each replayed once" },
};

struct crowd crowd_open(const struct runtime *runtime, size_t count)
{
	struct crowd crowd = {
		.runtime = runtime,
		.stream = runtime->new_stream(),
		.device = runtime->alloc(MEMORY_DEVICE, CROWD_COPY_BYTES),
		.host = runtime->alloc(MEMORY_PINNED, CROWD_COPY_BYTES),
		.members = pageable_alloc(count * sizeof(void *)),
		.count = count,
		.staller = runtime->new_stream(),
		.gate = runtime->alloc(MEMORY_PINNED, sizeof(uint32_t)),
	};

	crowd_copy(&crowd, crowd.stream);
	runtime->wait(crowd.stream);
	return crowd;
}

void crowd_copy(const struct crowd *crowd, void *stream)
{
	crowd->runtime->copy(stream, crowd->device, crowd->host,
			     CROWD_COPY_BYTES);
}

static struct kfdrt_copy the_entry(const struct crowd *crowd)
{
	return (struct kfdrt_copy){ .dst = crowd->device,
				    .src = crowd->host,
				    .size = CROWD_COPY_BYTES };
}

kfdrt_batch *crowd_new_batch(const struct crowd *crowd)
{
	struct kfdrt_copy entry = the_entry(crowd);
	kfdrt_batch *batch;

	native_check(kfdrt_prepare_copies(native_device(), &entry, 1, 0, NULL,
					  &batch));
	return batch;
}

kfdrt_graph *crowd_new_graph(const struct crowd *crowd)
{
	struct kfdrt_copy entry = the_entry(crowd);
	struct kfdrt_work work = { .kind = KFDRT_WORK_COPIES,
				   .copies = { &entry, 1 } };
	kfdrt_graph *graph;

	native_check(kfdrt_graph_create(native_device(), &graph));
	native_check(kfdrt_graph_add(graph, &work, NULL, 0, NULL, NULL));
	native_check(kfdrt_graph_instantiate(graph));
	return graph;
}

void crowd_update_graph(const struct crowd *crowd, kfdrt_graph *graph)
{
	struct kfdrt_copy entry = the_entry(crowd);
	struct kfdrt_work work = { .kind = KFDRT_WORK_COPIES,
				   .copies = { &entry, 1 } };

	native_check(kfdrt_graph_update(graph, 0, &work, NULL));
	native_check(kfdrt_graph_instantiate(graph));
}

static void *new_used_member(const struct crowd *crowd,
			     enum population population)
{
	const struct runtime *runtime = crowd->runtime;
	void *member;

	if (population == POPULATION_ALLOCATIONS) {
		member = runtime->alloc(MEMORY_DEVICE, CROWD_COPY_BYTES);
		runtime->copy(crowd->stream, member, crowd->host,
			      CROWD_COPY_BYTES);
	} else if (population == POPULATION_BATCHES) {
		member = crowd_new_batch(crowd);
		native_check(kfdrt_replay(crowd->stream, member));
	} else if (population == POPULATION_GRAPHS) {
		member = crowd_new_graph(crowd);
		native_check(kfdrt_graph_replay(crowd->stream, member));
	} else {
		member = runtime->new_stream();
		crowd_copy(crowd, member);
	}
	return member;
}

void crowd_populate(struct crowd *crowd, enum population population)
{
	for (size_t i = 0; i < crowd->count; i++)
		crowd->members[i] = new_used_member(crowd, population);
	crowd->runtime->wait_all();
	if (population == POPULATION_DESTROYED)
		for (size_t i = 0; i < crowd->count; i++)
			crowd->runtime->destroy_stream(crowd->members[i]);
	if (population == POPULATION_PENDING)
		crowd_stall(crowd);
}

void crowd_stall(struct crowd *crowd)
{
	*crowd->gate = 0;
	crowd->runtime->wait_value(crowd->staller, (void *)crowd->gate);
	for (size_t i = 0; i < crowd->count; i++) {
		crowd->runtime->wait_stream(crowd->members[i], crowd->staller);
		crowd_copy(crowd, crowd->members[i]);
	}
}

void crowd_release(struct crowd *crowd)
{
	*crowd->gate = 1;
}
