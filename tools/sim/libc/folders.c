/* opendir() and its family. */
#include "fs/vfs.h"
#include "libc/real.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/*
 * This tells our listings from glibc's DIR, which begins with a descriptor and
 * so is never negative.
 */
#define LISTING_MARK (-0x4b46)

struct listing {
	int mark;
	int fd; /* -1 until one is asked for. */
	struct node folder;
	long position;
	struct dirent child;
};

static struct listing *as_listing(DIR *stream)
{
	struct listing *listing = (struct listing *)stream;

	return listing && listing->mark == LISTING_MARK ? listing : NULL;
}

static DIR *start_listing(const struct node *folder, int fd)
{
	struct listing *listing;

	if (folder->entry->type != ENTRY_FOLDER) {
		errno = ENOTDIR;
		return NULL;
	}
	listing = malloc(sizeof(*listing));
	if (listing)
		*listing =
			(struct listing){ LISTING_MARK, fd, .folder = *folder };
	return (DIR *)listing;
}

static DIR *sim_opendir(const char *path)
{
	struct node node;
	int found = vfs_lookup(AT_FDCWD, path, true, &node);

	if (found == VFS_REAL)
		return REAL(opendir)(path);
	return libc_result(found) ? NULL : start_listing(&node, -1);
}
INTERPOSE(opendir, sim_opendir);

static DIR *sim_fdopendir(int fd)
{
	struct handle handle;
	struct node node;

	if (handle_from_fd(fd, &handle) && vfs_node_of(&handle, &node))
		return start_listing(&node, fd);
	return REAL(fdopendir)(fd);
}
INTERPOSE(fdopendir, sim_fdopendir);

static struct dirent *sim_readdir(DIR *stream)
{
	struct listing *listing = as_listing(stream);

	if (!listing)
		return REAL(readdir)(stream);
	if (!vfs_next_child(&listing->folder, &listing->position,
			    &listing->child))
		return NULL;
	return &listing->child;
}
INTERPOSE(readdir, sim_readdir);
INTERPOSE(readdir64, sim_readdir);

static int sim_closedir(DIR *stream)
{
	struct listing *listing = as_listing(stream);

	if (!listing)
		return REAL(closedir)(stream);
	if (listing->fd >= 0)
		close(listing->fd);
	free(listing);
	return 0;
}
INTERPOSE(closedir, sim_closedir);

static int sim_dirfd(DIR *stream)
{
	struct listing *listing = as_listing(stream);

	if (!listing)
		return REAL(dirfd)(stream);
	if (listing->fd < 0)
		listing->fd =
			libc_result(vfs_open(&listing->folder, O_CLOEXEC));
	return listing->fd;
}
INTERPOSE(dirfd, sim_dirfd);

static long sim_telldir(DIR *stream)
{
	struct listing *listing = as_listing(stream);

	return listing ? listing->position : REAL(telldir)(stream);
}
INTERPOSE(telldir, sim_telldir);

static void sim_seekdir(DIR *stream, long position)
{
	struct listing *listing = as_listing(stream);

	if (listing)
		listing->position = position;
	else
		REAL(seekdir)(stream, position);
}
INTERPOSE(seekdir, sim_seekdir);

static void sim_rewinddir(DIR *stream)
{
	if (as_listing(stream))
		sim_seekdir(stream, 0);
	else
		REAL(rewinddir)(stream);
}
INTERPOSE(rewinddir, sim_rewinddir);

typedef int filter_function(const struct dirent *);
typedef int order_function(const struct dirent **, const struct dirent **);

/* Return: how many children pass @filter, or -ENOMEM. */
static int collect(const struct node *folder, filter_function *filter,
		   struct dirent **list)
{
	struct dirent child = { 0 };
	long position = 0;
	int count = 0;

	while (vfs_next_child(folder, &position, &child)) {
		if (filter && !filter(&child))
			continue;
		list[count] = malloc(sizeof(child));
		if (!list[count]) {
			while (count--)
				free(list[count]);
			return -ENOMEM;
		}
		*list[count++] = child;
	}
	return count;
}

static int sim_scandir(const char *path, struct dirent ***result,
		       filter_function *filter, order_function *order)
{
	struct dirent **list;
	struct node node;
	int count = vfs_lookup(AT_FDCWD, path, true, &node);

	if (count == VFS_REAL)
		return REAL(scandir)(path, result, filter, order);
	if (count || node.entry->type != ENTRY_FOLDER)
		return libc_result(count ? count : -ENOTDIR);

	/* No simulated folder has more children than this. */
	list = calloc(NODE_NUMBER_LIMIT, sizeof(void *));
	count = list ? collect(&node, filter, list) : -ENOMEM;
	if (count < 0) {
		free(list);
		return libc_result(count);
	}
	if (order)
		qsort(list, count, sizeof(void *),
		      (int (*)(const void *, const void *))order);
	*result = list;
	return count;
}
INTERPOSE(scandir, sim_scandir);
INTERPOSE(scandir64, sim_scandir);
