/* How a shader tells a wait of a bad block number; see late_errors.c. */
#ifndef KFDRT_API_STREAM_REPORTS_H
#define KFDRT_API_STREAM_REPORTS_H

#include "api/cmdbuf/cmdbuf.h"

/* Give the address of the word in which @cmdbuf's shaders report. It lasts
 * until the last close. */
int kfdrt_report_word(const struct kfdrt_cmdbuf *cmdbuf, uint64_t *address);

/* Whether a wait for @stream would find a report. */
bool kfdrt_stream_has_report(const kfdrt_stream *stream);

#endif
