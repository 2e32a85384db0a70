/*
 * Except in the launcher's capture_find(), files are reached by system call.
 * The interposed functions would wait for the machine that is being loaded.
 */
#include "machine/capture.h"

#include "machine/machine.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define DIGITS "0123456789"
#define KEY_LETTERS "abcdefghijklmnopqrstuvwxyz_" DIGITS

/* sysfs says that each file is a page long, and tar pads it to that. */
#define MAX_PADDED_SIZE (128 * KIB)

#define HOW_TO_CAPTURE \
	"`kfdrt report --topology DIR` or `cp -r /sys/class/kfd/kfd/topology DIR`"

static char root[PATH_MAX];

void capture_fail(const char *path, const char *format, ...)
{
	va_list arguments;

	fprintf(stderr, "kfdsim: %s%s%s: ", root, *root && *path ? "/" : "",
		path);
	va_start(arguments, format);
	vfprintf(stderr, format, arguments);
	va_end(arguments);
	fputc('\n', stderr);
	_exit(EXIT_USAGE);
}

const char *capture_find(const char *folder)
{
	static const char *const places[] = {
		"nodes",
		"topology/nodes",
		"kfd/topology/nodes",
		"sys/class/kfd/kfd/topology/nodes",
		"sys/devices/virtual/kfd/kfd/topology/nodes",
		".",
	};
	static char nodes[PATH_MAX];
	char path[PATH_MAX + 64];
	struct stat status;

	if (stat(folder, &status))
		capture_fail(folder, "%m");
	if (!S_ISDIR(status.st_mode))
		capture_fail(
			folder,
			"is no folder; unpack it first, a report with `kfdrt report --unpack FILE --topology DIR`");
	for (size_t i = 0; i < COUNT_OF(places); i++) {
		snprintf(path, sizeof(path), "%s/%s", folder, places[i]);
		if (realpath(path, nodes))
			return nodes;
	}
	capture_fail(folder, "%m");
}

/* Return: a descriptor, or -1. */
static int open_below_root(const char *name, int flags)
{
	char path[PATH_MAX + 64];

	snprintf(path, sizeof(path), "%s/%s", root, name);
	return (int)syscall(SYS_openat, AT_FDCWD, path,
			    flags | O_CLOEXEC | O_NONBLOCK);
}

unsigned capture_open(const char *nodes)
{
	_Alignas(struct dirent64) char entries[1024];
	unsigned count = 0;
	ssize_t size;
	int fd;

	snprintf(root, sizeof(root), "%s", nodes);
	fd = open_below_root(".", O_RDONLY | O_DIRECTORY);
	if (fd < 0)
		capture_fail("", "%m");
	while ((size = getdents64(fd, entries, sizeof(entries))) > 0) {
		for (ssize_t at = 0; at < size;) {
			const struct dirent64 *entry = (void *)(entries + at);
			uint64_t node;

			at += entry->d_reclen;
			if (!parse_number(entry->d_name, &node))
				continue;
			if (node >= CAPTURE_MAX_NODES)
				capture_fail(
					entry->d_name,
					"the simulator takes nodes 0 to %d",
					CAPTURE_MAX_NODES - 1);
			count = max_u64(count, node + 1);
		}
	}
	close(fd);
	if (!count)
		capture_fail(
			"",
			"holds no KFD topology; capture one with " HOW_TO_CAPTURE);
	return count;
}

bool capture_exists(const char *format, ...)
{
	char path[64];
	va_list arguments;
	int fd;

	va_start(arguments, format);
	vsnprintf(path, sizeof(path), format, arguments);
	va_end(arguments);
	fd = open_below_root(path, O_PATH);
	return fd >= 0 && !close(fd);
}

/*
 * sysfs is ASCII, so leaving out NULs and a byte-order mark undoes both padding
 * and UTF-16. Return: 0, or an errno.
 */
static int read_ascii(int fd, char *text, size_t room)
{
	size_t length = 0, total = 0;
	unsigned char chunk[512];
	long size;

	while ((size = syscall(SYS_read, fd, chunk, sizeof(chunk))) > 0) {
		for (long i = 0; i < size; i++, total++) {
			if (length == room - 1 || total == MAX_PADDED_SIZE)
				return EFBIG;
			if (chunk[i] &&
			    (total >= 3 ||
			     !strchr("\xef\xbb\xbf\xfe\xff", chunk[i])))
				text[length++] = (char)chunk[i];
		}
	}
	text[length] = '\0';
	return size < 0 ? errno : 0;
}

static void check_property(const struct captured *file, unsigned number,
			   const char *key, const char *value, bool more)
{
	uint64_t unused;

	if (key[strspn(key, KEY_LETTERS)] || !value || more)
		capture_fail(file->path, "line %u is not a name and a number",
			     number);
	if (capture_value(file->text, key))
		capture_fail(file->path, "line %u repeats %s", number, key);
	if (strcmp(key, "sibling_map") != 0 &&
	    (value[strspn(value, DIGITS)] || !parse_number(value, &unused)))
		capture_fail(file->path,
			     "line %u: %s is not a decimal number of 64 bits",
			     number, key);
}

/* Put one space between the words of each line, and LF after it. */
static void tidy(struct captured *file, char *raw, bool properties)
{
	char *out = file->text;

	for (unsigned number = 1; raw; number++) {
		char *line = raw, *rest;
		size_t length = strcspn(raw, "\r\n");
		char *words[3];

		raw = raw[length] ? raw + length + 1 +
					    !strncmp(raw + length, "\r\n", 2)
				  : NULL;
		line[length] = '\0';
		for (int i = 0; i < 3; i++)
			words[i] = strtok_r(i ? NULL : line, i < 2 ? " \t" : "",
					    &rest);
		if (!words[0])
			continue;
		if (properties)
			check_property(
				file, number, words[0], words[1],
				words[2] && words[2][strspn(words[2], " \t")]);
		for (int i = 0; i < (properties ? 2 : 3) && words[i]; i++)
			out += sprintf(out, "%s%s", i ? " " : "", words[i]);
		out = stpcpy(out, "\n");
	}
}

bool capture_read(struct captured *file, const char *format, ...)
{
	/* The last line may need room for a newline. */
	char raw[sizeof(file->text) - 1];
	va_list arguments;
	int fd, error;

	va_start(arguments, format);
	vsnprintf(file->path, sizeof(file->path), format, arguments);
	va_end(arguments);
	file->text[0] = '\0';
	fd = open_below_root(file->path, O_RDONLY);
	error = fd < 0 ? errno : read_ascii(fd, raw, sizeof(raw));
	if (fd >= 0)
		close(fd);
	file->exists = error != ENOENT;
	if (error == ENOENT || error == EPERM || error == EACCES)
		return false;
	if (error)
		capture_fail(file->path, "%s",
			     error == EFBIG
				     ? "is longer than a file of sysfs can be"
				     : strerror(error));
	tidy(file, raw,
	     strstr(file->path, "properties") ||
		     !strcmp(file->path, CAPTURE_HOST_FILE));
	return file->text[0];
}

const char *capture_value(const char *text, const char *key)
{
	size_t length = strlen(key);

	for (; *text; text = strchr(text, '\n') + 1)
		if (!strncmp(text, key, length) && text[length] == ' ')
			return text + length + 1;
	return NULL;
}

uint64_t capture_need(const struct captured *file, const char *key,
		      uint64_t min, uint64_t max)
{
	const char *text = capture_value(file->text, key);
	uint64_t value;

	if (!text)
		capture_fail(file->path, "has no %s; was it cut short?", key);
	value = strtoull(text, NULL, 10);
	if (value >= min && value <= max)
		return value;
	if (min == max)
		capture_fail(file->path,
			     "%s is %" PRIu64
			     ", and the simulator takes only %" PRIu64,
			     key, value, min);
	capture_fail(file->path,
		     "%s is %" PRIu64 ", and the simulator takes %" PRIu64
		     " to %" PRIu64,
		     key, value, min, max);
}

uint64_t capture_get(const struct captured *file, const char *key,
		     uint64_t fallback, uint64_t max)
{
	return capture_value(file->text, key) ? capture_need(file, key, 0, max)
					      : fallback;
}
