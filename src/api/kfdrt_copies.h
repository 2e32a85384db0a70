/* More flags for the copy calls of kfdrt.h. */
#ifndef KFDRT_COPIES_H
#define KFDRT_COPIES_H

#include "kfdrt.h"

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* A flag of an entry: a pageable source may be reused when the call returns. It
 * is read during the call, unless a pending copy may write it. Then it is read
 * in stream order, and the call waits unless that copy writes all of it. The
 * flag does nothing to other sources, or in a graph. */
#define KFDRT_COPY_READ_PAGEABLE_IN_CALL 0x20

/* Flags of a call only, which do nothing in a graph. */
/* Fail with -EXDEV if an entry would run on a GPU other than the stream's,
 * because all of its device memory is there. */
#define KFDRT_COPY_LOCAL 0x4000
/* Be done with pageable memory on return. The call waits for its copies if one
 * writes such memory, or reads it in stream order. */
#define KFDRT_COPY_PAGEABLE_SYNC 0x80000

/**
 * Give 1 if the option "early_return" is on, and otherwise 0. Unlike
 * kfdrt_get_option() it takes no lock, so it can be asked before every copy.
 */
int kfdrt_returns_early(void);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
