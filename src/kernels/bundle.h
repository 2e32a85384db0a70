/*
 * Clang's offload bundles, which hold one code object for each target and may
 * be compressed as a whole. The input is not trusted.
 */
#ifndef KFDRT_KERNELS_BUNDLE_H
#define KFDRT_KERNELS_BUNDLE_H

#include "kernels/code_object.h"

#define KFDRT_BUNDLE_MAX_ENTRIES 4096
#define KFDRT_BUNDLE_MAX_ID_BYTES 1024

struct kfdrt_co_parser;

struct kfdrt_bundle_entry {
	const void *start;
	size_t size;
	/* The decompressed bundle, or NULL. The caller frees it, also after a
	 * failure. */
	void *buffer;
};

/** Whether the @size bytes at @image start a plain or compressed bundle. */
bool kfdrt_is_bundle(const void *image, size_t size);

/**
 * Find the entry that fits @target most closely in the bundle at @image.
 *
 * Return: 0, or an error of kfdrt_co_parse() with its cause in @parser.
 */
int kfdrt_bundle_find(struct kfdrt_co_parser *parser, const void *image,
		      size_t size, struct kfdrt_co_target target,
		      struct kfdrt_bundle_entry *found);

#endif
