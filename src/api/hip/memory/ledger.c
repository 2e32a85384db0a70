/* The allocations and registrations that a program holds, by base address. */
#include "hip/common/error.h"
#include "hip/memory/memory.h"

#include <pthread.h>
#include <search.h>
#include <stdlib.h>

struct node {
	struct hip_holding holding; /* first: a holding serves as a key */
	struct node *next_doomed;
};

struct sweep {
	int device;
	struct node *doomed;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *root;

static int compare(const void *left, const void *right)
{
	uintptr_t a = (uintptr_t)((const struct hip_holding *)left)->base;
	uintptr_t b = (uintptr_t)((const struct hip_holding *)right)->base;

	return (a > b) - (a < b);
}

static int release(const struct hip_holding *holding)
{
	return holding->registered ? kfdrt_unregister(holding->base)
				   : kfdrt_free(holding->base);
}

hipError_t hip_ledger_add(struct hip_holding holding)
{
	struct node *node = malloc(sizeof(*node));
	struct node **place = NULL;

	if (node) {
		node->holding = holding;
		pthread_mutex_lock(&lock);
		place = tsearch(node, &root, compare);
		/* The program freed the address's last holder natively. */
		if (place && *place != node) {
			free(*place);
			*place = node;
		}
		pthread_mutex_unlock(&lock);
	}
	if (place)
		return hipSuccess;
	free(node);
	release(&holding);
	return hip_fail_memory();
}

/* Call with the lock held. */
static struct node *find(const void *base)
{
	struct hip_holding key = { .base = (void *)base };
	struct node **place = tfind(&key, &root, compare);

	return place ? *place : NULL;
}

bool hip_ledger_find(const void *base, struct hip_holding *holding)
{
	pthread_mutex_lock(&lock);

	struct node *node = find(base);

	if (node)
		*holding = node->holding;
	pthread_mutex_unlock(&lock);
	return node != NULL;
}

int hip_ledger_release(const void *base)
{
	pthread_mutex_lock(&lock);

	struct node *node = find(base);

	if (node)
		tdelete(node, &root, compare);
	pthread_mutex_unlock(&lock);
	if (!node)
		return -ENOENT;

	/* This may wait for the GPU, so the lock is not held. */
	int result = release(&node->holding);

	free(node);
	return result;
}

static void doom(const void *place, VISIT visit, void *context)
{
	struct node *node = *(struct node *const *)place;
	struct sweep *sweep = context;

	if ((visit == leaf || visit == postorder) &&
	    node->holding.device == sweep->device) {
		node->next_doomed = sweep->doomed;
		sweep->doomed = node;
	}
}

void hip_memory_reset(int device)
{
	struct sweep sweep = { .device = device };
	struct node *next;

	pthread_mutex_lock(&lock);
	twalk_r(root, doom, &sweep);
	for (struct node *each = sweep.doomed; each; each = each->next_doomed)
		tdelete(each, &root, compare);
	pthread_mutex_unlock(&lock);

	for (struct node *each = sweep.doomed; each; each = next) {
		next = each->next_doomed;
		release(&each->holding);
		free(each);
	}
}

void hip_memory_forget(void)
{
	root = NULL;
	pthread_mutex_init(&lock, NULL);
}
