/* fork() and munmap() while copies are pending. */
#include "vm/suites.h"

#include <sys/mman.h>
#include <unistd.h>

#define SIZE (128 * KIB)

static const enum kind kinds[] = { PINNED, REGISTERED, MANAGED, PAGEABLE,
				   LAZY };

static uint8_t *map_pages(size_t size, uint64_t seed)
{
	void *pages = mmap(NULL, size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	ck_assert_ptr_ne(pages, MAP_FAILED);
	harness_fill(pages, size, seed);
	return pages;
}

/* Unlike munmap(), this keeps the addresses from being used again. */
static void unmap_and_reserve(void *pages, size_t size)
{
	ck_assert_ptr_eq(mmap(pages, size, PROT_NONE,
			      MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0),
			 pages);
}

/* A fork makes private pages copy-on-write. The GPU has to follow the parent's
 * copies of them, and leave the child's alone. */
START_TEST(a_fork_leaves_pending_copies_with_the_parent)
{
	enum kind kind = kinds[_i / GPU_ENGINES];
	uint8_t *src = rig_alloc(kind, SIZE, 1),
		*dst = rig_alloc(kind, SIZE, 2);
	uint8_t *device = rig_alloc(DEVICE, SIZE, 3),
		*childs = rig_alloc(PAGEABLE, SIZE, kind == PINNED ? 4 : 2);
	uint32_t *flag = rig_stall_by(stream, BY_VALUE),
		 *copied = guest_shared_word();
	pid_t child;

	OK(kfdrt_copy(stream, device, src, SIZE, engines[_i % GPU_ENGINES]));
	OK(kfdrt_copy(stream, dst, device, SIZE, engines[_i % GPU_ENGINES]));
	child = fork();
	if (!child) {
		rig_block(copied);
		_exit(memcmp(dst, childs, SIZE) != 0);
	}
	harness_fill(src, SIZE, 4);
	PENDING(stream);
	rig_release(flag);
	rig_sync(stream);
	HOLDS(dst, 4, SIZE);
	rig_release(copied);
	guest_expect_success(child);
}

START_TEST(unmapping_other_pages_disturbs_no_copy)
{
	uint8_t *pages = map_pages(4 * SIZE, 1), *src = pages + SIZE,
		*idle = pages + 2 * SIZE, *read = map_pages(SIZE, 2);
	uint8_t *dst = rig_alloc(DEVICE, 2 * SIZE, 3),
		*expected = rig_read(src, SIZE);
	uint32_t *flag;

	OK(kfdrt_register(src, SIZE, NULL, 0));
	OK(kfdrt_register(idle, SIZE, NULL, 0));
	flag = rig_stall_by(stream, BY_VALUE);
	OK(kfdrt_copy(stream, dst, src, SIZE, engines[_i]));
	OK(kfdrt_copy(stream, dst + SIZE, read, SIZE,
		      engines[_i] | KFDRT_COPY_READ_IN_CALL));
	/* A source that has been read, both neighbours of one that has not, and
	 * a registration that its owner forgot. */
	OK(munmap(read, SIZE));
	OK(munmap(pages, SIZE));
	unmap_and_reserve(idle, 2 * SIZE);
	PENDING(stream);
	rig_release(flag);
	rig_sync(stream);
	SAME(dst, expected, SIZE);
	HOLDS(dst + SIZE, 2, SIZE);
	OK(kfdrt_unregister(idle));
	guest_exercise(4);
}

/* It is the caller's mistake, but must neither hang nor write to freed pages.
 */
START_TEST(unmapping_a_pending_copys_pages_fails_the_wait)
{
	uint8_t *dst = map_pages(SIZE, 1), *src = rig_alloc(DEVICE, SIZE, 2);
	uint32_t *flag;

	if (gpu_info.kfd_minor < 23)
		harness_skip(
			"Linux 6.12 lets the GPU write to the freed pages");
	OK(kfdrt_register(dst, SIZE, NULL, 0));
	OK(kfdrt_copy(stream, dst, src, SIZE, engines[_i]));
	rig_sync(stream);
	flag = rig_stall_by(stream, BY_VALUE);
	OK(kfdrt_copy(stream, dst, src, SIZE, engines[_i]));
	unmap_and_reserve(dst, SIZE);
	rig_release(flag);
	FAILS(kfdrt_stream_wait(stream, 60000 * MILLISECOND), -EFAULT);
	CAUSE_HAS("registered");
}

void add_mapping_tests(Suite *suite)
{
	TCase *tests = rig_case(suite, "mappings");

	tcase_add_loop_test(tests, a_fork_leaves_pending_copies_with_the_parent,
			    0, COUNT(kinds) * GPU_ENGINES);
	tcase_add_loop_test(tests, unmapping_other_pages_disturbs_no_copy, 0,
			    GPU_ENGINES);
	tcase_add_loop_test(tests,
			    unmapping_a_pending_copys_pages_fails_the_wait, 0,
			    GPU_ENGINES);
}
