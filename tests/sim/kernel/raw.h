/* A driver in miniature, on raw ioctls, whose every step can be done wrong. */
#ifndef KFDRT_TESTS_SIM_KERNEL_RAW_H
#define KFDRT_TESTS_SIM_KERNEL_RAW_H

#include "harness/harness.h"
#include "kernel/abi.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define PAGE UINT64_C(4096)
#define MIB (UINT64_C(1) << 20)
#define GIB (UINT64_C(1) << 30)
#define RAW_GTT                                                      \
	(ABI_ALLOC_GTT | ABI_ALLOC_WRITABLE | ABI_ALLOC_EXECUTABLE | \
	 ABI_ALLOC_UNCACHED)
#define RAW_VRAM (ABI_ALLOC_VRAM | ABI_ALLOC_WRITABLE)
#define RAW_USERPTR (ABI_ALLOC_USERPTR | ABI_ALLOC_WRITABLE)
#define RAW_NODES "/sys/class/kfd/kfd/topology/nodes"
#define RAW_ABSENT UINT64_MAX
#define RAW_NO_GPU 1 /* A gpu_id that no GPU has. */
#define RAW_ENOTSUPP 524

/* The minor versions of KFD in the kernels that these tests are held to. */
#define RAW_LINUX_6_12 17
#define RAW_LINUX_7_2 23

/* Compare a counter of the simulator. A real kernel has none, and that is said.
 */
#define raw_check_counter(name, gpu, value)                                \
	do {                                                               \
		if (harness_simulated())                                   \
			ck_assert_uint_eq(harness_stat(name, gpu), value); \
		else                                                       \
			raw_left_out(name);                                \
	} while (0)

struct raw_gpu {
	unsigned node;
	uint32_t id;
	int render;
};

struct raw_buffer {
	char *bytes;
	uint64_t size;
	uint64_t handle;
	uint64_t offset;
};

struct raw_queue {
	struct abi_create_queue args;
	uint32_t *ring;
	uint64_t *write_pointer;
	volatile uint64_t *doorbell;
	struct raw_buffer ring_buffer;
	struct raw_buffer fence;
	uint32_t written; /* Dwords. */
};

/* Set by raw_open(). */
extern int raw_kfd;
extern struct raw_gpu raw_gpu;

/** Return: 0 or a positive errno, as do the other calls that return int. */
int raw_ioctl(unsigned long request, void *args);

/** Return: RAW_ABSENT if the node's @file has no such property. */
uint64_t raw_property(unsigned node, const char *file, const char *name);

/** A property of raw_gpu. */
uint64_t raw_get(const char *name);
bool raw_is_apu(void);
unsigned raw_count_nodes(void);
unsigned raw_count_gpus(void);
unsigned raw_kfd_minor(void);

/* These skip the test, with a reason, on a machine that lacks what it needs. */
void raw_need_kfd(unsigned minor);
void raw_need_simulator(const char *reason);
void raw_left_out(const char *counter);

/** Arm a fault. On a real kernel the test ends here, as skipped. */
void raw_inject(const char *fault);

/** The test is skipped if the machine has too few GPUs. */
struct raw_gpu raw_find_gpu(unsigned index);
int raw_open_render(const struct raw_gpu *gpu);
int raw_acquire(const struct raw_gpu *gpu, int render);
struct raw_gpu raw_open_gpu(unsigned index);

/** Open /dev/kfd and GPU 0. */
void raw_open(void);

/** The same, with XNACK off whatever the machine's default. */
void raw_start(void);
int raw_set_xnack(int on);

/* DRM's ioctls, on the render node @render. */
int raw_drm(int render, unsigned long request, void *args);
int raw_gem_create(int render, uint64_t size, uint32_t *handle);
int raw_gem_map(int render, uint32_t handle, uint64_t address, uint64_t size);
int raw_gem_close(int render, uint32_t handle);

/** Return: the errno of a readable mmap(), or 0. */
int raw_mmap_error(int fd, uint64_t size, int flags, uint64_t offset);

char *raw_pages(uint64_t size);
int raw_alloc(struct raw_buffer *buffer, uint32_t flags);
int raw_map(const struct raw_buffer *buffer, uint32_t gpu_id);
int raw_unmap(const struct raw_buffer *buffer, uint32_t gpu_id);
int raw_free(const struct raw_buffer *buffer);
int raw_export(const struct raw_buffer *buffer, int *fd);

/** Allocated on GPU 0, and mapped there and on the CPU. */
struct raw_buffer raw_buffer(uint64_t size, uint32_t flags);
struct raw_buffer raw_userptr(char *bytes, uint64_t size);

/** @attributes are pairs of type and value, and receive the answers. */
int raw_svm(uint32_t op, const void *start, uint64_t size, uint32_t count,
	    uint32_t *attributes);
int raw_svm_set(const void *start, uint64_t size, uint32_t type,
		uint32_t value);

uint32_t raw_event(uint32_t type);
struct raw_buffer raw_event_page(void);

/** Return: the wait_result. */
uint32_t raw_wait(struct abi_event_data *event, uint32_t milliseconds);

/** The bytes of a compute queue's context-save area, for @xccs of its XCCs. */
uint64_t raw_save_area_size(uint64_t xccs);

/** Make the buffers, and arguments that are right. */
struct raw_queue raw_queue_prepare(uint32_t type);
int raw_queue_create(struct raw_queue *queue);
int raw_queue_destroy(const struct raw_queue *queue);

/** Created, with its doorbell mapped. */
struct raw_queue raw_queue(uint32_t type);
void raw_map_doorbell(struct raw_queue *queue);

/* SDMA packets, which raw_submit() publishes. */
void raw_emit_copy(struct raw_queue *queue, void *to, const void *from,
		   uint32_t size);
void raw_emit_fence(struct raw_queue *queue, void *address, uint32_t value);
void raw_emit_trap(struct raw_queue *queue, uint32_t event_id);
uint64_t raw_publish(struct raw_queue *queue);
void raw_submit(struct raw_queue *queue);

/** Submit, and wait. Return: false if that ended in a VM fault. */
bool raw_finish(struct raw_queue *queue);
bool raw_copy(struct raw_queue *queue, void *to, const void *from,
	      uint32_t size);

/** Run @body in a child process. Return: its wait status. */
int raw_in_child(int (*body)(void));

void add_setup_tests(Suite *suite);
void add_render_tests(Suite *suite);
void add_memory_tests(Suite *suite);
void add_dmabuf_tests(Suite *suite);
void add_queue_tests(Suite *suite);
void add_event_tests(Suite *suite);
void add_svm_tests(Suite *suite);
void add_board_tests(Suite *suite, const char *board);
void add_doorbell_tests(Suite *suite);

#endif
