#include "libc/signals.h"

#include "gpu/gpu.h"
#include "kernel/entry.h"
#include "libc/real.h"

#include <pthread.h>
#include <signal.h>
#include <stddef.h>

static bool installed;
static bool keep_deliverable;

/* What the program believes to be installed, by signal number. */
static struct sigaction program_actions[SIGSEGV + 1];

UNSANITIZED static bool is_ours(int number)
{
	return number == SIGSEGV || number == SIGBUS || number == SIGTRAP;
}

UNSANITIZED static const sigset_t *permitted(const sigset_t *set,
					     sigset_t *copy)
{
	if (!set || !keep_deliverable)
		return set;
	*copy = *set;
	sigdelset(copy, SIGSEGV);
	sigdelset(copy, SIGBUS);
	sigdelset(copy, SIGTRAP);
	return copy;
}

static void pass_on(int number, siginfo_t *info, void *context)
{
	struct sigaction action = program_actions[number];
	bool sent = info->si_code <= 0;

	if (action.sa_handler == SIG_IGN && sent)
		return;
	if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
		/*
		 * Restore the default action. A fault then recurs on return,
		 * with its own address.
		 */
		REAL(sigaction)(number, &(struct sigaction){ 0 }, NULL);
		if (sent || number == SIGTRAP)
			raise(number);
		return;
	}
	if (action.sa_flags & SA_RESETHAND)
		program_actions[number].sa_handler = SIG_DFL;
	if (!(action.sa_flags & SA_NODEFER))
		sigaddset(&action.sa_mask, number);
	REAL(pthread_sigmask)(SIG_BLOCK, &action.sa_mask, NULL);
	if (action.sa_flags & SA_SIGINFO)
		action.sa_sigaction(number, info, context);
	else
		action.sa_handler(number);
}

UNSANITIZED static void on_signal(int number, siginfo_t *info, void *context)
{
	int error = errno;

	if (!(number == SIGSEGV && kernel_handle_store(info, context)) &&
	    !gpu_handle_signal(number, info, context) &&
	    !(number == SIGSEGV && kernel_wait_for_move(info)))
		pass_on(number, info, context);
	errno = error;
}

void signals_install(void)
{
	struct sigaction action = {
		.sa_sigaction = on_signal,
		.sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK | SA_RESTART,
	};

	for (int number = 1; !installed && number <= SIGSEGV; number++)
		if (is_ours(number))
			REAL(sigaction)(number, &action,
					&program_actions[number]);
	installed = true;
}

void signals_keep_deliverable(void)
{
	sigset_t mask, copy;

	keep_deliverable = true;
	REAL(pthread_sigmask)(SIG_SETMASK, NULL, &mask);
	REAL(pthread_sigmask)(SIG_SETMASK, permitted(&mask, &copy), NULL);
}

UNSANITIZED static int sim_sigaction(int number, const struct sigaction *action,
				     struct sigaction *old)
{
	struct sigaction given;

	if (action) {
		given = *action;
		permitted(&action->sa_mask, &given.sa_mask);
	}
	if (!is_ours(number) || !installed)
		return REAL(sigaction)(number, action ? &given : NULL, old);
	if (old)
		*old = program_actions[number];
	if (action)
		program_actions[number] = given;
	return 0;
}
INTERPOSE(sigaction, sim_sigaction);

static sighandler_t set_handler(int number, sighandler_t handler, int flags)
{
	struct sigaction action = { .sa_handler = handler, .sa_flags = flags };

	sim_sigaction(number, &action, &action);
	return action.sa_handler;
}

static sighandler_t sim_signal(int number, sighandler_t handler)
{
	return is_ours(number) ? set_handler(number, handler, SA_RESTART)
			       : REAL(signal)(number, handler);
}
INTERPOSE(signal, sim_signal);

/* What signal() becomes in strict ISO C. */
static sighandler_t sim_sysv_signal(int number, sighandler_t handler)
{
	return is_ours(number)
		       ? set_handler(number, handler, SA_RESETHAND | SA_NODEFER)
		       : REAL(__sysv_signal)(number, handler);
}
INTERPOSE(__sysv_signal, sim_sysv_signal);

UNSANITIZED static int sim_pthread_sigmask(int how, const sigset_t *set,
					   sigset_t *old)
{
	sigset_t copy;

	return REAL(pthread_sigmask)(
		how, how == SIG_UNBLOCK ? set : permitted(set, &copy), old);
}
INTERPOSE(pthread_sigmask, sim_pthread_sigmask);

UNSANITIZED static int sim_sigprocmask(int how, const sigset_t *set,
				       sigset_t *old)
{
	return libc_result(-sim_pthread_sigmask(how, set, old));
}
INTERPOSE(sigprocmask, sim_sigprocmask);

static int sim_attr_setsigmask(pthread_attr_t *attributes, const sigset_t *set)
{
	sigset_t copy;

	return REAL(pthread_attr_setsigmask_np)(attributes,
						permitted(set, &copy));
}
INTERPOSE(pthread_attr_setsigmask_np, sim_attr_setsigmask);
