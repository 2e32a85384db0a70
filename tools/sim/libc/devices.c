/* ioctl(), the calls that change the address space, and _exit(). */
#include "kernel/entry.h"
#include "libc/real.h"
#include "machine/machine.h"

#include <stdarg.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

static bool is_device(int fd, struct handle *file)
{
	if (!handle_from_fd(fd, file) || file->kind > HANDLE_RENDER)
		return false;
	machine_load();
	return file->gpu < machine.gpus;
}

static int sim_ioctl(int fd, unsigned long request, ...)
{
	int error = errno;
	struct handle file;
	va_list arguments;
	void *argument;
	int result;

	va_start(arguments, request);
	argument = va_arg(arguments, void *);
	va_end(arguments);

	/* Linux answers type 'T', such as FIOCLEX, before any driver. */
	if (_IOC_TYPE(request) == 'T' || !is_device(fd, &file))
		return REAL(ioctl)(fd, request, argument);
	result = kernel_ioctl(&file, request, argument);
	errno = error;
	return libc_result(result);
}
INTERPOSE(ioctl, sim_ioctl);

UNSANITIZED static void *sim_mmap(void *address, size_t size, int protection,
				  int flags, int fd, off_t offset)
{
	struct mmap_request request = { address, size, protection,
					flags,	 fd,   offset };
	struct handle file;

	if (!(flags & MAP_ANONYMOUS) && is_device(fd, &file))
		return kernel_mmap(&request, &file);
	if (kernel_watches_memory())
		return kernel_mmap(&request, NULL);
	return REAL(mmap)(address, size, protection, flags, fd, offset);
}
INTERPOSE(mmap, sim_mmap);
INTERPOSE(mmap64, sim_mmap);

UNSANITIZED static int sim_munmap(void *address, size_t size)
{
	return kernel_watches_memory() ? kernel_munmap(address, size)
				       : REAL(munmap)(address, size);
}
INTERPOSE(munmap, sim_munmap);

UNSANITIZED static int sim_mprotect(void *address, size_t size, int protection)
{
	return kernel_watches_memory()
		       ? kernel_mprotect(address, size, protection)
		       : REAL(mprotect)(address, size, protection);
}
INTERPOSE(mprotect, sim_mprotect);

UNSANITIZED static int sim_madvise(void *address, size_t size, int advice)
{
	return kernel_watches_memory() ? kernel_madvise(address, size, advice)
				       : REAL(madvise)(address, size, advice);
}
INTERPOSE(madvise, sim_madvise);

static void *sim_mremap(void *address, size_t size, size_t new_size, int flags,
			...)
{
	void *new_address = NULL;
	va_list arguments;

	va_start(arguments, flags);
	if (flags & MREMAP_FIXED)
		new_address = va_arg(arguments, void *);
	va_end(arguments);
	return kernel_watches_memory() ? kernel_mremap(address, size, new_size,
						       flags, new_address)
				       : REAL(mremap)(address, size, new_size,
						      flags, new_address);
}
INTERPOSE(mremap, sim_mremap);

/* _exit() runs no destructor, so publish the last counts here. */
static _Noreturn void sim_exit(int status)
{
	kernel_publish_counters();
	REAL(_exit)(status);
	__builtin_unreachable();
}
INTERPOSE(_exit, sim_exit);
INTERPOSE(_Exit, sim_exit);
