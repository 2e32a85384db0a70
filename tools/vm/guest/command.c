#include "vm/guest/command.h"

#include "common/cli.h"
#include "common/system.h"
#include "vm/host.h"
#include "vm/layout.h"
#include "vm/options.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Read a file of strings with NULs after them. The list ends with NULL. */
static char **read_strings(const char *path)
{
	size_t size, count = 0;
	char **strings;
	char *bytes;

	errno = -system_read_file(path, INT_MAX, &bytes, &size);
	host_need(-errno, path);
	strings = cli_need(calloc(size + 1, sizeof(*strings)));
	for (size_t at = 0; at < size; at += strlen(bytes + at) + 1)
		strings[count++] = bytes + at;
	return strings;
}

static _Noreturn void become_command(const struct message_start *start)
{
	char **arguments = read_strings(JOB_FOLDER "/arguments");
	const char *folder = *read_strings(JOB_FOLDER "/folder");
	sigset_t none;
	int error;

	setsid();
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	signal(SIGPIPE, SIG_DFL);
	umask(start->umask);
	setrlimit(RLIMIT_NOFILE, &start->open_files);
	setrlimit(RLIMIT_STACK, &start->stack);
	host_need(chdir(folder), folder);
	environ = read_strings(JOB_FOLDER "/environment");
	execvp(arguments[0], arguments);
	error = errno;
	fprintf(stderr, "kfdrt vm: %s: %s\n", arguments[0], strerror(error));
	_exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN);
}

pid_t command_start(const struct message_start *start, int streams[3])
{
	int inner[3];
	pid_t child;

	for (int i = 0; i < 3; i++) {
		const int inner_end = i != STDIN_FILENO;
		int ends[2];

		host_need(pipe2(ends, O_CLOEXEC), "pipe");
		inner[i] = ends[inner_end];
		streams[i] = ends[!inner_end];
		fcntl(streams[i], F_SETFL, O_NONBLOCK);
	}
	child = host_need(fork(), "fork");
	if (!child) {
		for (int i = 0; i < 3; i++)
			dup2(inner[i], i);
		if (start->one_output)
			dup2(STDOUT_FILENO, STDERR_FILENO);
		become_command(start);
	}
	for (int i = 0; i < 3; i++)
		close(inner[i]);
	return child;
}
