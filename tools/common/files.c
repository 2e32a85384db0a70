#include "common/files.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct path path_of(const char *format, ...)
{
	struct path path;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(path.text, sizeof(path.text), format, arguments);
	va_end(arguments);
	return path;
}

struct path rooted(const char *root, const char *path)
{
	return path_of("%s%s", root, path);
}

bool exists(const char *root, const char *path)
{
	return !access(rooted(root, path).text, F_OK);
}

int read_bytes(const char *root, const char *path, void *bytes, size_t size)
{
	int fd = open(rooted(root, path).text, O_RDONLY | O_CLOEXEC);
	int length = fd < 0 ? -1 : (int)read(fd, bytes, size);
	int error = errno;

	if (fd >= 0)
		close(fd);
	return length < 0 ? -error : length;
}

int read_text(const char *root, const char *path, char *text, size_t size)
{
	int length = read_bytes(root, path, text, size - 1);
	int error = length < 0 ? length : 0;

	while (length > 0 && strchr("\r\n", text[length - 1]))
		length--;
	text[length > 0 ? length : 0] = '\0';
	return error;
}

int64_t read_number(const char *root, const char *path, int64_t otherwise)
{
	char text[32];
	int64_t value;
	char *end;

	read_text(root, path, text, sizeof(text));
	value = strtoll(text, &end, 0);
	return end == text ? otherwise : value;
}

uint64_t property(const char *text, const char *key)
{
	size_t length = strlen(key);

	while (*text) {
		if (!strncmp(text, key, length) &&
		    (text[length] == ' ' || text[length] == '\t'))
			return strtoull(text + length, NULL, 10);
		text += strcspn(text, "\n");
		text += *text == '\n';
	}
	return 0;
}

const char *next_entry(DIR *folder)
{
	const struct dirent *entry;

	if (!folder)
		return NULL;
	while ((entry = readdir(folder)))
		if (entry->d_name[0] != '.')
			return entry->d_name;
	closedir(folder);
	return NULL;
}

int try_node(const char *root, const char *path)
{
	int fd = open(rooted(root, path).text, O_RDWR | O_CLOEXEC);

	if (fd < 0)
		return -errno;
	close(fd);
	return 0;
}

struct path render_node(unsigned int minor)
{
	return path_of("/dev/dri/renderD%u", minor);
}

const char *ttm_module(const char *root)
{
	return exists(root, "/sys/module/amdttm") ? "amdttm" : "ttm";
}

struct path ttm_limit_path(const char *root)
{
	return path_of("/sys/module/%s/parameters/pages_limit",
		       ttm_module(root));
}
