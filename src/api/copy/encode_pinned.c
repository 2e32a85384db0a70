/* A large pageable operand is mapped in place while it is copied, a part at a
 * time. If that fails, the part goes as a small one would. */
#include "api/copy/encode.h"
#include "api/memory/pieces.h"
#include "kfd/pages.h"

#include <stdlib.h>

#define WHY "a pageable entry reaches the profile's size for pinning"

struct pinned {
	struct kfdrt_plan plan;
	struct kfdrt_move move;
};

/* It is on the heap, so that it can be left to the last close. */
struct pinning {
	struct kfdrt_object object;
	struct kfdrt_pin pin;
	struct kfdrt_pin_request request;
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

static int check_source(struct kfdrt_pin_request *request)
{
	struct kfdrt_vma vma = { 0 };

	if (kfdrt_meets_writable_file(request->start, request->end, &vma))
		return kfdrt_fail(-EACCES,
				  "pinning would write to a mapped file");
	if (!vma.writable && vma.start <= request->start)
		request->flags |= PIECE_SVM;
	return 0;
}

static int pin(void *argument)
{
	struct pinning *pinning = argument;
	int error = 0;

	if (pinning->request.flags & PIECE_READ_ONLY)
		error = check_source(&pinning->request);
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

static int copy_on_cpu(void *move)
{
	kfdrt_run_on_cpu(move);
	kfdrt_store_fence();
	kfdrt_host_counts.cpu_copies++;
	return 0;
}

static int run(const void *body, struct kfdrt_executor *executor)
{
	const struct pinned *pinned = body;
	const struct kfdrt_plan *plan = &pinned->plan;
	struct kfdrt_move move = pinned->move;
	enum kfdrt_side side = pageable_side(&move);
	uint64_t start = kfdrt_box_side(&move.box, side).address;
	struct kfdrt_label label = { "pin", WHY, move.box.width, 1, 0 };
	struct pinning *pinning = calloc(1, sizeof(*pinning));
	int error;

	if (!pinning)
		return kfdrt_fail_memory();
	pinning->request = (struct kfdrt_pin_request){
		.start = start,
		.end = start + move.box.width,
		.piece_bytes = PIECE_DEFAULT_BYTES,
		.flags = PIECE_ANY_PAGES | PIECE_NO_WAIT,
	};
	if (side == SRC && !(move.flags & KFDRT_COPY_SWAP))
		pinning->request.flags |= PIECE_READ_ONLY;
	if (!executor->run(executor, label, pin, pinning))
		move.ends[side].place = PLACE_HOST;
	move.route = kfdrt_move_route(&plan->policy, &move);
	label.what = plan->what;
	if (move.route.way == WAY_DIRECT)
		error = kfdrt_run_on_gpu(executor, plan, &move);
	else if (move.route.way == WAY_STAGED)
		error = kfdrt_run_staged(executor, plan, &move);
	else
		error = executor->run(executor, label, copy_on_cpu, &move);
	if (executor->unsettled) {
		kfdrt_pin_abandon(&pinning->pin);
		kfdrt_object_add(&pinning->object, release);
		return error;
	}
	label.what = "unpin";
	if (!error && move.route.way == WAY_DIRECT)
		error = executor->run(executor, label, unpin, pinning);
	release(&pinning->object);
	return error;
}

int kfdrt_encode_pinned(const struct kfdrt_plan *plan, struct kfdrt_moves moves)
{
	int error = 0;

	for (const struct kfdrt_move *m = moves.first; m; m = m->next) {
		struct pinned part = { *plan, *m };

		part.plan.policy.small_and_idle = false;
		part.move.next = NULL;
		for (uint64_t at = 0; at < m->box.width && !error;
		     at += KFDRT_COMPOUND_BYTES) {
			uint64_t size = min_u64(m->box.width - at,
						KFDRT_COMPOUND_BYTES);

			part.move.box = kfdrt_box_linear(m->box.dst + at,
							 m->box.src + at, size);
			error = kfdrt_cmdbuf_add_host(
				plan->cmdbuf,
				(struct kfdrt_label){ "pin", WHY, size, 1, 0 },
				COMMAND_COMPOUND, run, &part, sizeof(part));
		}
	}
	return error;
}
