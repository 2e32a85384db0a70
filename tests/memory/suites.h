/* What the tests of the memory calls share. */
#ifndef KFDRT_TESTS_MEMORY_SUITES_H
#define KFDRT_TESTS_MEMORY_SUITES_H

#include "api/kfdrt.h"
#include "kfd/machine.h"

#define PATIENCE_NS ((uint64_t)60 * 1000 * 1000 * 1000)
#define PAGE KFDRT_PAGE

/* GPU 0 and a stream on it, for the length of a test that add_case() made. */
extern kfdrt_device *device;
extern kfdrt_stream *stream;

void open_device(void);
void close_device(void);
TCase *add_case(Suite *suite, const char *name);

/* The machine that runs the tests for which any simulated one would do. */
bool main_machine(void);

kfdrt_device *open_other(int index);
bool has_xnack(void);
void finish(void);

char *device_memory(size_t size, uint32_t flags);
char *pinned_memory(size_t size, uint32_t flags);

/* Where the kernel has no SVM, the first skips the test and the second gives
 * pinned memory. */
char *managed_memory(size_t size);
char *managed_or_pinned(size_t size);

/* Sparse, page-aligned memory of the test's own. */
char *map_pages(size_t size);

struct kfdrt_pointer_info info_of(const void *pointer);
int register_with(void *pointer, size_t size,
		  struct kfdrt_register_options options);

/* Copy host memory out to the GPU and back with the engine that @flags
 * names, and compare every byte. */
void round_trip(char *host, size_t size, uint32_t flags);

/* Queue a kernel that stores @value at @target. */
void launch_store(kfdrt_stream *on, void *target, uint32_t value);

void add_alloc_tests(Suite *suite);
void add_failure_tests(Suite *suite);
void add_fault_tests(Suite *suite);
void add_lazy_tests(Suite *suite);
void add_managed_tests(Suite *suite);
void add_map_tests(Suite *suite);
void add_pageable_tests(Suite *suite);
void add_pinned_tests(Suite *suite);
void add_register_tests(Suite *suite);
void add_sharing_tests(Suite *suite);

#endif
