#include "interrupts.h"

#include "gpu/gpu.h"
#include "memory.h"

#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

#define VECTOR_BYTES 32u
#define VECTOR_FROM_MM_HUB (1u << 31)

#define RB_ENABLE (1u << 0)
#define RB_BYTES(cntl) (4ull << FIELD(cntl, 1, 5))
#define RB_MC_SPACE(cntl) FIELD(cntl, 28, 3)
#define RB_OVERFLOW_CLEAR (1u << 31)
#define MC_SPACE_GPU 4
#define WPTR_OVERFLOW 1u
#define DOORBELL_ENABLE (1u << 28)

static void *reach(const struct package *package, uint64_t address,
		   uint64_t size)
{
	if (RB_MC_SPACE(package->registers[IH_RB_CNTL]) == MC_SPACE_GPU)
		return memory_kernel(package, address, size);
	return memory_on_bus(package, address, size);
}

/* The driver reads the write pointer's copy in memory. */
static void set_write_pointer(struct package *package, uint32_t value)
{
	_Atomic uint32_t *registers = package->registers;
	uint32_t *copy = reach(package,
			       join(registers[IH_RB_WPTR_ADDR_LO] & ~3u,
				    registers[IH_RB_WPTR_ADDR_HI]),
			       sizeof(*copy));

	registers[IH_RB_WPTR] = value;
	if (copy)
		__atomic_store_n(copy, value, __ATOMIC_SEQ_CST);
}

static void post(struct package *package, const struct interrupt *vector)
{
	_Atomic uint32_t *registers = package->registers;
	uint32_t control = registers[IH_RB_CNTL], write = registers[IH_RB_WPTR];
	uint32_t at = write & ~(VECTOR_BYTES - 1);
	uint32_t next = (at + VECTOR_BYTES) % RB_BYTES(control);
	uint64_t now = gpu_clock();
	const uint32_t words[VECTOR_BYTES / 4] = {
		vector->client | vector->source << 8 | vector->ring << 16 |
			vector->vmid << 24 |
			(vector->client == IH_CLIENT_VMC ? VECTOR_FROM_MM_HUB
							 : 0),
		now,
		FIELD(now, 32, 16),
		vector->pasid | vector->node << 16,
		vector->data[0],
		vector->data[1],
		vector->data[2],
	};

	if (!(control & RB_ENABLE))
		return;

	void *slot =
		reach(package, (register_pair(package, IH_RB_BASE) << 8) + at,
		      sizeof(words));

	if (!slot) {
		package_complain(package, "the interrupt ring leads nowhere");
		return;
	}
	package_trace(package, "interrupt %08x %08x: %08x %08x", words[0],
		      words[3], words[4], words[5]);
	memcpy(slot, words, sizeof(words));
	if (write & WPTR_OVERFLOW || next == registers[IH_RB_RPTR]) {
		next |= WPTR_OVERFLOW;
		/*
		 * The lost entries may include retry faults, so allow all of
		 * those to be sent again.
		 */
		memset(package->ih.retry_cam, 0, sizeof(package->ih.retry_cam));
	}
	set_write_pointer(package, next);
	if (package->ih.msi >= 0)
		eventfd_write(package->ih.msi, 1);
}

void ih_post(struct package *package, struct interrupt vector)
{
	pthread_mutex_lock(&package->ih.lock);
	post(package, &vector);
	pthread_mutex_unlock(&package->ih.lock);
}

/* Return: the CAM's entry that holds @key, or RETRY_CAM_ENTRIES. */
static unsigned search_cam(const struct package *package, uint64_t key)
{
	unsigned index = 0;

	while (index < RETRY_CAM_ENTRIES && package->ih.retry_cam[index] != key)
		index++;
	return index;
}

void ih_post_retry(struct package *package, struct interrupt vector,
		   uint64_t address)
{
	uint64_t key = (uint64_t)vector.pasid << 48 | (address & PTE_ADDRESS) |
		       vector.node << 1 | 1;

	pthread_mutex_lock(&package->ih.lock);
	vector.data[2] = search_cam(package, 0);
	if (vector.data[2] < RETRY_CAM_ENTRIES &&
	    search_cam(package, key) == RETRY_CAM_ENTRIES) {
		package->ih.retry_cam[vector.data[2]] = key;
		post(package, &vector);
	}
	pthread_mutex_unlock(&package->ih.lock);
}

void ih_write(struct package *package, uint32_t number, uint32_t value)
{
	_Atomic uint32_t *registers = package->registers;

	pthread_mutex_lock(&package->ih.lock);
	registers[number] = value;
	if (number == IH_RB_CNTL && value & RB_OVERFLOW_CLEAR &&
	    registers[IH_RB_WPTR] & WPTR_OVERFLOW)
		set_write_pointer(package,
				  registers[IH_RB_WPTR] & ~WPTR_OVERFLOW);
	pthread_mutex_unlock(&package->ih.lock);
}

static bool names(const struct package *package, uint32_t number,
		  uint32_t doorbell)
{
	return package->registers[number] == (DOORBELL_ENABLE | doorbell);
}

bool ih_doorbell(struct package *package, uint32_t doorbell, uint32_t value)
{
	if (names(package, IH_DOORBELL_RPTR, doorbell)) {
		ih_write(package, IH_RB_RPTR, value);
		return true;
	}
	if (!names(package, IH_DOORBELL_RETRY_CAM, doorbell))
		return false;
	pthread_mutex_lock(&package->ih.lock);
	package->ih.retry_cam[value % RETRY_CAM_ENTRIES] = 0;
	pthread_mutex_unlock(&package->ih.lock);
	gpu_kick();
	return true;
}

void ih_set_msi(struct package *package, int msi)
{
	pthread_mutex_lock(&package->ih.lock);
	if (package->ih.msi >= 0)
		close(package->ih.msi);
	package->ih.msi = msi;
	pthread_mutex_unlock(&package->ih.lock);
}

void ih_reset(struct package *package)
{
	pthread_mutex_lock(&package->ih.lock);
	package->registers[IH_RB_CNTL] = 0;
	memset(package->ih.retry_cam, 0, sizeof(package->ih.retry_cam));
	pthread_mutex_unlock(&package->ih.lock);
}
