#include "kernel/buffer.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Offsets are never reused, so a stale one finds nothing. */
#define ARENA_SIZE (UINT64_C(1) << 62)
#define FIRST_DRM_OFFSET (4 * GIB)

/*
 * The mappings that GPUs use are placed far from the program's own. There they
 * fill no hole that the program has made, and neighbours merge into one VMA.
 */
#define WINDOW_START (UINT64_C(0x200000000000))
#define WINDOW_SIZE (UINT64_C(1) << 44)

static uint64_t system_limit(void)
{
	const uint64_t reserve = 3 * GIB / 2;
	uint64_t limit = machine_system_memory() - machine_system_memory() / 64;

	return limit < 2 * reserve ? limit / 2 : limit - reserve;
}

static uint64_t room(uint64_t limit, uint64_t used)
{
	return limit > used ? limit - used : 0;
}

static uint64_t vram_room(unsigned gpu, uint64_t used)
{
	uint64_t total = machine_system_memory() +
			 machine.gpus * machine_gpu_memory(gpu);
	uint64_t page_tables = max_u64(total >> 14, 8 * MIB);

	return room(machine_gpu_memory(gpu), page_tables + used);
}

/*
 * AVAILABLE_MEMORY rounds each buffer up to this size, though the limit on
 * allocations does not.
 */
static uint64_t vram_granule(void)
{
	return machine.board->apu ? PAGE : 2 * MIB;
}

static bool uses_ttm(uint32_t flags)
{
	return flags & ABI_ALLOC_VRAM ? machine.board->apu
				      : (flags & ABI_ALLOC_GTT) != 0;
}

static bool uses_system(uint32_t flags)
{
	return !(flags & ABI_ALLOC_VRAM) || machine.board->apu;
}

static void account(unsigned gpu, int64_t size, uint32_t flags)
{
	if (uses_system(flags))
		process->system_used += size;
	if (uses_ttm(flags))
		process->ttm_used += size;
	if (flags & ABI_ALLOC_VRAM) {
		int64_t rounded =
			(int64_t)align_up(llabs(size), vram_granule());

		process->devices[gpu].vram_rounded +=
			size < 0 ? -rounded : rounded;
		stats_add(STAT_LIVE_VRAM_BYTES, (int)gpu, size);
	} else if (flags & ABI_ALLOC_GTT) {
		stats_add(STAT_LIVE_GTT_BYTES, (int)gpu, size);
	}
}

/* Linux: amdgpu_amdkfd_reserve_mem_limit(). */
int limits_charge(unsigned gpu, uint64_t size, uint32_t flags)
{
	const char *limit = NULL;

	if (uses_system(flags) &&
	    size > room(system_limit(), process->system_used))
		limit = "the limit on system memory";
	else if (uses_ttm(flags) &&
		 size > room(machine_ttm_limit(), process->ttm_used))
		limit = "TTM's page limit";
	else if ((flags & ABI_ALLOC_VRAM) &&
		 size > vram_room(gpu,
				  stats_get(STAT_LIVE_VRAM_BYTES, (int)gpu)))
		limit = "the GPU's memory";
	if (limit)
		return refuse(ENOMEM, "%" PRIu64 " more bytes exceed %s", size,
			      limit);
	account(gpu, (int64_t)size, flags);
	return 0;
}

void limits_refund(unsigned gpu, uint64_t size, uint32_t flags)
{
	account(gpu, -(int64_t)size, flags);
}

uint64_t limits_available(unsigned gpu)
{
	uint64_t system = min_u64(room(system_limit(), process->system_used),
				  room(machine_ttm_limit(), process->ttm_used));
	uint64_t vram = vram_room(gpu, process->devices[gpu].vram_rounded);

	return (machine.board->apu ? min_u64(system, vram) : vram) &
	       ~(vram_granule() - 1);
}

static int open_arena(void)
{
	int fd;

	if (process->arena_fd >= 0)
		return 0;
	fd = memfd_create("kfdsim-memory", MFD_CLOEXEC);
	if (fd < 0)
		return -ENOMEM;
	if (ftruncate(fd, ARENA_SIZE)) {
		close(fd);
		return -ENOMEM;
	}
	process->arena_fd = fd;
	return 0;
}

static int make_buffer(struct buffer shape, uint64_t size,
		       struct buffer **result)
{
	void *hint = (void *)(WINDOW_START + process->arena_used % WINDOW_SIZE);
	struct buffer *buffer = malloc(sizeof(*buffer));

	if (!buffer)
		return -ENOMEM;
	*buffer = shape;
	buffer->references = 1;
	buffer->offsets.start = FIRST_DRM_OFFSET + process->arena_used;
	buffer->offsets.end = buffer->offsets.start + size;
	buffer->bytes = mmap(hint, size, PROT_READ | PROT_WRITE, MAP_SHARED,
			     buffer->fd, (off_t)buffer->file_offset);
	if (buffer->bytes == MAP_FAILED)
		goto free_buffer;
	if (spans_insert(&process->buffers, &buffer->offsets))
		goto unmap;
	process->arena_used += size;
	*result = buffer;
	return 0;

unmap:
	munmap(buffer->bytes, size);
free_buffer:
	free(buffer);
	return -ENOMEM;
}

int buffer_create(unsigned gpu, uint64_t size, uint32_t flags,
		  struct buffer **buffer)
{
	bool charged = flags & (ABI_ALLOC_VRAM | ABI_ALLOC_GTT);
	int error = open_arena();

	if (!error && charged)
		error = limits_charge(gpu, size, flags);
	if (error)
		return error;
	error = make_buffer(
		(struct buffer){ .gpu = gpu,
				 .flags = flags,
				 .charged = charged,
				 .fd = process->arena_fd,
				 .file_offset = process->arena_used },
		size, buffer);
	if (error && charged)
		limits_refund(gpu, size, flags);
	return error;
}

int buffer_adopt(unsigned gpu, uint64_t size, uint32_t flags, int fd,
		 struct buffer **buffer)
{
	return make_buffer(
		(struct buffer){ .gpu = gpu, .flags = flags, .fd = fd }, size,
		buffer);
}

void buffer_discard(const struct buffer *buffer)
{
	fallocate(buffer->fd, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
		  (off_t)buffer->file_offset, (off_t)buffer_size(buffer));
}

struct buffer *buffer_get(struct buffer *buffer)
{
	buffer->references++;
	return buffer;
}

void buffer_put(struct buffer *buffer)
{
	if (!buffer || --buffer->references)
		return;
	munmap(buffer->bytes, buffer_size(buffer));
	if (buffer->dmabuf_inode)
		close(buffer->fd);
	else
		buffer_discard(buffer);
	if (buffer->charged)
		limits_refund(buffer->gpu, buffer_size(buffer), buffer->flags);
	spans_remove(&process->buffers, &buffer->offsets);
	free(buffer);
}
