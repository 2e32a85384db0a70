/* How Linux backs the process's own pages, which matters when KFD maps them. */
#ifndef KFDRT_KFD_PAGES_H
#define KFDRT_KFD_PAGES_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>

#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25
#endif

/* Read the figure after @key in a meminfo file. It sets no cause. */
int kfdrt_read_meminfo(const char *path, const char *key, uint64_t *bytes);

/* Whether Linux estimates that it has @bytes available. */
bool kfdrt_pages_available(uint64_t bytes);

/* Fill untouched shared memory with huge pages, as far as Linux has them. */
void kfdrt_pages_make_huge(uint64_t start, uint64_t bytes);

/* One of the process's mappings. All zeros means none. */
struct kfdrt_vma {
	uint64_t start, end;
	bool writable, file;
};

/*
 * Whether [start, end) may meet a writable mapping of a file. KFD faults such
 * pages in for writing even if the GPU only reads them, as a userptr, as an SVM
 * range and on a page fault alike. That copies a private mapping to anonymous
 * memory, and has a shared one written back.
 *
 * It looks in /proc/self/maps, unless the range lies in *@last, which it
 * updates.
 */
bool kfdrt_meets_writable_file(uint64_t start, uint64_t end,
			       struct kfdrt_vma *last);

#endif
