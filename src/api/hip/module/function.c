#include "hip/module/function.h"

#include "hip/common/error.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *functions;

/* A record starts with its key. */
static int compare(const void *left, const void *right)
{
	uintptr_t a = (uintptr_t)*(const kfdrt_kernel *const *)left;
	uintptr_t b = (uintptr_t)*(const kfdrt_kernel *const *)right;

	return (a > b) - (a < b);
}

struct hip_function *hip_function_find(const void *handle)
{
	const kfdrt_kernel *key = handle;
	struct hip_function **place, *found;

	pthread_mutex_lock(&lock);
	place = tfind((const void *)&key, &functions, compare);
	found = place ? *place : NULL;
	pthread_mutex_unlock(&lock);
	return found;
}

hipError_t hip_function_get(const void *handle, hipError_t unknown,
			    struct hip_function **function)
{
	*function = hip_function_find(handle);
	return *function
		       ? hipSuccess
		       : hip_fail(unknown, "%p is no loaded function", handle);
}

static hipError_t describe(struct hip_function *function)
{
	struct kfdrt_device_info device;
	hipError_t error = hip_result(kfdrt_kernel_info(
		function->kernel, &function->info, sizeof(function->info)));

	if (!error)
		error = hip_device_describe(function->info.device, &device);
	if (error)
		return error;
	function->units = (int)device.compute_units;
	function->unit_lds = (int)device.lds_bytes;
	function->shared_room =
		(int)(device.lds_bytes - function->info.lds_bytes);
	function->max_shared_bytes = function->shared_room;
	return hipSuccess;
}

static hipError_t insert(const kfdrt_kernel *kernel)
{
	struct hip_function *function = calloc(1, sizeof(*function)), **place;
	hipError_t error;

	if (!function)
		return hip_fail_memory();
	function->kernel = kernel;
	error = describe(function);
	if (!error) {
		pthread_mutex_lock(&lock);
		place = tsearch(function, &functions, compare);
		if (place && *place == function)
			function = NULL;
		pthread_mutex_unlock(&lock);
		if (!place)
			error = hip_fail_memory();
	}
	free(function);
	return error;
}

hipError_t hip_function_add(const kfdrt_kernel *kernel, hipFunction_t *handle)
{
	hipError_t error =
		hip_function_find(kernel) ? hipSuccess : insert(kernel);

	if (!error)
		*handle = (hipFunction_t)kernel;
	return error;
}

void hip_functions_remove(kfdrt_module *module)
{
	kfdrt_kernel *kernel;

	for (size_t i = 0; !kfdrt_module_kernel_at(module, i, &kernel); i++) {
		struct hip_function *function = hip_function_find(kernel);

		if (!function)
			continue;
		pthread_mutex_lock(&lock);
		tdelete(function, &functions, compare);
		pthread_mutex_unlock(&lock);
		free(function);
	}
}

void hip_functions_forget(void)
{
	functions = NULL;
	pthread_mutex_init(&lock, NULL);
}
