/* The host data path, which holds CPU writes to a PCIe GPU's memory until it is
 * flushed. gpu.h declares these functions. */
#include "base/barrier.h"
#include "base/fork.h"
#include "base/lock.h"
#include "base/util.h"
#include "kfd/gpu.h"
#include "kfd/inventory.h"
#include "kfd/ioctl.h"
#include "kfd/space.h"

#include <stdatomic.h>
#include <sys/mman.h>

static KFDRT_PER_PROCESS pthread_mutex_t lock;

/* Each GPU's flush register is mapped on first need, and for good. */
static KFDRT_PER_PROCESS _Atomic uint64_t tried;
static uint32_t *registers[KFD_MAX_GPUS];

/* A virtual function has no such page. */
static uint32_t *map_register(const struct kfdrt_gpu *gpu)
{
	struct kfd_alloc args = {
		.size = KFDRT_PAGE,
		.gpu_id = gpu->gpu_id,
		.flags = KFD_MEMORY_MMIO_REMAP | KFD_MEMORY_WRITABLE |
			 KFD_MEMORY_COHERENT,
	};
	struct kfdrt_space *space;

	if (kfdrt_space_reserve(KFDRT_PAGE, 0, 0, "the flush register", &space))
		return NULL;
	args.va_addr = space->start;
	if (!kfdrt_ioctl(KFD_ALLOC_MEMORY_OF_GPU, &args)) {
		struct kfd_free release = { .handle = args.handle };
		void *page =
			mmap((void *)space->start, KFDRT_PAGE,
			     PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED,
			     kfdrt_kfd_fd(), (off_t)args.mmap_offset);

		if (page != MAP_FAILED)
			return page;
		kfdrt_ioctl_release(KFD_FREE_MEMORY_OF_GPU, &release);
	}
	kfdrt_space_release(space);
	return NULL;
}

static uint32_t *flush_register(const struct kfdrt_gpu *gpu)
{
	uint64_t bit = bit_u64(gpu->index);

	if (unlikely(!(tried & bit))) {
		kfdrt_lock(&lock, LOCK_HDP);
		if (!(tried & bit))
			registers[gpu->index] = map_register(gpu);
		tried |= bit;
		kfdrt_unlock(&lock);
	}
	return registers[gpu->index];
}

bool kfdrt_gpu_cpu_writable(struct kfdrt_gpu *gpu)
{
	/* The register is mapped now, so that a flush needs no system call. */
	if (gpu->large_bar && !gpu->host_coherent)
		flush_register(gpu);
	return gpu->large_bar;
}

/*
 * ROCr and HIP rely on reading back a last write; Linux writes the register.
 * This does both, or only the first where there is no register. It never reads
 * the register, which Linux avoids too, as that troubles some platforms.
 */
void kfdrt_gpu_flush_writes(struct kfdrt_gpu *gpu, void *spare)
{
	volatile uint8_t *last = spare;
	uint32_t *flush;

	/* Write-combined data leaves the CPU before the flush does. */
	kfdrt_store_fence();
	if (gpu->host_coherent)
		return;
	flush = flush_register(gpu);
	if (flush)
		kfdrt_mmio_write(flush, 1);
	kfdrt_mmio_write(last, 0);
	/* The writes are posted; the read returns after them. */
	kfdrt_full_fence();
	(void)kfdrt_mmio_read(last);
}
