/*
 * Data stays stale for as long as the gfx942 memory model lets it (LLVM's
 * AMDGPUUsage, "Memory Model GFX942"). A load looks, in turn, at:
 *
 *   vector or scalar   copies of lines, kept until any acquire;
 *   noncoherent        the L2's copies of NC lines. Its RW and CC lines are
 *                      probed by every other writer, so need no copy here;
 *   dirty              this XCC's stores to RW and NC memory;
 *   released           stores of any XCC that had only an agent-scope release;
 *   memory             which is all that the CPU, SDMA, CP and peers see.
 *
 * One vector cache stands for all those of an XCC: any two of its workgroups
 * may share a CU.
 */
#include "cache.h"

#include "../isa/isa.h"
#include "lines.h"

#include <stdlib.h>
#include <string.h>

struct xcc {
	struct lines vector, scalar, noncoherent, dirty;
};

struct xcc_caches {
	struct xcc xccs[GPU_MAX_XCCS];
	struct lines released;
};

bool cache_create(struct gpu *gpu)
{
	if (gpu->caches)
		return true;
	gpu->caches = calloc(1, sizeof(*gpu->caches));
	if (!gpu->caches)
		return false;
	for (unsigned i = 0; i < GPU_MAX_XCCS; i++) {
		struct xcc *xcc = &gpu->caches->xccs[i];

		xcc->vector.capacity = 1024;
		xcc->scalar.capacity = 512;
		xcc->noncoherent.capacity = 4096;
		xcc->dirty.capacity = 4096;
	}
	gpu->caches->released.capacity = 32768;
	return true;
}

void cache_destroy(struct gpu *gpu)
{
	if (!gpu->caches)
		return;
	for (unsigned i = 0; i < GPU_MAX_XCCS; i++) {
		struct xcc *xcc = &gpu->caches->xccs[i];

		lines_free(&xcc->vector);
		lines_free(&xcc->scalar);
		lines_free(&xcc->noncoherent);
		lines_free(&xcc->dirty);
	}
	lines_free(&gpu->caches->released);
	free(gpu->caches);
}

struct drain {
	struct lines *lines;
	uint32_t next;
};

static void drain_rest(void *argument)
{
	struct drain *drain = argument;

	while (drain->next < drain->lines->count) {
		const struct line *line = &drain->lines->pool[drain->next++];

		/*
		 * If the store below faults, drain() resumes at the next line.
		 * So the cursor must be in memory by then.
		 */
		atomic_signal_fence(memory_order_seq_cst);
		line_overlay(line, line->host);
	}
}

/*
 * Write all @lines to memory, but drop any whose page the program has unmapped.
 */
static void drain(struct lines *lines)
{
	struct drain state = { lines, 0 };
	void *vanished;

	while (state.next < lines->count)
		hw_guard(drain_rest, &state, &vanished);
	lines_clear(lines);
}

void cache_write_back(struct gpu *gpu, unsigned xccs)
{
	if (!gpu->caches)
		return;
	/*
	 * The released stores are older than the dirty ones, so they go first.
	 */
	drain(&gpu->caches->released);
	for (unsigned i = 0; i < gpu->config.xccs; i++)
		if (xccs >> i & 1)
			drain(&gpu->caches->xccs[i].dirty);
}

void cache_invalidate(struct gpu *gpu, unsigned xccs, unsigned kinds)
{
	for (unsigned i = 0; gpu->caches && i < gpu->config.xccs; i++) {
		struct xcc *xcc = &gpu->caches->xccs[i];

		if (!(xccs >> i & 1))
			continue;
		if (kinds & CACHE_VECTOR)
			lines_clear(&xcc->vector);
		if (kinds & CACHE_SCALAR)
			lines_clear(&xcc->scalar);
		if (kinds & CACHE_L2)
			lines_clear(&xcc->noncoherent);
	}
}

void cache_acquire(struct gpu *gpu, enum cache_scope scope)
{
	bool l2 = scope == SCOPE_SYSTEM || gpu->config.xccs > 1;

	if (scope != SCOPE_NONE)
		cache_invalidate(gpu, ALL_XCCS,
				 CACHE_VECTOR | CACHE_SCALAR |
					 (l2 ? CACHE_L2 : 0));
}

static void release_to_agent(struct gpu *gpu, unsigned xcc)
{
	struct lines *dirty = &gpu->caches->xccs[xcc].dirty;

	for (uint32_t i = 0; i < dirty->count; i++) {
		const struct line *from = &dirty->pool[i];
		struct line *to = lines_get(&gpu->caches->released, from->host);

		if (!to) {
			cache_write_back(gpu, 1u << xcc);
			return;
		}
		line_overlay(from, to->bytes);
		to->held |= from->held;
	}
	lines_clear(dirty);
}

void cache_release(struct gpu *gpu, enum cache_scope scope)
{
	if (!gpu->caches)
		return;
	if (scope == SCOPE_SYSTEM)
		cache_write_back(gpu, ALL_XCCS);
	else if (scope == SCOPE_AGENT)
		for (unsigned i = 0; i < gpu->config.xccs; i++)
			release_to_agent(gpu, i);
}

void cache_flush(struct gpu *gpu)
{
	cache_release(gpu, SCOPE_SYSTEM);
	cache_acquire(gpu, SCOPE_SYSTEM);
}

static struct xcc *xcc_of(const struct cache_access *access)
{
	return &access->gpu->caches->xccs[access->xcc];
}

static bool is_scalar(const struct cache_access *access)
{
	return access->flags & ISA_SCALAR;
}

static struct lines *first_level(const struct cache_access *access)
{
	struct xcc *xcc = xcc_of(access);

	return is_scalar(access) ? &xcc->scalar : &xcc->vector;
}

/*
 * Whether the access has agent or system scope. A scalar access has only its
 * glc bit to say so.
 */
static bool is_coherent(const struct cache_access *access)
{
	return access->flags & (is_scalar(access) ? ISA_SC0 : ISA_SC1);
}

static bool recall(const struct lines *copies, const uint8_t *host,
		   uint8_t *bytes)
{
	const struct line *line = copies ? lines_find(copies, host) : NULL;

	if (!line || !line->held)
		return false;
	memcpy(bytes, line->bytes, LINE_BYTES);
	return true;
}

static void remember(struct lines *copies, uint8_t *host, const uint8_t *bytes)
{
	if (!copies)
		return;
	if (copies->count == copies->capacity)
		lines_clear(copies);

	struct line *line = lines_get(copies, host);

	if (line) {
		memcpy(line->bytes, bytes, LINE_BYTES);
		line->held = line_mask_of(0, LINE_BYTES);
	}
}

static void forget(struct lines *lines, const uint8_t *host, line_mask bytes)
{
	struct line *line = lines_find(lines, host);

	if (line)
		line->held &= ~bytes;
}

static void overlay(const struct lines *stores, const uint8_t *host,
		    uint8_t *bytes)
{
	const struct line *line = lines_find(stores, host);

	if (line)
		line_overlay(line, bytes);
}

/* A line reaches past the object that was asked for, into AddressSanitizer's
 * red zones, so this must not become a call of memcpy(). */
__attribute__((noinline, no_sanitize("address"))) static void
fetch_line(uint8_t *bytes, const void *host)
{
#ifdef __SANITIZE_ADDRESS__
	for (size_t i = 0; i < LINE_BYTES; i++)
		bytes[i] = ((const volatile uint8_t *)host)[i];
#else
	memcpy(bytes, host, LINE_BYTES);
#endif
}

static void load_line(const struct cache_access *access, uint8_t *host,
		      uint8_t *bytes)
{
	struct xcc *xcc = xcc_of(access);
	struct lines *l1 = first_level(access);
	struct lines *l2 = &xcc->noncoherent;
	line_mask whole = line_mask_of(0, LINE_BYTES);

	/*
	 * A load that bypasses the first-level cache also evicts its line
	 * there.
	 */
	if (is_coherent(access) || access->flags & ISA_NT ||
	    (access->mtype == GPU_MTYPE_UC && !is_scalar(access))) {
		forget(l1, host, whole);
		l1 = NULL;
	}
	if (is_coherent(access) || access->mtype != GPU_MTYPE_NC) {
		forget(l2, host, whole);
		l2 = NULL;
	}

	if (recall(l1, host, bytes))
		return;
	if (!recall(l2, host, bytes)) {
		fetch_line(bytes, host);
		overlay(&access->gpu->caches->released, host, bytes);
		overlay(&xcc->dirty, host, bytes);
		remember(l2, host, bytes);
	}
	remember(l1, host, bytes);
}

void cache_read(const struct cache_access *access, uint8_t *data)
{
	for (size_t done = 0, size; done < access->size; done += size) {
		uint8_t *host = access->host + done;
		size_t offset = (uintptr_t)host % LINE_BYTES;
		uint8_t bytes[LINE_BYTES];

		size = hw_min(access->size - done, LINE_BYTES - offset);
		load_line(access, host - offset, bytes);
		memcpy(data + done, bytes + offset, size);
	}
}

static void update_copy(struct lines *copies, const uint8_t *host,
			size_t offset, const uint8_t *data, size_t size)
{
	struct line *line = lines_find(copies, host);

	if (line)
		memcpy(line->bytes + offset, data, size);
}

/* Return: the line that keeps the store, or NULL if it goes to memory. */
static struct line *dirty_line(const struct cache_access *access, uint8_t *host)
{
	struct lines *dirty = &xcc_of(access)->dirty;

	if (is_coherent(access) || access->mtype == GPU_MTYPE_UC ||
	    access->mtype == GPU_MTYPE_CC)
		return NULL;
	if (dirty->count == dirty->capacity)
		cache_write_back(access->gpu, 1u << access->xcc);
	return lines_get(dirty, host);
}

static void store_line(const struct cache_access *access, uint8_t *host,
		       size_t offset, const uint8_t *data, size_t size)
{
	struct xcc *xcc = xcc_of(access);
	struct line *line = dirty_line(access, host);
	line_mask stored = line_mask_of(offset, size);

	update_copy(first_level(access), host, offset, data, size);
	update_copy(&xcc->noncoherent, host, offset, data, size);
	if (line) {
		memcpy(line->bytes + offset, data, size);
		line->held |= stored;
		return;
	}
	forget(&xcc->dirty, host, stored);
	forget(&access->gpu->caches->released, host, stored);
	memcpy(host + offset, data, size);
}

void cache_write(const struct cache_access *access, const uint8_t *data)
{
	for (size_t done = 0, size; done < access->size; done += size) {
		uint8_t *host = access->host + done;
		size_t offset = (uintptr_t)host % LINE_BYTES;

		size = hw_min(access->size - done, LINE_BYTES - offset);
		store_line(access, host - offset, offset, data + done, size);
	}
}

void cache_expose(const struct cache_access *access)
{
	struct xcc *xcc = xcc_of(access);
	struct lines *released = &access->gpu->caches->released;
	uint8_t *host = access->host - (uintptr_t)access->host % LINE_BYTES;
	line_mask whole = line_mask_of(0, LINE_BYTES);

	overlay(released, host, host);
	overlay(&xcc->dirty, host, host);
	forget(released, host, whole);
	forget(&xcc->dirty, host, whole);
	forget(&xcc->noncoherent, host, whole);
	forget(first_level(access), host, whole);
}
