#include "api/background.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGE 4096

/* A cancellation leaves AddressSanitizer's marks on the stack, and it trips
 * over them itself when it takes away the thread's signal stack. */
const char *__asan_default_options(void);
const char *__asan_default_options(void)
{
	return "use_sigaltstack=0";
}

static void *run(void *argument)
{
	struct background *background = argument;

	background->id = gettid();
	background->result = background->call(background->argument);
	background->returned = true;
	return NULL;
}

void background_start(struct background *background, int (*call)(void *),
		      void *argument)
{
	*background = (struct background){ .call = call,
					   .argument = argument,
					   .result = -ECANCELED };
	OK(pthread_create(&background->thread, NULL, run, background));
}

static bool is_asleep(pid_t id)
{
	return harness_thread_state(id) == 'S';
}

void background_settle(void)
{
	DIR *tasks = opendir("/proc/self/task");

	ck_assert_ptr_nonnull(tasks);
	for (const struct dirent *task; (task = readdir(tasks));) {
		pid_t id = (pid_t)strtol(task->d_name, NULL, 10);

		while (id && id != gettid() && !tgkill(getpid(), id, 0) &&
		       !is_asleep(id))
			usleep(1000);
	}
	closedir(tasks);
}

/* One look could catch a short sleep on a lock, so this takes several. */
bool background_blocks(struct background *background)
{
	for (int looks = 0; looks < 5 && !background->returned;) {
		usleep(1000);
		looks += background->id && is_asleep(background->id);
	}
	return !background->returned;
}

int background_finish(struct background *background)
{
	OK(pthread_join(background->thread, NULL));
	return background->result;
}

int release_memory(void *memory)
{
	struct kfdrt_pointer_info info;

	OK(kfdrt_pointer_info(memory, &info, sizeof(info)));
	return info.kind == KFDRT_MEMORY_REGISTERED ? kfdrt_unregister(memory)
						    : kfdrt_free(memory);
}

/* The array is mapped from a file that lacks the last page. Reading that page
 * raises SIGBUS, whose handler returns once the file is whole. */
static struct {
	int fd;
	char last_page[PAGE];
	uint32_t tripped, released;
} tripwire;

static void stop_reader(int signal)
{
	int saved = errno;

	(void)signal;
	rig_release(&tripwire.tripped);
	rig_block(&tripwire.released);
	errno = saved;
}

void *tripwire_set(const void *array, size_t size)
{
	const struct sigaction action = { .sa_handler = stop_reader };
	size_t edge = (size - 1) / PAGE * PAGE;
	void *copy;

	tripwire.fd = memfd_create("tripwire", MFD_CLOEXEC);
	memcpy(tripwire.last_page, (const char *)array + edge, size - edge);
	ck_assert_int_eq(write(tripwire.fd, array, edge), edge);
	copy = mmap(NULL, size, PROT_READ, MAP_SHARED, tripwire.fd, 0);
	ck_assert_ptr_ne(copy, MAP_FAILED);
	OK(sigaction(SIGBUS, &action, NULL));
	return copy;
}

void tripwire_await(void)
{
	rig_await(&tripwire.tripped, 1);
}

void tripwire_release(void)
{
	ck_assert_int_eq(write(tripwire.fd, tripwire.last_page, PAGE), PAGE);
	close(tripwire.fd);
	rig_release(&tripwire.released);
}
