/* Ways to watch and to disturb the guest's kernel, as its root. */
#ifndef KFDRT_TESTS_VM_GUEST_H
#define KFDRT_TESTS_VM_GUEST_H

#include "api/rig.h"

#include <sys/types.h>

#define PAGE (4 * KIB)
#define SCRATCH_DISK "/dev/vda"

/* Whether this process runs under `kfdrt vm`. */
bool guest_is_virtual(void);

/* Write a setting to one of the kernel's files. */
void guest_write(const char *path, const char *text);

/* The number that follows @key at the start of a line. "" is the first line. */
uint64_t guest_number(const char *path, const char *key);

/* The page frame of each of @count pages, or 0 for one that is not in RAM. */
void guest_frames(const void *start, size_t count, uint64_t *frames);

/* How many of the pages of a range are in RAM. */
size_t guest_resident(const void *start, size_t size);

/* An unchecked fixture that swaps to the scratch disk. */
void guest_swap_on(void);
void guest_swap_off(void);

/* Move this process to a cgroup with no limits, and set one. */
void guest_join_cgroup(void);
void guest_limit(const char *file, const char *text);

/* Fork a process that opens the rig afresh, calls @body and exits. */
pid_t guest_spawn(void (*body)(int argument), int argument);
void guest_expect_success(pid_t child);

/* Wait until KFD has torn down a process that has ended. */
void guest_await_release(pid_t child);

/* A word that holds 0, shared with the children to come, for rig_await(). */
uint32_t *guest_shared_word(void);

/* Reopen the rig with XNACK on. Without SVM, skip the test. */
void guest_use_xnack(void);

/* Check that both engines and a kernel work on the rig's stream. */
void guest_exercise(uint64_t seed);

#endif
