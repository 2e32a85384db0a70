#include "api/services/upload.h"
#include "api/stream/stream.h"

int kfdrt_upload(struct kfdrt_device *device, void *dst, const void *src,
		 size_t size)
{
	KFDRT_NO_CANCEL;
	kfdrt_stream *side = NULL;
	int error;

	if (kfdrt_cpu_may_write(device)) {
		memcpy(dst, src, size);
		kfdrt_gpu_flush_writes(device->gpu, (char *)dst + size);
		return 0;
	}
	error = kfdrt_stream_create(device, KFDRT_STREAM_LAZY, &side);
	if (!error)
		error = kfdrt_copy(side, dst, src, size,
				   KFDRT_COPY_READ_IN_CALL);
	if (!error)
		error = kfdrt_stream_wait_internal(side);
	kfdrt_stream_destroy(side);
	return error;
}
