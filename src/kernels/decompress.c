/*
 * The decompression libraries are opened on first need, so a program whose
 * bundles are not compressed runs without them. They stay loaded.
 */
#include "kernels/decompress.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

/* Neither format can do better: zstd's best is a 128 KiB run in 4 bytes. */
#define MAX_RATIO 32768

/* On failure this sets *@error, and with *@error set it does nothing. */
static void *find_function(struct kfdrt_co_parser *parser, const char *library,
			   const char *name, int *error)
{
	if (*error)
		return NULL;

	void *handle = dlopen(library, RTLD_LAZY | RTLD_LOCAL);
	void *function = handle ? dlsym(handle, name) : NULL;

	if (!function)
		*error = kfdrt_co_fail(
			parser, handle ? -ELIBBAD : -ELIBACC,
			"the bundle is compressed; install %s, or compile without --offload-compress (%s)",
			library, dlerror());
	return function;
}

static int allocate(struct kfdrt_co_parser *parser, size_t size,
		    size_t raw_size, void **raw)
{
	if (raw_size / MAX_RATIO > size)
		return kfdrt_co_fail(parser, -ENOEXEC,
				     "%zu compressed bytes cannot hold %zu",
				     size, raw_size);
	*raw = malloc(raw_size);
	return *raw ? 0 : -ENOMEM;
}

static int decompress_zstd(struct kfdrt_co_parser *parser, const void *packed,
			   size_t size, size_t raw_size, void **raw)
{
	static const char zstd[] = "libzstd.so.1";
	int error = 0;
	size_t (*frame_size)(const void *, size_t) = find_function(
		parser, zstd, "ZSTD_findFrameCompressedSize", &error);
	size_t (*decompress)(void *, size_t, const void *, size_t) =
		find_function(parser, zstd, "ZSTD_decompress", &error);
	unsigned int (*is_error)(size_t) =
		find_function(parser, zstd, "ZSTD_isError", &error);
	const char *(*error_name)(size_t) =
		find_function(parser, zstd, "ZSTD_getErrorName", &error);

	if (!frame_size || !decompress || !is_error || !error_name)
		return error;

	/* Version 1 of the bundle's header does not say where the frame ends.
	 */
	size_t result = frame_size(packed, size);

	if (!is_error(result)) {
		error = allocate(parser, result, raw_size, raw);
		if (error)
			return error;
		result = decompress(*raw, raw_size, packed, result);
	}
	if (is_error(result))
		return kfdrt_co_fail(parser, -ENOEXEC,
				     "cannot decompress the bundle: %s",
				     error_name(result));
	if (result != raw_size)
		return kfdrt_co_fail(
			parser, -ENOEXEC,
			"the bundle has %zu bytes, not the %zu stated", result,
			raw_size);
	return 0;
}

static int decompress_zlib(struct kfdrt_co_parser *parser, const void *packed,
			   size_t size, size_t raw_size, void **raw)
{
	unsigned long produced = raw_size;
	int error = 0;
	int (*uncompress)(void *, unsigned long *, const void *,
			  unsigned long) =
		find_function(parser, "libz.so.1", "uncompress", &error);

	if (!uncompress || (error = allocate(parser, size, raw_size, raw)))
		return error;
	if (uncompress(*raw, &produced, packed, size) || produced != raw_size)
		return kfdrt_co_fail(
			parser, -ENOEXEC,
			"cannot decompress the bundle to the %zu bytes stated",
			raw_size);
	return 0;
}

int kfdrt_decompress(struct kfdrt_co_parser *parser,
		     enum kfdrt_compression method, const void *packed,
		     size_t size, size_t raw_size, void **raw)
{
	if (method == KFDRT_ZSTD)
		return decompress_zstd(parser, packed, size, raw_size, raw);
	return decompress_zlib(parser, packed, size, raw_size, raw);
}
