#include "api/cmdbuf/dispatch.h"
#include "api/copy/encode.h"
#include "api/copy/sdma_writer.h"
#include "kernels/copy.h"
#include "kernels/table.h"

#define SPECIAL (KFDRT_COPY_SWAP | COPY_INDIRECT)

/* The moves that share a dispatch, or a set of SDMA engines. */
struct share {
	struct share *next;
	struct kfdrt_route route;
	struct kfdrt_moves moves;
	bool pitched;
};

/* Uploads have an SDMA engine of their own, so they run beside downloads. */
static bool goes_together(const struct kfdrt_route *a,
			  const struct kfdrt_route *b)
{
	return a->gpu == b->gpu && a->engine == b->engine &&
	       (a->engine == KFDRT_ENGINE_SHADER ||
		(a->peer == b->peer &&
		 (a->link == LINK_TO_DEVICE) == (b->link == LINK_TO_DEVICE)));
}

static struct share *find_share(struct kfdrt_cmdbuf *cmdbuf,
				struct share **shares,
				const struct kfdrt_route *route)
{
	struct share **link = shares;

	while (*link && !goes_together(&(*link)->route, route))
		link = &(*link)->next;
	if (!*link && (*link = kfdrt_cmdbuf_alloc(cmdbuf, sizeof(**link))))
		**link = (struct share){ .route = *route };
	return *link;
}

static bool continues(const struct kfdrt_move *last,
		      const struct kfdrt_move *move)
{
	return last && !((last->flags | move->flags) & SPECIAL) &&
	       kfdrt_box_is_linear(&last->box) &&
	       kfdrt_box_is_linear(&move->box) &&
	       kfdrt_copy_continues(last->box.dst, last->box.src,
				    last->box.width, move->box.dst,
				    move->box.src);
}

static int sort_into_shares(struct kfdrt_cmdbuf *cmdbuf, struct share **shares,
			    struct kfdrt_move *move)
{
	for (struct kfdrt_move *next; move; move = next) {
		struct share *share = find_share(cmdbuf, shares, &move->route);
		struct kfdrt_move *last;

		if (!share)
			return -ENOMEM;
		next = move->next;
		last = share->moves.last;
		share->route.forced |= move->route.forced;
		share->pitched |= !kfdrt_box_is_linear(&move->box);
		if (continues(last, move)) {
			last->box = kfdrt_box_linear(
				last->box.dst, last->box.src,
				last->box.width + move->box.width);
			share->moves.bytes += move->box.width;
		} else {
			kfdrt_moves_add(&share->moves, move);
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

static int encode_shader(const struct kfdrt_plan *plan,
			 const struct share *share)
{
	struct kfdrt_device *device = kfdrt_devices[share->route.gpu];
	const struct kfdrt_move *move = share->moves.first;
	uint32_t count = share->moves.count;
	struct kfdrt_label label = { plan->what, share->route.why,
				     share->moves.bytes, count, 1 };
	/* A share's route is only that of its first move. */
	uint16_t flags = count == 1 && !(move->flags & SPECIAL) &&
					 kfdrt_route_is_local(&share->route)
				 ? COMMAND_LOCAL
				 : 0;
	struct kfdrt_table table;
	struct kfdrt_blit blit;
	void *memory;

	if (count == 1 && !share->pitched && !(move->flags & SPECIAL)) {
		kfdrt_blit_copy(&blit, move->box.dst, move->box.src,
				move->box.width);
		return kfdrt_cmdbuf_add_blit(plan->cmdbuf, device, &blit,
					     &label, flags);
	}
	memory =
		kfdrt_cmdbuf_table(plan->cmdbuf, device,
				   share->pitched ? kfdrt_table_box_bytes(count)
						  : kfdrt_table_bytes(count),
				   label.bytes);
	if (!memory)
		return -ENOMEM;
	kfdrt_table_begin(&table, memory, count);
	for (; move; move = move->next) {
		if (share->pitched)
			kfdrt_table_add_box(&table, &move->box);
		else
			kfdrt_table_add_flags(&table, move->box.dst,
					      move->box.src, move->box.width,
					      blit_flags(move->flags));
	}
	size_t size = kfdrt_table_finish(&table, (uintptr_t)memory, &blit);

	return kfdrt_cmdbuf_add_table(plan->cmdbuf, device, &blit, size, &label,
				      flags);
}

/* Encode a share as SDMA packets. If there is no SDMA queue and the engine was
 * not forced, its moves join the GPU's dispatch instead. */
static int encode_sdma(const struct kfdrt_plan *plan, struct share *share,
		       struct share **shares)
{
	struct kfdrt_sdma_writer writer;
	int error = kfdrt_sdma_begin(&writer, plan, &share->route,
				     share->moves.bytes, share->moves.count);

	if (error && !share->route.forced && plan->sdma_engine < 0) {
		for (struct kfdrt_move *m = share->moves.first; m;
		     m = m->next) {
			m->route.engine = KFDRT_ENGINE_SHADER;
			m->route.why = "no SDMA queue is to be had";
		}
		return sort_into_shares(plan->cmdbuf, shares,
					share->moves.first);
	}
	for (struct kfdrt_move *m = share->moves.first; m && !error;
	     m = m->next)
		error = kfdrt_sdma_add_move(&writer, m);
	if (!error)
		kfdrt_sdma_end(&writer);
	return error;
}

int kfdrt_encode_gpu(const struct kfdrt_plan *plan, struct kfdrt_moves moves)
{
	struct share *shares = NULL;
	int error = sort_into_shares(plan->cmdbuf, &shares, moves.first);

	for (struct share *share = shares; share && !error; share = share->next)
		if (share->route.engine == KFDRT_ENGINE_SDMA)
			error = encode_sdma(plan, share, &shares);
	for (struct share *share = shares; share && !error; share = share->next)
		if (share->route.engine == KFDRT_ENGINE_SHADER)
			error = encode_shader(plan, share);
	return error;
}

struct steps {
	struct kfdrt_plan plan;
	const struct kfdrt_move *first;
};

/* The encoder changes the moves that it gets, so it gets copies. */
static int record_steps(struct kfdrt_cmdbuf *cmdbuf, void *arguments)
{
	struct steps *steps = arguments;
	struct kfdrt_moves copies = { 0 };

	for (const struct kfdrt_move *m = steps->first; m; m = m->next)
		if (!kfdrt_moves_add_part(cmdbuf, &copies, m, m->box))
			return -ENOMEM;
	steps->plan.cmdbuf = cmdbuf;
	return kfdrt_encode_gpu(&steps->plan, copies);
}

int kfdrt_run_on_gpu(struct kfdrt_executor *executor,
		     const struct kfdrt_plan *plan,
		     const struct kfdrt_move *first)
{
	struct steps steps = { *plan, first };
	int error = executor->submit(executor, record_steps, &steps);

	return error ? error : executor->wait(executor, true);
}
