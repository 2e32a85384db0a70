#include "api/module.h"

#include "api/memory/region.h"
#include "api/release.h"
#include "api/services/upload.h"

#include <stdlib.h>

struct kfdrt_module {
	struct kfdrt_object object;
	struct kfdrt_co *code;
	char *image;
	struct kfdrt_kernel kernels[];
};

/* This leaves the image in GPU memory: an unload frees it first, and the last
 * close frees it with all other memory. */
static void release(struct kfdrt_object *object)
{
	struct kfdrt_module *module = (struct kfdrt_module *)object;

	kfdrt_co_free(module->code);
	free(module);
}

static int upload(struct kfdrt_device *device,
		  const struct kfdrt_module *module)
{
	size_t size = kfdrt_co_image_size(module->code);
	void *image = malloc(size);
	int error;

	if (!image)
		return kfdrt_fail_memory();
	kfdrt_co_write_image(module->code, image, (uintptr_t)module->image);
	error = kfdrt_upload(device, module->image, image, size);
	free(image);
	return error;
}

static int place(struct kfdrt_device *device, struct kfdrt_module *module)
{
	size_t size = kfdrt_co_image_size(module->code);
	void *image;
	/* This also loads the built-in code, which holds the packet that
	 * invalidates the instruction caches. */
	int error = kfdrt_device_need_trap_handler(device);

	if (!error)
		error = kfdrt_alloc_code(device->gpu, size + 1,
					 kfdrt_co_image_align(module->code),
					 &image);
	if (error)
		return error;
	module->image = image;
	if (kfdrt_cpu_may_write(device)) {
		kfdrt_co_write_image(module->code, image, (uintptr_t)image);
		kfdrt_gpu_flush_writes(device->gpu, module->image + size);
	} else {
		error = upload(device, module);
	}
	if (error)
		kfdrt_free_code(image);
	device->code_version++;
	return error;
}

static void list_kernels(struct kfdrt_device *device,
			 struct kfdrt_module *module)
{
	for (size_t i = 0; i < kfdrt_co_kernel_count(module->code); i++) {
		const struct kfdrt_co_kernel *code =
			kfdrt_co_kernel_at(module->code, i);

		module->kernels[i] = (struct kfdrt_kernel){
			.generation = device->generation,
			.device = device,
			.object = module->code,
			.code = code,
			.descriptor =
				(uintptr_t)module->image + code->descriptor,
		};
	}
}

static int parse(const struct kfdrt_device *device, const void *image,
		 size_t size, struct kfdrt_co **code)
{
	struct kfdrt_co_target target = { kfdrt_kfd_xnack(),
					  device->gpu->sramecc };
	char why[KFDRT_ERROR_MAX] = "";
	int error = kfdrt_co_parse(image, size, target, code, why, sizeof(why));

	return error ? kfdrt_fail(error == -ENOTSUP ? -ENOEXEC : error, "%s",
				  why)
		     : 0;
}

/* NOLINTNEXTLINE(misc-redundant-expression) */
_Static_assert(KFDRT_UNKNOWN_SIZE == KFDRT_CO_UNKNOWN_SIZE,
	       "the size goes to the parser as it is");

int kfdrt_module_load_image(kfdrt_device *device, const void *image,
			    size_t size, kfdrt_module **module)
{
	KFDRT_KEEP_OPEN;
	int error = kfdrt_check_handle(device, "device");
	struct kfdrt_module *loaded;
	struct kfdrt_co *code;

	if (!error)
		error = image && module ? parse(device, image, size, &code)
					: kfdrt_fail_null("image or module");
	if (error)
		return error;
	loaded = malloc(sizeof(*loaded) +
			kfdrt_co_kernel_count(code) * sizeof(*loaded->kernels));
	if (!loaded) {
		kfdrt_co_free(code);
		return kfdrt_fail_memory();
	}
	loaded->code = code;
	error = place(device, loaded);
	if (error) {
		release(&loaded->object);
		return error;
	}
	list_kernels(device, loaded);
	kfdrt_object_add(&loaded->object, release);
	*module = loaded;
	return 0;
}

int kfdrt_module_load(kfdrt_device *device, const void *image, size_t size,
		      kfdrt_module **module)
{
	/* This also keeps a size of -1 from passing for an unknown size. */
	if (size > KFDRT_CO_MAX_INPUT)
		return kfdrt_fail(
			-E2BIG,
			"the image's size of %zu bytes is past the limit of 4 GiB",
			size);

	int error = kfdrt_module_load_image(device, image, size, module);

	return error == -ENODATA ? -ENOEXEC : error;
}

void kfdrt_module_unload(kfdrt_module *module)
{
	KFDRT_KEEP_OPEN;

	if (!kfdrt_is_live(module))
		return;
	kfdrt_free_code(module->image);
	kfdrt_object_destroy(&module->object);
}

int kfdrt_module_kernel(kfdrt_module *module, const char *name,
			kfdrt_kernel **kernel)
{
	int error = kfdrt_check_handle(module, "module");
	const struct kfdrt_co_kernel *found;

	if (error)
		return error;
	if (!name || !kernel)
		return kfdrt_fail_null("name or kernel");
	found = kfdrt_co_find_kernel(module->code, name);
	if (!found)
		return kfdrt_fail(-ENOENT, "the module has no kernel \"%s\"",
				  name);
	*kernel = &module->kernels[found - kfdrt_co_kernel_at(module->code, 0)];
	return 0;
}

int kfdrt_module_kernel_at(kfdrt_module *module, size_t index,
			   kfdrt_kernel **kernel)
{
	int error = kernel ? kfdrt_check_handle(module, "module")
			   : kfdrt_fail_null("kernel");

	if (error)
		return error;
	if (index >= kfdrt_co_kernel_count(module->code))
		return kfdrt_fail(-ENOENT, "the module has %zu kernels",
				  kfdrt_co_kernel_count(module->code));
	*kernel = &module->kernels[index];
	return 0;
}

int kfdrt_module_variable(kfdrt_module *module, const char *name,
			  void **pointer, size_t *size)
{
	int error = kfdrt_check_handle(module, "module");
	const struct kfdrt_co_variable *found;

	if (error)
		return error;
	if (!name)
		return kfdrt_fail_null("name");
	found = kfdrt_co_find_variable(module->code, name);
	if (!found)
		return kfdrt_fail(-ENOENT, "the module has no variable \"%s\"",
				  name);
	if (pointer)
		*pointer = module->image + found->offset;
	if (size)
		*size = found->size;
	return 0;
}

int kfdrt_module_variable_name(kfdrt_module *module, size_t index,
			       const char **name)
{
	int error = name ? kfdrt_check_handle(module, "module")
			 : kfdrt_fail_null("name");

	if (error)
		return error;
	if (index >= kfdrt_co_variable_count(module->code))
		return kfdrt_fail(-ENOENT, "the module has %zu variables",
				  kfdrt_co_variable_count(module->code));
	*name = kfdrt_co_variable_at(module->code, index)->name;
	return 0;
}

int kfdrt_kernel_info(const kfdrt_kernel *kernel,
		      struct kfdrt_kernel_info *info, size_t info_size)
{
	int error = info ? kfdrt_check_handle(kernel, "kernel")
			 : kfdrt_fail_null("info");

	if (error)
		return error;
	struct kfdrt_kernel_info found = {
		.descriptor = kernel->descriptor,
		.kernarg_bytes = kernel->code->kernarg_size,
		.lds_bytes = kernel->code->lds_size,
		.scratch_bytes = kfdrt_kernel_scratch(kernel),
		.max_group_size = kernel->code->max_workgroup,
		.arguments = kernel->code->arg_count,
		.name = kernel->code->name,
		.vgprs = kernel->code->vgprs,
		.sgprs = kernel->code->sgprs,
		.packed_bytes = kernel->code->explicit_size,
		.device = kernel->device->gpu->index,
	};

	kfdrt_copy_out(info, info_size, &found, sizeof(found));
	return 0;
}

int kfdrt_kernel_argument(const kfdrt_kernel *kernel, size_t index,
			  size_t *offset, size_t *size)
{
	int error = kfdrt_check_handle(kernel, "kernel");

	if (error)
		return error;
	if (index >= kernel->code->arg_count)
		return kfdrt_fail(-ENOENT, "%s has %u arguments",
				  kernel->code->name, kernel->code->arg_count);
	if (offset)
		*offset = kernel->code->args[index].offset;
	if (size)
		*size = kernel->code->args[index].size;
	return 0;
}
