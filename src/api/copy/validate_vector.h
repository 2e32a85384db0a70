/* Validating entries that are alike, with vector instructions. */
#ifndef KFDRT_API_COPY_VALIDATE_VECTOR_H
#define KFDRT_API_COPY_VALIDATE_VECTOR_H

#include "api/copy/linear.h"

/* A stop: a destination region and a source region whose uses are open. Starts
 * are compared as signed, so that an address plus a size cannot wrap. */
struct kfdrt_stop {
	int64_t dst_start;
	uint64_t dst_end;
	int64_t src_start;
	uint64_t src_end;
};

/*
 * Add entries to @batch from number @first on, for as long as they are like the
 * valid entry before them. They have to lie in the regions of @stop, have the
 * same size, and fit @batch's table of pairs if it has one. This may stop
 * early, and takes none on a CPU without AVX2.
 *
 * Return: how many entries it took.
 */
size_t kfdrt_validate_alike(const struct kfdrt_request *request, size_t first,
			    const struct kfdrt_stop *stop,
			    struct kfdrt_validated *batch);

#endif
