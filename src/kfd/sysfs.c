#include "kfd/sysfs.h"

#include "base/error.h"
#include "base/lock.h"
#include "base/util.h"
#include "kfd/cause.h"

#include <fcntl.h>
#include <grp.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_BANKS 16
#define MAX_LINKS 512

/* A sysfs file holds at most a page. */
struct file {
	char path[128];
	char text[KFDRT_PAGE + 1];
	size_t length;
};

struct kfdrt_errno_text kfdrt_errno_text(int error)
{
	KFDRT_NO_CANCEL;
	struct kfdrt_errno_text out;
	const char *name = NULL;
	char buffer[48];
	const char *words = strerror_r(-error, buffer, sizeof(buffer));

#if __GLIBC_PREREQ(2, 32)
	name = strerrorname_np(-error);
#endif
	if (name)
		snprintf(out.text, sizeof(out.text), "%s (%s)", words, name);
	else
		snprintf(out.text, sizeof(out.text), "%s (errno %d)", words,
			 -error);
	return out;
}

ssize_t kfdrt_read_text(const char *path, char *text, size_t size)
{
	KFDRT_NO_CANCEL;
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t length;

	text[0] = '\0';
	if (fd < 0)
		return -errno;
	/* The kernel hands such a file over in one read. */
	length = TEMP_FAILURE_RETRY(read(fd, text, size - 1));
	if (length < 0)
		length = -errno;
	else
		text[length] = '\0';
	close(fd);
	return length;
}

__attribute__((format(printf, 2, 3))) static int load(struct file *file,
						      const char *format, ...)
{
	const size_t prefix = sizeof(KFD_NODES_PATH);
	va_list arguments;
	ssize_t length;

	memcpy(file->path, KFD_NODES_PATH "/", prefix + 1);
	va_start(arguments, format);
	vsnprintf(file->path + prefix, sizeof(file->path) - prefix, format,
		  arguments);
	va_end(arguments);

	length = kfdrt_read_text(file->path, file->text, sizeof(file->text));
	file->length = length < 0 ? 0 : length;
	if (length >= 0)
		return 0;
	return kfdrt_fail(
		(int)length, "cannot read %s: %s%s", file->path,
		kfdrt_errno_text((int)length).text,
		length == -EPERM
			? "; the device cgroup denies this GPU, so give its render node to the container or job"
			: "");
}

static int name_file(const struct file *file, int error)
{
	if (!error)
		return 0;
	return kfdrt_fail(error, "%s: %s", file->path, kfdrt_error_text());
}

int kfdrt_read_node(uint32_t number, struct kfdrt_node *node)
{
	struct file file;
	int error = load(&file, "%u/properties", number);

	if (error)
		return error;
	error = kfdrt_parse_node(file.text, file.length, node);
	node->number = number;
	return name_file(&file, error);
}

int kfdrt_read_gpu_id(uint32_t number, uint32_t *gpu_id)
{
	struct file file;
	int error = load(&file, "%u/gpu_id", number);

	if (error)
		return error;
	return name_file(&file,
			 kfdrt_parse_number(file.text, file.length, gpu_id));
}

int kfdrt_read_link(const struct kfdrt_node *node, uint32_t index,
		    struct kfdrt_io_link *link)
{
	bool direct = index < node->io_links_count;
	struct file file;
	int error = load(&file, "%u/%s_links/%u/properties", node->number,
			 direct ? "io" : "p2p",
			 direct ? index : index - node->io_links_count);

	if (error)
		return error;
	return name_file(&file, kfdrt_parse_link(file.text, file.length, link));
}

static int read_memory(struct kfdrt_node *node)
{
	for (uint32_t i = 0; i < min_u64(node->mem_banks_count, MAX_BANKS);
	     i++) {
		struct file file;
		int error = load(&file, "%u/mem_banks/%u/properties",
				 node->number, i);

		if (!error)
			error = name_file(
				&file, kfdrt_parse_bank(file.text, file.length,
							&node->memory));
		if (error || node->memory.heap_type == KFD_HEAP_PUBLIC ||
		    node->memory.heap_type == KFD_HEAP_PRIVATE)
			return error;
	}
	return 0;
}

/* The direct link to a CPU comes first, so this seldom reads a second one. */
static void read_host_link(struct kfdrt_node *node)
{
	for (uint32_t i = 0; i < min_u64(node->io_links_count, MAX_LINKS);
	     i++) {
		struct kfdrt_io_link link;
		uint32_t gpu_id;

		if (kfdrt_read_link(node, i, &link) ||
		    kfdrt_read_gpu_id(link.node_to, &gpu_id) || gpu_id)
			continue;
		node->host_link = link;
		/* KFD numbers the CPU nodes as the kernel does. */
		node->numa_node = (int32_t)link.node_to;
		return;
	}
}

int kfdrt_read_node_details(struct kfdrt_node *node)
{
	int error = kfdrt_read_gpu_id(node->number, &node->gpu_id);

	if (!error)
		error = read_memory(node);
	if (!error)
		read_host_link(node);
	return error;
}

/* KFD lists hundreds of caches, in order of level, so this reads from the
 * end. */
int kfdrt_read_l2_bytes(const struct kfdrt_node *node, uint32_t *bytes)
{
	*bytes = 0;
	for (uint32_t i = node->caches_count; i--;) {
		struct kfdrt_cache cache;
		struct file file;
		int error =
			load(&file, "%u/caches/%u/properties", node->number, i);

		if (!error)
			error = name_file(&file, kfdrt_parse_cache(file.text,
								   file.length,
								   &cache));
		if (error || cache.level < 2)
			return error == -ENOENT ? 0 : error;
		if (cache.level == 2)
			*bytes += cache.size * KIB;
	}
	return 0;
}

/* Say what to do about EACCES, given the file's owner, group and mode. */
static const char *access_advice(const struct stat *file)
{
	bool owner = file->st_uid == geteuid();
	mode_t needed = owner ? S_IRUSR | S_IWUSR : S_IRGRP | S_IWGRP;

	if ((file->st_mode & needed) != needed)
		return "that mode forbids it, so have udev set mode 660";
	if (owner || file->st_gid == getegid() || group_member(file->st_gid))
		return "those allow it, so look for a denial by SELinux, AppArmor or an ACL, or a nodev mount";
	return "join that group and log in again, or give it to the container (--group-add)";
}

/* Add the file's mode and group to the cause, and advice for EACCES. */
static void describe_file(const char *path, int error)
{
	struct group entry, *group = NULL;
	struct stat file;
	char buffer[2048];

	if (stat(path, &file))
		return;
	getgrgid_r(file.st_gid, &entry, buffer, sizeof(buffer), &group);
	kfdrt_set_error("%s; it has mode %03o and group %u%s%.32s%s",
			kfdrt_error_text(), file.st_mode & 0777, file.st_gid,
			group ? " (" : "", group ? group->gr_name : "",
			group ? ")" : "");
	if (error == -EACCES)
		(void)kfdrt_advise_fail(error, access_advice(&file));
}

int kfdrt_open_device_file(const char *path, int *fd)
{
	KFDRT_NO_CANCEL;
	int error;

	*fd = TEMP_FAILURE_RETRY(open(path, O_RDWR | O_CLOEXEC));
	if (*fd >= 0)
		return 0;
	error = -errno;
	kfdrt_set_error("cannot open %s: %s", path,
			kfdrt_errno_text(error).text);
	describe_file(path, error);
	if (error == -ENOENT)
		return kfdrt_advise_fail(
			error,
			"load the amdgpu module, or give the container this device (--device)");
	if (error == -EPERM)
		return kfdrt_advise_fail(
			error,
			"the device cgroup denies it, so give the container or job this device (--device)");
	return error;
}

int kfdrt_open_render_node(const struct kfdrt_node *node, int *fd)
{
	char path[32];
	int error;

	snprintf(path, sizeof(path), KFD_RENDER_PATH, node->drm_render_minor);
	error = kfdrt_open_device_file(path, fd);
	if (error)
		return kfdrt_fail(error, "node %u: %s", node->number,
				  kfdrt_error_text());
	return 0;
}
