/*
 * The waits that programs rely on in hipMemcpyAsync() and its 2D and 3D forms:
 * HIP is done with pageable memory, and with a copy from host to host, when the
 * call returns. libkfdrt never waits, so a copy is first tried with
 * KFDRT_COPY_DIRECT, and comes here if that is refused.
 */
#ifndef KFDRT_HIP_PAGEABLE_H
#define KFDRT_HIP_PAGEABLE_H

#include "hip/stream/stream.h"

/* Queue @box with those waits, and leave the stream. */
hipError_t hip_pageable_copy(struct hip_stream *stream,
			     const struct kfdrt_box *box, hipMemcpyKind kind);

/* A batch that may write pageable memory has just been queued on @stream. */
void hip_pageable_note_batch(struct hip_stream *stream);

void hip_pageable_forget(void);

#endif
