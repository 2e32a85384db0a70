/*
 * Decompressing a bundle. The libraries are loaded on first need, so a program
 * with plain bundles runs without them. They stay loaded.
 */
#include "hip/module/fatbin.h"

#include <dlfcn.h>
#include <stdlib.h>

/* Neither format can do better: zstd's best is a 128 KiB run in 4 bytes. */
#define MAX_RATIO 32768

struct zstd {
	size_t (*frame_size)(const void *packed, size_t size);
	size_t (*decompress)(void *raw, size_t room, const void *packed,
			     size_t size);
	unsigned int (*is_error)(size_t result);
	const char *(*error_name)(size_t result);
};

static hipError_t open_library(const char *name, void **library,
			       struct fatbin_code *code)
{
	*library = dlopen(name, RTLD_LAZY | RTLD_LOCAL);
	if (!*library)
		return fatbin_fail(code, hipErrorSharedObjectInitFailed,
				   "install %s to load compressed kernels: %s",
				   name, dlerror());
	return hipSuccess;
}

static hipError_t allocate(size_t size, size_t raw_size,
			   struct fatbin_code *code)
{
	if (raw_size / MAX_RATIO > size)
		return fatbin_damaged(code,
				      "%zu compressed bytes cannot hold %zu",
				      size, raw_size);
	code->buffer = malloc(raw_size);
	if (!code->buffer)
		return fatbin_fail(code, hipErrorOutOfMemory,
				   "no memory to decompress %zu bytes",
				   raw_size);
	return hipSuccess;
}

static hipError_t load_zstd(struct zstd *zstd, struct fatbin_code *code)
{
	void *library;
	hipError_t error = open_library("libzstd.so.1", &library, code);

	if (error)
		return error;
	zstd->frame_size = dlsym(library, "ZSTD_findFrameCompressedSize");
	zstd->decompress = dlsym(library, "ZSTD_decompress");
	zstd->is_error = dlsym(library, "ZSTD_isError");
	zstd->error_name = dlsym(library, "ZSTD_getErrorName");
	if (!zstd->frame_size || !zstd->decompress || !zstd->is_error ||
	    !zstd->error_name)
		return fatbin_fail(code, hipErrorSharedObjectSymbolNotFound,
				   "libzstd.so.1 is too old");
	return hipSuccess;
}

static hipError_t undo_zstd(const void *packed, size_t size, size_t raw_size,
			    struct fatbin_code *code)
{
	struct zstd zstd;
	hipError_t error = load_zstd(&zstd, code);

	if (error)
		return error;

	/* Version 1 of the format does not say where the frame ends. */
	size_t result = zstd.frame_size(packed, size);

	if (!zstd.is_error(result)) {
		error = allocate(result, raw_size, code);
		if (error)
			return error;
		result =
			zstd.decompress(code->buffer, raw_size, packed, result);
	}
	if (zstd.is_error(result))
		return fatbin_damaged(code, "cannot decompress the bundle: %s",
				      zstd.error_name(result));
	if (result != raw_size)
		return fatbin_damaged(
			code, "the bundle has %zu bytes, not the %zu stated",
			result, raw_size);
	return hipSuccess;
}

static hipError_t undo_zlib(const void *packed, size_t size, size_t raw_size,
			    struct fatbin_code *code)
{
	int (*uncompress)(void *, unsigned long *, const void *, unsigned long);
	unsigned long produced = raw_size;
	void *library;
	hipError_t error = open_library("libz.so.1", &library, code);

	if (error)
		return error;
	uncompress = dlsym(library, "uncompress");
	if (!uncompress)
		return fatbin_fail(code, hipErrorSharedObjectSymbolNotFound,
				   "libz.so.1 lacks uncompress()");
	error = allocate(size, raw_size, code);
	if (error)
		return error;
	if (uncompress(code->buffer, &produced, packed, size) ||
	    produced != raw_size)
		return fatbin_damaged(
			code,
			"cannot decompress the bundle to the %zu bytes stated",
			raw_size);
	return hipSuccess;
}

hipError_t fatbin_decompress(enum fatbin_method method, const void *packed,
			     size_t size, size_t raw_size,
			     struct fatbin_code *code)
{
	if (method == FATBIN_ZSTD)
		return undo_zstd(packed, size, raw_size, code);
	return undo_zlib(packed, size, raw_size, code);
}
