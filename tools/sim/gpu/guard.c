/* Leaving a step early, by choice or because host memory has vanished. */
#include "hdp.h"
#include "hw.h"

#include <setjmp.h>

struct landing {
	sigjmp_buf jump;
	void **vanished;
};

static HW_THREAD_LOCAL struct landing *innermost;

bool hw_guard(void (*run)(void *), void *argument, void **vanished)
{
	struct landing *outer = innermost;
	struct landing landing;

	*vanished = NULL;
	landing.vanished = vanished;
	/* Saving the signal mask would cost a system call each step. */
	if (sigsetjmp(landing.jump, 0)) {
		innermost = outer;
		return false;
	}
	innermost = &landing;
	run(argument);
	innermost = outer;
	return true;
}

_Noreturn void hw_abort(void)
{
	siglongjmp(innermost->jump, 1);
}

struct landing *hw_swap_landing(struct landing *landing)
{
	struct landing *old = innermost;

	innermost = landing;
	return old;
}

bool gpu_handle_signal(int signal, siginfo_t *info, void *context)
{
	/* No mapping lies in the first page: that is a bug of our own. */
	if (innermost && signal != SIGTRAP && info->si_code > 0 &&
	    (uintptr_t)info->si_addr >= GPU_PAGE_SIZE) {
		*innermost->vanished = info->si_addr;
		hw_abort();
	}
	return hdp_handle_signal(signal, info, context);
}
