/* Checks that there is a GPU at all, and that amdgpu has taken it. */
#include "doctor/doctor.h"

#include "common/text.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#define PCI_CLASS_DISPLAY 0x03
#define PCI_CLASS_ACCELERATOR 0x12

/* Module parameters, each with the value that is worth a warning. */
static const struct parameter {
	const char *name;
	int64_t value;
	const char *effect;
} parameters[] = {
	{ "cwsr_enable", 0, "a running kernel cannot be preempted" },
	{ "sched_policy", 1, "queues past the hardware's slots are refused" },
	{ "sched_policy", 2, "the hardware scheduler is off" },
	{ "gpu_recovery", 0, "a hung GPU stays hung until a reboot" },
	{ "halt_if_hws_hang", 1, "a hung scheduler is never reset" },
};

static bool is_gpu(const struct doctor *doctor, const char *slot)
{
	int64_t vendor = read_number(
		doctor->root, path_of(PCI_DEVICES "/%s/vendor", slot).text, 0);
	int64_t class = read_number(
		doctor->root, path_of(PCI_DEVICES "/%s/class", slot).text, 0);

	return vendor == PCI_VENDOR_ATI &&
	       (class >> 16 == PCI_CLASS_DISPLAY ||
		class >> 16 == PCI_CLASS_ACCELERATOR);
}

/* Whether a parameter whose name ends in @key lists amdgpu. */
static bool names_amdgpu(const char *line, const char *key)
{
	while ((line = strstr(line, key))) {
		size_t length = strcspn(line, " ");

		if (memmem(line, length, "amdgpu", strlen("amdgpu")))
			return true;
		line += length;
	}
	return false;
}

static const char *unbound_advice(const struct doctor *doctor)
{
	char line[4096];

	read_text(doctor->root, "/proc/cmdline", line, sizeof(line));
	if (exists(doctor->root, "/sys/module/amdgpu"))
		return "amdgpu is loaded but did not take it, most often for want of firmware files or of a newer kernel. " READ_DMESG;
	if (strstr(line, "nomodeset"))
		return "Take nomodeset off the kernel command line: it keeps amdgpu from loading.";
	if (names_amdgpu(line, "module_blacklist="))
		return "Take amdgpu out of module_blacklist on the kernel command line, and reboot.";
	if (names_amdgpu(line, "blacklist="))
		return "The kernel command line blacklists amdgpu. Run `sudo modprobe amdgpu` after each boot, or take that off.";
	return "Run `sudo modprobe amdgpu`.";
}

static void check_binding(struct doctor *doctor, const char *slot,
			  enum level level)
{
	struct path link = path_of(PCI_DEVICES "/%s/driver", slot);
	char target[PATH_MAX] = "";

	if (readlink(rooted(doctor->root, link.text).text, target,
		     sizeof(target) - 1) < 0)
		finding(doctor, "pci", level, unbound_advice(doctor),
			"the AMD GPU at %s has no driver", slot);
	else if (strcmp(basename(target), "amdgpu") != 0)
		finding(doctor, "pci", level,
			"Unless it is meant for a virtual machine, unbind it and bind amdgpu.",
			"the AMD GPU at %s belongs to the driver %s", slot,
			basename(target));
}

/* Return: how many AMD GPUs are on the bus. */
static unsigned int check_bus(struct doctor *doctor, enum level level)
{
	DIR *folder = opendir(rooted(doctor->root, PCI_DEVICES).text);
	unsigned int count = 0;
	const char *slot;

	while ((slot = next_entry(folder))) {
		if (!is_gpu(doctor, slot))
			continue;
		check_binding(doctor, slot, level);
		count++;
	}
	return count;
}

static void check_parameters(struct doctor *doctor)
{
	for (size_t i = 0; i < COUNT_OF(parameters); i++) {
		const struct parameter *parameter = &parameters[i];
		struct path path = path_of("/sys/module/amdgpu/parameters/%s",
					   parameter->name);

		if (read_number(doctor->root, path.text, -1) ==
		    parameter->value)
			finding(doctor, "module-parameter", LEVEL_WARNING,
				"Unless you are debugging the driver, take it out of /etc/modprobe.d and the kernel command line.",
				"amdgpu.%s is %" PRId64 ": %s", parameter->name,
				parameter->value, parameter->effect);
	}
}

void check_driver(struct doctor *doctor)
{
	bool topology = exists(doctor->root, TOPOLOGY_NODES);
	char release[128], version[64];
	unsigned int gpus;

	if (!read_text(doctor->root, "/proc/sys/kernel/osrelease", release,
		       sizeof(release))) {
		read_text(doctor->root, "/sys/module/amdgpu/version", version,
			  sizeof(version));
		finding(doctor, "kernel", LEVEL_OK, NULL, "Linux %s%s%s",
			release, version[0] ? ", with AMD's amdgpu " : "",
			version);
	}
	gpus = check_bus(doctor, topology ? LEVEL_WARNING : LEVEL_ERROR);
	if (topology)
		check_parameters(doctor);
	else if (!exists(doctor->root, "/sys/devices"))
		finding(doctor, "driver", LEVEL_ERROR,
			"Mount sysfs at /sys; read-only will do.",
			"there is no /sys, where KFD describes its GPUs");
	else if (!gpus)
		finding(doctor, "driver", LEVEL_ERROR,
			"In a virtual machine, pass one through. To try kfdrt without one, run `kfdrt sim -- kfdrt selftest`.",
			"there is no AMD GPU on the PCI bus");
	else if (!doctor->counts[LEVEL_ERROR])
		finding(doctor, "driver", LEVEL_ERROR,
			"The kernel must be built with CONFIG_HSA_AMD, and a container must not hide /sys/devices/virtual/kfd. " READ_DMESG,
			"amdgpu has the GPU, but KFD shows no topology");
}
