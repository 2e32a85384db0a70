/* A kernel that uses a pointer which the driver never sees. */
#include <gpu.h>

GPU_KERNEL store(GPU_GLOBAL uint32_t *target, uint32_t value)
{
	*target = value;
}
