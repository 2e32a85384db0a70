/*
 * The resident kernel, as an engine of streams. A set of pools has one, with an
 * AQL queue to itself, and all resident streams of that class share it. It
 * takes only commands that can start at once, so no stream can block it.
 */
#ifndef KFDRT_API_STREAM_RESIDENT_H
#define KFDRT_API_STREAM_RESIDENT_H

#include "api/stream/private.h"

/*
 * Give the resident kernel the command that the locked @stream is publishing,
 * which has COMMAND_RESIDENT. Hold no queue's lock.
 *
 * Return: false, with nothing done, if the command has to go as a packet.
 */
bool kfdrt_resident_take(struct kfdrt_stream *stream);

#endif
