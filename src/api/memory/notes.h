/*
 * Advice on memory that KFD keeps none for. Pinned and registered pages stay
 * where they are, so advice changes nothing there, but it has to read back.
 * Hold the records' lock.
 */
#ifndef KFDRT_API_MEMORY_NOTES_H
#define KFDRT_API_MEMORY_NOTES_H

#include "api/memory/record.h"

/* Both take whole pages, as KFD does. */
int kfdrt_notes_advise(struct kfdrt_record *record, uint64_t start,
		       uint64_t end, enum kfdrt_advice advice, int location);
struct kfdrt_range_info kfdrt_notes_read(const struct kfdrt_record *record,
					 uint64_t start, uint64_t end);

#endif
