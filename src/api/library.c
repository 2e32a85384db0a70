/* The calls that concern the library as a whole. */
#include "api/device/device.h"
#include "base/options.h"

const char *kfdrt_version(void)
{
	return PACKAGE_VERSION;
}

const char *kfdrt_last_error(void)
{
	return kfdrt_error_text();
}

int kfdrt_set_option(const char *name, const char *value)
{
	if (!name || !value)
		return kfdrt_fail_null("the option's name or value");
	return kfdrt_options_set(name, value);
}

int kfdrt_get_option(const char *name, char *value, size_t size)
{
	if (!name || !value)
		return kfdrt_fail_null("the option's name or value");
	return kfdrt_options_get(name, value, size);
}

int kfdrt_option_info(size_t index, struct kfdrt_option_info *info,
		      size_t info_size)
{
	struct kfdrt_option_info found;

	if (!info)
		return kfdrt_fail_null("info");
	if (index >= OPTION_COUNT)
		return kfdrt_fail(-ENOENT, "there are %d options",
				  OPTION_COUNT);
	kfdrt_options_describe(index, &found.name, &found.help,
			       &found.safe_value);
	kfdrt_copy_out(info, info_size, &found, sizeof(found));
	return 0;
}

int kfdrt_read_counters(struct kfdrt_counters *counters, size_t counters_size)
{
	struct kfdrt_queue_counts queues = kfdrt_queue_totals();
	struct kfdrt_counters now = {
		.ioctls = kfdrt_kfd_ioctl_count(),
		.queues = queues.queues,
		.doorbells = queues.doorbells,
		.dispatches = queues.dispatches,
		.sdma_packets = queues.sdma_packets,
		.gpu_waits = queues.waits,
		.cpu_copies = kfdrt_host_counts.cpu_copies,
		.staged_bytes = kfdrt_host_counts.staged_bytes,
		.interrupts = kfdrt_host_counts.interrupts,
		.threads = kfdrt_host_counts.threads,
	};

	if (!counters)
		return kfdrt_fail_null("counters");
	kfdrt_copy_out(counters, counters_size, &now, sizeof(now));
	return 0;
}
