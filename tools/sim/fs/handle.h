/*
 * Descriptors of simulated files. Each is a real memfd whose size says what it
 * stands for. So no table follows them, and dup(), close(), fork(), exec() and
 * passing one over a socket behave as they do for a device.
 */
#ifndef KFDSIM_FS_HANDLE_H
#define KFDSIM_FS_HANDLE_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/stat.h>

enum handle_kind {
	HANDLE_KFD, /* value: the KFD process that opened it. */
	HANDLE_RENDER, /* value: whether its VM has been acquired. */
	HANDLE_FOLDER, /* value: node_pack(). */
	HANDLE_UNREADABLE, /* A sysfs file whose reads give EPERM. */
};

struct handle {
	enum handle_kind kind;
	unsigned gpu;
	uint32_t value;
	uint64_t inode; /* Tells one open file from another. */
};

/** @flags are open()'s. Return: a descriptor, or -errno. */
int handle_create(const struct handle *handle, int flags);

/** Return: 0, or -errno. */
int handle_update(int fd, const struct handle *handle);

bool handle_from_status(const struct stat *status, struct handle *handle);
bool handle_from_fd(int fd, struct handle *handle);

#endif
