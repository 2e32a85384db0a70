/*
 * The hipLibrary calls. As in HIP, a library is a module that is loaded on the
 * device that is current when it is first asked about.
 */
#include "hip/common/error.h"
#include "hip/common/handle.h"
#include "hip/module/function.h"
#include "hip/module/module.h"

#include <stdlib.h>

struct library {
	_Atomic(hipModule_t) module; /* null, or stale after a reset */
	const void *image; /* NULL for a file */
	char *path;
};

static struct hip_table libraries = HIP_TABLE("library", 16);

static hipError_t destroy(void *object)
{
	struct library *library = object;
	hipError_t error = hip_handle_find(&hip_modules, library->module)
				   ? hipModuleUnload(library->module)
				   : hipSuccess;

	if (error)
		return error;
	free(library->path);
	free(library);
	return hipSuccess;
}

static hipError_t create(hipLibrary_t *handle, const void *image,
			 const char *path, unsigned int jit_count)
{
	struct library *library;

	if (!handle || !(image || path))
		return hip_invalid("the handle, image or path is null");
	if (jit_count)
		return hip_invalid("a compiled library takes no JIT options");
	library = calloc(1, sizeof(*library));
	if (!library)
		return hip_fail_memory();
	library->image = image;
	/* The working directory may change before the file is read. */
	if (path && !(library->path = realpath(path, NULL))) {
		free(library);
		return hip_invalid("cannot find %s: %m", path);
	}
	*handle = hip_handle_add(&libraries, library, HIP_NO_OWNER);
	if (*handle)
		return hipSuccess;
	(void)destroy(library);
	return hipErrorOutOfMemory;
}

/* No option changes the loading of a compiled code object. */
hipError_t hipLibraryLoadData(hipLibrary_t *handle, const void *image,
			      hipJitOption *jit_options, void **jit_values,
			      unsigned int jit_count, hipLibraryOption *options,
			      void **values, unsigned int count)
{
	(void)jit_options, (void)jit_values;
	(void)options, (void)values, (void)count;
	return create(handle, image, NULL, jit_count);
}

hipError_t hipLibraryLoadFromFile(hipLibrary_t *handle, const char *path,
				  hipJitOption *jit_options, void **jit_values,
				  unsigned int jit_count,
				  hipLibraryOption *options, void **values,
				  unsigned int count)
{
	(void)jit_options, (void)jit_values;
	(void)options, (void)values, (void)count;
	return create(handle, NULL, path, jit_count);
}

hipError_t hipLibraryUnload(hipLibrary_t handle)
{
	return hip_handle_destroy(&libraries, handle, destroy,
				  hipErrorInvalidHandle);
}

/* Give the library's module, which is loaded if need be. */
static hipError_t load(hipLibrary_t handle, hipError_t unknown,
		       hipModule_t *module)
{
	struct library *library = hip_handle_find(&libraries, handle);
	hipModule_t loaded;
	hipError_t error;

	if (!library)
		return hip_fail_handle(unknown, &libraries, handle);
	*module = library->module;
	if (hip_handle_find(&hip_modules, *module))
		return hipSuccess;
	error = library->path ? hipModuleLoad(&loaded, library->path)
			      : hipModuleLoadData(&loaded, library->image);
	if (error)
		return error;
	/* Of two threads that get here together, the first one's serves. */
	if (!atomic_compare_exchange_strong(&library->module, module, loaded))
		return hipModuleUnload(loaded);
	*module = loaded;
	return hipSuccess;
}

static hipKernel_t adopt(hipLibrary_t handle, hipFunction_t function)
{
	hip_function_find(function)->library = handle;
	return (hipKernel_t)function;
}

hipError_t hipLibraryGetKernel(hipKernel_t *kernel, hipLibrary_t handle,
			       const char *name)
{
	hipFunction_t function;
	hipModule_t module;
	hipError_t error = kernel ? load(handle, hipErrorInvalidValue, &module)
				  : hip_fail_null(kernel);

	if (!error)
		error = hipModuleGetFunction(&function, module, name);
	if (!error)
		*kernel = adopt(handle, function);
	return error;
}

hipError_t hipLibraryGetKernelCount(unsigned int *count, hipLibrary_t handle)
{
	hipModule_t module;
	hipError_t error = load(handle, hipErrorInvalidValue, &module);

	return error ? error : hipModuleGetFunctionCount(count, module);
}

hipError_t hipLibraryEnumerateKernels(hipKernel_t *kernels, unsigned int count,
				      hipLibrary_t handle)
{
	const struct hip_module *loaded;
	hipFunction_t function;
	kfdrt_kernel *kernel;
	hipModule_t module;
	hipError_t error = kernels ? load(handle, hipErrorInvalidValue, &module)
				   : hip_fail_null(kernels);

	if (error)
		return error;
	loaded = hip_handle_find(&hip_modules, module);
	for (unsigned int i = 0;
	     i < count && !kfdrt_module_kernel_at(loaded->native, i, &kernel);
	     i++) {
		error = hip_function_add(kernel, &function);
		if (error)
			return error;
		kernels[i] = adopt(handle, function);
	}
	return hipSuccess;
}

static hipError_t find_variable(void **pointer, size_t *size,
				hipLibrary_t handle, const char *name,
				bool managed)
{
	const struct hip_module *loaded;
	hipModule_t module;
	hipError_t error;

	if (!(pointer || size) || !name || !*name)
		return hip_invalid("the name or both results are missing");
	error = load(handle, hipErrorInvalidHandle, &module);
	if (error)
		return error;
	loaded = hip_handle_find(&hip_modules, module);
	if (managed && !hip_managed_find(loaded->managed, name))
		return hip_fail(hipErrorNotFound,
				"the library has no managed variable \"%s\"",
				name);
	return hipModuleGetGlobal(pointer, size, module, name);
}

hipError_t hipLibraryGetGlobal(void **pointer, size_t *size,
			       hipLibrary_t handle, const char *name)
{
	return find_variable(pointer, size, handle, name, false);
}

hipError_t hipLibraryGetManaged(void **pointer, size_t *size,
				hipLibrary_t handle, const char *name)
{
	return find_variable(pointer, size, handle, name, true);
}

static hipError_t find_kernel(const void *result, hipKernel_t kernel,
			      struct hip_function **function)
{
	return result && kernel
		       ? hip_function_get(kernel, hipErrorInvalidHandle,
					  function)
		       : hip_invalid("the kernel or the result is null");
}

hipError_t hipKernelGetLibrary(hipLibrary_t *handle, hipKernel_t kernel)
{
	struct hip_function *function;
	hipError_t error = find_kernel((const void *)handle, kernel, &function);

	if (error)
		return error;
	if (!function->library)
		return hip_fail(hipErrorInvalidHandle, "%s is of no library",
				function->info.name);
	*handle = function->library;
	return hipSuccess;
}

hipError_t hipKernelGetName(const char **name, hipKernel_t kernel)
{
	struct hip_function *function;
	hipError_t error = find_kernel((const void *)name, kernel, &function);

	if (!error)
		*name = function->info.name;
	return error;
}

hipError_t hipKernelGetFunction(hipFunction_t *handle, hipKernel_t kernel)
{
	struct hip_function *function;
	hipError_t error = find_kernel((const void *)handle, kernel, &function);

	if (!error)
		*handle = (hipFunction_t)kernel;
	return error;
}

hipError_t hipKernelGetParamInfo(hipKernel_t kernel, size_t index,
				 size_t *offset, size_t *size)
{
	struct hip_function *function;
	hipError_t error = find_kernel(offset, kernel, &function);

	if (!error &&
	    kfdrt_kernel_argument(function->kernel, index, offset, size))
		error = hip_fail_as(hipErrorInvalidValue);
	return error;
}
