/*
 * Reading the files of a captured KFD topology, however it was copied. A bad
 * file ends the process with status 2 and a message that names it. The launcher
 * reads them all first, so that is where it happens.
 */
#ifndef KFDSIM_MACHINE_CAPTURE_H
#define KFDSIM_MACHINE_CAPTURE_H

#include <stdbool.h>
#include <stdint.h>

/* What `kfdrt report` adds beside the nodes, and its latest version. */
#define CAPTURE_HOST_FILE "../kfdrt-capture"
#define CAPTURE_VERSION 1

#define CAPTURE_MAX_NODES 256

struct captured {
	char path[64]; /* From the nodes folder. */
	bool exists;
	/* As sysfs would show it. Empty if the file is, or cannot be read. */
	char text[4096];
};

/** Return: the absolute path of the nodes folder that @folder is or holds. */
const char *capture_find(const char *folder);

/** Take all later paths from @nodes. Return: its highest number, plus one. */
unsigned capture_open(const char *nodes);

bool capture_exists(const char *format, ...)
	__attribute__((format(printf, 1, 2)));

/** Return: whether the file has any text. */
bool capture_read(struct captured *file, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

/** Return: where the value of @key starts in a list of properties, or NULL. */
const char *capture_value(const char *text, const char *key);

/** Return: the property @key, or @fallback. It must not be above @max. */
uint64_t capture_get(const struct captured *file, const char *key,
		     uint64_t fallback, uint64_t max);

/** Return: the property @key, which must be there and within these bounds. */
uint64_t capture_need(const struct captured *file, const char *key,
		      uint64_t min, uint64_t max);

_Noreturn void capture_fail(const char *path, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

#endif
