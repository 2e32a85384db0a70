/* Descriptions of work, which a test can submit, capture or add to a graph. */
#ifndef KFDRT_TESTS_API_WORK_H
#define KFDRT_TESTS_API_WORK_H

#include "api/rig.h"

/*
 * Each result, with all that it points to, is overwritten by this thread's next
 * one. So every test also checks that the library keeps no pointer into it.
 */
struct kfdrt_work *work_empty(void);
struct kfdrt_work *work_copy(void *dst, const void *src, size_t size,
			     uint32_t flags);
struct kfdrt_work *work_box(struct kfdrt_box box, uint32_t flags);
struct kfdrt_work *work_fill(void *dst, uint8_t byte, size_t size,
			     uint32_t flags);
struct kfdrt_work *work_host(void (*function)(void *), void *context);
struct kfdrt_work *work_write(uint32_t *word, uint32_t value);
struct kfdrt_work *work_wait(uint32_t *word, uint32_t at_least);
struct kfdrt_work *work_range(enum kfdrt_work_kind kind, void *pointer,
			      size_t size, int location);

/* The kernel "mix" on @device, and what it does to @bytes. */
struct kfdrt_work *work_mix(kfdrt_device *device, void *bytes, uint32_t count,
			    uint32_t amount);
void mix_on_host(uint8_t *bytes, size_t count, uint32_t amount);

/* Work for the first GPU that blocks until @flag is not 0. */
struct kfdrt_work *work_stall(enum stall how, uint32_t *flag);

/* A host function that adds 1 to a word, atomically. */
void count_call(void *word);

/* Make the call on a stream that @work stands for. */
int work_submit(kfdrt_stream *on, const struct kfdrt_work *work);

kfdrt_graph *graph_new(void);
size_t graph_size(kfdrt_graph *graph);

/* Add a node that follows node @after, or none, and return its number. */
size_t graph_add(kfdrt_graph *graph, const struct kfdrt_work *work,
		 size_t after);

/* Add a node that follows the last one. */
size_t graph_append(kfdrt_graph *graph, const struct kfdrt_work *work);

kfdrt_graph *graph_of(const struct kfdrt_work *work);
kfdrt_graph *graph_captured(kfdrt_stream *origin);

/* Replay @graph on the rig's stream, and wait for it. */
void graph_run(kfdrt_graph *graph);

#endif
