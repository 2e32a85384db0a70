#include "common/child.h"

#include "common/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* How long a killed process gets to leave the kernel. */
#define GRACE_SECONDS 5
#define STREAMS 2

uint64_t clock_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

double clock_seconds(void)
{
	return (double)clock_ns() / 1e9;
}

void *child_shared(size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_SHARED | MAP_ANONYMOUS, -1, 0);

	return cli_need(memory == MAP_FAILED ? NULL : memory);
}

/* Without capture the pipes carry nothing, and only tell of the child's end. */
static _Noreturn void be_child(const struct child *child, int pipes[][2])
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	for (int i = 0; i < STREAMS; i++) {
		close(pipes[i][0]);
		if (child->capture)
			dup2(pipes[i][1], STDOUT_FILENO + i);
	}
	exit(child->run(child->context));
}

static void take_output(struct pollfd *source, FILE *sink)
{
	char block[16384];
	ssize_t size = read(source->fd, block, sizeof(block));

	if (size > 0 && (size_t)ftell(sink) < CHILD_MAX_OUTPUT) {
		fwrite(block, 1, size, sink);
	} else if (!size || (size < 0 && errno != EINTR)) {
		close(source->fd);
		source->fd = -1;
	}
}

static void collect(struct child *child, int pipes[][2], double deadline)
{
	struct pollfd sources[STREAMS] = { { pipes[0][0], POLLIN, 0 },
					   { pipes[1][0], POLLIN, 0 } };
	size_t sizes[STREAMS];
	FILE *sinks[STREAMS] = {
		cli_need(open_memstream(&child->output, &sizes[0])),
		cli_need(open_memstream(&child->errors, &sizes[1])),
	};

	while ((sources[0].fd >= 0 || sources[1].fd >= 0) &&
	       clock_seconds() < deadline) {
		if (poll(sources, STREAMS, 100) <= 0)
			continue;
		for (int i = 0; i < STREAMS; i++)
			if (sources[i].revents)
				take_output(&sources[i], sinks[i]);
	}
	for (int i = 0; i < STREAMS; i++) {
		if (sources[i].fd >= 0)
			close(sources[i].fd);
		fclose(sinks[i]);
	}
}

static bool reap(pid_t pid, double deadline, int *status)
{
	while (waitpid(pid, status, WNOHANG) != pid) {
		if (clock_seconds() >= deadline)
			return false;
		usleep(1000);
	}
	return true;
}

static void await_end(struct child *child, pid_t pid, double deadline)
{
	const size_t size = sizeof(child->fate);
	int status;

	if (!reap(pid, deadline, &status)) {
		kill(pid, SIGKILL);
		child->timed_out = true;
		snprintf(child->fate, size, "was still running after %g s%s",
			 child->timeout,
			 reap(pid, deadline + GRACE_SECONDS, &status)
				 ? ""
				 : ", and cannot be killed");
	} else if (WIFEXITED(status)) {
		child->status = WEXITSTATUS(status);
		snprintf(child->fate, size, "exited with status %d",
			 child->status);
	} else {
		snprintf(child->fate, size, "died of signal %d (%s)",
			 WTERMSIG(status), strsignal(WTERMSIG(status)));
	}
}

void child_run(struct child *child)
{
	double start = clock_seconds();
	int pipes[STREAMS][2];
	pid_t pid;

	/* An ignored SIGCHLD is inherited, and would discard the status. */
	signal(SIGCHLD, SIG_DFL);
	fflush(NULL);
	if (pipe2(pipes[0], O_CLOEXEC) || pipe2(pipes[1], O_CLOEXEC) ||
	    (pid = fork()) < 0)
		exit(cli_fail("cannot start a process: %s", strerror(errno)));
	if (!pid)
		be_child(child, pipes);
	for (int i = 0; i < STREAMS; i++)
		close(pipes[i][1]);

	child->status = -1;
	collect(child, pipes, start + child->timeout);
	await_end(child, pid, start + child->timeout);
	child->seconds = clock_seconds() - start;
	if (!child->capture) {
		free(child->output);
		free(child->errors);
		child->output = child->errors = NULL;
	}
}
