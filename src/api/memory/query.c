#include "api/memory/query.h"

#include "api/memory/allocation.h"
#include "api/memory/lazy.h"
#include "api/memory/radix.h"
#include "base/clock.h"
#include "base/error.h"
#include "kfd/numa.h"
#include "kfd/topology.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGEMAP_SWAPPED bit_u64(62)

/* How far past a buffer an address is still taken for an overrun of it. */
#define OVERRUN_REACH KFD_HUGE_PAGE

int kfdrt_check_mapped(uint64_t address, uint64_t size)
{
	KFDRT_NO_CANCEL;
	uint64_t first = align_down(address, KFDRT_PAGE);

	/* With MS_ASYNC it does nothing but look for holes. */
	if (address < KFD_ADDRESS_LIMIT &&
	    size <= KFD_ADDRESS_LIMIT - address &&
	    (!msync((void *)first, address + size - first, MS_ASYNC) ||
	     errno != ENOMEM))
		return 0;
	return kfdrt_fail(-EINVAL,
			  "the %" PRIu64 " bytes at %#" PRIx64
			  " are not all mapped in this process",
			  size, address);
}

int kfdrt_pageable_check(uint64_t address, uint64_t size)
{
	struct kfdrt_space space;
	char words[160];
	int error = size ? kfdrt_check_mapped(address, size) : 0;

	if (error || !size ||
	    !kfdrt_space_find(address, address + size, &space))
		return error;
	kfdrt_describe_address(max_u64(address, space.start), words,
			       sizeof(words));
	return kfdrt_fail(
		-EINVAL, "the %" PRIu64 " bytes at %#" PRIx64 " %s %s", size,
		address, address < space.start ? "run on to" : "start", words);
}

static void describe_buffer(char *text, size_t size, uint64_t address,
			    const struct kfdrt_freed *buffer, const char *tail)
{
	const char *relation = "into";
	uint64_t distance = address - buffer->start;

	if (address >= buffer->end) {
		relation = "past";
		distance = address - buffer->end;
	} else if (address < buffer->start) {
		relation = "before";
		distance = buffer->start - address;
	}
	snprintf(text, size,
		 "%" PRIu64 " bytes %s a %" PRIu64
		 "-byte %s buffer at %#" PRIx64 "%s",
		 distance, relation, buffer->end - buffer->start,
		 kfdrt_kind_name(buffer->kind), buffer->start, tail);
}

static bool describe_live(char *text, size_t size, uint64_t address,
			  const struct kfdrt_region *region)
{
	/* A pool keeps freed allocations in the map, hidden. */
	if (!region || (kfdrt_allocation_of(region)->borrowed &&
			!(region->visible & REGION_SIZE_MASK)))
		return false;
	describe_buffer(
		text, size, address,
		&(struct kfdrt_freed){ .start = region->start,
				       .end = region->end,
				       .kind = region->kind },
		address >= region->end ? ""
		: region->traits & REGION_LAZY
			? " that is lazily registered, and so out of kernels' reach"
		: region->traits & REGION_VIRTUAL
			? " that is a mapping, so check the GPU's access to it"
		: region->traits & REGION_READ_ONLY ? " that is read-only"
						    : "");
	return true;
}

static bool describe_freed(char *text, size_t size, uint64_t address,
			   uint64_t end)
{
	const struct kfdrt_freed *freed = kfdrt_find_freed(address, end);
	char tail[64];

	if (!freed)
		return false;
	snprintf(tail, sizeof(tail), " that was %s %" PRIu64 " ms ago",
		 freed->kind == KFDRT_MEMORY_REGISTERED ? "unregistered"
							: "freed",
		 (kfdrt_roughly_now() - freed->time_ns) / MILLISECOND);
	describe_buffer(text, size, address, freed, tail);
	return true;
}

static const struct kfdrt_region *last_region(uint64_t start, uint64_t end)
{
	const struct kfdrt_region *last = NULL, *next;

	for (; (next = kfdrt_radix_first(start, end)); start = next->end)
		last = next;
	return last;
}

/* A fault gives only the page, so what lies later in it counts too. */
static bool describe_locked(uint64_t address, char *text, size_t size)
{
	uint64_t end =
		address % KFDRT_PAGE ? address + 1 : address + KFDRT_PAGE;

	return describe_live(text, size, address,
			     kfdrt_radix_first(address, address + 1)) ||
	       describe_freed(text, size, address, address + 1) ||
	       describe_freed(text, size, address, end) ||
	       describe_live(text, size, address,
			     kfdrt_radix_first(address, end));
}

static void describe_internal(void *context, const struct kfdrt_bo *object)
{
	struct kfdrt_space *space = context;

	if (object->flags & BO_INTERNAL &&
	    (uintptr_t)object->buffer.address == space->start)
		space->purpose = object->purpose;
}

void kfdrt_describe_address(uint64_t address, char *text, size_t size)
{
	struct kfdrt_space space = { 0 };
	bool described = false, reserved = false;

	if (address < KFD_ADDRESS_LIMIT &&
	    kfdrt_space_find(address, address + 1, &space)) {
		reserved = space.purpose &&
			   !strcmp(space.purpose, SPACE_RESERVATION);
		space.purpose = NULL;
		kfdrt_each_bo(describe_internal, &space);
	}
	if (space.purpose) {
		snprintf(text, size,
			 "%" PRIu64 " bytes into the library's own buffer (%s)",
			 address - space.start, space.purpose);
		return;
	}
	if (address < KFD_ADDRESS_LIMIT) {
		kfdrt_allocations_lock();
		described =
			describe_locked(address, text, size) ||
			(!reserved &&
			 describe_live(
				 text, size, address,
				 last_region(address - min_u64(address,
							       OVERRUN_REACH),
					     address)));
		kfdrt_allocations_unlock();
	}
	if (!described)
		snprintf(
			text, size,
			reserved
				? "in a part of a reservation where nothing is mapped"
				: "in no buffer that the library knows");
}

struct visitor {
	void (*visit)(void *context, uint64_t start, uint64_t size, int gpu,
		      const char *kind);
	void *context;
};

static int visit_allocation(struct kfdrt_allocation *allocation, void *context)
{
	const struct visitor *visitor = context;
	const struct kfdrt_region *region = &allocation->region;

	visitor->visit(visitor->context, region->start,
		       region->end - region->start, region->owner,
		       allocation->code ? "code"
					: kfdrt_kind_name(region->kind));
	return 0;
}

static void visit_object(void *context, const struct kfdrt_bo *object)
{
	const struct visitor *visitor = context;

	if (object->flags & BO_INTERNAL)
		visitor->visit(
			visitor->context, (uintptr_t)object->buffer.address,
			object->buffer.size,
			object->flags & BUFFER_DEVICE ? object->gpu->index
						      : KFDRT_HOST,
			object->purpose);
}

void kfdrt_each_range(void (*visit)(void *context, uint64_t start,
				    uint64_t size, int gpu, const char *kind),
		      void *context)
{
	struct visitor visitor = { visit, context };

	kfdrt_allocations_lock();
	kfdrt_each_allocation(visit_allocation, &visitor);
	kfdrt_allocations_unlock();
	kfdrt_each_bo(visit_object, &visitor);
}

static struct kfdrt_pointer_info look_up(const void *pointer)
{
	struct kfdrt_pointer_info info = {
		.kind = KFDRT_MEMORY_PAGEABLE,
		.device = KFDRT_NOWHERE,
		.cpu_access = 1,
	};
	const struct kfdrt_region *region;

	if (!kfdrt_open_gpus())
		return info;
	kfdrt_allocations_lock();
	region = kfdrt_region_find((uintptr_t)pointer);
	if (region) {
		const struct kfdrt_allocation *allocation =
			kfdrt_allocation_of(region);

		info.base = (void *)region->start;
		info.size = region->end - region->start;
		info.mapped_bytes =
			allocation->lazy
				? kfdrt_lazy_mapped_bytes(allocation->lazy)
				: info.size;
		info.id = allocation->id;
		info.devices = region->mapped;
		info.kind = region->kind;
		info.flags = allocation->flags;
		info.device = allocation->device;
		info.cpu_access = !!(region->traits & REGION_CPU);
	} else if (kfdrt_kfd_xnack()) {
		info.devices = kfdrt_open_gpus();
	}
	kfdrt_allocations_unlock();
	return info;
}

int kfdrt_pointer_info(const void *pointer, struct kfdrt_pointer_info *info,
		       size_t info_size)
{
	struct kfdrt_pointer_info ours = look_up(pointer);

	if (!info || !info_size)
		return kfdrt_fail(-EINVAL, "info is NULL, or info_size is 0");
	kfdrt_copy_out(info, info_size, &ours, sizeof(ours));
	return 0;
}

/* Set the tag of what starts at @pointer to *@set, or read it into *@got. */
static int access_tag(const void *pointer, const uint64_t *set, uint64_t *got)
{
	struct kfdrt_allocation *allocation = NULL;

	if (kfdrt_open_gpus()) {
		kfdrt_allocations_lock();
		allocation = kfdrt_allocation_of(
			kfdrt_region_find((uintptr_t)pointer));
		if (allocation &&
		    (allocation->region.start != (uintptr_t)pointer ||
		     allocation->code || allocation->mapping))
			allocation = NULL;
		else if (allocation && set)
			allocation->tag = *set;
		else if (allocation)
			*got = allocation->tag;
		kfdrt_allocations_unlock();
	}
	return allocation
		       ? 0
		       : kfdrt_fail(
				 -ENOENT,
				 "no allocation or registration starts at %p",
				 pointer);
}

int kfdrt_pointer_set_tag(const void *pointer, uint64_t tag)
{
	return access_tag(pointer, &tag, NULL);
}

int kfdrt_pointer_tag(const void *pointer, uint64_t *tag)
{
	return tag ? access_tag(pointer, NULL, tag)
		   : kfdrt_fail(-EINVAL, "tag is NULL");
}

/* Whether a page has migrated to VRAM. Such a page has a swap entry, yet counts
 * as resident. */
static bool is_in_vram(const void *pointer)
{
	KFDRT_NO_CANCEL;
	uint64_t page = (uintptr_t)pointer / KFDRT_PAGE, entry = 0;
	int fd = open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC);
	unsigned char resident = 0;

	if (fd < 0)
		return false;
	if (pread(fd, &entry, sizeof(entry), page * sizeof(entry)) > 0 &&
	    entry & PAGEMAP_SWAPPED)
		mincore((void *)(page * KFDRT_PAGE), 1, &resident);
	close(fd);
	return resident & 1;
}

/* A fault takes a page to the preferred GPU, or else to the one that
 * faulted. */
static int fault_target(const struct kfdrt_range_info *range)
{
	uint64_t gpus = kfdrt_open_gpus();

	if (range->preferred >= 0)
		return range->preferred;
	return gpus & (gpus - 1) ? KFDRT_NOWHERE : __builtin_ctzll(gpus);
}

/*
 * A page that the CPU lacks is untouched, swapped out, or in a discrete GPU's
 * memory. KFD tells only where it was last sent, and not where a fault took it.
 */
static int locate_absent(const void *pointer, int *location)
{
	struct kfdrt_range_info range;
	int error = kfdrt_range_info(pointer, 1, &range, sizeof(range));

	if (!error && range.last_prefetch >= 0 &&
	    !kfdrt_gpu_at(range.last_prefetch)->integrated)
		*location = range.last_prefetch;
	else if (!error && kfdrt_kfd_xnack() && is_in_vram(pointer))
		*location = fault_target(&range);
	return error;
}

int kfdrt_pointer_location(const void *pointer, int *location, int *numa_node)
{
	struct kfdrt_pointer_info info = look_up(pointer);
	int where = KFDRT_HOST, node = -1;
	int error = 0;

	if (info.kind == KFDRT_MEMORY_DEVICE) {
		const struct kfdrt_gpu *gpu = kfdrt_gpu_at(info.device);

		where = info.device;
		node = gpu->integrated ? gpu->node->numa_node : -1;
	} else {
		if (!info.base)
			error = kfdrt_check_mapped((uintptr_t)pointer, 1);
		if (!error && !info.base && kfdrt_open_gpus())
			error = kfdrt_pageable_check((uintptr_t)pointer, 1);
		node = kfdrt_numa_node_of((uintptr_t)pointer);
		if (!error && node < 0 &&
		    (info.kind == KFDRT_MEMORY_MANAGED ||
		     (!info.base && info.devices)))
			error = locate_absent(pointer, &where);
	}
	if (location)
		*location = error ? KFDRT_NOWHERE : where;
	if (numa_node)
		*numa_node = error ? -1 : node;
	return error;
}
