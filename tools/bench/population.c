#include "bench/population.h"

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

struct population population_open(const struct runtime *runtime, size_t count)
{
	struct population population = {
		.runtime = runtime,
		.stream = runtime->new_stream(),
		.device = runtime->alloc(MEMORY_DEVICE, POPULATION_COPY_BYTES),
		.host = runtime->alloc(MEMORY_PINNED, POPULATION_COPY_BYTES),
		.members = pageable_alloc(count * sizeof(void *)),
		.count = count,
		.staller = runtime->new_stream(),
		.gate = runtime->alloc(MEMORY_PINNED, sizeof(uint32_t)),
	};

	population_copy(&population, population.stream);
	runtime->wait(population.stream);
	return population;
}

void population_copy(const struct population *population, void *stream)
{
	population->runtime->copy(stream, population->device, population->host,
				  POPULATION_COPY_BYTES);
}

static struct kfdrt_copy the_entry(const struct population *population)
{
	return (struct kfdrt_copy){ .dst = population->device,
				    .src = population->host,
				    .size = POPULATION_COPY_BYTES };
}

kfdrt_batch *population_new_batch(const struct population *population)
{
	struct kfdrt_copy entry = the_entry(population);
	kfdrt_batch *batch;

	native_check(kfdrt_prepare_copies(native_device(), &entry, 1, 0, NULL,
					  &batch));
	return batch;
}

kfdrt_graph *population_new_graph(const struct population *population)
{
	struct kfdrt_copy entry = the_entry(population);
	struct kfdrt_work work = { .kind = KFDRT_WORK_COPIES,
				   .copies = { &entry, 1 } };
	kfdrt_graph *graph;

	native_check(kfdrt_graph_create(native_device(), &graph));
	native_check(kfdrt_graph_add(graph, &work, NULL, 0, NULL, NULL));
	native_check(kfdrt_graph_instantiate(graph));
	return graph;
}

void population_update_graph(const struct population *population,
			     kfdrt_graph *graph)
{
	struct kfdrt_copy entry = the_entry(population);
	struct kfdrt_work work = { .kind = KFDRT_WORK_COPIES,
				   .copies = { &entry, 1 } };

	native_check(kfdrt_graph_update(graph, 0, &work, NULL));
	native_check(kfdrt_graph_instantiate(graph));
}

static void *new_used_member(const struct population *population,
			     enum population_kind kind)
{
	const struct runtime *runtime = population->runtime;
	void *member;

	if (kind == POPULATION_ALLOCATIONS) {
		member = runtime->alloc(MEMORY_DEVICE, POPULATION_COPY_BYTES);
		runtime->copy(population->stream, member, population->host,
			      POPULATION_COPY_BYTES);
	} else if (kind == POPULATION_BATCHES) {
		member = population_new_batch(population);
		native_check(kfdrt_replay(population->stream, member));
	} else if (kind == POPULATION_GRAPHS) {
		member = population_new_graph(population);
		native_check(kfdrt_graph_replay(population->stream, member));
	} else {
		member = runtime->new_stream();
		population_copy(population, member);
	}
	return member;
}

void population_fill(struct population *population, enum population_kind kind)
{
	for (size_t i = 0; i < population->count; i++)
		population->members[i] = new_used_member(population, kind);
	population->runtime->wait_all();
	if (kind == POPULATION_DESTROYED)
		for (size_t i = 0; i < population->count; i++)
			population->runtime->destroy_stream(
				population->members[i]);
	if (kind == POPULATION_PENDING)
		population_stall(population);
}

void population_stall(struct population *population)
{
	*population->gate = 0;
	population->runtime->wait_value(population->staller,
					(void *)population->gate);
	for (size_t i = 0; i < population->count; i++) {
		population->runtime->wait_stream(population->members[i],
						 population->staller);
		population_copy(population, population->members[i]);
	}
}

void population_release(struct population *population)
{
	*population->gate = 1;
}
