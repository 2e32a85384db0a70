/* Device nodes: why one cannot be opened, and what KFD says once it is. */
#include "doctor/doctor.h"

#include "common/system.h"
#include "common/text.h"
#include "kfd/abi.h"

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* A user namespace shows this id for an owner that it does not map. */
#define OVERFLOW_ID 65534

#define PASS_DEVICES                                                           \
	"Docker and Podman: --device /dev/kfd --device /dev/dri. Kubernetes: " \
	"request amd.com/gpu."

struct denial {
	char text[256];
	char advice[512];
};

static bool in_container(const struct doctor *doctor)
{
	return exists(doctor->root, "/.dockerenv") ||
	       exists(doctor->root, "/run/.containerenv") ||
	       exists(doctor->root, "/run/secrets/kubernetes.io") ||
	       exists(doctor->root, "/.singularity.d");
}

static void explain_absence(const struct doctor *doctor, struct denial *denial)
{
	const char *advice =
		"The amdgpu driver makes this node when it takes a GPU.";

	if (in_container(doctor))
		advice = "Pass the GPU into this container. " PASS_DEVICES;
	else if (exists(doctor->root, TOPOLOGY_NODES))
		advice =
			"The driver is loaded, so this /dev is not the host's, or udev has not run (udevadm trigger). " PASS_DEVICES;
	text_append(denial->advice, sizeof(denial->advice), "%s", advice);
}

static void explain_mode(const struct doctor *doctor, const char *path,
			 struct denial *denial)
{
	const size_t size = sizeof(denial->advice);
	const struct group *group;
	struct stat node;
	bool member, open_to_all;

	if (stat(rooted(doctor->root, path).text, &node)) {
		text_append(denial->advice, size,
			    "Let this user search the node's folder.");
		return;
	}
	group = getgrgid(node.st_gid);
	member = group_member(node.st_gid) || getegid() == node.st_gid;
	text_append(
		denial->text, sizeof(denial->text),
		"; it has mode %04o and group %s (%u), and this process is %s",
		node.st_mode & 07777, group ? group->gr_name : "unnamed",
		node.st_gid, member ? "a member" : "not a member");
	open_to_all = (node.st_mode & 0006) == 0006;
	if ((node.st_mode & 0060) != 0060 && !open_to_all)
		text_append(
			denial->advice, size,
			"Give the node to the group render with mode 0660, by a udev rule on the host.");
	else if (node.st_gid == OVERFLOW_ID && !open_to_all)
		text_append(
			denial->advice, size,
			"The group has no id in this user namespace. Join it on the host, and give Podman --group-add keep-groups.");
	else if (member || open_to_all)
		text_append(
			denial->advice, size,
			"The mode allows it, so the file system is mounted nodev, or SELinux or AppArmor refuses. See the audit log; for containers, run `sudo setsebool -P container_use_devices on`.");
	else if (in_container(doctor) || !group)
		text_append(
			denial->advice, size,
			"Join the group by number. Docker: --group-add %u. Podman: --group-add keep-groups. Kubernetes: supplementalGroups: [%u].",
			node.st_gid, node.st_gid);
	else
		text_append(
			denial->advice, size,
			"Run `sudo usermod -aG %s $USER` and log in again. In a container: --group-add %u.",
			group->gr_name, node.st_gid);
}

void report_node(struct doctor *doctor, const char *check, enum level level,
		 const char *path, int error)
{
	struct denial denial = { "", "" };

	if (error == -ENOENT)
		explain_absence(doctor, &denial);
	else if (error == -EACCES)
		explain_mode(doctor, path, &denial);
	else if (error == -EPERM)
		text_append(
			denial.advice, sizeof(denial.advice),
			"A device cgroup denies it; mounting the node is not enough. " PASS_DEVICES
			" Slurm: ask for a GPU (--gres=gpu:1).");
	else
		text_append(
			denial.advice, sizeof(denial.advice),
			"The driver did not start, or the GPU is being reset. " READ_DMESG);
	finding(doctor, check, level, denial.advice, "cannot open %s: %s%s",
		path, strerror(-error), denial.text);
}

static void check_version(struct doctor *doctor, int fd)
{
	struct kfd_version version = { 0 };
	int error = system_ioctl(fd, KFD_GET_VERSION, &version);
	const char *advice = NULL;
	enum level level = LEVEL_OK;

	if (error) {
		finding(doctor, "kfd-version", LEVEL_ERROR,
			"Check that /dev/kfd is the kernel's device, and that no seccomp filter or sandbox blocks its ioctls.",
			"KFD refuses GET_VERSION: %s", strerror(-error));
		return;
	}
	if (version.major_version != KFD_MAJOR) {
		level = LEVEL_ERROR;
		advice =
			"This kfdrt knows major version 1 only. Look for a newer one.";
	} else if (version.minor_version < KFD_MINOR_OLDEST) {
		level = LEVEL_ERROR;
		advice =
			"kfdrt needs 1.14. Install a newer kernel (Linux 6.12 has 1.17) or AMD's amdgpu-dkms.";
	} else if (version.minor_version < KFD_MINOR_SDMA_BY_ENGINE) {
		level = LEVEL_NOTE;
		advice =
			"Before 1.17 the kernel chooses each queue's SDMA engine. To test, choose or leave out an engine, install Linux 6.12 or later.";
	}
	finding(doctor, "kfd-version", level, advice, "KFD is version %u.%u",
		version.major_version, version.minor_version);
}

void check_kfd(struct doctor *doctor)
{
	int fd =
		open(rooted(doctor->root, "/dev/kfd").text, O_RDWR | O_CLOEXEC);

	if (fd < 0) {
		report_node(doctor, "kfd-node", LEVEL_ERROR, "/dev/kfd",
			    -errno);
		return;
	}
	finding(doctor, "kfd-node", LEVEL_OK, NULL, "/dev/kfd opens");
	/* A copy of a machine has no kernel to ask. */
	if (!doctor->root[0])
		check_version(doctor, fd);
	close(fd);
}
