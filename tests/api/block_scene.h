/* A block copy to test: its memory, and a model of it in host memory. */
#ifndef KFDRT_TESTS_API_BLOCK_SCENE_H
#define KFDRT_TESTS_API_BLOCK_SCENE_H

#include "api/rig.h"

#define MAX_LAYERS 6
#define MARGIN 64 /* bytes round each layer, which must not change */

struct form {
	size_t layers, count, size;
	size_t width; /* of a number: 4 if 0 */
	size_t gaps[2], shifts[2]; /* after each block; before each layer */
	enum kind kinds[2], list_kinds[2]; /* the destination's first */
	uint64_t seed;
};

/* A block copy with its memory. Each end has all layers in one buffer. */
struct scene {
	struct kfdrt_blocks blocks;
	struct kfdrt_layer layers[MAX_LAYERS];
	uint8_t *memory[2], *model[2], *lists[2];
	uint64_t *numbers[2];
	size_t bytes[2];
};

/* Write one end's numbers to its list. End 0 is the destination. */
void store_list(const struct scene *scene, int end);

void set_number(struct scene *scene, int end, size_t place, uint64_t number);

void set_scene(struct scene *scene, struct form form);

/* Three layers of 20 blocks of 200 bytes, from device memory. */
void set_small_scene(struct scene *scene, enum kind dst, enum kind lists);

/* Do by memcpy() what the copy should, which leaves out bad numbers. */
void copy_model(const struct scene *scene);

/* Check that both ends equal the model. */
void check_scene(const struct scene *scene);

/* Do the copy and the model, and compare them. */
void run_scene(const struct scene *scene, uint32_t flags);

/* Check that the last error names this bad number. */
void check_cause(int end, size_t place, uint64_t number);

/* The test's number chooses between a dispatch and an expansion. */
enum kind destination_for(int number);

#endif
