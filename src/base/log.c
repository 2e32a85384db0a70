#include "base/log.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/fork.h"
#include "base/lock.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#define LINE_MAX_BYTES 1024
#define LOGGED_DWORDS 32

/* Whether the program has been told of a failure since it set the option. */
static KFDRT_PER_PROCESS atomic_bool reported;

static int open_log(const char *path, int flags)
{
	if (!strcmp(path, "-"))
		return fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, 0);
	return TEMP_FAILURE_RETRY(open(
		path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC | flags, 0600));
}

int kfdrt_log_prepare(const char *label, const char *path)
{
	KFDRT_NO_CANCEL;
	/* The options are locked, so do not wait for the reader of a FIFO. */
	int fd = open_log(path, O_NONBLOCK);

	if (fd < 0)
		return kfdrt_fail(
			-errno,
			"%s is \"%.256s\", which cannot be opened for writing: %m",
			label, path);
	close(fd);
	reported = false;
	return 0;
}

/* Return: false, with errno set, unless all of it was written. */
static bool write_all(int fd, const char *bytes, size_t length)
{
	while (length) {
		ssize_t written = TEMP_FAILURE_RETRY(write(fd, bytes, length));

		if (!written)
			errno = ENOSPC;
		if (written <= 0)
			return false;
		bytes += written;
		length -= written;
	}
	return true;
}

static void report(const char *path)
{
	if (!atomic_exchange(&reported, true))
		kfdrt_defer_error(-errno, "cannot write the log %.256s: %m",
				  path);
}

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
	fd = open_log(path, 0);
	if (fd < 0 || !write_all(fd, line, length))
		report(path);
	/* A network file system may report a full disk only now. */
	if (fd >= 0 && close(fd) && errno != EINTR)
		report(path);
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
