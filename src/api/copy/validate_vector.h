/* Validating entries that are alike, with vector instructions. */
#ifndef KFDRT_API_COPY_VALIDATE_VECTOR_H
#define KFDRT_API_COPY_VALIDATE_VECTOR_H

#include "api/copy/linear.h"

/* A pair of regions whose uses are open. Starts are compared as signed, so that
 * an address plus a size cannot wrap. */
struct kfdrt_stop {
	int64_t dst_start;
	uint64_t dst_end;
	int64_t src_start;
	uint64_t src_end;
};

/*
 * Add entries from @first on to @batch, while they are like the valid one
 * before them: at @stop, of its size, and pairs if @batch has a table. It may
 * stop early, and takes none on a CPU that lacks the instructions.
 *
 * Return: how many it took.
 */
size_t kfdrt_validate_alike(const struct kfdrt_request *request, size_t first,
			    const struct kfdrt_stop *stop,
			    struct kfdrt_validated *batch);

#endif
