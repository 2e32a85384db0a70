#include "decode/verdict.h"

#include "common/text.h"

#include <inttypes.h>
#include <string.h>

#define SAY(verdict, ...) \
	text_append((verdict)->text, sizeof((verdict)->text), __VA_ARGS__)

/* The packets around the read pointer. One that is not there has no name. */
struct surroundings {
	struct packet before, at;
	size_t passed; /* packets wholly before it */
	/* The last of those that counts down a signal of a stream. */
	const struct dump_stream *stream;
	struct packet completing;
	size_t completing_index;
};

static size_t survey(const struct dump *dump, const struct dump_queue *queue,
		     struct surroundings *around)
{
	struct packet_reader reader = { .dump = dump, .queue = queue };
	struct packet packet;
	size_t count = 0;

	for (; packet_next(&reader, &packet); count++) {
		const struct dump_signal *signal;

		if (packet_end(&packet) > queue->read) {
			if (packet.at <= queue->read)
				around->at = packet;
			continue;
		}
		around->before = packet;
		around->passed++;
		signal = packet.completion
				 ? dump_signal_at(dump, packet.completion)
				 : NULL;
		if (signal) {
			around->stream = dump_stream(dump, signal->stream);
			around->completing = packet;
			around->completing_index = count;
		}
	}
	return count;
}

static void mark(struct verdict *verdict, const char *state, size_t index)
{
	verdict->state = state;
	verdict->marked = true;
	verdict->stop = index;
}

static void judge_wait(struct verdict *verdict, const struct packet *packet,
		       size_t index)
{
	mark(verdict, "waiting", index);
	SAY(verdict, "waits in the %s at byte %" PRIu64 " for %s.",
	    packet->name, packet->at, packet->waits_for);
}

static void judge_stop(struct verdict *verdict, const struct dump_queue *queue,
		       const struct surroundings *around)
{
	const struct packet *packet = &around->at;

	mark(verdict, "stopped", around->passed);
	SAY(verdict,
	    "stopped at the %s%s at byte %" PRIu64 ", with %" PRIu64
	    " bytes unread.",
	    packet->name, packet->understood ? "" : " packet", packet->at,
	    queue->write - queue->read);
	if (!packet->understood)
		SAY(verdict, " No engine can run that.");
	else if (!queue->read)
		SAY(verdict,
		    " It has yet to pass its first packet. Unless that is slow or has faulted, the engine is dead or the doorbell does not reach it.");
	else if (packet->wait == WAIT_MET)
		SAY(verdict,
		    " What it waits for has happened, so earlier work still runs, or the queue is off the hardware.");
	else
		SAY(verdict,
		    " This packet or the one before is still running or has faulted, or the queue is off the hardware.");
}

static void judge_drained(struct verdict *verdict,
			  const struct surroundings *around)
{
	const struct dump_stream *stream = around->stream;

	if (around->before.name && !strcmp(around->before.name, "DISPATCH") &&
	    !around->before.completion) {
		mark(verdict, "unfinished", around->passed - 1);
		SAY(verdict,
		    "has read all that was written, up to the DISPATCH at byte %" PRIu64
		    ". That has no completion signal, as nothing has waited for it yet, so it may be running or done.",
		    around->before.at);
		return;
	}
	if (!stream || stream->completed >= stream->published) {
		SAY(verdict, "is idle: it has read all that was written.");
		return;
	}
	mark(verdict, "unfinished", around->completing_index);
	SAY(verdict,
	    "has read all that was written, up to the %s at byte %" PRIu64
	    " for stream %" PRIu64 ", which has completed only %" PRIu64
	    " of %" PRIu64
	    ". Unless another queue holds the rest, work is still running or its completion was lost.",
	    around->completing.name, around->completing.at, stream->number,
	    stream->completed, stream->published);
}

/* The read pointer may lag behind a wave's packet, or have passed it. */
static void judge_halt(struct verdict *verdict, const struct dump_halt *halt,
		       const struct surroundings *around)
{
	const struct packet *packet =
		around->at.name ? &around->at : &around->before;

	verdict->state = "stopped";
	SAY(verdict, "halted");
	if (packet->name) {
		mark(verdict, "stopped", around->passed - !around->at.name);
		SAY(verdict, " at or near the %s%s at byte %" PRIu64,
		    packet->name, packet->understood ? "" : " packet",
		    packet->at);
	}
	SAY(verdict,
	    ": %.200s (queue_inactive_signal 0x%" PRIx64
	    ", error bits 0x%" PRIx64 ").",
	    halt->cause, halt->inactive, halt->exceptions);
}

struct verdict judge_queue(const struct dump *dump,
			   const struct dump_queue *queue)
{
	const struct dump_halt *halt = dump_halt(dump, queue->number);
	struct surroundings around = { .passed = 0 };
	struct verdict verdict = { .state = "idle" };

	verdict.stop = verdict.packets = survey(dump, queue, &around);
	if (queue->read > queue->write ||
	    queue->write - queue->read > queue->size) {
		verdict.state = "corrupt";
		SAY(&verdict,
		    "has pointers that cannot both be right: it has read %" PRIu64
		    " bytes of %" PRIu64 ", in a ring of %" PRIu64 ".",
		    queue->read, queue->write, queue->size);
	} else if (halt) {
		judge_halt(&verdict, halt, &around);
	} else if (around.before.wait == WAIT_UNMET &&
		   !strcmp(queue->kind, "aql")) {
		/* The packet processor may move on when it takes a packet. */
		judge_wait(&verdict, &around.before, around.passed - 1);
	} else if (queue->read == queue->write) {
		judge_drained(&verdict, &around);
	} else if (!around.at.name) {
		verdict.state = "stopped";
		SAY(&verdict,
		    "stopped at byte %" PRIu64
		    ", which the dump does not hold.",
		    queue->read);
	} else if (around.at.wait >= WAIT_UNKNOWN) {
		judge_wait(&verdict, &around.at, around.passed);
	} else {
		judge_stop(&verdict, queue, &around);
	}
	return verdict;
}
