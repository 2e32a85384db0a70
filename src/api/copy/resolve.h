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
	bool all_cpu; /* The CPU could copy every entry. */
	bool all_direct; /* Every entry is as KFDRT_COPY_DIRECT demands. */
	bool all_uploads; /* Every entry goes from pageable to device memory. */
	bool reads_pageable, writes_pageable;
};

/* Turn a request's entries into moves, in @cmdbuf's memory. On failure
 * @request->bad is the entry at fault, if there is one. */
int kfdrt_resolve(struct kfdrt_cmdbuf *cmdbuf, struct kfdrt_request *request,
		  struct kfdrt_resolved *resolved);

#endif
