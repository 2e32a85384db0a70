/* What the suites of the public interface share. */
#ifndef KFDRT_TESTS_API_RIG_H
#define KFDRT_TESTS_API_RIG_H

#include "harness/harness.h"

#include <errno.h>
#include <kfdrt.h>
#include <stdlib.h>
#include <string.h>

#define KIB ((uint64_t)1 << 10)
#define MIB ((uint64_t)1 << 20)
#define MILLISECOND ((uint64_t)1000000)
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Check's own assertions write to a file each time they pass. */
void rig_expect(int got, int wanted, const char *call, const char *file,
		int line);
#define FAILS(call, error) rig_expect(call, error, #call, __FILE__, __LINE__)
#define OK(call) FAILS(call, 0)
/* For a refusal whose error number the header leaves open. */
#define REFUSED(call) FAILS((call) < 0, true)
#define CAUSE_HAS(words)                                 \
	ck_assert_msg(strstr(kfdrt_last_error(), words), \
		      "the cause is \"%s\"", kfdrt_last_error())

/* The first GPU and a stream on it, from rig_open() to rig_close(). */
extern kfdrt_device *gpu;
extern kfdrt_stream *stream;
extern struct kfdrt_device_info gpu_info;

void rig_open(void);
void rig_close(void);
void rig_reopen(void);

/* Reopen with a tuning profile that has these lines. */
void rig_reopen_with_profile(const char *settings);

/* Add a case whose tests each run between those two. */
TCase *rig_case(Suite *suite, const char *name);

/* It may be called before the tests fork. */
int rig_gpu_count(void);

/* Whether the open GPU reaches every other's memory; and skip unless it
 * does. */
bool rig_has_links(void);
void rig_need_links(void);

/* Whether to run the large cases at their full size: TEST_FULL=1. */
bool rig_full_size(void);

/* Whether a shader copies pageable memory where it lies: an APU, with XNACK. */
bool rig_copies_in_place(void);

enum kind {
	DEVICE,
	PINNED,
	REGISTERED,
	MANAGED,
	PAGEABLE,
	LAZY,
	KIND_COUNT
};

/* KFDRT_COPY_SHADER and KFDRT_COPY_SDMA, then 0 for the planner's choice. */
extern const uint32_t engines[3];
#define GPU_ENGINES 2

/* Return: @kind, but PINNED for MANAGED where the kernel has no SVM. */
enum kind rig_usable(enum kind kind);

/* Memory that holds harness_fill()'s sequence for @seed, until rig_close().
 * A kind that the kernel lacks skips the test. */
uint8_t *rig_alloc_on(kfdrt_device *device, enum kind kind, size_t size,
		      uint64_t seed);
uint8_t *rig_alloc(enum kind kind, size_t size, uint64_t seed);

/* A copy of any memory's content, and a comparison with it. They use a stream
 * of their own. */
uint8_t *rig_read(const void *memory, size_t size);
void rig_compare(const void *memory, const void *expected, size_t size,
		 const char *file, int line);
#define SAME(memory, expected, size) \
	rig_compare(memory, expected, size, __FILE__, __LINE__)

/* Check that memory holds what rig_alloc() gives for @seed. */
#define HOLDS(memory, seed, size) \
	SAME(memory, rig_alloc(PAGEABLE, size, seed), size)

void rig_sync(kfdrt_stream *waited);
kfdrt_stream *rig_stream(uint32_t flags);

/* The last GPU, which is the first on a machine with one. It is open until
 * rig_close(). */
kfdrt_device *rig_peer(void);

/* The growth of the counters since the last rig_count(). */
struct kfdrt_counters rig_count(void);

/* Read the code object of kernels.c, and launch from it. */
void *rig_code(size_t *size);
kfdrt_module *rig_module(kfdrt_device *device);
void rig_launch(kfdrt_stream *on, const char *name, uint32_t groups,
		uint32_t group_size, void *const *arguments);
void rig_add(kfdrt_stream *on, void *bytes, uint32_t count, uint32_t amount);

/* A coherent word of pinned memory that holds 0. */
uint32_t *rig_word(void);
uint32_t rig_peek(const uint32_t *word);

/* Poll until @word has reached @value. This makes no call of the library. */
void rig_await(const uint32_t *word, uint32_t value);

/* Stall a stream with a kernel, until rig_release() of the returned flag. */
uint32_t *rig_stall(kfdrt_stream *stalled);
void rig_release(uint32_t *flag);

/* A host function that stalls likewise. */
void rig_block(void *flag);

/* A free waits for every kernel, so tests of frees stall in the other ways. */
enum stall {
	BY_KERNEL,
	BY_VALUE,
	BY_HOST,
	STALL_COUNT
};
uint32_t *rig_stall_by(kfdrt_stream *stalled, enum stall how);

/* Check that @stalled has unfinished work, after giving it time to go wrong. */
#define PENDING(stalled) \
	FAILS(kfdrt_stream_wait(stalled, 2 * MILLISECOND), -ETIMEDOUT)

/* A shuffle of 0 to @count - 1, until rig_close(). */
uint32_t *rig_shuffle(uint32_t count, uint64_t seed);

/* What a box does, by memcpy(). Its pitches are spelled out. */
void rig_copy_box(const struct kfdrt_box *box);

#endif
