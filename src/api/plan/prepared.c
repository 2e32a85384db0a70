#include "api/plan/prepared.h"

#include "api/plan/plain.h"
#include "api/stream/task.h"

#include <stdlib.h>

/* On a busy stream more packets than this are copied to the ring by the
 * stream's thread, so that the cost of a replay to its caller has a bound. */
#define CALLER_MAX_DWORDS 512

static void release(struct kfdrt_object *object)
{
	struct kfdrt_batch *batch = (struct kfdrt_batch *)object;
	struct kfdrt_batch **link = &kfdrt_runtime.batches;

	pthread_mutex_lock(&kfdrt_runtime.objects_lock);
	while (*link && *link != batch)
		link = &(*link)->next;
	if (*link)
		*link = batch->next;
	pthread_mutex_unlock(&kfdrt_runtime.objects_lock);
	kfdrt_store_free(&batch->store);
	kfdrt_slot_give(batch->slot);
	pthread_mutex_destroy(&batch->turn_lock);
	free(batch);
}

/* Whether the commands are one group of SDMA's on their own GPU, led by a
 * deferred one. */
static bool can_fold(const struct kfdrt_call *call)
{
	if (!call->first || !(call->first->flags & COMMAND_DEFERRED) ||
	    !call->device->gpu->host_atomics)
		return false;
	for (const struct kfdrt_command *c = call->first; c; c = c->next)
		if (c->kind != COMMAND_SDMA || c->device != call->device ||
		    (c != call->first && c->flags & ~COMMAND_DEFERRED))
			return false;
	return true;
}

static int build(struct kfdrt_batch *batch, struct kfdrt_request *request)
{
	struct kfdrt_call *call = &batch->call;
	struct kfdrt_pins *no_pins = NULL;
	int error = kfdrt_build_plain(call, request)
			    ? 0
			    : kfdrt_build_batch(call, request, &no_pins);

	kfdrt_store_end_call(&batch->store, 1, true);
	if (error)
		return error;
	for (struct kfdrt_command *c = call->first; c; c = c->next) {
		if (c->kind != COMMAND_SDMA)
			continue;
		c->pool = kfdrt_call_pool(call, c->device, c->engine);
		if (c->body_count > CALLER_MAX_DWORDS)
			c->flags |= COMMAND_DEFERRED;
	}
	batch->folds = can_fold(call);
	kfdrt_call_flush_writes(call);
	return 0;
}

static int prepare(struct kfdrt_device *device, struct kfdrt_request *request,
		   struct kfdrt_batch **prepared)
{
	int error = kfdrt_check_handle(device, "device");
	struct kfdrt_batch *batch;

	if (!error)
		error = prepared ? kfdrt_request_check(request)
				 : kfdrt_fail_null("batch");
	if (error)
		return error;
	batch = malloc(sizeof(*batch));
	if (!batch)
		return kfdrt_fail_memory();
	*batch = (struct kfdrt_batch){ .turn_lock = PTHREAD_MUTEX_INITIALIZER };
	error = kfdrt_slot_take(&batch->slot);
	if (error) {
		free(batch);
		return error;
	}
	kfdrt_store_init(&batch->store, device->gpu, NULL);
	kfdrt_call_begin_detached(&batch->call, device, &batch->store);
	error = build(batch, request);
	if (error) {
		release(&batch->object);
		return error;
	}
	kfdrt_object_add(&batch->object, release);
	pthread_mutex_lock(&kfdrt_runtime.objects_lock);
	batch->next = kfdrt_runtime.batches;
	kfdrt_runtime.batches = batch;
	pthread_mutex_unlock(&kfdrt_runtime.objects_lock);
	*prepared = batch;
	return 0;
}

static int prepare_and_blame(struct kfdrt_device *device,
			     struct kfdrt_request request, size_t *bad,
			     struct kfdrt_batch **batch)
{
	request.bad = KFDRT_NO_ENTRY;
	int error = prepare(device, &request, batch);

	if (bad)
		*bad = request.bad;
	return error;
}

int kfdrt_prepare_copies(kfdrt_device *device, const struct kfdrt_copy *copies,
			 size_t count, uint32_t flags, size_t *bad,
			 kfdrt_batch **batch)
{
	return prepare_and_blame(device,
				 kfdrt_request_of_copies(copies, count, flags),
				 bad, batch);
}

int kfdrt_prepare_boxes(kfdrt_device *device, const struct kfdrt_box *boxes,
			size_t count, uint32_t flags, size_t *bad,
			kfdrt_batch **batch)
{
	return prepare_and_blame(device,
				 kfdrt_request_of_boxes(boxes, count, flags),
				 bad, batch);
}

void kfdrt_batch_destroy(kfdrt_batch *batch)
{
	/* If a replay may still run, the batch stays until the last close. */
	if (!kfdrt_is_live(batch) || kfdrt_wait_for_users(batch->slot, false))
		return;
	kfdrt_object_remove(&batch->object);
	release(&batch->object);
}
