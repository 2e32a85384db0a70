/*
 * A large pageable operand is mapped in place while it is copied, one part at a
 * time. The next part is pinned while the GPU copies the one before. A part
 * that cannot be pinned is staged or copied by the CPU, as a small entry would
 * be.
 */
#include "api/copy/encode.h"
#include "api/memory/pieces.h"
#include "kfd/pages.h"
#include "kfd/space.h"

#include <stdlib.h>

#define WHY "a pageable entry reaches the profile's size for pinning"

/* Estimates. PCIe 5 takes 80 us for the smallest part, which is what the next
 * part's four ioctls cost. An integrated GPU copies so much faster than Linux
 * pins that there is little to hide, so its parts are as large as CLR's. */
#define MIN_PART_BYTES (4 * MIB)
#define DISCRETE_PART_BYTES (8 * MIB)
#define INTEGRATED_PART_BYTES (32 * MIB)

/* What one command copies. */
struct pinned {
	struct kfdrt_plan plan;
	struct kfdrt_moves parts;
};

/* One part's pin. It is on the heap, so that it can be left for the last close
 * if the GPU may still touch the pages. */
struct pinning {
	struct kfdrt_object object;
	struct kfdrt_pin pin;
	struct kfdrt_pin_request request;
	struct kfdrt_vma *source_vma;
};

/* A command that is running. */
struct pipeline {
	struct kfdrt_executor *executor;
	const struct kfdrt_plan *plan;
	struct pinning *copying; /* the pin of the part being copied, or NULL */
	struct kfdrt_vma source_vma;
};

static enum kfdrt_side pageable_side(const struct kfdrt_move *move)
{
	return move->ends[DST].place == PLACE_PAGEABLE ? DST : SRC;
}

bool kfdrt_should_pin(const struct kfdrt_plan *plan,
		      const struct kfdrt_move *move)
{
	enum kfdrt_side side = pageable_side(move);

	return move->box.width >= plan->policy.profile->pin_min_bytes &&
	       plan->may_pin && move->ends[side].place == PLACE_PAGEABLE &&
	       move->ends[!side].place == PLACE_DEVICE &&
	       kfdrt_box_is_linear(&move->box) &&
	       kfdrt_forced_engine(&plan->policy, move->flags) !=
		       KFDRT_COPY_CPU;
}

static int check_source(struct kfdrt_pin_request *request,
			struct kfdrt_vma *vma)
{
	if (kfdrt_meets_writable_file(request->start, request->end, vma))
		return kfdrt_fail(-EACCES,
				  "pinning would write to a mapped file");
	if (!vma->writable && vma->start <= request->start)
		request->flags |= PIECE_SVM;
	return 0;
}

static int pin(void *argument)
{
	struct pinning *pinning = argument;
	int error = 0;

	if (pinning->request.flags & PIECE_READ_ONLY)
		error = check_source(&pinning->request, pinning->source_vma);
	return error ? error : kfdrt_pin_take(&pinning->pin, &pinning->request);
}

static int unpin(void *argument)
{
	kfdrt_pin_release(&((struct pinning *)argument)->pin);
	return 0;
}

static void release(struct kfdrt_object *object)
{
	unpin(object);
	free(object);
}

static int copy_on_cpu(void *copy)
{
	kfdrt_run_on_cpu(copy);
	kfdrt_host_counts.cpu_copies++;
	return 0;
}

static struct kfdrt_label label_of(const char *what,
				   const struct pinning *pinning)
{
	return (struct kfdrt_label){
		what, WHY, pinning->request.end - pinning->request.start, 1, 0
	};
}

/* Wait for the part that the GPU had, and unpin it. @next is the pin of a part
 * that has been queued behind it, or NULL. */
static int advance(struct pipeline *pipeline, struct pinning *next)
{
	struct kfdrt_executor *executor = pipeline->executor;
	struct pinning *done = pipeline->copying;
	int error;

	pipeline->copying = next;
	if (!done)
		return 0;
	error = executor->wait(executor, !next);
	if (executor->unsettled) {
		kfdrt_pin_abandon(&done->pin);
		kfdrt_object_add(&done->object, release);
		return error;
	}
	if (!error)
		error = executor->run(executor, label_of("unpin", done), unpin,
				      done);
	release(&done->object);
	return error;
}

static int copy_unpinned(const struct pipeline *pipeline,
			 struct kfdrt_move *move)
{
	const struct kfdrt_plan *plan = pipeline->plan;
	struct kfdrt_executor *executor = pipeline->executor;
	struct kfdrt_cpu_copy copy = { .profile = plan->policy.profile };

	if (move->route.way == WAY_STAGED)
		return kfdrt_run_staged(executor, plan, move);
	kfdrt_moves_add(&copy.moves, move);
	return executor->run(
		executor,
		(struct kfdrt_label){ plan->what, WHY, move->box.width, 1, 0 },
		copy_on_cpu, &copy);
}

static int record_part(struct kfdrt_cmdbuf *cmdbuf, void *arguments)
{
	struct pinned part = *(const struct pinned *)arguments;

	part.plan.cmdbuf = cmdbuf;
	return kfdrt_encode_gpu(&part.plan, part.parts);
}

static int start_part(struct pipeline *pipeline, struct kfdrt_move move)
{
	struct kfdrt_executor *executor = pipeline->executor;
	const struct pinning *copying = pipeline->copying;
	enum kfdrt_side side = pageable_side(&move);
	uint64_t start = kfdrt_box_side(&move.box, side).address;
	/* Pin whole pages. They make one piece, where an unaligned range would
	 * make three. */
	struct kfdrt_pin_request request = {
		.start = align_down(start, KFDRT_PAGE),
		.end = align_up(start + move.box.width, KFDRT_PAGE),
		.piece_bytes = KFDRT_COMPOUND_BYTES,
		.flags = PIECE_ANY_PAGES | PIECE_NO_WAIT,
	};
	struct pinning *pinning;
	int error = 0;

	/* Two entries may have a page in common, which only one can pin. */
	if (copying && copying->request.start < request.end &&
	    request.start < copying->request.end)
		error = advance(pipeline, NULL);
	if (error)
		return error;
	if (side == SRC && !(move.flags & KFDRT_COPY_SWAP))
		request.flags |= PIECE_READ_ONLY;
	pinning = calloc(1, sizeof(*pinning));
	if (!pinning)
		return kfdrt_fail_memory();
	pinning->request = request;
	pinning->source_vma = &pipeline->source_vma;
	if (!executor->run(executor, label_of("pin", pinning), pin, pinning))
		move.ends[side].place = PLACE_HOST;
	move.next = NULL;
	move.route = kfdrt_move_route(&pipeline->plan->policy, &move);
	if (move.route.way == WAY_DIRECT) {
		struct pinned part = { .plan = *pipeline->plan };

		kfdrt_moves_add(&part.parts, &move);
		error = executor->submit(executor, record_part, &part);
		if (!error)
			return advance(pipeline, pinning);
	} else {
		error = copy_unpinned(pipeline, &move);
	}
	release(&pinning->object);
	return error ? error : advance(pipeline, NULL);
}

static int run(const void *body, struct kfdrt_executor *executor)
{
	const struct pinned *pinned = body;
	struct pipeline pipeline = { .executor = executor,
				     .plan = &pinned->plan };
	int error = 0, last;

	for (const struct kfdrt_move *part = pinned->parts.first;
	     part && !error; part = part->next)
		error = start_part(&pipeline, *part);
	last = advance(&pipeline, NULL);
	return error ? error : last;
}

/* Return: the size of the part of @move that starts @at bytes into it. A large
 * entry has two or more, so that some pinning is hidden. They meet at the
 * nearest boundary between huge pages. */
static uint64_t part_bytes(const struct kfdrt_move *move, uint64_t at)
{
	uint64_t start =
		kfdrt_box_side(&move->box, pageable_side(move)).address + at;
	uint64_t most = kfdrt_devices[move->route.gpu]->gpu->integrated
				? INTEGRATED_PART_BYTES
				: DISCRETE_PART_BYTES;
	uint64_t half = max_u64(move->box.width / 2, MIN_PART_BYTES);
	uint64_t end = start + min_u64(half, most);
	uint64_t size =
		align_down(end + KFD_HUGE_PAGE / 2, KFD_HUGE_PAGE) - start;
	uint64_t left = move->box.width - at;

	/* A remnant is not worth a pin of its own. */
	return size + KFD_HUGE_PAGE / 2 < left ? size : left;
}

static int add_command(struct pinned *pinned)
{
	int error = kfdrt_cmdbuf_add_host(
		pinned->plan.cmdbuf,
		(struct kfdrt_label){ "pin", WHY, pinned->parts.bytes,
				      pinned->parts.count, 0 },
		COMMAND_COMPOUND, run, pinned, sizeof(*pinned));

	pinned->parts = (struct kfdrt_moves){ 0 };
	return error;
}

int kfdrt_encode_pinned(const struct kfdrt_plan *plan, struct kfdrt_moves moves)
{
	struct pinned pinned = { .plan = *plan };

	pinned.plan.policy.small_and_idle = false;
	for (const struct kfdrt_move *m = moves.first; m; m = m->next) {
		for (uint64_t at = 0, size; at < m->box.width; at += size) {
			if (pinned.parts.bytes >= KFDRT_COMPOUND_BYTES &&
			    add_command(&pinned))
				return -ENOMEM;
			size = part_bytes(m, at);
			if (!kfdrt_moves_add_part(
				    plan->cmdbuf, &pinned.parts, m,
				    kfdrt_box_linear(m->box.dst + at,
						     m->box.src + at, size)))
				return -ENOMEM;
		}
	}
	return moves.first ? add_command(&pinned) : 0;
}
