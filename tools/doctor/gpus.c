/* The GPUs in KFD's topology: render nodes, firmware and partitions. */
#include "doctor/doctor.h"

#include "common/text.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define GFX942 90402

struct node {
	int error; /* of reading its properties */
	bool gpu;
	int open_error; /* of its render node */
	uint32_t target, device_id, render_minor, xccs;
	uint32_t firmware, sdma_firmware;
	uint32_t host_engines, peer_engines;
	char mode[64]; /* compute and memory partitioning, if known */
};

struct topology {
	struct node nodes[MAX_NODES];
	unsigned int count;
};

static bool is_usable(const struct node *node)
{
	return node->gpu && node->target == GFX942 && !node->open_error;
}

/* Only the first partition's render node leads to the PCI device. */
static void read_mode(const struct doctor *doctor, struct node *node)
{
	static const char format[] =
		"/sys/class/drm/renderD%u/device/current_%s_partition";
	char compute[24], memory[24];

	if (read_text(doctor->root,
		      path_of(format, node->render_minor, "compute").text,
		      compute, sizeof(compute)))
		return;
	read_text(doctor->root,
		  path_of(format, node->render_minor, "memory").text, memory,
		  sizeof(memory));
	snprintf(node->mode, sizeof(node->mode), "%s%s%s", compute,
		 memory[0] ? " and " : "", memory);
}

static void read_node(struct doctor *doctor, unsigned int number,
		      struct node *node)
{
	char text[8192];

	node->error =
		read_text(doctor->root,
			  path_of(TOPOLOGY_NODES "/%u/properties", number).text,
			  text, sizeof(text));
	node->gpu = property(text, "simd_count") != 0;
	if (!node->gpu)
		return;
	node->target = property(text, "gfx_target_version");
	node->device_id = property(text, "device_id");
	node->render_minor = property(text, "drm_render_minor");
	node->xccs = property(text, "num_xcc");
	node->firmware = property(text, "fw_version");
	node->sdma_firmware = property(text, "sdma_fw_version");
	node->host_engines = property(text, "num_sdma_engines");
	node->peer_engines = property(text, "num_sdma_xgmi_engines");
	node->open_error =
		try_node(doctor->root, render_node(node->render_minor).text);
	read_mode(doctor, node);
	doctor->usable_gpus += is_usable(node);
	doctor->mi300a |= is_mi300a(node->device_id);
	if (node->open_error && !doctor->closed_render_minor)
		doctor->closed_render_minor = node->render_minor;
}

/* A GPU out of reach is an error only if no other is left. */
static enum level loss_level(const struct doctor *doctor)
{
	return doctor->usable_gpus ? LEVEL_WARNING : LEVEL_ERROR;
}

static void check_node(struct doctor *doctor, unsigned int number,
		       const struct node *node)
{
	if (node->error && node->error != -EPERM)
		finding(doctor, "gpu", loss_level(doctor),
			"Check that /sys is the host's and readable. If the GPU was being reset, try again.",
			"cannot read KFD node %u: %s", number,
			strerror(-node->error));
	else if (!node->gpu)
		return;
	else if (node->target != GFX942)
		finding(doctor, "gpu", loss_level(doctor),
			"kfdrt drives gfx942 (the MI300 series) only. Use ROCm for this GPU.",
			"KFD node %u is a gfx%u%u%x (PCI id 0x%04x)", number,
			node->target / 10000, node->target / 100 % 100,
			node->target % 100, node->device_id);
	else if (!node->open_error)
		finding(doctor, "gpu", LEVEL_OK, NULL,
			"KFD node %u is a gfx942 (PCI id 0x%04x); %s opens",
			number, node->device_id,
			render_node(node->render_minor).text);
	else
		report_node(doctor, "render-node", loss_level(doctor),
			    render_node(node->render_minor).text,
			    node->open_error);
}

static void check_hidden(struct doctor *doctor, const struct topology *topology)
{
	unsigned int hidden = 0, others = 0;

	for (unsigned int i = 0; i < topology->count; i++) {
		const struct node *node = &topology->nodes[i];

		hidden += node->error == -EPERM;
		others += node->error != -EPERM && (node->error || node->gpu);
	}
	if (hidden)
		finding(doctor, "cgroup",
			doctor->usable_gpus ? LEVEL_NOTE : LEVEL_ERROR,
			"That is how containers and batch systems share GPUs out. To get one, allow its render node. Docker and Podman: --device /dev/dri. Kubernetes: request amd.com/gpu. Slurm: --gres=gpu:N.",
			"a device cgroup hides %u GPU%s from this process",
			hidden, text_plural(hidden));
	else if (!others)
		finding(doctor, "gpu", LEVEL_ERROR,
			"amdgpu found no GPU that KFD supports, or failed to start it. " READ_DMESG,
			"KFD's topology lists no GPU");
}

static void check_firmware(struct doctor *doctor, const struct node *node,
			   const struct node *previous)
{
	if (!previous || node->device_id != previous->device_id)
		finding(doctor, "firmware", LEVEL_OK, NULL,
			"compute firmware %u, SDMA firmware %u", node->firmware,
			node->sdma_firmware);
	else if (node->firmware != previous->firmware ||
		 node->sdma_firmware != previous->sdma_firmware)
		finding(doctor, "firmware", LEVEL_WARNING,
			"Reinstall the amdgpu firmware files, rebuild the initramfs and reboot.",
			"firmware differs between GPUs: renderD%u has %u and SDMA %u, renderD%u has %u and SDMA %u",
			previous->render_minor, previous->firmware,
			previous->sdma_firmware, node->render_minor,
			node->firmware, node->sdma_firmware);
}

static void check_partition(struct doctor *doctor, const struct node *node,
			    const struct node *previous)
{
	bool whole = node->mode[0] ? !strncmp(node->mode, "SPX", 3)
				   : node->xccs >= 6;

	if (previous && node->xccs == previous->xccs &&
	    (!node->mode[0] || !previous->mode[0] ||
	     !strcmp(node->mode, previous->mode)))
		return;
	finding(doctor, "partition", whole ? LEVEL_OK : LEVEL_NOTE,
		whole ? NULL
		: is_virtual_function(node->device_id)
			? "Each partition counts as a GPU. The host chooses the mode of a virtual function."
			: "Each partition counts as a GPU. For whole GPUs, stop their users and run `sudo amd-smi set --compute-partition SPX`.",
		"partition mode %s: a GPU has %u XCC%s and %u + %u SDMA engines",
		node->mode[0] ? node->mode : "not shown", node->xccs,
		text_plural(node->xccs), node->host_engines,
		node->peer_engines);
}

static void check_other_users(struct doctor *doctor)
{
	DIR *folder = opendir(
		rooted(doctor->root, "/sys/devices/virtual/kfd/kfd/proc").text);
	unsigned int users = 0;
	const char *pid;

	/* This process is listed too, but has no queue. */
	while ((pid = next_entry(folder))) {
		struct path path = path_of(
			"/sys/devices/virtual/kfd/kfd/proc/%s/queues", pid);
		DIR *queues = opendir(rooted(doctor->root, path.text).text);

		if (queues && next_entry(queues)) {
			closedir(queues);
			users++;
		}
	}
	if (users)
		finding(doctor, "other-users", LEVEL_NOTE,
			"An SDMA engine has 8 queues for all processes. If queues are refused, or before you measure, stop those in /sys/class/kfd/kfd/proc.",
			"processes that hold GPU queues now: %u", users);
}

void check_gpus(struct doctor *doctor)
{
	static struct topology topology;
	const struct node *previous = NULL;

	if (!exists(doctor->root, TOPOLOGY_NODES))
		return;
	for (unsigned int i = 0;
	     i < MAX_NODES &&
	     exists(doctor->root, path_of(TOPOLOGY_NODES "/%u", i).text);
	     i++)
		read_node(doctor, i, &topology.nodes[topology.count++]);
	for (unsigned int i = 0; i < topology.count; i++)
		check_node(doctor, i, &topology.nodes[i]);
	check_hidden(doctor, &topology);
	for (unsigned int i = 0; i < topology.count; i++) {
		const struct node *node = &topology.nodes[i];

		if (!node->gpu || node->target != GFX942)
			continue;
		doctor->gfx942_nodes[doctor->gfx942_count++] = i;
		check_firmware(doctor, node, previous);
		check_partition(doctor, node, previous);
		previous = node;
	}
	check_other_users(doctor);
}
