/* Ends a supervising process in the way in which its child has ended. */
#ifndef KFDSIM_EXIT_STATUS_H
#define KFDSIM_EXIT_STATUS_H

#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

/*
 * @status is from waitpid(). If a signal killed the child, this process dies of
 * the same signal, without a core dump. Return: the status to exit with.
 */
static inline int exit_status_like(int status)
{
	sigset_t fatal;

	if (WIFEXITED(status))
		return WEXITSTATUS(status);
	setrlimit(RLIMIT_CORE, &(struct rlimit){ 0 });
	signal(WTERMSIG(status), SIG_DFL);
	sigemptyset(&fatal);
	sigaddset(&fatal, WTERMSIG(status));
	sigprocmask(SIG_UNBLOCK, &fatal, NULL);
	raise(WTERMSIG(status));
	return 128 + WTERMSIG(status);
}

#endif
