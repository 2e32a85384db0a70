#include "kfd/trap.h"

#include "kfd/ioctl.h"

int kfdrt_trap_handler_set(const struct kfdrt_gpu *gpu, uint64_t address)
{
	struct kfd_trap_handler args = { .tba_addr = address,
					 .gpu_id = gpu->gpu_id };
	int error = kfdrt_ioctl(KFD_SET_TRAP_HANDLER, &args);

	return error ? kfdrt_ioctl_fail(error, KFD_SET_TRAP_HANDLER,
					"on GPU %d", gpu->index)
		     : 0;
}

void kfdrt_trap_handler_clear(const struct kfdrt_gpu *gpu)
{
	struct kfd_trap_handler args = { .gpu_id = gpu->gpu_id };

	kfdrt_ioctl_release(KFD_SET_TRAP_HANDLER, &args);
}
