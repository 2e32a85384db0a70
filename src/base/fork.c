#include "base/fork.h"

#include "base/error.h"
#include "base/lock.h"

#include <stdatomic.h>
#include <string.h>

/* The linker defines these, for a section whose name is an identifier. */
extern char section_start[] __asm__("__start_kfdrt_per_process")
	__attribute__((visibility("hidden")));
extern char section_end[] __asm__("__stop_kfdrt_per_process")
	__attribute__((visibility("hidden")));

static KFDRT_PER_PROCESS void (*_Atomic closer)(void);

int kfdrt_watch_forks(void)
{
	static atomic_bool watching;

	/* A lock here could itself be inherited. Threads that race may install
	 * the handler twice, and its second run then finds nothing to do. */
	if (watching)
		return 0;
	if (pthread_atfork(NULL, NULL, kfdrt_forget_parent))
		return kfdrt_fail_memory();
	watching = true;
	return 0;
}

void kfdrt_before_forgetting(void (*close_descriptors)(void))
{
	closer = close_descriptors;
}

void kfdrt_forget_parent(void)
{
	KFDRT_NO_CANCEL;
	void (*close_descriptors)(void) = closer;

	if (close_descriptors)
		close_descriptors();
	memset(section_start, 0, section_end - section_start);
	kfdrt_locks_forget();
}
