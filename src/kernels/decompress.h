/* Decompressing an offload bundle. */
#ifndef KFDRT_KERNELS_DECOMPRESS_H
#define KFDRT_KERNELS_DECOMPRESS_H

#include "kernels/parser.h"

/* The numbers are those in a compressed bundle's header. */
enum kfdrt_compression {
	KFDRT_ZLIB,
	KFDRT_ZSTD,
};

/**
 * Decompress at most @size bytes at @packed into a new buffer of exactly
 * @raw_size bytes. The caller frees *@raw, also after a failure.
 *
 * Return: 0, or an error of kfdrt_co_parse() with its cause in @parser.
 */
int kfdrt_decompress(struct kfdrt_co_parser *parser,
		     enum kfdrt_compression method, const void *packed,
		     size_t size, size_t raw_size, void **raw);

#endif
