#include "api/plan/emit.h"
#include "api/plan/sdma_writer.h"
#include "api/stream/dispatch.h"
#include "kernels/copy.h"
#include "kernels/table.h"

#define SPECIAL (KFDRT_COPY_SWAP | COPY_INDIRECT)

/* The moves that share a dispatch, or a set of SDMA engines. */
struct lane {
	struct lane *next;
	struct kfdrt_route route;
	struct kfdrt_moves moves;
	bool pitched;
};

static bool shares_lane(const struct kfdrt_route *a,
			const struct kfdrt_route *b)
{
	return a->gpu == b->gpu && a->engine == b->engine &&
	       (a->engine == KFDRT_ENGINE_SHADER || a->peer == b->peer);
}

static struct lane *find_lane(struct kfdrt_call *call, struct lane **lanes,
			      const struct kfdrt_route *route)
{
	struct lane **link = lanes;

	while (*link && !shares_lane(&(*link)->route, route))
		link = &(*link)->next;
	if (!*link && (*link = kfdrt_call_alloc(call, sizeof(**link))))
		**link = (struct lane){ .route = *route };
	return *link;
}

static bool continues(const struct kfdrt_move *last,
		      const struct kfdrt_move *move)
{
	return last && !((last->flags | move->flags) & SPECIAL) &&
	       kfdrt_box_is_linear(&last->box) &&
	       kfdrt_box_is_linear(&move->box) &&
	       move->box.dst == last->box.dst + last->box.width &&
	       move->box.src == last->box.src + last->box.width;
}

static int sort_into_lanes(struct kfdrt_call *call, struct lane **lanes,
			   struct kfdrt_move *move)
{
	for (struct kfdrt_move *next; move; move = next) {
		struct lane *lane = find_lane(call, lanes, &move->route);
		struct kfdrt_move *last;

		if (!lane)
			return -ENOMEM;
		next = move->next;
		last = lane->moves.last;
		lane->route.forced |= move->route.forced;
		lane->pitched |= !kfdrt_box_is_linear(&move->box);
		if (continues(last, move)) {
			last->box = kfdrt_box_linear(
				last->box.dst, last->box.src,
				last->box.width + move->box.width);
			lane->moves.bytes += move->box.width;
		} else {
			kfdrt_moves_add(&lane->moves, move);
		}
	}
	return 0;
}

static unsigned int blit_flags(uint32_t flags)
{
	return (flags & KFDRT_COPY_SWAP ? KFDRT_BLIT_SWAP : 0) |
	       (flags & KFDRT_COPY_INDIRECT_SRC ? KFDRT_BLIT_INDIRECT_SRC : 0) |
	       (flags & KFDRT_COPY_INDIRECT_DST ? KFDRT_BLIT_INDIRECT_DST : 0);
}

static int emit_shader(const struct kfdrt_plan *plan, const struct lane *lane)
{
	struct kfdrt_device *device = kfdrt_runtime.devices[lane->route.gpu];
	const struct kfdrt_move *move = lane->moves.first;
	uint32_t count = lane->moves.count;
	struct kfdrt_label label = { plan->what, lane->route.why,
				     lane->moves.bytes, count, 1 };
	struct kfdrt_table table;
	struct kfdrt_blit blit;
	void *memory;

	if (count == 1 && !lane->pitched && !(move->flags & SPECIAL)) {
		kfdrt_blit_copy(&blit, move->box.dst, move->box.src,
				move->box.width);
		return kfdrt_call_add_blit(plan->call, device, &blit, label);
	}
	memory = kfdrt_call_table(plan->call, device,
				  lane->pitched ? kfdrt_table_box_bytes(count)
						: kfdrt_table_bytes(count));
	if (!memory)
		return -ENOMEM;
	kfdrt_table_begin(&table, memory, count);
	for (; move; move = move->next) {
		if (lane->pitched)
			kfdrt_table_add_box(&table, &move->box);
		else
			kfdrt_table_add_flags(&table, move->box.dst,
					      move->box.src, move->box.width,
					      blit_flags(move->flags));
	}
	size_t size = kfdrt_table_finish(&table, (uintptr_t)memory, &blit);

	return kfdrt_call_add_table(plan->call, device, &blit, size, label);
}

/* Without a queue, what was not forced to SDMA joins the GPU's dispatch. */
static int emit_sdma(const struct kfdrt_plan *plan, struct lane *lane,
		     struct lane **lanes)
{
	struct kfdrt_sdma_writer writer;
	int error = kfdrt_sdma_begin(&writer, plan, &lane->route,
				     lane->moves.bytes, lane->moves.count);

	if (error && !lane->route.forced && plan->sdma_engine < 0) {
		for (struct kfdrt_move *m = lane->moves.first; m; m = m->next) {
			m->route.engine = KFDRT_ENGINE_SHADER;
			m->route.why = "no SDMA queue is to be had";
		}
		return sort_into_lanes(plan->call, lanes, lane->moves.first);
	}
	for (struct kfdrt_move *m = lane->moves.first; m && !error; m = m->next)
		error = kfdrt_sdma_add_move(&writer, m);
	if (!error)
		kfdrt_sdma_end(&writer);
	return error;
}

int kfdrt_emit_gpu(const struct kfdrt_plan *plan, struct kfdrt_moves moves)
{
	struct lane *lanes = NULL;
	int error = sort_into_lanes(plan->call, &lanes, moves.first);

	for (struct lane *lane = lanes; lane && !error; lane = lane->next)
		if (lane->route.engine == KFDRT_ENGINE_SDMA)
			error = emit_sdma(plan, lane, &lanes);
	for (struct lane *lane = lanes; lane && !error; lane = lane->next)
		if (lane->route.engine == KFDRT_ENGINE_SHADER)
			error = emit_shader(plan, lane);
	return error;
}
