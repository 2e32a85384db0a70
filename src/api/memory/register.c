/* Registering the caller's memory. */
#include "api/device/handle.h"
#include "api/memory/allocation.h"
#include "api/memory/lazy.h"
#include "api/memory/query.h"

#include <inttypes.h>

#define REGISTER_FLAGS                                    \
	(KFDRT_REGISTER_LAZY | KFDRT_REGISTER_READ_ONLY | \
	 KFDRT_REGISTER_UNCACHED)

/* A copy of one block maps a whole piece, so lazy ones are smaller. */
#define LAZY_PIECE_BYTES (4 * MIB)
#define LAZY_BUDGET_BYTES (2 * GIB)

#define MAX_PIECES ((uint64_t)1 << 20)

/* Read a caller's struct, which may be older or newer than ours. */
static int read_options(struct kfdrt_register_options *ours,
			const struct kfdrt_register_options *theirs,
			size_t size)
{
	*ours = (struct kfdrt_register_options){ 0 };
	if (!theirs)
		return 0;
	if (size < sizeof(ours->flags) || size > KFDRT_PAGE)
		return kfdrt_fail(-EINVAL,
				  "options_size is %zu; pass the struct's size",
				  size);
	for (size_t i = sizeof(*ours); i < size; i++)
		if (((const char *)theirs)[i])
			return kfdrt_fail(
				-EINVAL,
				"the options use a field that this version lacks");
	memcpy(ours, theirs, min_u64(size, sizeof(*ours)));
	if (ours->reserved)
		return kfdrt_fail(-EINVAL,
				  "the options' reserved field is not 0");
	if ((ours->piece_bytes && ours->piece_bytes < KFDRT_PAGE) ||
	    (ours->budget_bytes && ours->budget_bytes < KFDRT_PAGE))
		return kfdrt_fail(
			-EINVAL,
			"piece_bytes and budget_bytes are each 0 or at least 4096");
	return kfdrt_check_flags(ours->flags, REGISTER_FLAGS);
}

static uint32_t piece_flags(uint32_t flags)
{
	return (flags & KFDRT_REGISTER_READ_ONLY
			? PIECE_READ_ONLY | PIECE_ANY_PAGES
			: 0) |
	       (flags & KFDRT_REGISTER_UNCACHED ? PIECE_UNCACHED : 0);
}

static int back_lazily(struct kfdrt_allocation *allocation,
		       const struct kfdrt_register_options *options)
{
	uint64_t budget = options->budget_bytes ? options->budget_bytes
						: LAZY_BUDGET_BYTES;
	uint64_t piece =
		options->piece_bytes ? options->piece_bytes : LAZY_PIECE_BYTES;

	/* A copy within the region needs two pieces at once. */
	piece = max_u64(min_u64(piece, budget / 2), KFDRT_PAGE);
	piece = bit_u64(63 -
			__builtin_clzll(min_u64(piece, KFD_ADDRESS_LIMIT)));
	return kfdrt_lazy_create(piece, min_u64(budget / piece, MAX_PIECES),
				 piece_flags(options->flags),
				 &allocation->lazy);
}

static int back_now(struct kfdrt_allocation *allocation,
		    const struct kfdrt_register_options *options)
{
	uint64_t piece = min_u64(options->piece_bytes, KFD_ADDRESS_LIMIT);
	struct kfdrt_pin_request request = {
		.start = allocation->region.start,
		.end = allocation->region.end,
		.piece_bytes = piece ? align_down(piece, KFDRT_PAGE)
				     : PIECE_DEFAULT_BYTES,
		.flags = piece_flags(options->flags),
		.progress = options->progress,
		.context = options->context,
	};

	if ((request.end - request.start) / request.piece_bytes > MAX_PIECES)
		return kfdrt_fail(
			-E2BIG,
			"a registration has at most %" PRIu64
			" pieces; raise piece_bytes, or use KFDRT_REGISTER_LAZY",
			MAX_PIECES);
	return kfdrt_pin_take(&allocation->pin, &request);
}

static int check_range(uint64_t start, uint64_t size)
{
	struct kfdrt_space space;
	int error;

	if (!start || !size)
		return kfdrt_fail(-EINVAL, "cannot register %s",
				  start ? "0 bytes" : "NULL");
	if (!kfdrt_open_gpus())
		return kfdrt_fail(-ENODEV,
				  "open a GPU before registering memory");
	error = kfdrt_is_shut() ? kfdrt_fail_shut()
				: kfdrt_check_mapped(start, size);
	if (error || !kfdrt_space_find(start, start + size, &space))
		return error;
	/* To run from the caller's memory into ours is to overrun it. */
	return kfdrt_fail(
		space.purpose && space.start <= start ? -EEXIST : -EINVAL,
		"the %" PRIu64 " bytes at %#" PRIx64 " overlap %s at %#" PRIx64,
		size, start, space.purpose ? space.purpose : "freed memory",
		space.start);
}

int kfdrt_register(void *pointer, size_t size,
		   const struct kfdrt_register_options *options,
		   size_t options_size)
{
	KFDRT_KEEP_OPEN;
	/* The function for progress may hold a cancellation point. */
	KFDRT_NO_CANCEL;
	struct kfdrt_register_options chosen;
	struct kfdrt_allocation *allocation;
	int error = read_options(&chosen, options, options_size);
	bool lazy = chosen.flags & KFDRT_REGISTER_LAZY;

	if (!error)
		error = check_range((uintptr_t)pointer, size);
	if (!error)
		error = kfdrt_allocation_new(KFDRT_MEMORY_REGISTERED,
					     chosen.flags, &allocation);
	if (error)
		return error;
	if (chosen.flags & KFDRT_REGISTER_READ_ONLY)
		allocation->region.traits |= REGION_READ_ONLY;
	if (lazy)
		allocation->region.traits |= REGION_LAZY;

	error = kfdrt_allocation_enter(allocation, (uintptr_t)pointer, size);
	if (!error)
		error = lazy ? back_lazily(allocation, &chosen)
			     : back_now(allocation, &chosen);
	if (error) {
		kfdrt_allocation_destroy(allocation);
		return error;
	}
	kfdrt_gpus_lock_shared();
	kfdrt_allocation_show(allocation, lazy ? 0 : kfdrt_open_gpus());
	kfdrt_gpus_unlock();
	return 0;
}
