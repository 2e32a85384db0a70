#include "kfd/ioctl.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/fork.h"
#include "base/lock.h"
#include "base/log.h"
#include "kfd/gpu.h"
#include "kfd/sysfs.h"

#include <amdgpu_drm.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#define QUICK_TRIES 16
#define MAX_TRIES 1000
#define RELEASE_TRIES 3

static KFDRT_PER_PROCESS pthread_mutex_t connect_lock;
static KFDRT_PER_PROCESS bool connected;
static int kfd = -1;
static struct kfd_version version;
static KFDRT_PER_PROCESS _Atomic uint64_t count;

/* A request's type and number, without the size, which varies for SVM. */
#define CODE(request) ((uint16_t)(request))
#define NAME(request) { CODE(KFD_##request), #request }
#define RENDER_NAME(request) { CODE(DRM_IOCTL_##request), #request }

static const char *request_name(unsigned long request)
{
	static const struct {
		uint16_t code;
		char name[26];
	} names[] = {
		NAME(GET_VERSION),
		NAME(CREATE_QUEUE),
		NAME(DESTROY_QUEUE),
		NAME(GET_CLOCK_COUNTERS),
		NAME(UPDATE_QUEUE),
		NAME(SET_CU_MASK),
		NAME(ALLOC_QUEUE_GWS),
		NAME(CREATE_EVENT),
		NAME(DESTROY_EVENT),
		NAME(SET_EVENT),
		NAME(WAIT_EVENTS),
		NAME(SET_TRAP_HANDLER),
		NAME(GET_PROCESS_APERTURES_NEW),
		NAME(ACQUIRE_VM),
		NAME(ALLOC_MEMORY_OF_GPU),
		NAME(FREE_MEMORY_OF_GPU),
		NAME(MAP_MEMORY_TO_GPU),
		NAME(UNMAP_MEMORY_FROM_GPU),
		NAME(GET_DMABUF_INFO),
		NAME(IMPORT_DMABUF),
		NAME(SVM),
		NAME(SET_XNACK_MODE),
		NAME(AVAILABLE_MEMORY),
		NAME(EXPORT_DMABUF),
		NAME(RUNTIME_ENABLE),
		RENDER_NAME(AMDGPU_INFO),
		RENDER_NAME(AMDGPU_GEM_CREATE),
		RENDER_NAME(AMDGPU_GEM_VA),
		RENDER_NAME(GEM_CLOSE),
		RENDER_NAME(AMDGPU_GEM_MMAP),
		RENDER_NAME(PRIME_FD_TO_HANDLE),
		RENDER_NAME(PRIME_HANDLE_TO_FD),
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (names[i].code == CODE(request))
			return names[i].name;
	return "unknown";
}

static void log_request(unsigned long request, const void *args, int error)
{
	char label[128];

	snprintf(label, sizeof(label), "ioctl %s = %s", request_name(request),
		 error ? kfdrt_errno_text(error).text : "0");
	kfdrt_log_dwords(label, args, _IOC_SIZE(request) / sizeof(uint32_t));
}

int kfdrt_ioctl_on(int fd, unsigned long request, void *args)
{
	KFDRT_NO_CANCEL;

	for (int tries = 1;; tries++) {
		int error = ioctl(fd, request, args) ? -errno : 0;

		atomic_fetch_add_explicit(&count, 1, memory_order_relaxed);
		if (kfdrt_logging())
			log_request(request, args, error);
		if ((error != -EINTR && error != -EAGAIN) || tries == MAX_TRIES)
			return error;
		if (tries >= QUICK_TRIES)
			kfdrt_nap(MILLISECOND);
	}
}

int kfdrt_ioctl(unsigned long request, void *args)
{
	return kfdrt_ioctl_on(kfd, request, args);
}

int kfdrt_ioctl_release(unsigned long request, void *args)
{
	int error = 0;

	for (int i = 0; i < RELEASE_TRIES; i++) {
		error = kfdrt_ioctl(request, args);
		if (!error || error == -EINTR || error == -EAGAIN)
			break;
	}
	return error;
}

int kfdrt_ioctl_cause(int error, unsigned long request, const char *format, ...)
{
	char what[KFDRT_ERROR_MAX / 2];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(what, sizeof(what), format, arguments);
	va_end(arguments);
	kfdrt_set_error("ioctl %s %s failed: %s", request_name(request), what,
			kfdrt_errno_text(error).text);

	switch (error) {
	case -EINTR:
	case -EAGAIN:
		return -EBUSY;
	case -EFAULT:
		return -EINVAL;
	case -ETIMEDOUT:
		return -EIO;
	default:
		return error;
	}
}

/* A child that kept these open would keep the parent's GPU memory too. */
static void close_descriptors(void)
{
	for_each_gpu(index, kfdrt_acquired_gpus())
		close(kfdrt_gpu_at(index)->render_fd);
	close(kfd);
	kfd = -1;
}

static int connect_locked(void)
{
	KFDRT_NO_CANCEL;
	int fd;
	int error = kfdrt_open_device_file(KFD_DEVICE_PATH, &fd);

	if (error)
		return error;
	error = kfdrt_ioctl_on(fd, KFD_GET_VERSION, &version);
	if (error)
		error = kfdrt_ioctl_fail(error, KFD_GET_VERSION, "on %s",
					 KFD_DEVICE_PATH);
	else if (version.major_version != KFD_MAJOR ||
		 version.minor_version < KFD_MINOR_OLDEST)
		error = kfdrt_fail(
			-ENOTSUP,
			"the kernel has KFD %u.%u, and kfdrt needs %d.%d or a later %d.x; use %s",
			version.major_version, version.minor_version, KFD_MAJOR,
			KFD_MINOR_OLDEST, KFD_MAJOR,
			version.major_version > KFD_MAJOR
				? "a newer kfdrt"
				: "Linux 6.5 or later, or AMD's amdgpu-dkms");
	if (error) {
		close(fd);
		return error;
	}
	kfd = fd;
	kfdrt_before_forgetting(close_descriptors);
	connected = true;
	return 0;
}

int kfdrt_kfd_connect(void)
{
	int error = kfdrt_watch_forks();

	if (error)
		return error;
	kfdrt_lock(&connect_lock, LOCK_CONNECT);
	if (!connected)
		error = connect_locked();
	kfdrt_unlock(&connect_lock);
	return error;
}

int kfdrt_kfd_fd(void)
{
	return kfd;
}

struct kfd_version kfdrt_kfd_version(void)
{
	return version;
}

uint64_t kfdrt_kfd_ioctl_count(void)
{
	return atomic_load_explicit(&count, memory_order_relaxed);
}
