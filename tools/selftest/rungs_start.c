/* The rungs that need only the kernel: nothing runs on the GPU yet. */
#include "selftest/rungs.h"

#include "common/system.h"
#include "common/text.h"
#include "kfd/abi.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#define UNSET_WAIT_MS 5

/* Results of WAIT_EVENTS. */
#define RESULT_COMPLETE 0
#define RESULT_TIMEOUT 1

void rung_open(struct probe *probe)
{
	size_t available, total;

	probe_open(probe, 0);
	probe_step(probe, "closing the GPU, to open it again");
	kfdrt_close(probe->device);
	probe_open(probe, 0);
	probe_step(probe, "asking how much memory is free");
	TRY(probe, kfdrt_device_memory(probe->device, &available, &total));
	probe_detail(probe, "KFD %u.%u, %s of %s free", probe->info.kfd_major,
		     probe->info.kfd_minor, text_bytes(available).text,
		     text_bytes(total).text);
}

static void check_mapping(struct probe *probe, uint8_t *memory, size_t size)
{
	struct kfdrt_pointer_info info;
	uint8_t pattern[4 * KIB];
	uint8_t *last = memory + size - sizeof(pattern);

	TRY(probe, kfdrt_pointer_info(last, &info, sizeof(info)));
	if (!(info.devices >> probe->trial->gpu & 1))
		probe_fail(probe, FAILED_RESULT, "it is not mapped on the GPU");
	if (info.cpu_access) {
		probe_scramble(probe, pattern, sizeof(pattern));
		memcpy(last, pattern, sizeof(pattern));
		/* Read the memory, not what the compiler remembers of it. */
		__asm__ volatile("" ::: "memory");
		probe_compare(probe, last, pattern, sizeof(pattern));
	} else {
		probe_detail(probe, "the CPU cannot reach device memory");
	}
	TRY(probe, kfdrt_free(memory));
}

void rung_map(struct probe *probe)
{
	const size_t size = 4 * MIB;

	probe_open(probe, 0);
	probe_step(probe, "mapping pinned host memory");
	check_mapping(probe, probe_pinned(probe, size, 0), size);
	probe_step(probe, "mapping device memory");
	check_mapping(probe, probe_device(probe, size, 0), size);
}

static void call_kfd(struct probe *probe, int fd, const char *name,
		     unsigned long request, void *argument)
{
	probe_enter(probe, name);
	probe->outcome->error = system_ioctl(fd, request, argument);
	if (probe->outcome->error)
		probe_fail(probe, FAILED_CALL, "ioctl %s: %s", name,
			   strerror(-probe->outcome->error));
}

#define CALL_KFD(probe, fd, name, argument) \
	call_kfd(probe, fd, #name, KFD_##name, argument)

static void expect_wait(struct probe *probe, int fd, uint32_t event,
			uint32_t timeout_ms, uint32_t result)
{
	struct kfd_event data = { .event_id = event };
	struct kfd_wait_events wait = {
		.events_ptr = (uintptr_t)&data,
		.num_events = 1,
		.timeout = timeout_ms,
	};

	CALL_KFD(probe, fd, WAIT_EVENTS, &wait);
	if (wait.wait_result != result)
		probe_fail(probe, FAILED_RESULT,
			   "ioctl WAIT_EVENTS gave result %u instead of %u",
			   wait.wait_result, result);
}

/* The library sleeps only on GPU work, so this asks KFD itself. Every
 * descriptor of /dev/kfd in a process leads to the same events. */
void rung_event(struct probe *probe)
{
	struct kfd_create_event create = {
		.event_type = KFD_EVENT_SIGNAL,
		.auto_reset = 1,
	};
	struct kfd_set_event set = { 0 };
	int fd;

	probe_open(probe, 0);
	probe_step(probe, "creating an event");
	fd = open("/dev/kfd", O_RDWR | O_CLOEXEC);
	if (fd < 0) {
		probe->outcome->error = -errno;
		probe_fail(probe, FAILED_CALL, "/dev/kfd: %s", strerror(errno));
	}
	CALL_KFD(probe, fd, CREATE_EVENT, &create);
	set.event_id = create.event_id;
	probe_step(probe, "waiting for an event that is not set");
	expect_wait(probe, fd, create.event_id, UNSET_WAIT_MS, RESULT_TIMEOUT);
	probe_step(probe, "waiting for an event that is set");
	CALL_KFD(probe, fd, SET_EVENT, &set);
	expect_wait(probe, fd, create.event_id,
		    (uint32_t)(probe->trial->settings->timeout * 1000),
		    RESULT_COMPLETE);
	close(fd);
}
