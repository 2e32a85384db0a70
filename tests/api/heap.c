#include "api/heap.h"

#include <errno.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stddef.h>

static _Atomic uint64_t calls, doomed_call;
static _Atomic int64_t blocks;

uint64_t heap_calls(void)
{
	return calls;
}

int64_t heap_blocks(void)
{
	return blocks;
}

void heap_fail(uint64_t nth)
{
	doomed_call = nth ? calls + nth : 0;
}

bool heap_has_failed(void)
{
	return doomed_call && calls >= doomed_call;
}

static bool fails(void)
{
	if (++calls != doomed_call)
		return false;
	errno = ENOMEM;
	return true;
}

static void *counted(void *block, const void *old)
{
	blocks += block && !old;
	return block;
}

#define WRAP(name, parameters, arguments, old)                                 \
	void *__real_##name parameters;                                        \
	void *__wrap_##name parameters;                                        \
	void *__wrap_##name parameters                                         \
	{                                                                      \
		return fails() ? NULL : counted(__real_##name arguments, old); \
	}

WRAP(malloc, (size_t size), (size), NULL)
WRAP(calloc, (size_t count, size_t size), (count, size), NULL)
WRAP(aligned_alloc, (size_t alignment, size_t size), (alignment, size), NULL)
WRAP(strndup, (const char *text, size_t size), (text, size), NULL)
WRAP(realloc, (void *block, size_t size), (block, size), block)
WRAP(reallocarray, (void *block, size_t count, size_t size),
     (block, count, size), block)

void __real_free(void *block);
void __wrap_free(void *block);
void __wrap_free(void *block)
{
	blocks -= block != NULL;
	__real_free(block);
}

int __real_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
			  void *(*start)(void *), void *argument);
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
			  void *(*start)(void *), void *argument);
int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
			  void *(*start)(void *), void *argument)
{
	return fails() ? EAGAIN
		       : __real_pthread_create(thread, attributes, start,
					       argument);
}
