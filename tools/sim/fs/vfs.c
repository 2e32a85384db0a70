#include "fs/vfs.h"

#include "fs/pci.h"
#include "kernel/entry.h"
#include "machine/faults.h"
#include "machine/machine.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#define MAX_LINKS 8

/* An entry's index is its table's times TABLE_ENTRIES, plus its place there. */
static const struct entry *const tables[] = { topology_entries, device_entries,
					      health_entries };

/* A path that begins so and is not in the tables does not exist. */
static const char *const owned[] = {
	"/dev/dri/",	   "/sys/devices/virtual/kfd/", "/sys/class/kfd/",
	"/sys/class/drm/", "/sys/dev/char/226:",	"/sys/module/amdgpu/",
};

void text_print(struct text *text, const char *format, ...)
{
	size_t room = sizeof(text->bytes) - text->length;
	va_list arguments;

	va_start(arguments, format);
	text->length += min_u64(room - 1, vsnprintf(text->bytes + text->length,
						    room, format, arguments));
	va_end(arguments);
}

static const struct entry *entry_at(unsigned index)
{
	return &tables[index / TABLE_ENTRIES][index % TABLE_ENTRIES];
}

/* Return: the first entry at or after *@index, or NULL. */
static const struct entry *seek_entry(unsigned *index)
{
	if (!entry_at(*index)->pattern)
		*index = align_up(*index, TABLE_ENTRIES);
	return *index < COUNT_OF(tables) * TABLE_ENTRIES ? entry_at(*index)
							 : NULL;
}

/* These return the rest of @path after what they match, or NULL. */
static const char *match_number(const char *path, unsigned *number)
{
	char *end;
	unsigned long value = strtoul(path, &end, 10);

	*number = value;
	return isdigit((unsigned char)*path) && value < NODE_NUMBER_LIMIT
		       ? end
		       : NULL;
}

static struct pci_name package_name(char placeholder, const unsigned *numbers)
{
	if (placeholder == '@')
		return pci_address(numbers[0]);
	return pci_folder(numbers[0],
			  placeholder == '^' ? numbers[1] : PCI_GPU);
}

/* A bridge's folder holds those below it, so the deepest is tried first. */
static const char *match_package(const char *path, char placeholder,
				 unsigned *numbers)
{
	bool bridge = placeholder == '^';
	uint64_t tried = 0;

	if (placeholder != '@' && strncmp(path, "pci", 3) != 0)
		return NULL;
	for (unsigned gpu = 0; gpu < machine.gpus; gpu++) {
		if (tried & GPU_BIT(machine_package(gpu)))
			continue;
		tried |= GPU_BIT(machine_package(gpu));
		for (unsigned level = bridge;
		     level < (bridge ? pci_levels(gpu) : 1); level++) {
			numbers[0] = gpu;
			numbers[1] = level;

			struct pci_name name =
				package_name(placeholder, numbers);

			if (!strncmp(path, name.text, strlen(name.text)))
				return path + strlen(name.text);
		}
	}
	return NULL;
}

static const char *match(const char *path, struct node *node)
{
	unsigned *number = node->numbers;

	for (const char *at = node->entry->pattern; *at && path; at++) {
		if (*at == '#')
			path = match_number(path, number++);
		else if (strchr(PLACEHOLDERS, *at))
			path = match_package(path, *at, number++);
		else if (*path++ != *at)
			return NULL;
	}
	return path && (!*path || *path == '/') ? path : NULL;
}

static bool exists(const struct node *node)
{
	return !node->entry->exists || node->entry->exists(node->numbers);
}

/* Find @path itself or a link on the way to it. Return: the rest, or NULL. */
static const char *find(const char *path, struct node *node)
{
	for (unsigned index = 0; seek_entry(&index); index++) {
		*node = (struct node){ .entry = entry_at(index) };

		const char *rest = match(path, node);

		if (rest && (!*rest || node->entry->type == ENTRY_LINK) &&
		    exists(node))
			return rest;
	}
	return NULL;
}

void vfs_path(const struct node *node, char *path)
{
	const unsigned *number = node->numbers;

	for (const char *at = node->entry->pattern; *at; at++) {
		if (*at == '#')
			path += sprintf(path, "%u", *number++);
		else if (strchr(PLACEHOLDERS, *at))
			path = stpcpy(path, package_name(*at, number++).text);
		else
			*path++ = *at;
	}
	*path = '\0';
}

bool vfs_show(const struct node *node, struct text *text)
{
	text->length = 0;
	if (node->entry->show)
		return node->entry->show(text, node->numbers);
	text_print(text, "%s", node->entry->constant);
	return true;
}

/* Add the names of @tail to the absolute @path, less dots and empty ones. */
static bool append(char *path, const char *tail)
{
	size_t length = strlen(path);

	while (*(tail += strspn(tail, "/"))) {
		size_t name = strcspn(tail, "/");

		if (name == 2 && !strncmp(tail, "..", 2)) {
			const char *last = memrchr(path, '/', length);

			length = last ? last - path : 0;
		} else if (name != 1 || *tail != '.') {
			if (length + name + 2 > VFS_PATH_MAX)
				return false;
			path[length++] = '/';
			memcpy(path + length, tail, name);
			length += name;
		}
		tail += name;
	}
	path[length] = '\0';
	return true;
}

static bool make_absolute(int folder_fd, const char *name, char *path)
{
	struct handle handle;
	struct node folder;

	*path = '\0';
	if (!strncmp(name, "/dev/", 5) || !strncmp(name, "/sys/", 5))
		return append(path, name);
	if (*name == '/' || !*name || folder_fd == AT_FDCWD ||
	    !handle_from_fd(folder_fd, &handle) ||
	    handle.kind != HANDLE_FOLDER || !vfs_node_of(&handle, &folder))
		return false;
	vfs_path(&folder, path);
	return append(path, name);
}

static bool is_owned(const char *path)
{
	for (size_t i = 0; i < COUNT_OF(owned); i++)
		if (!strncmp(path, owned[i], strlen(owned[i])))
			return true;
	return false;
}

int vfs_lookup(int folder_fd, const char *name, bool follow, struct node *node)
{
	char path[VFS_PATH_MAX];

	if (!name || !make_absolute(folder_fd, name, path))
		return VFS_REAL;
	machine_load();
	follow |= name[strlen(name) - 1] == '/';
	for (int links = 0; links < MAX_LINKS; links++) {
		const char *rest = find(path, node);
		struct text target;

		if (!rest)
			return links || is_owned(path) ? -ENOENT : VFS_REAL;
		if (node->entry->type == ENTRY_KFD &&
		    faults.kfd_errno == ENOENT)
			return -ENOENT;
		if (node->entry->type != ENTRY_LINK || (!*rest && !follow))
			return 0;
		vfs_show(node, &target);
		text_print(&target, "%s", rest);
		*path = '\0';
		if (!append(path, target.bytes))
			return -ENAMETOOLONG;
	}
	return -ELOOP;
}

static unsigned entry_index(const struct entry *entry)
{
	unsigned index = 0;

	while (seek_entry(&index) != entry)
		index++;
	return index;
}

/* Folder descriptors and inode numbers hold a node in this form. */
static uint32_t node_pack(const struct node *node)
{
	return (entry_index(node->entry) * NODE_NUMBER_LIMIT +
		node->numbers[0]) *
		       NODE_NUMBER_LIMIT +
	       node->numbers[1];
}

static struct node node_unpack(uint32_t packed)
{
	const unsigned limit = NODE_NUMBER_LIMIT;

	return (struct node){ entry_at(packed / limit / limit),
			      { packed / limit % limit, packed % limit } };
}

bool vfs_node_of(const struct handle *handle, struct node *node)
{
	enum entry_type type =
		handle->kind == HANDLE_KFD ? ENTRY_KFD : ENTRY_RENDER;

	machine_load();
	if (handle->kind == HANDLE_UNREADABLE)
		return false;
	if (handle->kind == HANDLE_FOLDER) {
		*node = node_unpack(handle->value);
		return true;
	}
	*node = (struct node){ device_entries,
			       { machine_render_minor(handle->gpu) } };
	while (node->entry->type != type)
		node->entry++;
	return true;
}

/* Return: why a device cannot be opened, as a positive errno, or 0. */
static int denial(const struct node *node)
{
	uint64_t gpu;

	if (node->entry->type == ENTRY_KFD)
		return faults.kfd_errno;
	if (node->entry->type != ENTRY_RENDER)
		return 0;
	gpu = GPU_BIT(machine_gpu_by_render_minor(node->numbers[0]));
	if (faults.denied_render_nodes & gpu)
		return faults.render_errno;
	return faults.denied_by_cgroup & gpu ? EPERM : 0;
}

int vfs_access(const struct node *node, int mode)
{
	enum entry_type type = node->entry->type;
	int error = denial(node);

	if ((mode & X_OK) && type != ENTRY_FOLDER)
		return -EACCES;
	if (type != ENTRY_KFD && type != ENTRY_RENDER)
		return mode & W_OK ? -EACCES : 0;
	return mode != F_OK && (error == EACCES || error == EPERM) ? -error : 0;
}

static int open_file(const struct node *node, int flags)
{
	struct text text;
	int fd;

	if (!vfs_show(node, &text))
		return handle_create(
			&(struct handle){ .kind = HANDLE_UNREADABLE }, flags);
	fd = memfd_create("kfdsim-sysfs", flags & O_CLOEXEC ? MFD_CLOEXEC : 0);
	if (fd < 0)
		return -errno;
	if (pwrite(fd, text.bytes, text.length, 0) != (ssize_t)text.length) {
		close(fd);
		return -ENOMEM;
	}
	return fd;
}

int vfs_open(const struct node *node, int flags)
{
	bool writes = (flags & O_ACCMODE) != O_RDONLY;
	struct handle handle = { .kind = HANDLE_FOLDER };
	int error = denial(node);

	if ((flags & O_DIRECTORY) && node->entry->type != ENTRY_FOLDER)
		return -ENOTDIR;
	if (error)
		return -error;
	switch (node->entry->type) {
	case ENTRY_FOLDER:
		handle.value = node_pack(node);
		return writes ? -EISDIR : handle_create(&handle, flags);
	case ENTRY_FILE:
		return writes ? -EACCES : open_file(node, flags);
	case ENTRY_KFD:
		return kernel_open_kfd(flags);
	case ENTRY_RENDER:
		handle.kind = HANDLE_RENDER;
		handle.gpu = machine_gpu_by_render_minor(node->numbers[0]);
		return handle_create(&handle, flags);
	default:
		return -ELOOP;
	}
}

void vfs_stat(const struct node *node, struct stat *status)
{
	static const mode_t modes[] = {
		[ENTRY_FOLDER] = S_IFDIR | 0755, [ENTRY_FILE] = S_IFREG | 0444,
		[ENTRY_LINK] = S_IFLNK | 0777,	 [ENTRY_KFD] = S_IFCHR | 0660,
		[ENTRY_RENDER] = S_IFCHR | 0660,
	};
	const gid_t video_group = 44;
	enum entry_type type = node->entry->type;

	*status = (struct stat){
		.st_ino = 1 + node_pack(node),
		.st_mode = modes[type],
		.st_nlink = 1,
		.st_size = type == ENTRY_FILE ? PAGE : 0,
		.st_blksize = PAGE,
	};
	if (type != ENTRY_KFD && type != ENTRY_RENDER)
		return;
	status->st_gid = video_group;
	if (denial(node) != EACCES)
		status->st_mode |= 0006;
	status->st_rdev = type == ENTRY_KFD
				  ? makedev(KFD_MAJOR, 0)
				  : makedev(DRM_MAJOR, node->numbers[0]);
}

/* Return: the last name of @entry's pattern if @folder holds it, or NULL. */
static const char *name_in(const struct entry *folder,
			   const struct entry *entry)
{
	size_t length = strlen(folder->pattern);

	if (strncmp(entry->pattern, folder->pattern, length) != 0 ||
	    strrchr(entry->pattern, '/') != entry->pattern + length)
		return NULL;
	return entry->pattern + length + 1;
}

static void describe_child(const struct node *node, struct dirent *child)
{
	char path[VFS_PATH_MAX];
	struct stat status;

	vfs_path(node, path);
	vfs_stat(node, &status);
	child->d_ino = status.st_ino;
	child->d_reclen = sizeof(*child);
	child->d_type = IFTODT(status.st_mode);
	snprintf(child->d_name, sizeof(child->d_name), "%s",
		 strrchr(path, '/') + 1);
}

/* A position is an entry's index and the number to try in its last name. */
bool vfs_next_child(const struct node *folder, long *position,
		    struct dirent *child)
{
	unsigned index = *position / NODE_NUMBER_LIMIT;
	unsigned number = *position % NODE_NUMBER_LIMIT;
	unsigned level = strpbrk(folder->entry->pattern, PLACEHOLDERS) != NULL;
	struct node node = *folder;

	for (; (node.entry = seek_entry(&index)); index++, number = 0) {
		const char *name = name_in(folder->entry, node.entry);
		bool numbered = name && strpbrk(name, PLACEHOLDERS);
		unsigned limit = numbered ? NODE_NUMBER_LIMIT : name != NULL;

		for (; number < limit; number++) {
			if (numbered)
				node.numbers[level] = number;
			if (!exists(&node))
				continue;
			*position = index * NODE_NUMBER_LIMIT + number + 1;
			child->d_off = *position;
			describe_child(&node, child);
			return true;
		}
	}
	return false;
}
