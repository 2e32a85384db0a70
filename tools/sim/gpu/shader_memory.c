#include "shader_memory.h"

#include "cache.h"
#include "doorbell.h"
#include "hdp.h"
#include "page_table.h"
#include "pcie.h"

#include <errno.h>
#include <string.h>

#define SENDMSG_ID_BITS 24
#define DEBUG_TRAP_ID 3

static enum gpu_access permission_for(unsigned flags)
{
	if (flags & ISA_FETCH)
		return GPU_EXECUTE;
	return flags & (ISA_WRITE | ISA_ATOMIC) ? GPU_WRITE : GPU_READ;
}

static bool synchronises(unsigned flags)
{
	return flags & (ISA_ATOMIC | ISA_SC0 | ISA_SC1);
}

static unsigned crossing_counter(unsigned flags)
{
	return permission_for(flags) == GPU_WRITE ? GPU_COUNT_PCIE_WRITTEN_BYTES
						  : GPU_COUNT_PCIE_READ_BYTES;
}

static bool map(void *argument, uint64_t address, unsigned flags,
		struct isa_span *span)
{
	struct shader_context *context = argument;
	struct gpu *gpu = context->queue->gpu;

	if (gpu->caches || synchronises(flags))
		return false;

	const struct gpu_range *range = hw_find(gpu, address);

	/* Each store to a doorbell has an effect, so doorbells get no span. */
	if (!range || !(range->access & permission_for(flags)) ||
	    range->home == GPU_HOME_DOORBELLS)
		return false;
	*span = (struct isa_span){ range->address, range->size, range->host,
				   NULL };
	if (!pcie_reaches(gpu, range))
		return true;
	span->moved = &gpu->counters[crossing_counter(flags)];
	/*
	 * A span would count every read of the kernargs, which count_crossing()
	 * leaves out. So a range that holds them gets none.
	 */
	return context->dispatch->kernarg_address - range->address >=
	       range->size;
}

/* Kernargs are counted once for their dispatch, however many waves read them.
 */
static void count_crossing(const struct shader_context *context,
			   uint64_t address, const struct cache_access *access)
{
	const struct isa_dispatch *dispatch = context->dispatch;

	if (access->flags & ISA_FETCH ||
	    address - dispatch->kernarg_address < dispatch->kernarg_bytes)
		return;
	hw_count(access->gpu, crossing_counter(access->flags), access->size);
}

/* Describe as much of the access as lies in one mapping. */
static bool locate(struct shader_context *context, uint64_t address,
		   size_t size, unsigned flags, struct cache_access *access)
{
	if (!isa_canonical(address))
		return false;

	const struct gpu_range *range =
		hw_translate(context->queue, address, permission_for(flags));

	if (!range)
		return false;
	*access = (struct cache_access){
		.gpu = context->queue->gpu,
		.xcc = context->xcc,
		.flags = flags,
		.mtype = range->mtype,
		.home = range->home,
		.host = hw_host_in(range, address),
		.size = hw_min(size, hw_bytes_left(range, address)),
	};
	if (pcie_reaches(access->gpu, range))
		count_crossing(context, address, access);
	return true;
}

static int load(void *argument, uint64_t address, void *data, size_t size,
		unsigned flags)
{
	struct shader_context *context = argument;
	struct cache_access access;

	for (size_t done = 0; done < size; done += access.size) {
		uint8_t *to = (uint8_t *)data + done;

		if (!locate(context, address + done, size - done, flags,
			    &access))
			return -EFAULT;
		/* The instruction cache is the interpreter's own. */
		if (access.gpu->caches && !(flags & ISA_FETCH))
			cache_read(&access, to);
		else
			memcpy(to, access.host, access.size);
	}
	if (synchronises(flags)) {
		context->polled = true;
		hdp_poll(context->queue->gpu);
		hw_note_acquire(address);
	}
	return 0;
}

static int store(void *argument, uint64_t address, const void *data,
		 size_t size, unsigned flags)
{
	struct shader_context *context = argument;
	struct cache_access access;

	for (size_t done = 0; done < size; done += access.size) {
		const uint8_t *from = (const uint8_t *)data + done;

		if (!locate(context, address + done, size - done, flags,
			    &access))
			return -EFAULT;
		if (synchronises(flags))
			hw_note_release(address);
		if (access.home == GPU_HOME_DOORBELLS)
			doorbell_store(context->queue, &access, from);
		else if (access.gpu->caches)
			cache_write(&access, from);
		else
			memcpy(access.host, from, access.size);
	}
	return 0;
}

static int apply_atomic(void *argument, uint64_t address,
			const struct isa_atomic *atomic, unsigned flags,
			uint64_t *old)
{
	struct cache_access access;

	if (!locate(argument, address, atomic->size, flags, &access))
		return -EFAULT;
	if (access.home == GPU_HOME_DOORBELLS)
		hw_fail(((struct shader_context *)argument)->queue,
			GPU_ERROR_MEMORY_VIOLATION,
			"a doorbell takes no atomic");
	if (access.gpu->caches)
		cache_expose(&access);
	hw_note_release(address);
	*old = isa_atomic_apply(atomic, access.host);
	hw_note_acquire(address);
	return 0;
}

/* The tables of BUFFER_WBL2 and BUFFER_INV in the CDNA3 ISA guide. */
static void control_cache(void *argument, enum isa_cache_op op, unsigned flags)
{
	struct shader_context *context = argument;
	struct gpu *gpu = context->queue->gpu;
	unsigned own = 1u << context->xcc;
	bool l2 = flags & ISA_SC1 && (flags & ISA_SC0 || gpu->config.xccs > 1);

	switch (op) {
	case ISA_BUFFER_WBL2:
		hw_count(gpu, GPU_COUNT_L2_WRITE_BACKS, l2);
		if (l2)
			cache_write_back(gpu, own);
		break;
	case ISA_BUFFER_INV:
		hw_count(gpu, GPU_COUNT_L2_INVALIDATES, l2);
		if (flags & (ISA_SC0 | ISA_SC1))
			cache_invalidate(gpu, own,
					 CACHE_VECTOR | (l2 ? CACHE_L2 : 0));
		break;
	case ISA_DCACHE_INV:
		cache_invalidate(gpu, own, CACHE_SCALAR);
		break;
	case ISA_DCACHE_WB: /* Scalar stores are written through to the L2. */
		break;
	case ISA_ICACHE_INV:
		isa_code_invalidate(gpu->code);
		break;
	}
}

static uint64_t read_clock(void *argument, bool realtime)
{
	struct shader_context *context = argument;

	context->polled = true;
	hw.clock_read_at = hw.now;
	/* The shader clock runs at 2.1 GHz. */
	return realtime ? gpu_clock() : gpu_clock() * 21;
}

static void send_interrupt(void *argument, uint32_t m0, bool from_handler)
{
	struct shader_context *context = argument;
	uint32_t data = m0 & ((1u << SENDMSG_ID_BITS) - 1);

	if (from_handler)
		hw_trap_interrupt(context->queue, data);
	else
		hw_interrupt(context->queue, data, SENDMSG_ID_BITS);
}

static struct isa_handler find_handler(void *argument, enum isa_status status,
				       const struct isa_stop *why)
{
	struct gpu_queue *queue = ((struct shader_context *)argument)->queue;
	const struct gpu *gpu = queue->gpu;

	if (queue->destroyed)
		return (struct isa_handler){ 0 };
	if (!queue->explained_trap && status != ISA_FAULT &&
	    why->trap_id != DEBUG_TRAP_ID) {
		hw_explain(queue, why->message);
		queue->explained_trap = true;
	}
	return (struct isa_handler){ gpu->trap_code, gpu->trap_memory };
}

const struct isa_memory shader_memory = {
	.map = map,
	.read = load,
	.write = store,
	.atomic = apply_atomic,
	.cache = control_cache,
	.clock = read_clock,
	.interrupt = send_interrupt,
	.trap = find_handler,
};
