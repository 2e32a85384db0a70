/* Small numbers for objects. The lowest free one is given, as Linux's IDR does.
 */
#ifndef KFDSIM_KERNEL_IDS_H
#define KFDSIM_KERNEL_IDS_H

#include <stdint.h>

struct ids {
	void **items;
	uint32_t capacity;
	/* No id below this is free. Start it at 1 to keep 0 unused. */
	uint32_t lowest_free;
};

/** Return: an id below @limit, -ENOSPC or -ENOMEM. */
int ids_add(struct ids *ids, void *item, uint32_t limit);

/** Return: NULL if @id is free. */
void *ids_get(const struct ids *ids, uint32_t id);
void ids_remove(struct ids *ids, uint32_t id);

#endif
