/* Attempts at a rung, and what a failure and its retries point to. */
#include "selftest/probe.h"

#include "common/child.h"
#include "common/options.h"
#include "common/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define DMESG "`sudo dmesg | grep -E 'amdgpu|kfd'`"
#define MAX_OPTIONS 64

struct job {
	const struct trial *trial;
	struct outcome *outcome;
};

static int run_job(void *context)
{
	const struct job *job = context;

	return probe_run(job->trial, job->outcome);
}

/* A rung waits several times, and creating a queue is slow. */
double process_timeout(const struct settings *settings)
{
	return 4 * settings->timeout + 5;
}

/* Create an empty file, which the library replaces at a hang or fault. */
static void reserve_dump(const struct trial *trial, char path[PATH_MAX])
{
	int fd;

	snprintf(path, PATH_MAX, "%s/kfdrt-gpu%d-%s-XXXXXX.dump",
		 trial->settings->dumps, trial->gpu, trial->name);
	fd = mkstemps(path, strlen(".dump"));
	if (fd < 0)
		path[0] = '\0';
	else
		close(fd);
}

static void drop_empty_dump(char *path)
{
	struct stat file;

	if (!path[0] || (!stat(path, &file) && file.st_size))
		return;
	unlink(path);
	path[0] = '\0';
}

void attempt(const struct trial *trial, struct outcome *outcome)
{
	static struct outcome *shared;
	struct job job = { .trial = trial };
	struct child child = { .run = run_job,
			       .context = &job,
			       .timeout = process_timeout(trial->settings) };

	if (!shared)
		shared = child_shared(sizeof(*shared));
	job.outcome = memset(shared, 0, sizeof(*shared));
	if (trial->dump)
		reserve_dump(trial, shared->dump);
	child_run(&child);
	*outcome = *shared;
	drop_empty_dump(outcome->dump);
	outcome->seconds = child.seconds;
	/* A process that could not be killed may still write there. */
	if (child.timed_out)
		shared = NULL;
	if (outcome->message[0] ||
	    (!child.status && outcome->status != STATUS_FAIL))
		return;
	outcome->status = STATUS_FAIL;
	outcome->failure = child.timed_out ? FAILED_STUCK : FAILED_TO_END;
	text_append(outcome->message, sizeof(outcome->message),
		    "the rung's process %s%s%s", child.fate,
		    outcome->call[0] ? ", in " : "", outcome->call);
}

static bool is_hang_or_garbage(const struct outcome *outcome)
{
	return outcome->failure == FAILED_RESULT ||
	       (outcome->failure == FAILED_CALL &&
		outcome->error == -ETIMEDOUT);
}

static const char *cause_of_error(const struct trial *trial, int error)
{
	if (trial->rung->proves == CAN_OPEN)
		return "The library cannot start on this machine. `kfdrt doctor` says what to do.";
	switch (-error) {
	case EFAULT:
		return "A VM fault: the GPU touched an address that its page tables do not allow. Which engine did is in " DMESG
		       ".";
	case EIO:
		return "The GPU was reset, or a queue refused a packet; see " DMESG
		       ".";
	case ENOMEM:
	case ENOSPC:
		return "The host or the GPU is short of memory, or KFD of queues. Other processes may hold them. `kfdrt doctor` shows limits and users.";
	default:
		return "The kernel or the library refused a call. KFDRT_LOG=- shows each ioctl with its arguments.";
	}
}

static const char *cause_of(const struct trial *trial,
			    const struct outcome *outcome)
{
	if (is_hang_or_garbage(outcome))
		return trial->rung->cause;
	switch (outcome->failure) {
	case FAILED_STUCK:
		return "A call hangs in the kernel, as during a GPU reset; see " DMESG
		       ". On a slow emulator, raise --timeout.";
	case FAILED_TO_END:
		return "A fault in kfdrt itself, unless the system killed the process for its memory. Please send us `kfdrt report`.";
	case FAILED_ENGINE:
		return "KFD granted no queue for that engine, so the library made do without. Other processes may hold them all; see `kfdrt doctor`.";
	default:
		return cause_of_error(trial, outcome->error);
	}
}

/*
 * Return: the safe-mode switches that a retry can still turn on. *@suspect is
 * set to the rung's own switch, if that is one of them.
 */
static uint64_t spare_switches(const struct trial *trial, uint64_t *suspect)
{
	const char *fallback = trial->rung->fallback;
	struct kfdrt_option_info option;
	uint64_t spare = 0;

	for (size_t i = 0;
	     i < MAX_OPTIONS && !kfdrt_option_info(i, &option, sizeof(option));
	     i++) {
		if (!option.safe_value || option_value(option.name))
			continue;
		spare |= (uint64_t)1 << i;
		if (fallback && !strcmp(option.name, fallback))
			*suspect = (uint64_t)1 << i;
	}
	return trial->settings->safe ? 0 : spare & ~trial->cure.switches;
}

static bool passes_with(const struct trial *failed, uint64_t switches)
{
	struct trial trial = *failed;
	struct outcome outcome;

	if (*trial.settings->stop)
		return false;
	trial.cure.switches |= switches;
	trial.dump = false;
	attempt(&trial, &outcome);
	return outcome.status == STATUS_PASS;
}

/*
 * Take switches away for as long as it passes, the suspect last. This finds a
 * cure of several switches too, and few of its runs wait out a timeout.
 */
static uint64_t narrow(const struct trial *trial, uint64_t switches,
		       uint64_t suspect)
{
	uint64_t others = switches & ~suspect;

	for (; others; others &= others - 1)
		if (passes_with(trial, switches & ~(others & -others)))
			switches &= ~(others & -others);
	if (switches & suspect && passes_with(trial, switches & ~suspect))
		switches &= ~suspect;
	return switches;
}

struct diagnosis diagnose(const struct trial *trial,
			  const struct outcome *outcome)
{
	struct diagnosis diagnosis = { .retry = RETRY_FAILS };
	uint64_t suspect = 0;
	uint64_t spare = spare_switches(trial, &suspect);

	if (passes_with(trial, spare)) {
		diagnosis.cure.switches = narrow(trial, spare, suspect);
		diagnosis.retry =
			diagnosis.cure.switches ? RETRY_CURED : RETRY_PASSES;
	} else if (trial->rung->repetition == EACH_ENGINE &&
		   is_hang_or_garbage(outcome)) {
		diagnosis.cure.engines = 1u << trial->number;
		text_append(diagnosis.cause, sizeof(diagnosis.cause),
			    "SDMA engine %d %s. ", trial->number,
			    outcome->failure == FAILED_RESULT
				    ? "moves wrong bytes"
				    : "is dead");
	}
	if (*trial->settings->stop)
		diagnosis = (struct diagnosis){ .retry = RETRY_INTERRUPTED };
	text_append(diagnosis.cause, sizeof(diagnosis.cause), "%s",
		    cause_of(trial, outcome));
	return diagnosis;
}

struct cure_text cure_text(struct cure cure)
{
	struct cure_text result = { "" };
	struct kfdrt_option_info option;

	for (size_t i = 0;
	     i < MAX_OPTIONS && !kfdrt_option_info(i, &option, sizeof(option));
	     i++)
		if (cure.switches >> i & 1)
			text_append(result.text, sizeof(result.text), "%s%s=%s",
				    result.text[0] ? " " : "",
				    option_variable(option.name).name,
				    option.safe_value);
	if (cure.engines)
		text_append(result.text, sizeof(result.text),
			    "%sKFDRT_SDMA_EXCLUDE=0x%" PRIx64,
			    result.text[0] ? " " : "",
			    cure.engines | option_value("sdma_exclude"));
	return result;
}
