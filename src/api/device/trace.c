#include "api/device/trace.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/fork.h"
#include "base/lock.h"
#include "base/options.h"
#include "base/util.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#define LONGEST_RECORD 1024
#define OPENING \
	"[\n{\"ph\":\"M\",\"pid\":0,\"name\":\"process_name\",\"args\":{\"name\":\"kfdrt\"}}"
#define ENDING "\n]\n"

/* Perfetto shows a stream as a process, and each engine as one of its
 * threads. */
#define TRACKS_PER_GPU 32
#define HOST_TRACK 1

bool kfdrt_trace_is_open;
static pthread_mutex_t lock KFDRT_PER_PROCESS;

static struct {
	int fd;
	bool has_failed;
	/* A reopening continues the last trace, if it is this process's. */
	pid_t writer;
	char path[PATH_MAX];
	off_t length; /* without the ending */
	uint32_t named[251];
	size_t used;
	char buffer[64 * KIB];
} trace;

/* Write the buffered steps. If the disk is full they are lost, and the next
 * flush repairs the file. */
static int write_out(void)
{
	KFDRT_NO_CANCEL;
	size_t size = trace.used + sizeof(ENDING) - 1;
	int error = 0;

	memcpy(trace.buffer + trace.used, ENDING, sizeof(ENDING));
	errno = ENOSPC; /* A short write sets no errno, and means this. */
	if (pwrite(trace.fd, trace.buffer, size, trace.length) == (ssize_t)size)
		trace.length += (off_t)trace.used;
	else
		error = -errno;
	trace.used = 0;
	return error;
}

static void write_or_defer_error(void)
{
	int error = write_out();

	if (error && !trace.has_failed)
		kfdrt_defer_error(error, "cannot write the trace %.256s: %m",
				  trace.path);
	trace.has_failed |= error != 0;
}

int kfdrt_trace_open(void)
{
	char path[PATH_MAX];
	bool again;
	int error;

	if (!kfdrt_option_path(OPTION_TRACE, path))
		return 0;
	again = trace.writer == getpid() && !strcmp(path, trace.path) &&
		!access(path, F_OK);
	trace.fd = open(path,
			O_WRONLY | O_CREAT | O_CLOEXEC | (again ? 0 : O_TRUNC),
			0666);
	error = trace.fd < 0 ? -errno : 0;
	kfdrt_trace_is_open = !error;
	trace.has_failed = false;
	if (!error && !again) {
		memcpy(trace.path, path, strlen(path) + 1);
		memset(trace.named, 0, sizeof(trace.named));
		trace.length = 0;
		trace.used =
			snprintf(trace.buffer, LONGEST_RECORD, "%s", OPENING);
		error = write_out();
	}
	trace.writer = error ? 0 : getpid();
	return error ? kfdrt_fail(error, "cannot write the trace %.256s: %m",
				  path)
		     : 0;
}

void kfdrt_trace_close(void)
{
	if (kfdrt_trace_is_open)
		close(trace.fd);
	kfdrt_trace_is_open = false;
}

__attribute__((constructor)) static void watch_forks(void)
{
	pthread_atfork(NULL, NULL, kfdrt_trace_close);
}

static int name_track(const struct kfdrt_step *step, char *name, size_t size)
{
	if (step->engine == KFDRT_ENGINE_CPU) {
		snprintf(name, size, "CPU");
		return HOST_TRACK;
	}
	if (step->engine == KFDRT_ENGINE_SDMA)
		snprintf(name, size, "GPU %d SDMA %d", step->device,
			 step->sdma_engine);
	else
		snprintf(name, size, "GPU %d shader", step->device);
	return (step->device + 1) * TRACKS_PER_GPU + step->sdma_engine + 1;
}

/* Whether a track is new, as far as a small table of recent ones can tell. */
static bool needs_name(uint32_t thread)
{
	uint32_t *seen = &trace.named[thread % ARRAY_SIZE(trace.named)];
	bool fresh = *seen != thread;

	*seen = thread;
	return fresh;
}

/* The step's words are the library's own, and need no escapes. */
void kfdrt_trace_step(uint32_t stream, const struct kfdrt_step *step)
{
	uint64_t length = step->end_ns - step->start_ns;
	char engine[32];
	uint32_t thread = stream * (KFDRT_MAX_DEVICES + 1) * TRACKS_PER_GPU +
			  name_track(step, engine, sizeof(engine));

	kfdrt_lock(&lock, LOCK_TRACE);
	if (trace.used >
	    sizeof(trace.buffer) - 2 * LONGEST_RECORD - sizeof(ENDING))
		write_or_defer_error();
	if (needs_name(thread))
		trace.used += snprintf(
			trace.buffer + trace.used, LONGEST_RECORD,
			",\n{\"ph\":\"M\",\"pid\":%u,\"name\":\"process_name\",\"args\":{\"name\":\"stream\"}}"
			",\n{\"ph\":\"M\",\"pid\":%u,\"tid\":%u,\"name\":\"thread_name\",\"args\":{\"name\":\"%s\"}}",
			stream, stream, thread, engine);
	trace.used += snprintf(
		trace.buffer + trace.used, LONGEST_RECORD,
		",\n{\"ph\":\"X\",\"pid\":%u,\"tid\":%u,\"name\":\"%s\",\"ts\":%" PRIu64
		".%03" PRIu64 ",\"dur\":%" PRIu64 ".%03" PRIu64
		",\"args\":{\"engine\":\"%s\",\"bytes\":%" PRIu64
		",\"entries\":%" PRIu64 ",\"packets\":%" PRIu64
		",\"call\":%" PRIu64 ",\"why\":\"%s\"}}",
		stream, thread, step->what, step->start_ns / MICROSECOND,
		step->start_ns % MICROSECOND, length / MICROSECOND,
		length % MICROSECOND, engine, step->bytes, step->entries,
		step->packets, step->call, step->why);
	kfdrt_unlock(&lock);
}

void kfdrt_trace_flush(void)
{
	kfdrt_lock(&lock, LOCK_TRACE);
	write_or_defer_error();
	kfdrt_unlock(&lock);
}
