/* The library's use of the heap, seen through the linker's --wrap. */
#ifndef KFDRT_TESTS_API_HEAP_H
#define KFDRT_TESTS_API_HEAP_H

#include <stdbool.h>
#include <stdint.h>

/* Calls that allocate or start a thread. Check makes some in each assertion. */
uint64_t heap_calls(void);

/* Blocks that have not been freed. */
int64_t heap_blocks(void);

/* Make the @nth such call from now fail; 0 for none. */
void heap_fail(uint64_t nth);
bool heap_has_failed(void);

#endif
