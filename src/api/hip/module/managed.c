/* __managed__ variables. */
#include "hip/module/managed.h"

#include "hip/common/error.h"
#include "hip/common/thread.h"
#include "hip/memory/alloc.h"
#include "hip/memory/pointer.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define PAGE 4096
#define SUFFIX ".managed"

/* Two threads may bind one variable at once, for different devices. */
static pthread_mutex_t register_lock = PTHREAD_MUTEX_INITIALIZER;

/*
 * Host code may use the variable, and keep its address, before any HIP call, so
 * this opens a GPU before main(). With no GPU or no managed memory, heap
 * memory stands in. Destructors may use either until the process ends.
 */
void *hip_managed_allocate(size_t size, size_t alignment)
{
	hipError_t last_error = hip_thread.last_error;
	struct hip_device *device;
	void *memory;

	if (alignment < PAGE)
		alignment = PAGE;
	size = (size / alignment + 1) * alignment;
	if (hip_device_current(&device) ||
	    kfdrt_alloc_managed(device->native, size + alignment, 0, &memory)) {
		hip_thread.last_error = last_error;
		return aligned_alloc(alignment, size);
	}
	memory = (char *)memory + (-(uintptr_t)memory & (alignment - 1));
	/* Unlike other managed memory, a variable must outlive a fork. */
	madvise(memory, size, MADV_DOFORK);
	return memory;
}

/* The stream is private, so nothing that the program has queued delays it. */
static hipError_t copy_now(const struct hip_device *device, void *dst,
			   const void *src, size_t size, uint32_t flags)
{
	kfdrt_stream *stream = NULL;
	int result =
		kfdrt_stream_create(device->native, KFDRT_STREAM_LAZY, &stream);

	if (!result)
		result = kfdrt_copy(stream, dst, src, size, flags);
	if (!result)
		result = kfdrt_stream_wait(stream, KFDRT_FOREVER);

	hipError_t error = hip_result(result);

	kfdrt_stream_destroy(stream);
	return error;
}

/*
 * A variable is in pageable memory if it was allocated from the heap, or after
 * a fork.
 */
static int register_if_pageable(void *memory, size_t size)
{
	struct kfdrt_pointer_info info;
	int result = 0;

	hip_pointer_describe(memory, &info);
	if (info.kind != KFDRT_MEMORY_PAGEABLE)
		return 0;
	pthread_mutex_lock(&register_lock);
	hip_pointer_describe(memory, &info);
	if (info.kind == KFDRT_MEMORY_PAGEABLE)
		result = kfdrt_register(memory, size, NULL, 0);
	pthread_mutex_unlock(&register_lock);
	return result;
}

hipError_t hip_managed_bind(const struct hip_device *device,
			    kfdrt_module *module, const char *name,
			    void *memory, size_t size)
{
	size_t pointer_size;
	void *pointer;
	int result =
		kfdrt_module_variable(module, name, &pointer, &pointer_size);

	if (result)
		return result == -ENOENT ? hipSuccess : hip_result(result);
	if (pointer_size != sizeof(memory))
		return hip_fail(hipErrorInvalidImage,
				"a managed variable's pointer has %zu bytes",
				pointer_size);

	result = register_if_pageable(memory, size);
	if (result)
		return hip_result(result);
	return copy_now(device, pointer, &memory, sizeof(memory),
			KFDRT_COPY_READ_IN_CALL);
}

const struct hip_managed *hip_managed_find(const struct hip_managed *list,
					   const char *name)
{
	while (list && strcmp(list->name, name) != 0)
		list = list->next;
	return list;
}

/* The first @length characters of @symbol are the variable's name. */
static hipError_t create(const struct hip_device *device, kfdrt_module *module,
			 const char *symbol, size_t length,
			 struct hip_managed **list)
{
	size_t size;
	void *initial;

	if (kfdrt_module_variable(module, symbol, &initial, &size) || !size)
		return hipSuccess;

	struct hip_managed *variable =
		calloc(1, sizeof(*variable) + length + 1);

	if (!variable)
		return hip_fail_memory();
	memcpy(variable->name, symbol, length);
	variable->size = size;
	variable->next = *list;
	*list = variable;

	hipError_t error = hip_result(
		hip_alloc_managed(device->native, size, 0, &variable->memory));

	if (!error)
		error = copy_now(device, variable->memory, initial, size, 0);
	if (!error)
		error = hip_managed_bind(device, module, variable->name,
					 variable->memory, size);
	return error;
}

hipError_t hip_managed_create_all(const struct hip_device *device,
				  kfdrt_module *module,
				  struct hip_managed **list)
{
	hipError_t error = hipSuccess;
	const char *symbol;

	for (size_t i = 0;
	     !error && !kfdrt_module_variable_name(module, i, &symbol); i++) {
		const char *suffix = strrchr(symbol, '.');

		if (suffix && !strcmp(suffix, SUFFIX))
			error = create(device, module, symbol, suffix - symbol,
				       list);
	}
	return error;
}

int hip_managed_free_all(struct hip_managed **list)
{
	while (*list) {
		struct hip_managed *variable = *list;
		int result = kfdrt_free(variable->memory);

		if (result)
			return result;
		*list = variable->next;
		free(variable);
	}
	return 0;
}

void hip_managed_forget(void)
{
	pthread_mutex_init(&register_lock, NULL);
}
