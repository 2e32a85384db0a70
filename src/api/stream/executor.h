/* Running a host command, whose GPU work, if it has any, goes on a side
 * stream. */
#ifndef KFDRT_API_STREAM_EXECUTOR_H
#define KFDRT_API_STREAM_EXECUTOR_H

#include "api/stream/private.h"

/* Run @command as part of call number @call of @stream, which may be NULL. If
 * its GPU work may never finish, @stream fails for good. */
int kfdrt_execute(struct kfdrt_stream *stream, uint64_t call,
		  const struct kfdrt_command *command);

#endif
