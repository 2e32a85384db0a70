#include "memory.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>

#define MAX_RAM_REGIONS 64

static struct ram_region {
	uint64_t address, size;
	uint8_t *host;
} guest_ram[MAX_RAM_REGIONS];
static pthread_mutex_t ram_lock = PTHREAD_MUTEX_INITIALIZER;

int memory_add_guest_ram(uint64_t address, uint64_t size, int file,
			 uint64_t offset)
{
	void *host = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file,
			  (off_t)offset);
	int error = ENOSPC;

	if (host == MAP_FAILED)
		return errno;
	pthread_mutex_lock(&ram_lock);
	for (size_t i = 0; error && i < MAX_RAM_REGIONS; i++) {
		if (guest_ram[i].size)
			continue;
		guest_ram[i] = (struct ram_region){ address, size, host };
		error = 0;
	}
	pthread_mutex_unlock(&ram_lock);
	if (error)
		munmap(host, size);
	return error;
}

/* Keep the host's mapping, because a TLB may still point into it. */
void memory_remove_guest_ram(uint64_t address, uint64_t size)
{
	pthread_mutex_lock(&ram_lock);
	for (size_t i = 0; i < MAX_RAM_REGIONS; i++)
		if (guest_ram[i].address - address < size)
			guest_ram[i].size = 0;
	pthread_mutex_unlock(&ram_lock);
}

static void *within(uint8_t *start, uint64_t length, uint64_t offset,
		    uint64_t size)
{
	return offset < length && size <= length - offset ? start + offset
							  : NULL;
}

void *memory_on_bus(const struct package *package, uint64_t address,
		    uint64_t size)
{
	void *host = NULL;

	pthread_mutex_lock(&ram_lock);
	for (size_t i = 0; !host && i < MAX_RAM_REGIONS; i++)
		host = within(guest_ram[i].host, guest_ram[i].size,
			      address - guest_ram[i].address, size);
	pthread_mutex_unlock(&ram_lock);

	if (!host && package->doorbell_bar)
		host = within(package->doorbells, DOORBELL_BAR_SIZE,
			      address - package->doorbell_bar, size);
	for (unsigned i = 0; !host && i < package->options->packages; i++) {
		const struct package *peer = &package->siblings[i];

		if (peer->vram_bar)
			host = within(peer->vram,
				      min_u64(peer->vram_size,
					      package_bar_size(peer)),
				      address - peer->vram_bar, size);
	}
	return host;
}

static void *in_vram(const struct package *package, uint64_t address,
		     uint64_t size)
{
	if (package->options->hive) {
		if (address / HIVE_SEGMENT >= package->options->packages)
			return NULL;
		package = &package->siblings[address / HIVE_SEGMENT];
		address %= HIVE_SEGMENT;
	}
	return within(package->vram, package->vram_size, address, size);
}

void *memory_physical(const struct package *package, uint64_t entry,
		      uint64_t address, uint64_t size)
{
	return entry & PTE_SYSTEM ? memory_on_bus(package, address, size)
				  : in_vram(package, address, size);
}

/* The GART is one flat table. An APU, having no VRAM, keeps it in RAM. */
static void *in_gart(const struct package *package, uint64_t address,
		     uint64_t size)
{
	uint64_t root = register_pair(
		package, GFX_HUB + VM_CONTEXT0_PAGE_TABLE_BASE_ADDR);
	uint64_t first = register_pair(
		package, GFX_HUB + VM_CONTEXT0_PAGE_TABLE_START_ADDR);
	uint64_t last = register_pair(
		package, GFX_HUB + VM_CONTEXT0_PAGE_TABLE_END_ADDR);
	uint64_t page = address / PAGE, offset = address % PAGE;

	if (page < first || page > last || size > PAGE - offset)
		return NULL;

	const uint64_t *slot = memory_physical(
		package, package->vram_size ? root : PTE_SYSTEM,
		(root & PTE_ADDRESS) + sizeof(*slot) * (page - first),
		sizeof(*slot));
	uint64_t entry = slot ? __atomic_load_n(slot, __ATOMIC_ACQUIRE) : 0;

	if (!(entry & PTE_VALID))
		return NULL;
	return memory_physical(package, entry, (entry & PTE_ADDRESS) + offset,
			       size);
}

void *memory_kernel(const struct package *package, uint64_t address,
		    uint64_t size)
{
	void *host = in_vram(package, address - FRAME_BUFFER_BASE, size);

	return host ? host : in_gart(package, address, size);
}

static void *reach(struct package *package, uint64_t address, uint64_t size)
{
	void *host = memory_kernel(package, address, size);

	if (!host)
		package_complain(package,
				 "the kernel's GPU address %#" PRIx64
				 " leads nowhere",
				 address);
	return host;
}

uint32_t memory_load32(struct package *package, uint64_t address)
{
	const uint32_t *host = reach(package, address & ~3ull, sizeof(*host));

	return host ? __atomic_load_n(host, __ATOMIC_ACQUIRE) : 0;
}

uint64_t memory_load64(struct package *package, uint64_t address)
{
	return join(memory_load32(package, address),
		    memory_load32(package, address + 4));
}

void memory_store32(struct package *package, uint64_t address, uint32_t value)
{
	uint32_t *host = reach(package, address & ~3ull, sizeof(*host));

	if (host)
		__atomic_store_n(host, value, __ATOMIC_RELEASE);
}

/*
 * An aligned store must be atomic, since the GPU's thread may be reading it as
 * a page-table entry.
 */
void memory_store64(struct package *package, uint64_t address, uint64_t value)
{
	if (address % sizeof(value)) {
		memory_store32(package, address, value);
		memory_store32(package, address + 4, value >> 32);
		return;
	}

	uint64_t *host = reach(package, address, sizeof(*host));

	if (host)
		__atomic_store_n(host, value, __ATOMIC_RELEASE);
}

/* Cut *@size down to the bytes that follow the returned pointer. */
static uint8_t *span(struct package *package, uint64_t address, uint64_t *size)
{
	uint64_t found = min_u64(*size, PAGE - address % PAGE);
	uint8_t *host = reach(package, address, found);

	while (host && found < *size &&
	       memory_kernel(package, address + found, 1) == host + found)
		found = min_u64(*size, found + PAGE);
	*size = found;
	return host;
}

void memory_copy(struct package *package, uint64_t to, uint64_t from,
		 uint64_t size)
{
	for (uint64_t done = 0, part; done < size; done += part) {
		part = min_u64(size - done, PAGE - (from + done) % PAGE);

		const uint8_t *source = reach(package, from + done, part);
		uint8_t *target = span(package, to + done, &part);

		if (!source || !target)
			return;
		memmove(target, source, part);
	}
}

/*
 * The driver clears all VRAM that is freed. Punch a hole instead, so that the
 * file stays sparse.
 */
static bool punch_hole(const struct package *package, uint8_t *host,
		       uint64_t size)
{
	return memory_is_local(package, host) &&
	       !(((uintptr_t)host | size) % PAGE) &&
	       !madvise(host, size, MADV_REMOVE);
}

void memory_fill(struct package *package, uint64_t to, uint8_t value,
		 uint64_t size)
{
	for (uint64_t done = 0, part; done < size; done += part) {
		part = size - done;

		uint8_t *target = span(package, to + done, &part);

		if (!target)
			return;
		if (value || !punch_hole(package, target, part))
			memset(target, value, part);
	}
}
