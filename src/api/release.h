/* What release.c gives to the other entry points. */
#ifndef KFDRT_API_RELEASE_H
#define KFDRT_API_RELEASE_H

/* Release what kfdrt_alloc_code() gave, waiting as kfdrt_free() does. If the
 * wait fails, the memory stays until the last close. */
void kfdrt_free_code(void *pointer);

#endif
