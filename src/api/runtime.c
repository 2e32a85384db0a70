#include "api/runtime.h"

#include "api/debug/trace.h"
#include "api/memory/region.h"
#include "api/stream/stamp.h"
#include "api/stream/stream.h"
#include "api/stream/task.h"
#include "api/stream/wait.h"
#include "base/options.h"

#include <stdlib.h>

struct kfdrt_runtime kfdrt_runtime = { .objects_lock =
					       PTHREAD_MUTEX_INITIALIZER };

static pthread_mutex_t open_lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned int opens;
static bool hears_of_forks;

void kfdrt_bad_handle(const void *handle, const char *kind)
{
	if (handle)
		kfdrt_set_error(
			"this %s belongs to the parent process; after fork(), open the GPU again",
			kind);
	else
		kfdrt_set_error("the %s is NULL", kind);
}

/* The parent's memory is left alone, so that its handles can be recognised. */
static void after_fork(void)
{
	kfdrt_runtime = (struct kfdrt_runtime){
		.generation = kfdrt_runtime.generation + 1,
		.objects_lock = PTHREAD_MUTEX_INITIALIZER,
	};
	pthread_mutex_init(&open_lock, NULL);
	opens = 0;
	kfdrt_trace_after_fork();
	kfdrt_streams_after_fork();
	kfdrt_stamps_after_fork();
	kfdrt_queues_after_fork();
	kfdrt_signals_after_fork();
	kfdrt_memory_after_fork();
}

void kfdrt_object_add(struct kfdrt_object *object,
		      void (*release)(struct kfdrt_object *object))
{
	object->generation = kfdrt_runtime.generation;
	object->release = release;
	pthread_mutex_lock(&kfdrt_runtime.objects_lock);
	object->link = &kfdrt_runtime.objects;
	object->next = kfdrt_runtime.objects;
	if (object->next)
		object->next->link = &object->next;
	kfdrt_runtime.objects = object;
	pthread_mutex_unlock(&kfdrt_runtime.objects_lock);
}

void kfdrt_object_remove(struct kfdrt_object *object)
{
	pthread_mutex_lock(&kfdrt_runtime.objects_lock);
	*object->link = object->next;
	if (object->next)
		object->next->link = object->link;
	pthread_mutex_unlock(&kfdrt_runtime.objects_lock);
}

/* Threads stop first, then queues, and only then does their memory go. */
static void close_everything(void)
{
	kfdrt_runtime.closing = true;
	kfdrt_streams_stop();
	for (int i = 0; i < KFDRT_MAX_DEVICES; i++)
		if (kfdrt_runtime.devices[i])
			kfdrt_pools_close(&kfdrt_runtime.devices[i]->pools);
	kfdrt_streams_close();
	while (kfdrt_runtime.objects) {
		struct kfdrt_object *object = kfdrt_runtime.objects;

		kfdrt_object_remove(object);
		object->release(object);
	}
	kfdrt_stamps_close();
	for (int i = 0; i < KFDRT_MAX_DEVICES; i++) {
		struct kfdrt_device *device = kfdrt_runtime.devices[i];

		if (!device)
			continue;
		kfdrt_runtime.devices[i] = NULL;
		kfdrt_device_unload_code(device);
		free(device);
	}
	kfdrt_signals_close();
	kfdrt_trace_close();
	kfdrt_memory_close();
	kfdrt_kfd_close();
	kfdrt_runtime.closing = false;
}

static int create_device(int index)
{
	struct kfdrt_device *device = malloc(sizeof(*device));
	int error;

	if (!device)
		return kfdrt_fail_memory();
	*device = (struct kfdrt_device){ .generation = kfdrt_runtime.generation,
					 .lock = PTHREAD_MUTEX_INITIALIZER };
	error = kfdrt_gpu_open(index, &device->gpu);
	if (!error)
		error = kfdrt_profile_load(device->gpu, &device->profile);
	if (!error)
		error = kfdrt_memory_attach(device->gpu);
	if (error) {
		free(device);
		return error;
	}
	kfdrt_pools_init(&device->pools, device->gpu, false);
	kfdrt_runtime.devices[index] = device;
	return 0;
}

static int open_locked(int index, kfdrt_device **device)
{
	int error = 0;

	if (!hears_of_forks && pthread_atfork(NULL, NULL, after_fork))
		return kfdrt_fail_memory();
	hears_of_forks = true;
	if (!opens)
		error = kfdrt_trace_open();
	if (!error && !kfdrt_runtime.devices[index])
		error = create_device(index);
	if (error) {
		if (!opens) {
			kfdrt_trace_close();
			kfdrt_memory_close();
			kfdrt_kfd_close();
		}
		return error;
	}
	*device = kfdrt_runtime.devices[index];
	(*device)->opens++;
	opens++;
	return 0;
}

int kfdrt_open(int index, kfdrt_device **device)
{
	int error = kfdrt_options_load();

	if (error)
		return error;
	if (!device)
		return kfdrt_fail_null("device");
	if (index < 0 || index >= KFDRT_MAX_DEVICES)
		return kfdrt_fail(-ENODEV, "there is no GPU %d", index);
	pthread_mutex_lock(&open_lock);
	error = open_locked(index, device);
	pthread_mutex_unlock(&open_lock);
	return error;
}

void kfdrt_close(kfdrt_device *device)
{
	if (!kfdrt_is_live(device))
		return;
	pthread_mutex_lock(&open_lock);
	/* A stream's thread could not wait for itself to stop. */
	if (device->opens && (opens > 1 || !kfdrt_in_host_function())) {
		device->opens--;
		if (!--opens)
			close_everything();
	}
	pthread_mutex_unlock(&open_lock);
}

int kfdrt_device_gpu(const kfdrt_device *device, struct kfdrt_gpu **gpu)
{
	int error = kfdrt_check_handle(device, "device");

	if (!error)
		*gpu = device->gpu;
	return error;
}

int kfdrt_device_index(const kfdrt_device *device)
{
	int error = kfdrt_check_handle(device, "device");

	return error ? error : device->gpu->index;
}
