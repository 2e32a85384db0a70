/* __managed__ variables. */
#include "hip/module/managed.h"

#include "hip/common/error.h"
#include "hip/common/thread.h"
#include "hip/memory/memory.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define PAGE 4096
#define SUFFIX ".managed"

/*
 * Host code may use the variable, and keep its address, before any HIP call, so
 * this opens a GPU before main(). With no GPU or no managed memory, plain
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
	int result = kfdrt_stream_create(device->native, 0, &stream);

	if (!result)
		result = kfdrt_copy(stream, dst, src, size, flags);
	if (!result)
		result = kfdrt_stream_wait(stream, KFDRT_FOREVER);

	hipError_t error = hip_result(result);

	kfdrt_stream_destroy(stream);
	return error;
}

hipError_t hip_managed_bind(const struct hip_device *device,
			    kfdrt_module *module, const char *name,
			    void *memory, size_t size)
{
	struct kfdrt_pointer_info info;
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

	/* It is the plain stand-in, or was the parent's before a fork. */
	hip_pointer_describe(memory, &info);
	if (info.kind == KFDRT_MEMORY_PAGEABLE)
		result = kfdrt_register(memory, size, NULL, 0);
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

/* @symbol ends in the suffix, but may be any string in the file. */
static hipError_t create(const struct hip_device *device, kfdrt_module *module,
			 const char *symbol, struct hip_managed **list)
{
	size_t length = strlen(symbol) - strlen(SUFFIX), size;
	void *initial;

	if (kfdrt_module_variable(module, symbol, &initial, &size) || !size)
		return hipSuccess;

	struct hip_managed *variable =
		calloc(1, sizeof(*variable) + length + 1);

	if (!variable)
		return hip_fail_memory();
	/* NOLINTNEXTLINE(bugprone-not-null-terminated-result): it is, next. */
	memcpy(variable->name, symbol, length);
	variable->name[length] = '\0';
	if (hip_managed_find(*list, variable->name)) {
		free(variable);
		return hipSuccess;
	}
	variable->size = size;
	variable->next = *list;
	*list = variable;

	hipError_t error = hip_result(kfdrt_alloc_managed(
		device->native, size, 0, &variable->memory));

	if (!error)
		error = copy_now(device, variable->memory, initial, size, 0);
	if (!error)
		error = hip_managed_bind(device, module, variable->name,
					 variable->memory, size);
	return error;
}

/* The loader finds symbols but does not list them, so look for their names. */
hipError_t hip_managed_create_all(const struct hip_device *device,
				  kfdrt_module *module, const char *code,
				  size_t size, struct hip_managed **list)
{
	const char *end = code + size, *suffix;
	hipError_t error = hipSuccess;

	while (!error &&
	       (suffix = memmem(code, end - code, SUFFIX, sizeof(SUFFIX)))) {
		const char *before = memrchr(code, '\0', suffix - code);

		error = create(device, module, before ? before + 1 : code,
			       list);
		code = suffix + sizeof(SUFFIX);
	}
	return error;
}

void hip_managed_free_all(struct hip_managed *list)
{
	while (list) {
		struct hip_managed *next = list->next;

		kfdrt_free(list->memory);
		free(list);
		list = next;
	}
}
