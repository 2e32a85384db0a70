/* Looking up, opening and listing simulated files. Errors are -errno. */
#ifndef KFDSIM_FS_VFS_H
#define KFDSIM_FS_VFS_H

#include "fs/handle.h"
#include "fs/tree.h"

#include <dirent.h>

#define VFS_PATH_MAX 256

/* A lookup's result for a path that belongs to the real system. */
#define VFS_REAL 1

struct node {
	const struct entry *entry;
	unsigned numbers[NODE_NUMBERS];
};

/** Return: 0, VFS_REAL or -errno. */
int vfs_lookup(int folder_fd, const char *name, bool follow, struct node *node);

/** Return: a descriptor. */
int vfs_open(const struct node *node, int flags);
int vfs_access(const struct node *node, int mode);
void vfs_stat(const struct node *node, struct stat *status);

/** Return: false if reading gives EPERM. */
bool vfs_show(const struct node *node, struct text *text);

/** Write its absolute path, of less than VFS_PATH_MAX bytes. */
void vfs_path(const struct node *node, char *path);

/** Return: whether @handle stands for a device or a folder. */
bool vfs_node_of(const struct handle *handle, struct node *node);

/** Read the child at or after *@position. Return: false at the end. */
bool vfs_next_child(const struct node *folder, long *position,
		    struct dirent *child);

#endif
