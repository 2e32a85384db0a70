/*
 * The data caches of a hostile GPU. Without --hostile a GPU has none, and only
 * cache_acquire(), cache_release() and cache_flush() may be called on it.
 */
#ifndef KFDSIM_GPU_CACHE_H
#define KFDSIM_GPU_CACHE_H

#include "hw.h"

#define ALL_XCCS (~0u)

/* As in an AQL header. */
enum cache_scope {
	SCOPE_NONE,
	SCOPE_AGENT,
	SCOPE_SYSTEM,
};

enum cache_kind {
	CACHE_VECTOR = 1,
	CACHE_SCALAR = 2,
	CACHE_L2 = 4,
};

/* A shader's access within one mapping. */
struct cache_access {
	struct gpu *gpu;
	unsigned xcc;
	unsigned flags; /* enum isa_access */
	enum gpu_mtype mtype;
	enum gpu_home home;
	uint8_t *host;
	size_t size;
};

/** Give @gpu its caches, if it has none yet. Return: false without memory. */
bool cache_create(struct gpu *gpu);

/** Free the caches. Stores that they still hold are lost. */
void cache_destroy(struct gpu *gpu);

void cache_read(const struct cache_access *access, uint8_t *data);
void cache_write(const struct cache_access *access, const uint8_t *data);

/**
 * Write back and evict an atomic's operand, so that this XCC sees it in memory
 * alone.
 */
void cache_expose(const struct cache_access *access);

/* @xccs is a mask of XCCs, and @kinds one of enum cache_kind. */
void cache_invalidate(struct gpu *gpu, unsigned xccs, unsigned kinds);
void cache_write_back(struct gpu *gpu, unsigned xccs);

/* Do a packet's fences, on every XCC. */
void cache_acquire(struct gpu *gpu, enum cache_scope scope);
void cache_release(struct gpu *gpu, enum cache_scope scope);

/** Write back and invalidate everything. */
void cache_flush(struct gpu *gpu);

#endif
