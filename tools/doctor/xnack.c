/*
 * The XNACK mode that a process will get. The library decides it, and is asked
 * with the call that `kfdrt info` uses, so that the two cannot disagree.
 */
#include "doctor/doctor.h"

#include "common/text.h"

#include <kfdrt.h>
#include <stdlib.h>

/* Return: the variables that are set, as ", with HSA_XNACK=1", or "". */
static struct path settings(void)
{
	static const char *const names[] = { "KFDRT_XNACK", "HSA_XNACK" };
	struct path list = { "" };

	for (size_t i = 0; i < COUNT_OF(names); i++) {
		const char *value = getenv(names[i]);

		if (value)
			text_append(list.text, sizeof(list.text), "%s%s=%.20s",
				    list.text[0] ? " and " : ", with ",
				    names[i], value);
	}
	return list;
}

static void report_closed_node(struct doctor *doctor)
{
	finding(doctor, "xnack", LEVEL_NOTE,
		"A page fault could crash the kernel. For XNACK, allow every render node, or hide the other GPUs with a device cgroup.",
		"XNACK stays off, whatever the settings, as /dev/dri/renderD%u does not open",
		doctor->closed_render_minor);
}

void check_xnack(struct doctor *doctor)
{
	struct kfdrt_device_info gpu = { .flags = 0 };

	/* A copy of a machine has no library to ask. */
	if (!doctor->usable_gpus ||
	    (!doctor->root[0] && kfdrt_device_info(0, &gpu, sizeof(gpu))))
		return;
	doctor->xnack = gpu.flags & KFDRT_DEVICE_XNACK;
	if (doctor->xnack)
		finding(doctor, "xnack", LEVEL_OK, NULL,
			"XNACK is on%s: kernels can touch pageable memory",
			settings().text);
	else if (doctor->closed_render_minor)
		report_closed_node(doctor);
	else if (!doctor->root[0])
		finding(doctor, "xnack", LEVEL_NOTE,
			gpu.flags & KFDRT_DEVICE_MANAGED
				? "Copies work either way. Set KFDRT_XNACK=on to let kernels touch pageable memory, and to copy it without staging."
				: "Copies work without it. Managed memory and XNACK need a kernel built with CONFIG_HSA_AMD_SVM.",
			"XNACK is off%s", settings().text);
}

void check_xnack_granted(struct doctor *doctor)
{
	struct kfdrt_device_info gpu;

	if (!kfdrt_device_info(0, &gpu, sizeof(gpu)) &&
	    doctor->xnack != !!(gpu.flags & KFDRT_DEVICE_XNACK))
		finding(doctor, "xnack", LEVEL_WARNING,
			"The kernel needs CONFIG_HSA_AMD_SVM, and every GPU must support the mode; the host decides for a virtual function. Unset HSA_XNACK to keep KFD's own mode.",
			"KFD refused that XNACK mode when the GPU was opened, so XNACK is %s",
			doctor->xnack ? "off" : "on");
}
