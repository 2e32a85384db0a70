/* The default mode, which times each chosen shape by direction, method and
 * engine. */
#include "bench/results.h"
#include "bench/trial.h"

#include <stdlib.h>

#define SWEEP_LEAST 8
#define SWEEP_STEP 4
#define QUICK_SWEEP_STEP 128
#define QUICK_SWEEP_MOST (16 * MIB)

static bool wants_direction(const struct settings *settings,
			    const struct job *job)
{
	const char *name = direction_names[job->direction];

	if (!(job->shape->directions >> job->direction & 1) ||
	    (job->direction == PEER && settings->machine.peer < 0))
		return false;
	if (settings->quick && !settings->directions.count)
		return job->direction <= D2D;
	return is_selected(&settings->directions, name);
}

/* Unless --method or --engine says otherwise, only a shape's first method runs
 * with forced engines. */
static bool wants_engine(const struct settings *settings, const struct job *job)
{
	const char *engine = job->engine;
	bool is_first =
		job->method == (enum method)__builtin_ctz(job->shape->methods);

	if (!engine)
		return settings->against && job->method != METHOD_PREPARED;
	if (job->shape->flags & SHAPE_KERNEL)
		return engine == engine_names[ENGINE_AUTO];
	if (settings->engines.count)
		return is_selected(&settings->engines, engine);
	if (engine == engine_names[ENGINE_AUTO])
		return true;
	return engine != engine_names[ENGINE_CPU] &&
	       (is_first || settings->methods.count);
}

static bool wants(const struct settings *settings, const struct job *job)
{
	return wants_direction(settings, job) &&
	       job->shape->methods >> job->method & 1 &&
	       is_selected(&settings->methods, method_names[job->method]) &&
	       wants_engine(settings, job);
}

static void add_ways(struct results *results, struct job job)
{
	for (size_t way = 0; way < METHOD_COUNT * RESULT_SIDES; way++) {
		size_t side = way % RESULT_SIDES;

		job.method = way / RESULT_SIDES;
		job.engine = side < ENGINE_COUNT ? engine_names[side] : NULL;
		if (!wants(results->settings, &job))
			continue;
		results->all =
			cli_need(reallocarray(results->all, results->count + 1,
					      sizeof(struct result)));
		results->all[results->count++] = (struct result){ .job = job };
	}
}

static size_t scaled(size_t amount, uint64_t scale)
{
	return amount > scale ? amount / scale : 1;
}

static void add_shape(struct results *results, const struct shape *shape)
{
	const struct settings *settings = results->settings;
	size_t step = settings->quick ? QUICK_SWEEP_STEP : SWEEP_STEP;
	size_t most = shape->flags & SHAPE_SCALE_SIZE
			      ? scaled(shape->size, settings->scale)
			      : shape->size;
	struct job job = { .shape = shape,
			   .count = scaled(shape->count, settings->scale),
			   .size = most };

	if (settings->quick && most > QUICK_SWEEP_MOST)
		most = QUICK_SWEEP_MOST;
	for (job.direction = 0; job.direction < DIRECTION_COUNT;
	     job.direction++) {
		if (!(shape->flags & SHAPE_SWEEP)) {
			add_ways(results, job);
			continue;
		}
		for (job.size = SWEEP_LEAST; job.size <= most; job.size *= step)
			add_ways(results, job);
	}
}

/* Run the planned jobs, and drop those whose call the other library lacks.
 * Return: true if no job failed. */
static bool run_all(struct results *results)
{
	size_t planned = results->count;
	bool sound = true;

	results->count = 0;
	for (size_t i = 0; i < planned; i++) {
		struct result *result = &results->all[results->count];
		struct job job = results->all[i].job;

		if (results->lacks_batches && !job.engine &&
		    job.method == METHOD_BATCH)
			continue;
		trial_progress(i, planned, "%s, %s, %s, %s", job.shape->name,
			       direction_names[job.direction],
			       method_names[job.method],
			       result_side(&results->all[i]));
		job_run(results->settings, &job, result);
		results->lacks_batches |= result->unsupported;
		results->count += !result->unsupported;
		sound &= !result->cause[0];
	}
	trial_progress_end();
	return sound;
}

static void write_html(const void *results, FILE *out)
{
	results_write_html(results, out);
}

static int fail_for_no_jobs(const struct settings *settings)
{
	const struct cli_list *directions = &settings->directions;

	if (settings->machine.peer < 0 && directions->count &&
	    is_selected(directions, direction_names[PEER]))
		return cli_fail(
			"the direction peer needs a second GPU that GPU %d can reach",
			(int)settings->device);
	return cli_fail("no chosen shape has such a direction and method");
}

int bench_copies(const struct settings *settings)
{
	struct results results = { .settings = settings };
	bool sound;

	for (const struct shape *shape = shapes; shape->name; shape++)
		if (settings->quick && !settings->only.count
			    ? shape->flags & SHAPE_QUICK
			    : is_selected(&settings->only, shape->name))
			add_shape(&results, shape);
	if (!results.count)
		return fail_for_no_jobs(settings);
	sound = run_all(&results);
	results_print(&results);
	if (settings->html)
		sound &= write_file(settings->html, write_html, &results);
	for (size_t i = 0; i < results.count; i++)
		result_free(&results.all[i]);
	free(results.all);
	return sound ? EXIT_SUCCESS : EXIT_FAILURE;
}
