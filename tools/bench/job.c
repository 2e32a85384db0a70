#include "bench/job.h"

#include "bench/buffers.h"
#include "bench/cpu.h"
#include "bench/simulator.h"
#include "bench/stall.h"
#include "bench/trial.h"
#include "common/child.h"
#include "common/system.h"

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* Without --runs, a job repeats for this long, but between MIN_RUNS and
 * MAX_RUNS times. */
#define SECONDS 0.2
#define QUICK_SECONDS 0.01
#define MIN_RUNS 3
#define MAX_RUNS 1000

#define STALL_MILLISECONDS 5000
#define MAX_PROCESSES 4

const char *const engine_names[ENGINE_COUNT] = { "auto", "shader", "sdma",
						 "cpu" };
const char *const metric_names[METRIC_COUNT] = { "enqueue", "complete", "gpu" };
const char *const count_names[COUNT_KINDS] = { "dispatches", "sdma_packets",
					       "doorbells", "ioctls" };

/* What a job's processes share with the command. */
struct shared {
	struct result result;
	_Atomic unsigned int ready; /* of the processes on other GPUs */
	double samples[]; /* by metric and run */
};

struct session {
	const struct settings *settings;
	const struct job *job;
	struct shared *shared;
	size_t capacity; /* of runs */

	const struct runtime *runtime;
	void *stream;
	struct layout layout;
	struct buffers buffers;
	struct work work;
	void (*submit)(void *stream, const struct work *work);
	struct stall stall;
	uint32_t *open_gate;
};

static double *samples_of(const struct session *session, enum metric metric)
{
	return &session->shared->samples[metric * session->capacity];
}

/* The library reads the file when it opens the GPU. */
static void open_with_profile(struct session *session, int device)
{
	const struct job *job = session->job;
	char path[PATH_MAX];
	kfdrt_device *first;
	int fd, error;

	snprintf(path, sizeof(path), "%s/kfdrt-profile-XXXXXX",
		 system_temporary_folder());
	fd = mkstemp(path);
	if (fd < 0)
		trial_fail("%s: %s", path, strerror(errno));
	dprintf(fd, "kfdrt-profile 1\n%s", job->profile);
	close(fd);
	error = kfdrt_set_option("profile", path);
	if (!error)
		error = kfdrt_open(device, &first);
	unlink(path);
	native_check(error);
	native_check(kfdrt_set_option("profile", ""));
}

static void open_runtime(struct session *session, int device)
{
	const struct settings *settings = session->settings;
	const struct job *job = session->job;

	if (job->profile)
		open_with_profile(session, device);
	session->runtime =
		runtime_open(job->engine ? NULL : settings->against, device,
			     settings->machine.peer, job->engine);
}

/* Load or verify the buffers on the quickest engine, whichever one the job
 * forces. On the simulator that is SDMA, since it interprets shaders. */
static void use_buffers(const struct session *session,
			void (*use)(const struct buffers *buffers))
{
	const char *engine = session->job->engine;
	bool simulated = session->settings->machine.simulated;

	if (engine)
		native_check(kfdrt_set_option("engine",
					      simulated ? "sdma" : "auto"));
	use(&session->buffers);
	if (engine)
		native_check(kfdrt_set_option("engine", engine));
}

static void submit(struct session *session)
{
	const struct work *all = &session->work;
	unsigned int flags = session->job->shape->flags;

	if (flags & SHAPE_KERNEL) {
		session->runtime->hold(session->stream, session->open_gate);
	} else if (flags & SHAPE_STALLED) {
		for (size_t i = 0; i < all->count; i++)
			session->submit(
				session->stream,
				&(struct work){ .count = 1,
						.dsts = &all->dsts[i],
						.srcs = &all->srcs[i],
						.sizes = &all->sizes[i] });
	} else {
		session->submit(session->stream, all);
	}
}

/* On the simulator, elapsed time would count its threads' turns on the CPU. */
static uint64_t (*enqueue_clock(const struct session *session))(void)
{
	return session->settings->machine.simulated ? cpu_thread_ns : clock_ns;
}

static void run_once(struct session *session, size_t run)
{
	uint64_t (*clock)(void) = enqueue_clock(session);
	bool stalled = session->job->shape->flags & SHAPE_STALLED;
	uint64_t start, enqueue;

	if (stalled)
		stall_begin(&session->stall, session->runtime, session->stream,
			    STALL_MILLISECONDS);
	start = clock_ns();
	enqueue = clock == clock_ns ? start : clock();
	submit(session);
	enqueue = clock() - enqueue;
	if (stalled)
		session->shared->result.blocked |= stall_end(&session->stall);
	session->runtime->wait(session->stream);
	samples_of(session, METRIC_COMPLETE)[run] =
		stalled || !times_wanted(session->settings)
			? NAN
			: (double)(clock_ns() - start);
	samples_of(session, METRIC_ENQUEUE)[run] = (double)enqueue;
}

static double run_between_stamps(struct session *session)
{
	const struct runtime *runtime = session->runtime;

	runtime->stamp(session->stream, 0);
	submit(session);
	runtime->stamp(session->stream, 1);
	runtime->wait(session->stream);
	return runtime->stamped_ns();
}

/* Return: false if the library lacks the job's method. */
static bool set_up(struct session *session, int device)
{
	const struct job *job = session->job;
	const struct runtime *runtime;

	session->layout = shape_layout(job->shape, job->count, job->size);
	open_runtime(session, device);
	runtime = session->runtime;
	session->submit = job->method == METHOD_LOOP	   ? runtime->loop
			  : job->method == METHOD_PREPARED ? runtime->replay
			  : session->layout.boxes	   ? runtime->box_batch
							   : runtime->batch;
	if (!session->submit)
		return false;
	session->stream = job->engine && job->shape->flags & SHAPE_RESIDENT
				  ? native_stream(KFDRT_STREAM_RESIDENT)
				  : runtime->new_stream();
	session->buffers = buffers_create(runtime, session->stream,
					  &session->layout, job->direction);
	session->work = buffers_work(&session->buffers);
	runtime->convert(&session->work, job->method == METHOD_PREPARED);
	session->open_gate = runtime->alloc(MEMORY_PINNED, sizeof(uint32_t));
	*session->open_gate = 1;

	/* Load the buffers again after the warm-up run, so that the
	 * verification checks the work of the timed runs. */
	use_buffers(session, buffers_load);
	run_once(session, 0);
	use_buffers(session, buffers_load);
	return true;
}

static _Noreturn void keep_gpu_busy(struct session session, int device)
{
	struct shared *shared = session.shared;

	prctl(PR_SET_PDEATHSIG, SIGKILL);
	session.capacity = 1;
	session.shared =
		pageable_alloc(sizeof(*shared) + METRIC_COUNT * sizeof(double));
	set_up(&session, device);
	shared->ready++;
	for (;;)
		run_once(&session, 0);
}

/* Return: how many processes now run the job, this one included. */
static unsigned int start_others(const struct session *session)
{
	const struct settings *settings = session->settings;
	int gpus = settings->machine.gpu_count;
	unsigned int others = 0;

	while (others + 1 < MAX_PROCESSES && (int)others + 1 < gpus) {
		pid_t pid = fork();

		others++;
		if (pid < 0)
			trial_fail("cannot fork: %s", strerror(errno));
		if (!pid)
			keep_gpu_busy(*session,
				      (int)(settings->device + others) % gpus);
	}
	while (session->shared->ready < others) {
		/* A process that ended early has printed its cause already. */
		if (waitpid(-1, NULL, WNOHANG) > 0)
			_exit(EXIT_FAILURE);
		usleep(1000);
	}
	return others + 1;
}

/* kfdrt has counters of its own. Another library's work can be counted only by
 * the simulator. */
static void read_counts(const struct session *session,
			double counts[COUNT_KINDS])
{
	static const char *const simulated[COUNT_KINDS] = {
		[COUNT_DISPATCHES] = "dispatches",
		[COUNT_SDMA_PACKETS] = "sdma_copies",
		[COUNT_IOCTLS] = "ioctls",
	};
	struct kfdrt_counters own;

	if (session->job->engine) {
		native_check(kfdrt_read_counters(&own, sizeof(own)));
		counts[COUNT_DISPATCHES] = (double)own.dispatches;
		counts[COUNT_SDMA_PACKETS] = (double)own.sdma_packets;
		counts[COUNT_DOORBELLS] = (double)own.doorbells;
		counts[COUNT_IOCTLS] = (double)own.ioctls;
		return;
	}
	for (int i = 0; i < COUNT_KINDS; i++)
		counts[i] =
			simulated[i] ? simulator_counter(simulated[i]) : NAN;
}

static size_t run_timed(struct session *session)
{
	const struct settings *settings = session->settings;
	double overhead = clock_overhead(enqueue_clock(session));
	double end =
		clock_seconds() + (settings->quick ? QUICK_SECONDS : SECONDS);
	double *enqueue = samples_of(session, METRIC_ENQUEUE);
	size_t runs = 0;

	while (runs < session->capacity &&
	       (settings->runs || runs < MIN_RUNS || clock_seconds() < end))
		run_once(session, runs++);
	for (size_t i = 0; i < runs; i++)
		enqueue[i] = fdim(enqueue[i], overhead);
	return runs;
}

static void measure(void *context)
{
	struct session *session = context;
	struct result *result = &session->shared->result;
	unsigned int flags = session->job->shape->flags;
	/* Behind a timestamp, a copy would not go to the resident kernel. */
	bool stamped = times_wanted(session->settings) &&
		       !(flags & (SHAPE_STALLED | SHAPE_RESIDENT));
	double before[COUNT_KINDS];

	if (flags & SHAPE_EVERY_GPU)
		result->processes = start_others(session);
	result->unsupported = !set_up(session, (int)session->settings->device);
	if (result->unsupported)
		return;
	result->entries = session->layout.count;
	result->bytes = session->layout.bytes;

	cpu_pin(session->settings->cpu);
	read_counts(session, before);
	result->runs = run_timed(session);
	read_counts(session, result->counts);
	for (int i = 0; i < COUNT_KINDS; i++)
		result->counts[i] =
			(result->counts[i] - before[i]) / (double)result->runs;
	use_buffers(session, buffers_verify);
	for (size_t i = 0; i < result->runs; i++)
		samples_of(session, METRIC_GPU)[i] =
			stamped ? run_between_stamps(session) : NAN;
}

void job_run(const struct settings *settings, const struct job *job,
	     struct result *result)
{
	static struct shared *shared;
	struct session session = {
		.settings = settings,
		.job = job,
		.capacity = settings->runs ? settings->runs : MAX_RUNS,
	};
	const struct result blank = { .job = *job,
				      .processes = 1,
				      .counts = { NAN, NAN, NAN, NAN } };

	if (!shared)
		shared = child_shared(sizeof(*shared) +
				      METRIC_COUNT * session.capacity *
					      sizeof(double));
	session.shared = shared;
	shared->result = *result = blank;
	shared->ready = 0;
	if (trial_run(settings, measure, &session, result->cause))
		*result = shared->result;
	for (int i = 0; i < METRIC_COUNT; i++) {
		size_t size = result->runs * sizeof(double);

		result->summaries[i] =
			summarize(samples_of(&session, i), result->runs);
		if (settings->raw && !isnan(result->summaries[i].p50))
			result->samples[i] =
				memcpy(cli_need(malloc(size + 1)),
				       samples_of(&session, i), size);
	}
}

void result_free(struct result *result)
{
	for (int i = 0; i < METRIC_COUNT; i++)
		free(result->samples[i]);
}
