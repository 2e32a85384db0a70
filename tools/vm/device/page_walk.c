#include "page_walk.h"

#include "memory.h"

#define PAGE_BITS 12
#define LEVEL_BITS 9
#define BLOCK_BITS (PAGE_BITS + LEVEL_BITS)
#define ADDRESS_BITS 48

#define PDE_ADDRESS 0x0000ffffffffffc0ull
#define PTE_EXECUTABLE (1ull << 4)
#define PTE_READABLE (1ull << 5)
#define PTE_WRITEABLE (1ull << 6)
#define PTE_FRAGMENT(entry) FIELD(entry, 7, 5)
#define PTE_PRT (1ull << 51)
#define PDE_PTE (1ull << 54)
#define PTE_TRANSLATE_FURTHER (1ull << 56)
#define PTE_MTYPE(entry) FIELD(entry, 57, 2)

static bool is_canonical(uint64_t address)
{
	int64_t top = (int64_t)address >> (ADDRESS_BITS - 1);

	return !top || top == -1;
}

/* An entry of 2 MiB is a page unless marked; one above it, only if marked. */
static bool is_page(uint64_t entry, unsigned bits)
{
	if (bits == BLOCK_BITS)
		return !(entry & PTE_TRANSLATE_FURTHER);
	return bits == PAGE_BITS || entry & PDE_PTE;
}

static enum gpu_home home_of(const struct package *package, uint64_t entry,
			     const void *host)
{
	if ((uintptr_t)host - (uintptr_t)package->doorbells < DOORBELL_BAR_SIZE)
		return GPU_HOME_DOORBELLS;
	if (entry & PTE_SYSTEM)
		return GPU_HOME_SYSTEM;
	return memory_is_local(package, host) ? GPU_HOME_LOCAL : GPU_HOME_PEER;
}

/* Return: false if no memory lies behind all of the 2^@bits bytes. */
static bool describe(const struct package *package, uint64_t entry,
		     uint64_t address, uint64_t physical, unsigned bits,
		     struct gpu_range *range)
{
	static const enum gpu_mtype mtypes[] = { GPU_MTYPE_NC, GPU_MTYPE_RW,
						 GPU_MTYPE_CC, GPU_MTYPE_UC };
	uint64_t size = 1ull << bits, offset = address % size;
	void *host = memory_physical(package, entry, physical - offset, size);

	*range = (struct gpu_range){
		.address = address - offset,
		.size = size,
		.host = host,
		.access = (entry & PTE_READABLE ? GPU_READ : 0) |
			  (entry & PTE_WRITEABLE ? GPU_WRITE : 0) |
			  (entry & PTE_EXECUTABLE ? GPU_EXECUTE : 0),
		.mtype = mtypes[PTE_MTYPE(entry)],
		.home = home_of(package, entry, host),
	};
	return host;
}

static enum page_state use_page(const struct package *package, uint64_t entry,
				uint64_t address, unsigned bits,
				struct gpu_range *range)
{
	uint64_t physical = (entry & PTE_ADDRESS) + address % (1ull << bits);
	unsigned fragment = PAGE_BITS + PTE_FRAGMENT(entry);

	/* A fragment may straddle the end of a region of the guest's RAM. */
	if (!(entry & PTE_PRT) &&
	    (describe(package, entry, address, physical,
		      fragment > bits ? fragment : bits, range) ||
	     describe(package, entry, address, physical, PAGE_BITS, range)))
		return PAGE_MAPPED;
	return PAGE_REFUSED;
}

enum page_state page_walk(const struct package *package, uint64_t root,
			  uint64_t address, struct gpu_range *range)
{
	uint64_t entry = root;

	if (!is_canonical(address))
		return PAGE_REFUSED;
	for (unsigned bits = ADDRESS_BITS - LEVEL_BITS; entry & PTE_VALID;
	     bits -= LEVEL_BITS) {
		const uint64_t *slot = memory_physical(
			package, entry,
			(entry & PDE_ADDRESS) +
				sizeof(*slot) *
					FIELD(address, bits, LEVEL_BITS),
			sizeof(*slot));

		if (!slot)
			return PAGE_REFUSED;
		entry = __atomic_load_n(slot, __ATOMIC_ACQUIRE);
		if (entry & PTE_VALID && is_page(entry, bits))
			return use_page(package, entry, address, bits, range);
	}
	return PAGE_ABSENT;
}
