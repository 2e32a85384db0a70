/* The parsers of code objects and bundles under libFuzzer: `make
 * fuzz-code-object` and `make fuzz-fatbin`. */
#include "fuzz_code_object.h"

#include <errno.h>
#include <stdbool.h>
#include <stdlib.h>

#include "kernels/code_object.h"

#define MAX_IMAGE (1 << 20)

static void require(bool promise)
{
	if (!promise)
		abort();
}

static void use_kernel(const struct kfdrt_co *object,
		       const struct kfdrt_co_kernel *kernel)
{
	char *kernargs = malloc(kernel->kernarg_size + 1);
	char *values = calloc(1, kernel->explicit_size + 1);
	void **each = calloc(kernel->arg_count + 1, sizeof(*each));
	struct kfdrt_co_launch launch = { .packed = values,
					  .packed_size =
						  kernel->explicit_size };

	require(kernargs && values && each);
	require(kfdrt_co_find_kernel(object, kernel->name));
	require(kernel->descriptor + 64 <= kfdrt_co_image_size(object));
	require(!kfdrt_co_write_kernargs(kernel, &launch, kernargs));
	for (uint32_t i = 0; i < kernel->arg_count; i++)
		each[i] = values;
	launch.args = each;
	require(!kfdrt_co_write_kernargs(kernel, &launch, kernargs));
	free(each);
	free(values);
	free(kernargs);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct kfdrt_co *object;
	char why[100] = "";
	int error = kfdrt_co_parse(data, size, (struct kfdrt_co_target){ 0 },
				   &object, why, sizeof(why));

	if (error) {
		require(why[0] && !object);
		require(error == -ENOEXEC || error == -ENOTSUP ||
			error == -E2BIG || error == -ENODATA);
		return 0;
	}

	size_t image_size = kfdrt_co_image_size(object);

	for (size_t i = 0; i < kfdrt_co_kernel_count(object); i++)
		use_kernel(object, kfdrt_co_kernel_at(object, i));
	for (size_t i = 0; i < kfdrt_co_variable_count(object); i++) {
		const struct kfdrt_co_variable *variable =
			kfdrt_co_variable_at(object, i);

		require(kfdrt_co_find_variable(object, variable->name));
		require(variable->size <= image_size &&
			variable->offset <= image_size - variable->size);
	}
	if (image_size <= MAX_IMAGE) {
		void *image = malloc(image_size);

		require(image);
		kfdrt_co_write_image(object, image, 0x7f0000000000);
		free(image);
	}
	kfdrt_co_free(object);
	return 0;
}
