/* The compiler's registration hooks, and loading on first use. */
#include "hip/module/registry.h"

#include "hip/common/error.h"
#include "hip/common/handle.h"
#include "hip/common/thread.h"
#include "hip/module/function.h"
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

/* A binary's code on one device. */
struct instance {
	const struct hip_device *device;
	kfdrt_module *module; /* NULL while a thread is loading it */
	struct instance *next;
};

struct hip_binary {
	struct hip_fat_wrapper wrapper;
	struct symbol *symbols;
	struct instance *instances;
	_Atomic bool watches_exit;
};

/* It guards the two trees and the binaries' lists. Loading happens outside it.
 */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t load_ended = PTHREAD_COND_INITIALIZER;
static void *binaries, *symbols_by_key;
static _Atomic bool exiting;

alignas(HIP_CACHE_LINE) _Atomic uint64_t hip_registry_generation = 1;

static int compare_addresses(const void *left, const void *right)
{
	uintptr_t a = (uintptr_t)left, b = (uintptr_t)right;

	return (a > b) - (a < b);
}

static int compare(const void *left, const void *right)
{
	return compare_addresses(((const struct symbol *)left)->key,
				 ((const struct symbol *)right)->key);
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
	if (!tsearch(binary, &binaries, compare_addresses)) {
		free(binary);
		binary = NULL;
	}
	pthread_mutex_unlock(&lock);
	return binary;
}

/*
 * Several translation units may register an inline kernel under one stub. The
 * first registration is used.
 */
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

static void unload(void *module)
{
	kfdrt_module_unload(module);
}

/*
 * Unloading waits for all pending kernels, which dlclose() must not do, so a
 * host function does it. If that cannot be queued, the code stays loaded.
 */
static void unload_later(const struct instance *instance)
{
	kfdrt_stream *stream;

	hip_functions_remove(instance->module);
	if (kfdrt_stream_create(instance->device->native, KFDRT_STREAM_LAZY,
				&stream))
		return;
	(void)kfdrt_host_function(stream, unload, instance->module);
	kfdrt_stream_destroy(stream);
}

static void begin_exit(void)
{
	exiting = true;
}

static bool is_loading(const struct hip_binary *binary)
{
	for (struct instance *each = binary->instances; each; each = each->next)
		if (!each->module)
			return true;
	return false;
}

/* Return: whether @binary was registered. It is now the caller's alone. */
static bool remove_binary(struct hip_binary *binary)
{
	pthread_mutex_lock(&lock);

	bool found = tdelete(binary, &binaries, compare_addresses);

	if (found) {
		for (struct symbol *each = binary->symbols; each;
		     each = each->next)
			if (find_symbol(each->key) == each)
				tdelete(each, &symbols_by_key, compare);
		/* A thread may be loading it while another calls exit(). */
		while (is_loading(binary))
			pthread_cond_wait(&load_ended, &lock);
		hip_registry_generation++;
	}
	pthread_mutex_unlock(&lock);
	return found;
}

static void destroy_binary(struct hip_binary *binary)
{
	while (binary->symbols) {
		struct symbol *symbol = binary->symbols;

		binary->symbols = symbol->next;
		free(symbol);
	}
	while (binary->instances) {
		struct instance *instance = binary->instances;

		binary->instances = instance->next;
		if (!exiting)
			unload_later(instance);
		free(instance);
	}
	free(binary);
}

void __hipUnregisterFatBinary(struct hip_binary *binary)
{
	int state = hip_cancel_disable();

	if (remove_binary(binary))
		destroy_binary(binary);
	hip_cancel_restore(state);
}

/* Give the link to @binary's instance on @device, or the NULL that ends them.
 */
static struct instance **find_instance(struct hip_binary *binary, int device)
{
	struct instance **link = &binary->instances;

	while (*link && (*link)->device->index != device)
		link = &(*link)->next;
	return link;
}

static hipError_t load(const struct hip_device *device,
		       const struct hip_fat_wrapper *wrapper,
		       const struct symbol *symbols, kfdrt_module **module)
{
	if (wrapper->magic != HIP_FAT_MAGIC ||
	    wrapper->version != HIP_FAT_VERSION || !wrapper->image)
		return hip_fail(
			hipErrorInvalidImage,
			"the program's fat binary has magic %#x and version %u; only embedded code of version 1 is supported",
			wrapper->magic, wrapper->version);

	hipError_t error = hip_module_load(device, wrapper->image,
					   KFDRT_UNKNOWN_SIZE, module);

	for (const struct symbol *each = symbols; each && !error;
	     each = each->next)
		if (each->kind == MANAGED)
			error = hip_managed_bind(device, *module, each->name,
						 (void *)each->key, each->size);
	return error;
}

/*
 * Call with the lock held, which this releases. The empty instance makes those
 * threads wait that need this binary on this device, and no others.
 */
static hipError_t load_and_unlock(const struct hip_device *device,
				  struct hip_binary *binary,
				  kfdrt_module **module)
{
	const struct symbol *symbols = binary->symbols;
	struct instance *instance = malloc(sizeof(*instance));

	if (instance) {
		*instance =
			(struct instance){ device, NULL, binary->instances };
		binary->instances = instance;
	}
	pthread_mutex_unlock(&lock);
	if (!instance)
		return hip_fail_memory();

	/* The binary's destructor was registered earlier, so it runs after this
	 * handler, and can then leave the code to the end of the process. */
	if (!atomic_exchange(&binary->watches_exit, true))
		(void)atexit(begin_exit);

	hipError_t error = load(device, &binary->wrapper, symbols, module);

	pthread_mutex_lock(&lock);
	if (error)
		*find_instance(binary, device->index) = instance->next;
	else
		instance->module = *module;
	pthread_cond_broadcast(&load_ended);
	pthread_mutex_unlock(&lock);

	if (error) {
		kfdrt_module_unload(*module);
		free(instance);
	}
	return error;
}

/*
 * Copy the kernel or variable at @key to *@found, and give its module on
 * @device, which is loaded if need be. Call with cancellation disabled.
 */
static hipError_t resolve(const struct hip_device *device, const void *key,
			  bool kernel, struct symbol *found,
			  kfdrt_module **module)
{
	const struct symbol *symbol;

	*module = NULL;
	pthread_mutex_lock(&lock);
	while ((symbol = find_symbol(key)) &&
	       (symbol->kind == KERNEL) == kernel) {
		const struct instance *instance =
			*find_instance(symbol->binary, device->index);

		*found = *symbol;
		if (!instance)
			return load_and_unlock(device, symbol->binary, module);
		*module = instance->module;
		if (*module)
			break;
		pthread_cond_wait(&load_ended, &lock);
	}
	pthread_mutex_unlock(&lock);

	if (*module)
		return hipSuccess;
	if (kernel)
		return hip_fail(hipErrorInvalidDeviceFunction,
				"no kernel is registered at %p", key);
	return hip_fail(hipErrorInvalidSymbol,
			"no variable is registered at %p", key);
}

static hipError_t find_kernel(const struct hip_device *device, const void *stub,
			      struct hip_cached_kernel *cached)
{
	/*
	 * Read the generation first, so that a reset during the search
	 * invalidates the cached result.
	 */
	uint64_t current = hip_registry_generation;
	struct symbol symbol;
	kfdrt_module *module;
	kfdrt_kernel *kernel;
	int state = hip_cancel_disable();
	hipError_t error = resolve(device, stub, true, &symbol, &module);

	hip_cancel_restore(state);
	if (error)
		return error;
	if (kfdrt_module_kernel(module, symbol.name, &kernel))
		return hip_fail_as(hipErrorInvalidDeviceFunction);
	*cached = (struct hip_cached_kernel){ stub, kernel, current,
					      device->index };
	return hipSuccess;
}

hipError_t hip_registry_kernel(struct hip_device *device, const void *stub,
			       const kfdrt_kernel **kernel)
{
	struct hip_workspace *workspace = hip_workspace();
	struct hip_cached_kernel *cached;
	hipError_t error;

	if (!workspace)
		return hip_fail_memory();
	if (hip_registry_cached(device, stub, kernel))
		return hipSuccess;
	*kernel = stub;
	if (hip_function_find(stub))
		return hipSuccess;
	cached = hip_kernel_cache_slot(workspace, device, stub);
	error = find_kernel(device, stub, cached);
	*kernel = cached->kernel;
	return error;
}

const char *hipKernelNameRefByPtr(const void *stub, hipStream_t handle)
{
	const struct symbol *symbol;
	const char *name;

	(void)handle;
	pthread_mutex_lock(&lock);
	symbol = find_symbol(stub);
	name = symbol && symbol->kind == KERNEL ? symbol->name : NULL;
	pthread_mutex_unlock(&lock);
	return name;
}

hipError_t hip_registry_variable(struct hip_device *device, const void *shadow,
				 void **pointer, size_t *size)
{
	struct symbol symbol;
	kfdrt_module *module;
	int state = hip_cancel_disable();
	hipError_t error = resolve(device, shadow, false, &symbol, &module);

	hip_cancel_restore(state);
	if (error)
		return error;
	if (symbol.kind == MANAGED) {
		*pointer = (void *)symbol.key;
		*size = symbol.size;
	} else if (kfdrt_module_variable(module, symbol.name, pointer, size)) {
		return hip_fail_as(hipErrorInvalidSymbol);
	}
	return hipSuccess;
}

struct sweep {
	int device;
	struct instance *removed;
};

static void remove_instance(const void *node, VISIT visit, void *context)
{
	struct sweep *sweep = context;
	struct instance **link =
		find_instance(*(struct hip_binary *const *)node, sweep->device);
	struct instance *instance = *link;

	(void)visit;
	if (instance && instance->module) {
		*link = instance->next;
		instance->next = sweep->removed;
		sweep->removed = instance;
	}
}

void hip_registry_reset(int device)
{
	struct sweep sweep = { .device = device };

	pthread_mutex_lock(&lock);
	hip_registry_generation++;
	twalk_r(binaries, remove_instance, &sweep);
	pthread_mutex_unlock(&lock);

	while (sweep.removed) {
		struct instance *instance = sweep.removed;

		sweep.removed = instance->next;
		hip_functions_remove(instance->module);
		kfdrt_module_unload(instance->module);
		free(instance);
	}
}

static void forget_instances(const void *node, VISIT visit, int depth)
{
	struct hip_binary *binary = *(struct hip_binary *const *)node;

	(void)visit;
	(void)depth;
	binary->instances = NULL;
}

void hip_registry_forget(void)
{
	hip_registry_generation++;
	twalk(binaries, forget_instances);
	hip_functions_forget();
	pthread_mutex_init(&lock, NULL);
	pthread_cond_init(&load_ended, NULL);
}
