/* Which socket's memory a page is in. The calls may be denied in containers. */
#ifndef KFDRT_KFD_NUMA_H
#define KFDRT_KFD_NUMA_H

#include <stdbool.h>
#include <stdint.h>

/* Return: -ENOMEM if NUMA node @node has less than @size bytes free. */
int kfdrt_numa_check_room(int node, uint64_t size);

/* Have untouched pages come from @node. Only a @strict binding can fail. */
int kfdrt_numa_bind(uint64_t start, uint64_t size, int node, bool strict);

/* Have untouched pages follow the calling thread's memory policy, whichever
 * thread touches them. Return: whether the thread has a policy. */
bool kfdrt_numa_follow_thread(uint64_t start, uint64_t size, bool *interleaved);

/* The node of a page, or -1 if it is absent or the kernel does not tell. */
int kfdrt_numa_node_of(uint64_t address);

#endif
