/* Filling memory with a pattern. */
#include "kernels/fill.h"
#include "api/cmdbuf/dispatch.h"
#include "api/copy/operand.h"
#include "api/copy/sdma_writer.h"
#include "api/copy/writes.h"

struct fill {
	struct kfdrt_blit_box box;
	uint64_t pattern; /* repeated to 8 bytes */
};

static int fill_on_cpu(const void *body, struct kfdrt_executor *unused)
{
	const struct fill *fill = body;
	const struct kfdrt_blit_box *box = &fill->box;

	(void)unused;
	for (uint64_t row = 0; row < box->height * box->depth; row++) {
		char *dst = (char *)box->dst +
			    row % box->height * box->dst_pitch +
			    row / box->height * box->dst_slice;
		uint64_t done = min_u64(box->width, sizeof(fill->pattern));

		memcpy(dst, &fill->pattern, done);
		for (uint64_t part; done < box->width; done += part) {
			part = min_u64(done, box->width - done);
			memcpy(dst + done, dst, part);
		}
	}
	kfdrt_store_fence();
	return 0;
}

static bool sdma_can_fill(const struct fill *fill)
{
	return kfdrt_box_is_linear(&fill->box) &&
	       (fill->box.dst | fill->box.width) % sizeof(uint32_t) == 0 &&
	       fill->pattern >> 32 == (uint32_t)fill->pattern;
}

static int add_sdma_fill(const struct kfdrt_plan *plan, const struct fill *fill,
			 int gpu)
{
	struct kfdrt_route route = { .why = "the engine is forced",
				     .link = LINK_LOCAL,
				     .gpu = (int8_t)gpu,
				     .forced = true };
	struct kfdrt_sdma_writer writer;
	int error = kfdrt_sdma_begin(&writer, plan, &route, fill->box.width, 1);

	if (!error)
		error = kfdrt_sdma_split_fill(&writer.sink, fill->box.dst,
					      (uint32_t)fill->pattern,
					      fill->box.width);
	writer.label.entries = 1;
	kfdrt_sdma_end(&writer);
	return error;
}

static int add_fill(struct kfdrt_cmdbuf *cmdbuf, const struct fill *fill,
		    uint32_t flags)
{
	struct kfdrt_plan plan = kfdrt_plan_start(cmdbuf, flags, "fill");
	uint32_t forced = kfdrt_forced_engine(&plan.policy, flags);
	struct kfdrt_label label = { .what = "fill",
				     .bytes = kfdrt_box_bytes(&fill->box),
				     .entries = 1 };
	struct kfdrt_move move = { .box = fill->box };
	int error = kfdrt_resolve_target(cmdbuf, &move);
	struct kfdrt_end end = move.ends[DST];
	int gpu = end.owner == KFDRT_HOST ? plan.policy.gpu : end.owner;
	struct kfdrt_blit blit;

	if (!error && !move.regions[DST])
		error = flags & KFDRT_COPY_KNOWN_DST
				? kfdrt_fail(-EREMOTE,
					     "the destination is pageable")
				: kfdrt_writes_add(cmdbuf, &move, 1);
	if (error)
		return error;
	if (end.place >= PLACE_PAGEABLE ||
	    (forced == KFDRT_COPY_CPU && end.cpu))
		return kfdrt_cmdbuf_add_host(
			cmdbuf, label,
			label.bytes <= plan.policy.profile->caller_max_bytes
				? COMMAND_QUICK
				: 0,
			fill_on_cpu, fill, sizeof(*fill));
	if (forced == KFDRT_COPY_SDMA && end.place != PLACE_FAULTING &&
	    sdma_can_fill(fill))
		return add_sdma_fill(&plan, fill, gpu);
	kfdrt_blit_fill_box(&blit, &fill->box, fill->pattern,
			    sizeof(fill->pattern));
	return kfdrt_cmdbuf_add_blit(cmdbuf, kfdrt_devices[gpu], &blit, &label,
				     COMMAND_LOCAL);
}

static int import_fill(const struct kfdrt_box *user, uint64_t pattern,
		       size_t pattern_size, struct fill *fill)
{
	struct kfdrt_box box = *user;

	if (!kfdrt_pattern_fits(pattern_size, box.width))
		return kfdrt_fail(
			-EINVAL,
			"a pattern has 1, 2, 4 or 8 bytes and divides the width; %zu and %zu do not fit",
			pattern_size, box.width);
	if (box.flags || box.reserved)
		return kfdrt_fail(-EINVAL, "a box to fill takes no flags");
	fill->pattern = kfdrt_pattern_repeat(pattern, pattern_size);
	fill->box.width = 0;
	if (kfdrt_box_is_empty(&box))
		return 0;
	box.src = box.dst;
	box.src_row_pitch = box.dst_row_pitch;
	box.src_slice_pitch = box.dst_slice_pitch;
	return kfdrt_box_import(&box, &fill->box);
}

int kfdrt_record_fill(struct kfdrt_cmdbuf *cmdbuf, void *arguments)
{
	const struct kfdrt_work *work = arguments;
	struct kfdrt_request flags_only =
		kfdrt_request_of_boxes(work->fill.box, 1, work->flags);
	int error = kfdrt_request_check(&flags_only);
	struct fill fill;

	if (!error)
		error = kfdrt_check_flags(work->flags,
					  COPY_ENGINES | KFDRT_COPY_KNOWN_DST |
						  ~0u << COPY_ENGINE_SHIFT);
	if (!error)
		error = import_fill(work->fill.box, work->fill.pattern,
				    work->fill.pattern_size, &fill);
	return error || !fill.box.width ? error
					: add_fill(cmdbuf, &fill, work->flags);
}
