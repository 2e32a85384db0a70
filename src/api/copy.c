/* The calls that copy and fill. */
#include "api/work.h"

int kfdrt_returns_early(void)
{
	return (int)kfdrt_option(OPTION_EARLY_RETURN);
}

static int submit(kfdrt_stream *stream, struct kfdrt_request *request,
		  size_t *bad)
{
	int error = kfdrt_submit(stream, kfdrt_record_copies, request);

	if (bad)
		*bad = request->bad;
	return error;
}

static __attribute__((noinline)) int submit_single(kfdrt_stream *stream,
						   void *dst, const void *src,
						   size_t size, uint32_t flags)
{
	struct kfdrt_copy copy = { .dst = dst, .src = src, .size = size };
	struct kfdrt_request request = kfdrt_request_of_copies(&copy, 1, flags);

	return submit(stream, &request, NULL);
}

int kfdrt_copy(kfdrt_stream *stream, void *dst, const void *src, size_t size,
	       uint32_t flags)
{
	if (likely(kfdrt_copy_direct(stream, dst, src, size, flags)))
		return 0;
	return submit_single(stream, dst, src, size, flags);
}

/* A batch of one entry is a single copy. */
static int submit_linear(kfdrt_stream *stream, struct kfdrt_request *request,
			 size_t *bad)
{
	if (request->count == 1 && !kfdrt_request_check(request)) {
		struct kfdrt_copy copy =
			kfdrt_request_copy(request, request->form, 0);

		if (bad)
			*bad = KFDRT_NO_ENTRY;
		if (!copy.flags && !copy.reserved &&
		    kfdrt_copy_direct(stream, copy.dst, copy.src, copy.size,
				      request->flags))
			return 0;
	}
	return submit(stream, request, bad);
}

int kfdrt_copy_batch(kfdrt_stream *stream, const struct kfdrt_copy *copies,
		     size_t count, uint32_t flags, size_t *bad)
{
	struct kfdrt_request request =
		kfdrt_request_of_copies(copies, count, flags);

	return submit_linear(stream, &request, bad);
}

int kfdrt_copy_arrays(kfdrt_stream *stream, void *const *dsts,
		      const void *const *srcs, const size_t *sizes,
		      size_t count, uint32_t flags, size_t *bad)
{
	struct kfdrt_request request = { .form = REQUEST_ARRAYS,
					 .flags = flags,
					 .count = count,
					 .dsts = dsts,
					 .srcs = srcs,
					 .sizes = sizes,
					 .bad = KFDRT_NO_ENTRY };

	return submit_linear(stream, &request, bad);
}

int kfdrt_copy_boxes(kfdrt_stream *stream, const struct kfdrt_box *boxes,
		     size_t count, uint32_t flags, size_t *bad)
{
	struct kfdrt_request request;

	if (count == 1 && boxes && kfdrt_box_direct(stream, boxes, flags)) {
		if (bad)
			*bad = KFDRT_NO_ENTRY;
		return 0;
	}
	request = kfdrt_request_of_boxes(boxes, count, flags);
	return submit(stream, &request, bad);
}

int kfdrt_fill_box(kfdrt_stream *stream, const struct kfdrt_box *box,
		   uint64_t pattern, size_t pattern_size, uint32_t flags)
{
	struct kfdrt_work work = { KFDRT_WORK_FILL, flags,
				   .fill = { box, pattern, pattern_size } };

	return kfdrt_submit(stream, kfdrt_record_fill, &work);
}

int kfdrt_fill(kfdrt_stream *stream, void *dst, uint64_t pattern,
	       size_t pattern_size, size_t size, uint32_t flags)
{
	if (likely(kfdrt_fill_direct(stream, dst, pattern, pattern_size, size,
				     flags)))
		return 0;

	struct kfdrt_box box = {
		.dst = dst, .width = size, .height = 1, .depth = 1
	};

	return kfdrt_fill_box(stream, &box, pattern, pattern_size, flags);
}
