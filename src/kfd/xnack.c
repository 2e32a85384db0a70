/*
 * With XNACK on, a page fault opens its range to every GPU that KFD gives the
 * process. When a page of it later moves or is unmapped, Linux 6.12 visits the
 * VM of each, and follows a NULL pointer for one that was never acquired. So
 * XNACK is on only with a VM on every GPU, hidden ones included.
 */
#include "kfd/xnack.h"

#include "base/error.h"
#include "base/fork.h"
#include "base/options.h"
#include "kfd/gpu.h"
#include "kfd/inventory.h"
#include "kfd/ioctl.h"
#include "kfd/sysfs.h"

#include <stdlib.h>
#include <string.h>

static KFDRT_PER_PROCESS atomic_bool in_force;

bool kfdrt_kfd_xnack(void)
{
	return atomic_load_explicit(&in_force, memory_order_relaxed);
}

static int query(bool *on)
{
	struct kfd_xnack_mode args = { .xnack_enabled = -1 };
	int error = kfdrt_ioctl(KFD_SET_XNACK_MODE, &args);

	/* A kernel without SVM refuses the query, and has no XNACK. */
	if (error && error != -EPERM)
		return kfdrt_ioctl_fail(error, KFD_SET_XNACK_MODE,
					"to ask for the mode");
	*on = !error && args.xnack_enabled > 0;
	return 0;
}

/* The mode to ask for. If the option's mode cannot be had, the open fails.
 * HSA_XNACK is only a preference, as it is in ROCm. */
static uint64_t wanted(void)
{
	const char *wish = getenv("HSA_XNACK");

	if (kfdrt_option(OPTION_XNACK) != XNACK_KEEP || !wish)
		return kfdrt_option(OPTION_XNACK);
	if (!strcmp(wish, "1"))
		return XNACK_ON;
	return strcmp(wish, "0") != 0 ? XNACK_KEEP : XNACK_OFF;
}

struct choice {
	bool on;
	/* The GPU whose closed render node forces XNACK off. */
	const struct kfdrt_svm_gpu *obstacle;
};

static int choose(struct choice *choice)
{
	const struct kfdrt_svm_gpu *gpus = NULL;
	size_t count = 0;
	int error = 0;

	*choice = (struct choice){ .on = wanted() == XNACK_ON };
	if (wanted() == XNACK_KEEP)
		error = query(&choice->on);
	if (!error && choice->on)
		error = kfdrt_inventory_svm_gpus(&gpus, &count);
	for (size_t i = 0; !error && choice->on && i < count; i++)
		if (gpus[i].open_error)
			*choice = (struct choice){ .obstacle = &gpus[i] };
	return error;
}

int kfdrt_xnack_predict(bool *on)
{
	struct choice choice = { .on = kfdrt_kfd_xnack() };
	int error = kfdrt_open_gpus() ? 0 : choose(&choice);

	/* A kernel without SVM refuses even to be asked for the mode. */
	*on = choice.on &&
	      (kfdrt_open_gpus() ||
	       kfdrt_ioctl(KFD_SET_XNACK_MODE,
			   &(struct kfd_xnack_mode){ -1 }) != -EPERM);
	return error;
}

/* *@on is the mode to ask for, and then the one that KFD has. */
static int request(bool *on, bool demanded)
{
	struct kfd_xnack_mode args = { .xnack_enabled = *on };
	const bool asked = *on;
	const char *word = asked ? "on" : "off";
	int refusal = kfdrt_ioctl(KFD_SET_XNACK_MODE, &args);
	int error = query(on);

	if (error || !demanded || *on == asked)
		return error;
	if (!refusal)
		return kfdrt_fail(-ENOTSUP, "KFD did not turn XNACK %s", word);
	error = kfdrt_ioctl_fail(refusal, KFD_SET_XNACK_MODE,
				 "to turn XNACK %s", word);
	if (refusal != -EPERM)
		return error;
	return kfdrt_advise_fail(
		-ENOTSUP,
		"every GPU that the process can see has to support it, and so does the kernel");
}

int kfdrt_xnack_settle(void)
{
	bool demanded = kfdrt_option(OPTION_XNACK) != XNACK_KEEP;
	struct choice choice;
	int error = choose(&choice);

	if (error)
		return error;
	if (choice.obstacle && demanded)
		return kfdrt_fail(
			-ENOTSUP,
			"XNACK would crash the kernel, as KFD gives this process a GPU whose render node does not open: " KFD_RENDER_PATH
			": %s; allow that node, or hide the GPU with a device cgroup",
			choice.obstacle->render_minor,
			kfdrt_errno_text(choice.obstacle->open_error).text);
	if (choice.obstacle || wanted() != XNACK_KEEP)
		error = request(&choice.on, demanded || choice.obstacle);
	if (!error && choice.on)
		error = kfdrt_acquire_all_gpus();
	if (!error)
		in_force = choice.on;
	return error;
}
