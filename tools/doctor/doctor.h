/*
 * The doctor's checks. They read the system through libc and not through the
 * library, so that they still have something to say where the library refuses.
 */
#ifndef KFDRT_TOOLS_DOCTOR_H
#define KFDRT_TOOLS_DOCTOR_H

#include "common/json.h"

#include <dirent.h>
#include <limits.h>

#define TOPOLOGY_NODES "/sys/devices/virtual/kfd/kfd/topology/nodes"

enum level {
	LEVEL_OK,
	LEVEL_NOTE,
	LEVEL_WARNING, /* it works, but worse than it could */
	LEVEL_ERROR, /* nothing will run */
	LEVELS
};

struct doctor {
	const char *root; /* before every path; "" for this machine */
	const char *program; /* to examine instead of the machine, or NULL */
	struct json *json; /* NULL for text */
	unsigned int counts[LEVELS];

	/* What earlier checks have learnt. */
	bool mi300a;
	unsigned int usable_gpus;
};

/* ---- command.c ---- */

/* @advice says what to do, and is NULL only with LEVEL_OK. */
void finding(struct doctor *doctor, const char *check, enum level level,
	     const char *advice, const char *format, ...)
	__attribute__((format(printf, 5, 6)));

/* ---- files.c: each takes a path as it is on the examined machine ---- */

struct path {
	char text[PATH_MAX];
};

struct path path_of(const char *format, ...)
	__attribute__((format(printf, 1, 2)));
struct path rooted(const struct doctor *doctor, const char *path);

bool exists(const struct doctor *doctor, const char *path);

/* The start of a file, without its last line end. Return: 0 or -errno. */
int read_text(const struct doctor *doctor, const char *path, char *text,
	      size_t size);

/* Return: the number that a file starts with, or @otherwise. */
int64_t read_number(const struct doctor *doctor, const char *path,
		    int64_t otherwise);

/* Return: the number after @key at the start of a line of @text, or 0. */
uint64_t property(const char *text, const char *key);

/* The next entry that does not start with a dot. @folder may be NULL, and is
 * closed at its end. */
const char *next_entry(DIR *folder);

/* ---- The checks, in the order in which they run ---- */

void check_driver(struct doctor *doctor);
void check_kfd(struct doctor *doctor);
void check_gpus(struct doctor *doctor);
void check_environment(struct doctor *doctor);
void check_memory(struct doctor *doctor);
void check_host(struct doctor *doctor);

/* This one runs in place of the others. */
void check_program(struct doctor *doctor);

/* ---- nodes.c ---- */

/* Return: 0 if a device node can be opened, or -errno. */
int try_node(const struct doctor *doctor, const char *path);

/* Report why it cannot, given that @error. */
void report_node(struct doctor *doctor, const char *check, enum level level,
		 const char *path, int error);

#endif
