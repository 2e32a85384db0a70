/* Flushing the host data path (HDP), which can hold back the CPU's writes to a
 * PCIe GPU's memory. gpu.h declares the function. */
#include "base/barrier.h"
#include "kfd/gpu.h"

/* Write one last byte and read it back, as ROCr and HIP do on gfx942. That
 * needs no flush register, which a virtual function lacks. */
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
