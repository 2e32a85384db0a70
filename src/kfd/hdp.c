/* The host data path, which can hold the CPU's writes to a PCIe GPU's memory
 * back. gpu.h declares the function. */
#include "base/barrier.h"
#include "kfd/gpu.h"

/* As ROCr and HIP do on gfx942, read a last write back. That needs no flush
 * register, which a virtual function lacks. */
void kfdrt_gpu_flush_writes(struct kfdrt_gpu *gpu, void *spare)
{
	volatile uint8_t *last = spare;

	/* Write-combined data leaves the CPU before the last write does. */
	kfdrt_store_fence();
	if (gpu->host_coherent)
		return;
	kfdrt_mmio_write(last, 0);
	/* The writes are posted; the read returns after them. */
	kfdrt_full_fence();
	(void)kfdrt_mmio_read(last);
}
