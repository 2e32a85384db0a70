/*
 * Finding a GPU's code object in what clang's offload bundler wrote: a bundle,
 * a compressed bundle, or the bare ELF file. The input is not trusted. This
 * part uses nothing else of the library, so that it can be fuzzed alone.
 */
#ifndef KFDRT_HIP_FATBIN_H
#define KFDRT_HIP_FATBIN_H

#include <kfdrt/hip_errors.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Of an image, and of a bundle once it is decompressed. */
#define FATBIN_MAX_BYTES ((size_t)4 << 30)
#define FATBIN_MAX_ENTRIES 4096
#define FATBIN_MAX_ID_BYTES 1024

/* HIP's calls pass no size. The image's own fields are believed up to the
 * limit. */
#define FATBIN_UNKNOWN_SIZE SIZE_MAX

struct fatbin_target {
	const char *processor; /* "gfx942" */
	bool sramecc, xnack;
};

struct fatbin_code {
	const void *start;
	size_t size;
	void *buffer; /* what it was decompressed into, or NULL. Free it. */
	char cause[512]; /* of a failure */
};

/* On failure there is nothing to free. */
hipError_t fatbin_find(const void *image, size_t size,
		       const struct fatbin_target *target,
		       struct fatbin_code *code);

/* ---- decompress.c ---- */

enum fatbin_method {
	FATBIN_ZLIB,
	FATBIN_ZSTD,
};

/* Give code->buffer exactly @raw_size bytes from at most @size at @packed. */
hipError_t fatbin_decompress(enum fatbin_method method, const void *packed,
			     size_t size, size_t raw_size,
			     struct fatbin_code *code);

void fatbin_explain(struct fatbin_code *code, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

#define fatbin_fail(code, error, ...) \
	(fatbin_explain(code, __VA_ARGS__), (error))
#define fatbin_damaged(code, ...) \
	fatbin_fail(code, hipErrorInvalidImage, __VA_ARGS__)

#endif
