#include "selftest/probe.h"

#include "common/options.h"
#include "common/text.h"
#include "selftest/kernels.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

__asm__(".pushsection .rodata\n"
	".balign 8\n"
	".globl selftest_hsaco, selftest_hsaco_end\n"
	".hidden selftest_hsaco, selftest_hsaco_end\n"
	"selftest_hsaco:\n"
	".incbin \"" SELFTEST_HSACO "\"\n"
	"selftest_hsaco_end:\n"
	".popsection\n");

extern const char selftest_hsaco[], selftest_hsaco_end[];

#define FORMAT_INTO(buffer, format)                                   \
	do {                                                          \
		va_list arguments;                                    \
		va_start(arguments, format);                          \
		vsnprintf(buffer, sizeof(buffer), format, arguments); \
		va_end(arguments);                                    \
	} while (0)

void probe_fail(struct probe *probe, enum failure failure, const char *format,
		...)
{
	struct outcome *outcome = probe->outcome;

	FORMAT_INTO(outcome->message, format);
	outcome->failure = failure;
	/* Release nothing, since that may hang on a hung GPU. */
	_exit(EXIT_SUCCESS);
}

static void finish(struct probe *probe, enum status status)
{
	gate_join();
	if (probe->device) {
		if (!probe->outcome->counts.doorbells)
			probe->outcome->counts = probe_counters(probe, NULL);
		probe_step(probe, "closing the GPU");
		probe_enter(probe, "kfdrt_close");
		kfdrt_close(probe->device);
	}
	probe->outcome->call[0] = '\0';
	probe_step(probe, "exiting");
	probe->outcome->status = status;
}

void probe_skip(struct probe *probe, const char *format, ...)
{
	FORMAT_INTO(probe->outcome->detail, format);
	finish(probe, STATUS_SKIP);
	exit(EXIT_SUCCESS);
}

void probe_step(struct probe *probe, const char *format, ...)
{
	FORMAT_INTO(probe->outcome->step, format);
}

void probe_detail(struct probe *probe, const char *format, ...)
{
	char *detail = probe->outcome->detail;
	char text[sizeof(probe->outcome->detail)];

	FORMAT_INTO(text, format);
	text_append(detail, sizeof(text), "%s%s", detail[0] ? "; " : "", text);
}

void probe_enter(struct probe *probe, const char *call)
{
	snprintf(probe->outcome->call, sizeof(probe->outcome->call), "%.*s",
		 (int)strcspn(call, "("), call);
}

/*
 * Cut the dump's path from the message, since it is printed separately. A trip
 * of the watchdog counts as a timeout.
 */
static _Noreturn void fail_call(struct probe *probe, int error)
{
	const char *text = kfdrt_last_error();
	const char *end = strstr(text, "; dumped to ");

	probe->outcome->error =
		error == -EIO && strstr(text, "watchdog") ? -ETIMEDOUT : error;
	probe_fail(probe, FAILED_CALL, "%s: %.*s", probe->outcome->call,
		   (int)(end ? (size_t)(end - text) : strlen(text)), text);
}

void probe_leave(struct probe *probe, int result, bool optional)
{
	if (result == -ENOTSUP && optional)
		probe_skip(probe, "%s", kfdrt_last_error());
	if (result)
		fail_call(probe, result);
	probe->outcome->call[0] = '\0';
}

void probe_open(struct probe *probe, uint32_t stream_flags)
{
	int gpu = probe->trial->gpu;

	probe_step(probe, "opening GPU %d", gpu);
	TRY(probe, kfdrt_open(gpu, &probe->device));
	TRY(probe, kfdrt_device_info(gpu, &probe->info, sizeof(probe->info)));
	probe->sdma = probe_engines(probe) ? ON_SDMA : ON_SHADER;
	if (probe->trial->rung->needs & CAN_SDMA && probe->sdma != ON_SDMA)
		probe_skip(probe, "no SDMA engine is left");
	probe_step(probe, "creating a stream");
	/* A rung makes only the queues that it tests. */
	stream_flags |= KFDRT_STREAM_LAZY;
	TRY_IF_SUPPORTED(probe, kfdrt_stream_create(probe->device, stream_flags,
						    &probe->stream));
	probe_step(probe, "setting up");
}

void probe_wait(struct probe *probe)
{
	uint64_t timeout_ns = (uint64_t)(probe->trial->settings->timeout * 1e9);

	TRY(probe, kfdrt_stream_wait(probe->stream, timeout_ns));
}

struct kfdrt_counters probe_counters(struct probe *probe,
				     const struct kfdrt_counters *since)
{
	struct kfdrt_counters now;

	TRY(probe, kfdrt_read_counters(&now, sizeof(now)));
	if (!since)
		return now;
	return (struct kfdrt_counters){
		.ioctls = now.ioctls - since->ioctls,
		.doorbells = now.doorbells - since->doorbells,
		.dispatches = now.dispatches - since->dispatches,
		.sdma_packets = now.sdma_packets - since->sdma_packets,
		.gpu_waits = now.gpu_waits - since->gpu_waits,
		.cpu_copies = now.cpu_copies - since->cpu_copies,
		.staged_bytes = now.staged_bytes - since->staged_bytes,
		.interrupts = now.interrupts - since->interrupts,
	};
}

bool probe_falls_back(struct probe *probe)
{
	const char *option = probe->trial->rung->fallback;

	if (!option || !option_value(option))
		return false;
	probe_detail(probe, "the fallback, as %s is on",
		     option_variable(option).name);
	return true;
}

kfdrt_kernel *probe_kernel(struct probe *probe, const char *name)
{
	size_t size = (uintptr_t)selftest_hsaco_end - (uintptr_t)selftest_hsaco;
	kfdrt_kernel *kernel;

	if (!probe->module)
		TRY(probe, kfdrt_module_load(probe->device, selftest_hsaco,
					     size, &probe->module));
	TRY(probe, kfdrt_module_kernel(probe->module, name, &kernel));
	return kernel;
}

void probe_launch(struct probe *probe, const char *name, uint32_t groups,
		  const void *first, const void *second)
{
	kfdrt_kernel *kernel = probe_kernel(probe, name);
	void *const arguments[] = { &first, &second };
	const struct kfdrt_launch launch = {
		.groups = { groups },
		.group_size = { KERNEL_LANES },
		.arguments = arguments,
	};

	TRY(probe, kfdrt_launch(probe->stream, kernel, &launch));
}

uint32_t probe_engines(const struct probe *probe)
{
	uint32_t count =
		probe->info.sdma_host_engines + probe->info.sdma_peer_engines;

	return (((uint64_t)1 << count) - 1) & ~option_value("sdma_exclude");
}

void probe_set_number(struct probe *probe, const char *option, uint64_t value)
{
	char text[24];

	snprintf(text, sizeof(text), "%" PRIu64, value);
	TRY(probe, kfdrt_set_option(option, text));
}

static void apply_options(struct probe *probe)
{
	const struct cure *cure = &probe->trial->cure;
	struct kfdrt_option_info option;

	probe_step(probe, "reading the library's options");
	/* A rung named after an engine must run on that engine. */
	TRY(probe, kfdrt_set_option("engine", "auto"));
	if (probe->trial->settings->safe)
		TRY(probe, kfdrt_set_option("safe", "on"));
	for (size_t i = 0;
	     i < 64 && !kfdrt_option_info(i, &option, sizeof(option)); i++)
		if (cure->switches >> i & 1)
			TRY(probe,
			    kfdrt_set_option(option.name, option.safe_value));
	probe_set_number(probe, "sdma_exclude",
			 option_value("sdma_exclude") | cure->engines);
	TRY(probe, kfdrt_set_option("dump", probe->outcome->dump));
	/* The watchdog ends the calls that wait but take no timeout. */
	probe_set_number(probe, "watchdog_ms",
			 (uint64_t)(2000 * probe->trial->settings->timeout) +
				 1);
}

int probe_run(const struct trial *trial, struct outcome *outcome)
{
	struct probe probe = { .trial = trial,
			       .outcome = outcome,
			       .random = trial->seed };

	apply_options(&probe);
	trial->rung->run(&probe);
	finish(&probe, STATUS_PASS);
	return EXIT_SUCCESS;
}
