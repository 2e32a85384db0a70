#include "vm/host.h"

#include "common/cli.h"
#include "common/system.h"
#include "vm/options.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <unistd.h>

int host_need(int result, const char *what)
{
	if (result < 0) {
		cli_fail("%s: %m", what);
		_exit(EXIT_MACHINE);
	}
	return result;
}

char *host_format(const char *format, ...)
{
	va_list arguments;
	char *text;

	va_start(arguments, format);
	host_need(vasprintf(&text, format, arguments), "formatting");
	va_end(arguments);
	return text;
}

void host_write(int fd, const void *bytes, size_t size, const char *what)
{
	for (size_t done = 0; done < size;)
		done += host_need(
			TEMP_FAILURE_RETRY(write(fd, (const char *)bytes + done,
						 size - done)),
			what);
}

int host_memory_file(const void *bytes, size_t size)
{
	int fd = host_need(memfd_create("kfdrt-vm", 0), "memfd_create");

	host_write(fd, bytes, size, "filling a file in memory");
	return fd;
}

char *host_temporary_pattern(void)
{
	return host_format("%s/kfdrt-vm-XXXXXX", system_temporary_folder());
}

char *host_path(int fd)
{
	return host_format("/proc/self/fd/%d", fd);
}

pid_t host_fork(int death_signal)
{
	pid_t parent = getpid();
	pid_t child = host_need(fork(), "fork");
	sigset_t none;

	if (child)
		return child;
	setsid();
	signal(death_signal, SIG_DFL);
	prctl(PR_SET_PDEATHSIG, death_signal);
	if (getppid() != parent)
		_exit(EXIT_MACHINE);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	close(STDIN_FILENO);
	host_need(open("/dev/null", O_RDONLY), "/dev/null");
	return 0;
}
