/* The compiler's registration hooks, and loading on first use. */
#include "hip/module/registry.h"

#include "hip/common/error.h"
#include "hip/common/thread.h"
#include "hip/module/fatbin.h"
#include "hip/module/hooks.h"
#include "hip/module/managed.h"
#include "hip/module/module.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

enum symbol_kind {
	KERNEL,
	VARIABLE,
	MANAGED,
};

struct symbol {
	/* What the program passes: a stub, a shadow, or a managed variable. */
	const void *key;
	enum symbol_kind kind;
	const char *name;
	size_t size; /* of a managed variable */
	struct hip_binary *binary;
	struct symbol *next;
};

struct hip_binary {
	struct hip_fat_wrapper wrapper;
	struct symbol *symbols;
	kfdrt_module **modules; /* by device; NULL until one is loaded */
	struct hip_binary *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct hip_binary *binaries;
static void *symbols_by_key;

/* Grows when a kernel may have gone, which voids every thread's cache. */
static alignas(HIP_CACHE_LINE) _Atomic uint64_t generation = 1;

static int compare(const void *left, const void *right)
{
	uintptr_t a = (uintptr_t)((const struct symbol *)left)->key;
	uintptr_t b = (uintptr_t)((const struct symbol *)right)->key;

	return (a > b) - (a < b);
}

static struct symbol *find_symbol(const void *key)
{
	struct symbol **place =
		tfind(&(struct symbol){ .key = key }, &symbols_by_key, compare);

	return place ? *place : NULL;
}

/* The hooks cannot fail. If memory is short, using the symbol will. */
struct hip_binary *__hipRegisterFatBinary(const struct hip_fat_wrapper *wrapper)
{
	struct hip_binary *binary = wrapper ? calloc(1, sizeof(*binary)) : NULL;

	if (!binary)
		return NULL;
	binary->wrapper = *wrapper;
	pthread_mutex_lock(&lock);
	binary->next = binaries;
	binaries = binary;
	pthread_mutex_unlock(&lock);
	return binary;
}

/* Several units register an inline kernel under one stub. The first serves. */
static void add_symbol(struct hip_binary *binary, struct symbol model)
{
	struct symbol *symbol = binary ? malloc(sizeof(*symbol)) : NULL;

	if (!symbol)
		return;
	*symbol = model;
	symbol->binary = binary;
	pthread_mutex_lock(&lock);
	symbol->next = binary->symbols;
	binary->symbols = symbol;
	tsearch(symbol, &symbols_by_key, compare);
	pthread_mutex_unlock(&lock);
}

void __hipRegisterFunction(struct hip_binary *binary, const void *stub,
			   const char *host_name, const char *name)
{
	(void)host_name;
	add_symbol(binary, (struct symbol){
				   .key = stub, .kind = KERNEL, .name = name });
}

void __hipRegisterVar(struct hip_binary *binary, const void *shadow,
		      const char *host_name, const char *name)
{
	(void)host_name;
	add_symbol(binary, (struct symbol){ .key = shadow,
					    .kind = VARIABLE,
					    .name = name });
}

void __hipRegisterManagedVar(struct hip_binary *binary, void **slot,
			     const void *initial, const char *name, size_t size,
			     unsigned int alignment)
{
	/* An inline variable is registered by every unit that uses it. */
	if (!*slot) {
		*slot = hip_managed_allocate(size, alignment);
		if (!*slot)
			return;
		memcpy(*slot, initial, size);
	}
	add_symbol(binary, (struct symbol){ .key = *slot,
					    .kind = MANAGED,
					    .name = name,
					    .size = size });
}

void __hipRegisterSurface(void)
{
}

void __hipRegisterTexture(void)
{
}

/* Unloading waits for kernels, and a stalled stream must not hang exit(). */
static void unload_if_idle(kfdrt_module **modules)
{
	for (int i = 0; modules && i < KFDRT_MAX_DEVICES; i++)
		if (modules[i] &&
		    kfdrt_device_wait(hip_device_if_open(i)->native, 0) !=
			    -ETIMEDOUT)
			kfdrt_module_unload(modules[i]);
}

void __hipUnregisterFatBinary(struct hip_binary *binary)
{
	struct hip_binary **link = &binaries;
	struct symbol *next;

	pthread_mutex_lock(&lock);
	while (*link && *link != binary)
		link = &(*link)->next;
	if (!*link) {
		pthread_mutex_unlock(&lock);
		return;
	}
	*link = binary->next;
	for (struct symbol *each = binary->symbols; each; each = next) {
		next = each->next;
		if (find_symbol(each->key) == each)
			tdelete(each, &symbols_by_key, compare);
		free(each);
	}
	generation++;
	pthread_mutex_unlock(&lock);

	unload_if_idle(binary->modules);
	free(binary->modules);
	free(binary);
}

static hipError_t bind_managed(const struct hip_device *device,
			       const struct hip_binary *binary,
			       kfdrt_module *module)
{
	hipError_t error = hipSuccess;

	for (const struct symbol *each = binary->symbols; each && !error;
	     each = each->next)
		if (each->kind == MANAGED)
			error = hip_managed_bind(device, module, each->name,
						 (void *)each->key, each->size);
	return error;
}

/* Call with the lock held. */
static hipError_t load(struct hip_device *device, struct hip_binary *binary,
		       kfdrt_module **module)
{
	const struct hip_fat_wrapper *wrapper = &binary->wrapper;

	if (!binary->modules)
		binary->modules =
			calloc(KFDRT_MAX_DEVICES, sizeof(kfdrt_module *));
	if (!binary->modules)
		return hip_fail_memory();
	*module = binary->modules[device->index];
	if (*module)
		return hipSuccess;

	if (wrapper->magic != HIP_FAT_MAGIC ||
	    wrapper->version != HIP_FAT_VERSION || !wrapper->image)
		return hip_fail(
			hipErrorInvalidImage,
			"the program's fat binary has magic %#x and version %u; only embedded code of version 1 is supported",
			wrapper->magic, wrapper->version);

	hipError_t error = hip_module_load(device, wrapper->image,
					   FATBIN_UNKNOWN_SIZE, module, NULL);

	if (error)
		return error;
	error = bind_managed(device, binary, *module);
	if (error)
		kfdrt_module_unload(*module);
	else
		binary->modules[device->index] = *module;
	return error;
}

static hipError_t find_kernel(struct hip_device *device, const void *stub,
			      struct hip_cached_kernel *cached)
{
	const struct symbol *symbol = find_symbol(stub);
	kfdrt_module *module;
	kfdrt_kernel *kernel;

	if (!symbol || symbol->kind != KERNEL)
		return hip_fail(hipErrorInvalidDeviceFunction,
				"no kernel is registered at %p", stub);

	hipError_t error = load(device, symbol->binary, &module);

	if (error)
		return error;
	if (kfdrt_module_kernel(module, symbol->name, &kernel))
		return hip_fail_as(hipErrorInvalidDeviceFunction);
	*cached = (struct hip_cached_kernel){ stub, kernel, generation,
					      device->index };
	return hipSuccess;
}

hipError_t hip_registry_kernel(struct hip_device *device, const void *stub,
			       const kfdrt_kernel **kernel)
{
	struct hip_workspace *workspace = hip_workspace();
	/* Fibonacci hashing: stubs lie at even strides. */
	uint64_t hash = ((uintptr_t)stub + device->index) * 0x9e3779b97f4a7c15;
	hipError_t error = hipSuccess;

	if (!workspace)
		return hip_fail_memory();

	struct hip_cached_kernel *cached =
		&workspace->kernels[hash >> (64 - HIP_KERNEL_CACHE_BITS)];

	if (cached->stub != stub || cached->device != device->index ||
	    cached->generation != generation) {
		pthread_mutex_lock(&lock);
		error = find_kernel(device, stub, cached);
		pthread_mutex_unlock(&lock);
	}
	*kernel = cached->kernel;
	return error;
}

static hipError_t find_variable(struct hip_device *device, const void *shadow,
				void **pointer, size_t *size)
{
	const struct symbol *symbol = find_symbol(shadow);
	kfdrt_module *module;

	if (!symbol || symbol->kind == KERNEL)
		return hip_fail(hipErrorInvalidSymbol,
				"no variable is registered at %p", shadow);

	hipError_t error = load(device, symbol->binary, &module);

	if (error)
		return error;
	if (symbol->kind == MANAGED) {
		*pointer = (void *)symbol->key;
		*size = symbol->size;
	} else if (kfdrt_module_variable(module, symbol->name, pointer, size)) {
		return hip_fail_as(hipErrorInvalidSymbol);
	}
	return hipSuccess;
}

hipError_t hip_registry_variable(struct hip_device *device, const void *shadow,
				 void **pointer, size_t *size)
{
	pthread_mutex_lock(&lock);

	hipError_t error = find_variable(device, shadow, pointer, size);

	pthread_mutex_unlock(&lock);
	return error;
}

void hip_registry_reset(int device)
{
	pthread_mutex_lock(&lock);
	generation++;
	for (struct hip_binary *each = binaries; each; each = each->next) {
		if (each->modules) {
			kfdrt_module_unload(each->modules[device]);
			each->modules[device] = NULL;
		}
	}
	pthread_mutex_unlock(&lock);
}

void hip_registry_forget(void)
{
	generation++;
	for (struct hip_binary *each = binaries; each; each = each->next)
		if (each->modules)
			memset(each->modules, 0,
			       KFDRT_MAX_DEVICES * sizeof(kfdrt_module *));
	pthread_mutex_init(&lock, NULL);
}
