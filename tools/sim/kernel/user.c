#include "kernel/user.h"

#include "machine/board.h"

#include <errno.h>
#include <linux/futex.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#define HUGE_PAGE (2 * MIB)

/*
 * Test access to an address by a futex call that changes nothing: a comparison
 * to read, or adding 0 to write.
 */
static bool probe(uint64_t address, bool write)
{
	static uint32_t unused;
	uint64_t word = address & ~UINT64_C(3);

	if (write)
		return syscall(SYS_futex, &unused, FUTEX_WAKE_OP_PRIVATE, 0, 0,
			       word,
			       FUTEX_OP(FUTEX_OP_ADD, 0, FUTEX_OP_CMP_EQ,
					0x5a5)) >= 0;
	return syscall(SYS_futex, word, FUTEX_CMP_REQUEUE_PRIVATE, 0, 0,
		       &unused, 0) >= 0 ||
	       errno != EFAULT;
}

static bool probe_bytes(uint64_t address, size_t size, bool write)
{
	if (address >= USER_ADDRESS_END || size > USER_ADDRESS_END - address)
		return false;
	for (uint64_t at = address; at < address + size;
	     at = align_up(at + 1, PAGE))
		if (!probe(at, write))
			return false;
	return true;
}

int user_read(void *to, uint64_t from, size_t size)
{
	if (!probe_bytes(from, size, false))
		return -EFAULT;
	if (size)
		memcpy(to, (const void *)from, size);
	return 0;
}

int user_write(uint64_t to, const void *from, size_t size)
{
	if (!probe_bytes(to, size, true))
		return -EFAULT;
	if (size)
		memcpy((void *)to, from, size);
	return 0;
}

bool user_is_mapped(uint64_t start, uint64_t end)
{
	return start < end && end <= USER_ADDRESS_END &&
	       !syscall(SYS_msync, start, end - start, MS_ASYNC);
}

/*
 * Growing a range in place to the size of the address space always fails, but
 * with EFAULT only if the range is not within one VMA.
 */
static bool is_one_vma(uint64_t start, uint64_t end)
{
	syscall(SYS_mremap, start, end - start, USER_ADDRESS_END - start - PAGE,
		0);
	return errno != EFAULT;
}

/* Return: how far from @page towards @limit its VMA reaches. */
static uint64_t vma_edge(uint64_t page, uint64_t limit)
{
	bool up = limit > page;
	uint64_t inside = up ? page + PAGE : page;
	uint64_t outside = limit;

	for (uint64_t edge = limit; edge != inside;) {
		if (up ? is_one_vma(page, edge) : is_one_vma(edge, page + PAGE))
			inside = edge;
		else
			outside = edge;
		edge = up ? (inside + outside) / 2 & ~(PAGE - 1)
			  : align_up((inside + outside) / 2, PAGE);
	}
	return inside;
}

void user_clip_to_vma(uint64_t page, struct span *bounds)
{
	bounds->start = vma_edge(page, bounds->start);
	bounds->end = vma_edge(page, bounds->end);
}

/*
 * A probe for writing faults a page in, perhaps a huge one. To do that only
 * once, all large pieces of a VMA probe its last page.
 */
static bool probe_vma(uint64_t start, uint64_t end, bool write)
{
	if (write && end - start >= HUGE_PAGE &&
	    probe(vma_edge(start, USER_ADDRESS_END - 2 * PAGE) - PAGE, write))
		return true;
	return probe(end - PAGE, write);
}

bool user_is_accessible(uint64_t start, uint64_t end, bool write)
{
	if (!user_is_mapped(start, end))
		return false;
	while (start < end) {
		uint64_t edge = vma_edge(start, end);

		if (!probe_vma(start, edge, write))
			return false;
		start = edge;
	}
	return true;
}
