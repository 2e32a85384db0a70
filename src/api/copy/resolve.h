/* Checking a batch's entries, and finding what memory they name. */
#ifndef KFDRT_API_COPY_RESOLVE_H
#define KFDRT_API_COPY_RESOLVE_H

#include "api/copy/request.h"

#define MAX_BATCH_BYTES ((uint64_t)1 << 60)

struct kfdrt_resolved {
	struct kfdrt_move *moves; /* the entries that are not empty */
	uint32_t count;
	uint64_t bytes;
	bool pitched;
	bool all_cpu; /* the CPU could do every entry */
	bool all_direct; /* as KFDRT_COPY_DIRECT demands */
	bool all_uploads; /* from pageable to device memory */
	bool reads_pageable, writes_pageable;
};

/* On failure @request->bad is the entry at fault, if there is one. */
int kfdrt_resolve(struct kfdrt_cmdbuf *cmdbuf, struct kfdrt_request *request,
		  struct kfdrt_resolved *resolved);

#endif
