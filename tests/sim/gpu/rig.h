/*
 * The least driver that can put packets before the simulated GPU, by raw ioctls
 * and with nothing of the real one, so that a test can commit any mistake.
 * Every function fails the test if it cannot do its job.
 */
#ifndef KFDRT_TESTS_SIM_GPU_RIG_H
#define KFDRT_TESTS_SIM_GPU_RIG_H

#include "harness/harness.h"

#include <linux/kfd_ioctl.h>

#define PAGE 4096u
#define RING_BYTES 4096u
#define SLOTS (RING_BYTES / 64)
#define ADDRESS(pointer) ((uint64_t)(uintptr_t)(pointer))
#define SPLIT(pointer) \
	(uint32_t)ADDRESS(pointer), (uint32_t)(ADDRESS(pointer) >> 32)

#define MEMORY_UNCACHED (1u << 25)
#define MEMORY_EXECUTABLE (1u << 30)
#define MEMORY_WRITABLE (1u << 31)
#define MEMORY_GTT (KFD_IOC_ALLOC_MEM_FLAGS_GTT | MEMORY_UNCACHED)
#define MEMORY_HOST (MEMORY_GTT | MEMORY_WRITABLE | MEMORY_EXECUTABLE)
#define MEMORY_VRAM                                                      \
	(KFD_IOC_ALLOC_MEM_FLAGS_VRAM | KFD_IOC_ALLOC_MEM_FLAGS_PUBLIC | \
	 MEMORY_WRITABLE)
#define MEMORY_USERPTR (KFD_IOC_ALLOC_MEM_FLAGS_USERPTR | MEMORY_WRITABLE)

struct amd_signal {
	int64_t kind, value;
	uint64_t mailbox;
	uint32_t event_id, reserved;
	uint64_t start, end, unused[2];
};

struct amd_queue {
	uint32_t type, unused0[13];
	uint64_t write_id;
	uint32_t unused1[16];
	uint64_t read_id;
	uint32_t read_id_offset, tmpring_size;
	uint64_t scratch_base;
	uint32_t unused2[7], properties, unused3[2];
	uint64_t inactive_signal;
};

struct queue {
	uint32_t id;
	uint32_t *ring;
	struct amd_queue *pointers; /* An SDMA queue uses just the two ids. */
	uint64_t *doorbell;
	uint64_t written; /* Packets or bytes. */
	uint64_t *error_word;
	uint32_t error_event;
};

/** A fixture: open the first GPU, and capture stderr. */
void rig_open(void);

unsigned rig_xccs(void);
bool rig_is_apu(void);

/** Zeroed memory, at one address for the CPU and the GPU. */
void *rig_alloc(size_t size, uint32_t flags);

/** A page of the second GPU's VRAM, which the CPU cannot reach. */
void *rig_alloc_on_peer(void);

/** Write the HDP flush register and read it back. */
void rig_flush_hdp(void);

void rig_enable_xnack(void);
void rig_set_trap_handler(const void *code);

/** @type is KFD's; @ring_flags are usually MEMORY_HOST. */
struct queue rig_queue(uint32_t type, uint32_t ring_flags);
void rig_destroy_queue(const struct queue *queue);

/** Map the doorbells for the GPU alone. Return: where it finds @queue's. */
void *rig_gpu_doorbell(const struct queue *queue, uint32_t flags);

uint32_t rig_event(uint32_t type);
uint64_t *rig_mailbox(uint32_t event_id);

/** Return: whether the event came. @age may be NULL. */
bool rig_wait_event(uint32_t event_id, uint64_t *age, uint32_t milliseconds);

struct amd_signal *rig_signal(int64_t value);

void rig_sleep(unsigned milliseconds);

/** Wait for as long as a loaded machine could need. */
void rig_await(const void *word64, uint64_t value);
void rig_await_stat(const char *name, uint64_t at_least);

/** Wait for a queue error whose message holds @text. */
void rig_expect_error(const char *text);

/** Wait for the memory event. Return: what it carries. */
struct kfd_hsa_memory_exception_data rig_expect_fault(const void *address);

static inline uint64_t peek(const void *word64)
{
	return __atomic_load_n((const uint64_t *)word64, __ATOMIC_ACQUIRE);
}

static inline void poke(void *word64, uint64_t value)
{
	__atomic_store_n((uint64_t *)word64, value, __ATOMIC_RELEASE);
}

#endif
