/* Writing and awaiting one word that others watch. One work-item runs each. */
#include <gpu.h>

#include "kernels/abi.h"

GPU_KERNEL kfdrt_write(struct kfdrt_blit_write_args args)
{
	if (args.adds)
		gpu_system_add(args.address, args.size, args.value);
	else
		gpu_system_store(args.address, args.size, args.value);
}

GPU_FUNCTION bool holds(const struct kfdrt_blit_wait_args *args, uint64_t word)
{
	word &= args->mask;
	switch (args->condition) {
	case KFDRT_BLIT_EQ:
		return word == args->value;
	case KFDRT_BLIT_NE:
		return word != args->value;
	case KFDRT_BLIT_GE:
		return word >= args->value;
	case KFDRT_BLIT_REACHED:
		return (int64_t)(word - args->value) >= 0;
	case KFDRT_BLIT_AND:
		return word & args->value;
	default:
		return ~(word | args->value) & args->mask;
	}
}

GPU_KERNEL kfdrt_wait(struct kfdrt_blit_wait_args args)
{
	for (;;) {
		uint64_t word = gpu_system_load(args.address, args.size);

		if (holds(&args, args.size == 4 ? word << 32 : word))
			return;
		if (args.cancel && gpu_system_load(args.cancel, 4))
			return;
		gpu_pause();
	}
}
