/* The hipModule calls. */
#include "hip/module/module.h"

#include "hip/common/error.h"
#include "hip/common/handle.h"
#include "hip/common/thread.h"
#include "hip/module/function.h"
#include "hip/stream/capture.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

hipError_t hip_module_load(const struct hip_device *device, const void *image,
			   size_t size, kfdrt_module **module)
{
	int result =
		kfdrt_module_load_image(device->native, image, size, module);

	switch (-result) {
	case E2BIG:
		return hip_fail_as(hipErrorInvalidImage);
	case ENODATA:
		return hip_fail_as(hipErrorNoBinaryForGpu);
	case ELIBACC:
		return hip_fail_as(hipErrorSharedObjectInitFailed);
	case ELIBBAD:
		return hip_fail_as(hipErrorSharedObjectSymbolNotFound);
	default:
		return hip_result(result);
	}
}

static hipError_t unload(void *object)
{
	struct hip_module *module = object;
	hipError_t error = hip_result(hip_managed_free_all(&module->managed));

	if (error)
		return error;
	hip_functions_remove(module->native);
	kfdrt_module_unload(module->native);
	free(module);
	return hipSuccess;
}

static hipError_t load(hipModule_t *handle, const void *image, size_t size)
{
	struct hip_device *device;
	hipError_t error = hip_device_current(&device);

	if (error)
		return error;

	struct hip_module *module = calloc(1, sizeof(*module));

	if (!module)
		return hip_fail_memory();
	error = hip_module_load(device, image, size, &module->native);
	if (!error)
		error = hip_managed_create_all(device, module->native,
					       &module->managed);
	if (!error &&
	    !(*handle = hip_handle_add(&hip_modules, module, device->index)))
		error = hipErrorOutOfMemory;
	if (error) {
		(void)hip_managed_free_all(&module->managed);
		kfdrt_module_unload(module->native);
		free(module);
	}
	return error;
}

hipError_t hipModuleLoadData(hipModule_t *handle, const void *image)
{
	if (!handle || !image)
		return hip_invalid("handle or image is null");

	int state = hip_cancel_disable();
	hipError_t error = load(handle, image, KFDRT_UNKNOWN_SIZE);

	hip_cancel_restore(state);
	return error;
}

hipError_t hipModuleLoadFatBinary(hipModule_t *handle, const void *image)
{
	return hipModuleLoadData(handle, image);
}

hipError_t hipModuleLoadDataEx(hipModule_t *handle, const void *image,
			       unsigned int option_count, hipJitOption *options,
			       void **values)
{
	(void)option_count;
	(void)options;
	(void)values;
	return hipModuleLoadData(handle, image);
}

static hipError_t load_file(hipModule_t *handle, int fd, const char *path)
{
	struct stat status;

	if (fstat(fd, &status) || !S_ISREG(status.st_mode) || !status.st_size)
		return hip_fail(hipErrorInvalidImage,
				"%s is empty or not a regular file", path);

	void *image = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);

	if (image == MAP_FAILED)
		return hip_fail(hipErrorOperatingSystem, "cannot map %s: %m",
				path);

	hipError_t error = load(handle, image, status.st_size);

	munmap(image, status.st_size);
	return error;
}

hipError_t hipModuleLoad(hipModule_t *handle, const char *path)
{
	if (!handle || !path || !*path)
		return hip_invalid(
			"handle or path is null, or the path is empty");

	int state = hip_cancel_disable();
	/* Without O_NONBLOCK, opening a FIFO would wait for a writer. */
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	hipError_t error = fd < 0 ? hip_fail(hipErrorFileNotFound,
					     "cannot open %s: %m", path)
				  : load_file(handle, fd, path);

	if (fd >= 0)
		close(fd);
	hip_cancel_restore(state);
	return error;
}

hipError_t hipModuleUnload(hipModule_t handle)
{
	hipError_t error = hip_capture_forbid("unloading a module");

	return error ? error
		     : hip_handle_destroy(&hip_modules, handle, unload,
					  handle ? hipErrorNotFound
						 : hipErrorInvalidHandle);
}

hipError_t hip_modules_reset(int device)
{
	hipError_t error = hip_handle_sweep(&hip_modules, device, unload);

	return error ? error
		     : hip_result(kfdrt_kernel_heap_reset(
			       hip_device_if_open(device)->native));
}

static hipError_t find(hipModule_t handle, const char *name,
		       const struct hip_module **module)
{
	if (!name || !*name)
		return hip_invalid("the name is null or empty");
	*module = hip_handle_find(&hip_modules, handle);
	if (!*module)
		return hip_fail_handle(hipErrorInvalidHandle, &hip_modules,
				       handle);
	return hipSuccess;
}

hipError_t hipModuleGetFunction(hipFunction_t *function, hipModule_t handle,
				const char *name)
{
	const struct hip_module *module;
	kfdrt_kernel *kernel;
	hipError_t error = function ? find(handle, name, &module)
				    : hip_fail_null(function);

	if (!error)
		error = hip_result(
			kfdrt_module_kernel(module->native, name, &kernel));
	return error ? error : hip_function_add(kernel, function);
}

hipError_t hipModuleGetFunctionCount(unsigned int *count, hipModule_t handle)
{
	const struct hip_module *module = hip_handle_find(&hip_modules, handle);
	kfdrt_kernel *kernel;

	if (!module)
		return hip_fail_handle(handle ? hipErrorNotFound
					      : hipErrorInvalidHandle,
				       &hip_modules, handle);
	if (!count)
		return hip_fail_null(count);
	for (*count = 0;
	     !kfdrt_module_kernel_at(module->native, *count, &kernel); ++*count)
		;
	return hipSuccess;
}

hipError_t hipModuleGetGlobal(hipDeviceptr_t *pointer, size_t *size,
			      hipModule_t handle, const char *name)
{
	const struct hip_module *module;
	void *start;
	size_t bytes;
	hipError_t error = pointer || size
				   ? find(handle, name, &module)
				   : hip_invalid("pointer and size are null");

	if (!error)
		error = hip_result(kfdrt_module_variable(module->native, name,
							 &start, &bytes));
	if (error)
		return error;

	const struct hip_managed *managed =
		hip_managed_find(module->managed, name);

	if (pointer)
		*pointer = managed ? managed->memory : start;
	if (size)
		*size = managed ? managed->size : bytes;
	return hipSuccess;
}
