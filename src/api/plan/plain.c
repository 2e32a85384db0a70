/*
 * The fast path. It writes each entry to its table or packet as it checks it,
 * and explains nothing: whatever it does not like, the general path does again.
 */
#include "api/plan/request.h"
#include "api/plan/sdma_writer.h"
#include "api/stream/dispatch.h"
#include "kernels/table.h"

#define PLAIN_ENTRY_FLAGS KFDRT_COPY_READ_ANY_TIME
#define PLAIN_CALL_FLAGS                                             \
	(PLAIN_ENTRY_FLAGS | KFDRT_COPY_DIRECT | KFDRT_COPY_SHADER | \
	 KFDRT_COPY_SDMA)

/* So many entries of this size stay below the limit on a batch's bytes. */
#define PLAIN_MAX_BYTES ((uint64_t)1 << 36)

#define NO_LINK LINK_COUNT

struct checker {
	struct kfdrt_store *store;
	uint64_t gpu_bit;
	int gpu;
};

/* Return: 0 for host memory, 1 for the GPU's own, or more if it is not plain.
 */
static ALWAYS_INLINE unsigned int check_operand(const struct checker *checker,
						uint64_t address, uint64_t size,
						unsigned int barred_traits)
{
	const struct kfdrt_region *region = kfdrt_region_find(address);

	if (unlikely(!region || size > region->end - address ||
		     region->traits & barred_traits ||
		     !(atomic_load_explicit(&region->mapped,
					    memory_order_acquire) &
		       checker->gpu_bit) ||
		     ((region->owner != checker->gpu) &
		      (region->owner != KFDRT_HOST)) ||
		     kfdrt_store_touch(checker->store, region->slot)))
		return NO_LINK;
	return region->owner != KFDRT_HOST;
}

/* Return: the entry's link, which is LINK_PEER or more if it is not plain. */
static ALWAYS_INLINE unsigned int check_entry(const struct checker *checker,
					      struct kfdrt_copy copy)
{
	if (unlikely(copy.flags & ~PLAIN_ENTRY_FLAGS || copy.reserved ||
		     copy.size - 1 >= PLAIN_MAX_BYTES))
		return NO_LINK;
	return 2 * check_operand(checker, (uintptr_t)copy.dst, copy.size,
				 REGION_READ_ONLY | REGION_FAULTS) +
	       check_operand(checker, (uintptr_t)copy.src, copy.size,
			     REGION_FAULTS);
}

static ALWAYS_INLINE bool add(struct kfdrt_table *table,
			      struct kfdrt_sdma_writer *writer,
			      struct kfdrt_copy run)
{
	if (!table)
		return !kfdrt_sdma_add_copy(writer, (uintptr_t)run.dst,
					    (uintptr_t)run.src, run.size);
	kfdrt_table_add(table, (uintptr_t)run.dst, (uintptr_t)run.src,
			run.size);
	return true;
}

/* The first entry has been checked. Neighbours merge. @links are those allowed.
 */
static ALWAYS_INLINE bool add_all(const struct checker *shared,
				  const struct kfdrt_request *given,
				  enum kfdrt_request_form form,
				  unsigned int links, struct kfdrt_table *table,
				  struct kfdrt_sdma_writer *writer)
{
	/* Copies that no store through a pointer can change stay in registers.
	 */
	const struct kfdrt_request request = *given;
	const struct checker checker = *shared;
	struct kfdrt_copy run = kfdrt_request_copy(&request, form, 0);

	for (size_t i = 1; i < request.count; i++) {
		struct kfdrt_copy copy = kfdrt_request_copy(&request, form, i);

		if (unlikely(!(links >> check_entry(&checker, copy) & 1)))
			return false;
		if ((uintptr_t)copy.dst == (uintptr_t)run.dst + run.size &&
		    (uintptr_t)copy.src == (uintptr_t)run.src + run.size) {
			run.size += copy.size;
			continue;
		}
		if (!add(table, writer, run))
			return false;
		run = copy;
	}
	return add(table, writer, run);
}

struct attempt {
	struct kfdrt_plan plan;
	const struct kfdrt_request *request;
	struct checker checker;
	struct kfdrt_route route;
	unsigned int
		links; /* those that take the same engine as the first entry */
	uint64_t bytes;
};

static ALWAYS_INLINE bool build_table(const struct attempt *attempt,
				      enum kfdrt_request_form form)
{
	struct kfdrt_call *call = attempt->plan.call;
	size_t count = attempt->request->count;
	void *memory =
		kfdrt_call_table(call, call->device, kfdrt_table_bytes(count));
	struct kfdrt_table table;
	struct kfdrt_blit blit;

	if (!memory)
		return false;
	kfdrt_table_begin(&table, memory, count);
	if (!add_all(&attempt->checker, attempt->request, form, attempt->links,
		     &table, NULL))
		return false;
	size_t size = kfdrt_table_finish(&table, (uintptr_t)memory, &blit);

	return !kfdrt_call_add_table(
		call, call->device, &blit, size,
		(struct kfdrt_label){ "copy", attempt->route.why,
				      attempt->bytes, table.count, 1 });
}

static __attribute__((noinline)) bool
build_dispatch(const struct attempt *attempt)
{
	return attempt->request->form == REQUEST_ARRAYS
		       ? build_table(attempt, REQUEST_ARRAYS)
		       : build_table(attempt, REQUEST_COPIES);
}

static __attribute__((noinline)) bool
build_packets(const struct attempt *attempt)
{
	const struct kfdrt_request *request = attempt->request;
	struct kfdrt_sdma_writer writer;

	if (kfdrt_sdma_begin(&writer, &attempt->plan, &attempt->route,
			     attempt->bytes, request->count) ||
	    !(request->form == REQUEST_ARRAYS
		      ? add_all(&attempt->checker, request, REQUEST_ARRAYS,
				attempt->links, NULL, &writer)
		      : add_all(&attempt->checker, request, REQUEST_COPIES,
				attempt->links, NULL, &writer)))
		return false;
	kfdrt_sdma_end(&writer);
	return true;
}

static bool build_single(const struct attempt *attempt, struct kfdrt_copy copy)
{
	struct kfdrt_call *call = attempt->plan.call;
	struct kfdrt_blit blit;

	kfdrt_blit_copy(&blit, (uintptr_t)copy.dst, (uintptr_t)copy.src,
			copy.size);
	return !kfdrt_call_add_blit(call, call->device, &blit,
				    (struct kfdrt_label){ "copy",
							  attempt->route.why,
							  copy.size, 1, 1 });
}

static uint64_t total_bytes(const struct kfdrt_request *request)
{
	uint64_t bytes = 0;

	if (request->form == REQUEST_ARRAYS)
		for (size_t i = 0; i < request->count; i++)
			bytes += request->sizes[i];
	else
		for (size_t i = 0; i < request->count; i++)
			bytes += request->copies[i].size;
	return bytes;
}

/* Return: false if the CPU may be the better engine. */
static bool choose_engine(struct attempt *attempt, unsigned int link)
{
	const struct kfdrt_request *request = attempt->request;
	struct kfdrt_policy *policy = &attempt->plan.policy;
	struct kfdrt_call *call = attempt->plan.call;
	uint32_t forced = kfdrt_forced_engine(policy, request->flags);
	enum kfdrt_engine engine;

	if (forced == KFDRT_COPY_CPU ||
	    (!forced && attempt->bytes <= policy->profile->cpu_max_bytes &&
	     (link == LINK_HOST || call->device->gpu->integrated) &&
	     kfdrt_call_is_next(call)))
		return false;
	policy->mean_bytes = request->count == 1
				     ? attempt->bytes
				     : attempt->bytes / request->count;
	engine = kfdrt_gpu_engine(policy, forced, link);
	attempt->route = (struct kfdrt_route){
		.why = kfdrt_gpu_engine_reason(policy, forced, link),
		.engine = engine,
		.link = link,
		.gpu = (int8_t)policy->gpu,
		.forced = forced != 0,
	};
	attempt->links = bit_u64(link);
	for (unsigned int other = 0; request->count > 1 && other < LINK_PEER;
	     other++)
		if (kfdrt_gpu_engine(policy, forced, other) == engine)
			attempt->links |= bit_u64(other);
	if (request->flags & KFDRT_COPY_DIRECT)
		attempt->links &= ~bit_u64(LINK_HOST);
	return attempt->links >> link & 1;
}

bool kfdrt_build_plain(struct kfdrt_call *call,
		       const struct kfdrt_request *request)
{
	int gpu = call->device->gpu->index;
	struct attempt attempt;
	struct kfdrt_copy first;
	unsigned int link;
	bool built;

	if (request->form == REQUEST_BOXES ||
	    request->flags & ~PLAIN_CALL_FLAGS || !request->count)
		return false;
	attempt.checker = (struct checker){ call->store, bit_u64(gpu), gpu };
	first = kfdrt_request_copy(request, request->form, 0);
	link = check_entry(&attempt.checker, first);
	attempt.plan = kfdrt_plan_start(call, 0, "copy");
	attempt.request = request;
	attempt.bytes = request->count == 1 ? first.size : total_bytes(request);

	if (link >= LINK_PEER || !choose_engine(&attempt, link))
		built = false;
	else if (attempt.route.engine == KFDRT_ENGINE_SDMA)
		built = build_packets(&attempt);
	else
		built = request->count == 1 ? build_single(&attempt, first)
					    : build_dispatch(&attempt);
	if (unlikely(!built))
		kfdrt_call_clear(call);
	return built;
}
