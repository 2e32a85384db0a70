#include "base/log.h"

#include "base/clock.h"
#include "base/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#define LINE_MAX_BYTES 1024
#define LOGGED_DWORDS 32

/*
 * The file is opened for each line. That is slow, but the log is whole after a
 * crash, and nothing has to be undone at a fork or a close.
 */
static void append(const char *line, size_t length)
{
	KFDRT_NO_CANCEL;
	char path[PATH_MAX];
	int fd;

	if (!kfdrt_option_path(OPTION_LOG, path))
		return;
	if (!strcmp(path, "-"))
		fd = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
	else
		fd = open(path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC,
			  0600);
	if (fd < 0)
		return;
	while (write(fd, line, length) < 0 && errno == EINTR)
		continue;
	close(fd);
}

void kfdrt_log(const char *format, ...)
{
	char line[LINE_MAX_BYTES];
	uint64_t now = kfdrt_now();
	int saved = errno;
	va_list arguments;
	size_t length =
		snprintf(line, sizeof(line), "%" PRIu64 ".%06" PRIu64 " [%d] ",
			 now / SECOND, now % SECOND / MICROSECOND, gettid());

	va_start(arguments, format);
	length += vsnprintf(line + length, sizeof(line) - length, format,
			    arguments);
	va_end(arguments);
	length = min_u64(length, sizeof(line) - 1);
	line[length] = '\n';
	append(line, length + 1);
	errno = saved;
}

void kfdrt_log_dwords(const char *label, const uint32_t *dwords, size_t count)
{
	char text[LOGGED_DWORDS * 9 + 1] = "";

	for (size_t i = 0; i < min_u64(count, LOGGED_DWORDS); i++)
		snprintf(text + 9 * i, 10, " %08" PRIx32, dwords[i]);
	kfdrt_log("%s:%s%s", label, text, count > LOGGED_DWORDS ? " ..." : "");
}
