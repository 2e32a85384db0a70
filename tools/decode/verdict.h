/* Where a queue stopped, and why as far as the dump shows. */
#ifndef KFDRT_TOOLS_DECODE_VERDICT_H
#define KFDRT_TOOLS_DECODE_VERDICT_H

#include "decode/packet.h"

#include <stdio.h>

struct verdict {
	/* "idle", "waiting", "stopped", "unfinished" or "corrupt" */
	const char *state;
	char text[640];
	size_t packets; /* in the dump */
	bool marked; /* the dump holds the packet that it stopped at */
	size_t stop; /* that packet's index, or else @packets */
};

struct verdict judge_queue(const struct dump *dump,
			   const struct dump_queue *queue);

/* Print @context packets on each side of each stop, and as many ranges. */
void dump_print(const struct dump *dump, size_t context, FILE *out);

/* write.c writes everything, as JSON. */
void dump_write_json(const struct dump *dump, FILE *out);

#endif
