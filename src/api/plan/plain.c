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

static ALWAYS_INLINE struct checker checker_of(const struct kfdrt_call *call)
{
	int gpu = call->device->gpu->index;

	return (struct checker){ call->store, bit_u64(gpu), gpu };
}

#define BARRED_DST (REGION_READ_ONLY | REGION_FAULTS)
#define BARRED_SRC REGION_FAULTS

/* The region that holds all of an operand, if it is plain; else NULL. */
static ALWAYS_INLINE const struct kfdrt_region *
find_plain(const struct checker *checker, uint64_t address, uint64_t size,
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
		return NULL;
	return region;
}

static ALWAYS_INLINE bool has_plain_form(struct kfdrt_copy copy)
{
	return !(copy.flags & ~PLAIN_ENTRY_FLAGS) && !copy.reserved &&
	       copy.size - 1 < PLAIN_MAX_BYTES;
}

/* Return: the entry's link, which is LINK_PEER or more if it is not plain. */
static ALWAYS_INLINE unsigned int check_entry(const struct checker *checker,
					      struct kfdrt_copy copy)
{
	const struct kfdrt_region *dst, *src;

	if (unlikely(!has_plain_form(copy) ||
		     !(dst = find_plain(checker, (uintptr_t)copy.dst, copy.size,
					BARRED_DST)) ||
		     !(src = find_plain(checker, (uintptr_t)copy.src, copy.size,
					BARRED_SRC))))
		return NO_LINK;
	return 2 * (dst->owner != KFDRT_HOST) + (src->owner != KFDRT_HOST);
}

/*
 * The regions that one end of a batch has been to, in order. Real batches stay
 * in one for long, or go round the same ones, a KV cache's layers, in turn.
 */
#define TRAIL_STOPS 256

struct stop {
	uint64_t start;
	uint64_t size_and_kind; /* twice the size, plus 1 for device memory */
};

struct trail {
	struct stop *first, *now, *end;
	unsigned int misses; /* in this block of entries */
};

static ALWAYS_INLINE bool is_within(const struct stop *stop, uint64_t address,
				    uint64_t size)
{
	uint64_t offset = address - stop->start, room = stop->size_and_kind / 2;

	/* One branch, which is easier to predict than two. */
	return (offset < room) & (offset + size <= room);
}

/* Return: 0 for host memory, 1 for the GPU's own, or NO_LINK. */
static ALWAYS_INLINE unsigned int follow(const struct checker *checker,
					 struct trail *trail,
					 const void *pointer, uint64_t size,
					 unsigned int barred_traits)
{
	uint64_t address = (uintptr_t)pointer;
	const struct kfdrt_region *region;

	if (is_within(trail->now, address, size))
		return trail->now->size_and_kind & 1;
	trail->now =
		trail->now + 1 == trail->end ? trail->first : trail->now + 1;
	if (is_within(trail->now, address, size))
		return trail->now->size_and_kind & 1;

	trail->misses++;
	region = find_plain(checker, address, size, barred_traits);
	if (unlikely(!region))
		return NO_LINK;
	/* A full trail starts again, as does the empty one. */
	if (trail->end == trail->first + TRAIL_STOPS ||
	    !trail->first->size_and_kind)
		trail->end = trail->first;
	trail->now = trail->end++;
	*trail->now = (struct stop){ region->start,
				     2 * (region->end - region->start) +
					     (region->owner != KFDRT_HOST) };
	return region->owner != KFDRT_HOST;
}

static ALWAYS_INLINE struct trail start_trail(struct stop stops[TRAIL_STOPS])
{
	stops[0] = (struct stop){ 0 };
	return (struct trail){ stops, stops, stops + 1, 0 };
}

/*
 * A scattered batch misses the cache twice in each lookup, one miss after the
 * other. Fetching for a block of entries at once makes the misses overlap.
 */
#define BLOCK_ENTRIES 32

static __attribute__((noinline)) void
fetch_block(const struct kfdrt_request *request, size_t start)
{
	size_t end = min_u64(start + BLOCK_ENTRIES, request->count);

	for (size_t i = start; i < end; i++) {
		struct kfdrt_copy copy =
			kfdrt_request_copy(request, request->form, i);

		__builtin_prefetch(kfdrt_region_candidate((uintptr_t)copy.dst));
		__builtin_prefetch(kfdrt_region_candidate((uintptr_t)copy.src));
	}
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
	struct stop stops[2][TRAIL_STOPS];
	struct trail dsts = start_trail(stops[0]), srcs = start_trail(stops[1]);

	for (size_t i = 1; i < request.count; i++) {
		struct kfdrt_copy copy = kfdrt_request_copy(&request, form, i);
		unsigned int link;

		if (unlikely(i % BLOCK_ENTRIES == 0)) {
			if (dsts.misses + srcs.misses > BLOCK_ENTRIES / 2)
				fetch_block(given, i);
			dsts.misses = srcs.misses = 0;
		}
		if (unlikely(!has_plain_form(copy)))
			return false;
		link = 2 * follow(&checker, &dsts, copy.dst, copy.size,
				  BARRED_DST) +
		       follow(&checker, &srcs, copy.src, copy.size, BARRED_SRC);
		if (unlikely(!(links >> link & 1)))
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
	unsigned int links; /* that take the first entry's engine */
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

static ALWAYS_INLINE bool cpu_may_be_better(const struct kfdrt_call *call,
					    uint32_t forced, unsigned int link,
					    uint64_t bytes)
{
	return forced == KFDRT_COPY_CPU ||
	       (!forced && bytes <= call->device->profile.cpu_max_bytes &&
		(link == LINK_HOST || call->device->gpu->integrated) &&
		kfdrt_call_is_next(call));
}

/* Return: false if the first entry, which crosses @link, is not for a GPU. */
static bool choose_engine(struct attempt *attempt, unsigned int link)
{
	const struct kfdrt_request *request = attempt->request;
	struct kfdrt_policy *policy = &attempt->plan.policy;
	uint32_t forced = kfdrt_forced_engine(policy, request->flags);
	enum kfdrt_engine engine;

	if (cpu_may_be_better(attempt->plan.call, forced, link, attempt->bytes))
		return false;
	policy->mean_bytes = attempt->bytes / request->count;
	engine = kfdrt_gpu_engine(policy, forced, link);
	attempt->route = (struct kfdrt_route){
		.why = kfdrt_gpu_engine_reason(policy, forced, link),
		.engine = engine,
		.link = link,
		.gpu = (int8_t)policy->gpu,
		.forced = forced != 0,
	};
	attempt->links = 0;
	for (unsigned int other = 0; other < LINK_PEER; other++)
		if (kfdrt_gpu_engine(policy, forced, other) == engine)
			attempt->links |= bit_u64(other);
	if (request->flags & KFDRT_COPY_DIRECT)
		attempt->links &= ~bit_u64(LINK_HOST);
	return attempt->links >> link & 1;
}

static __attribute__((noinline)) bool
build_many(struct kfdrt_call *call, const struct kfdrt_request *request)
{
	struct attempt attempt = { .plan = kfdrt_plan_start(call, 0, "copy"),
				   .request = request,
				   .checker = checker_of(call),
				   .bytes = total_bytes(request) };
	unsigned int link =
		check_entry(&attempt.checker,
			    kfdrt_request_copy(request, request->form, 0));

	if (link >= LINK_PEER || !choose_engine(&attempt, link))
		return false;
	return attempt.route.engine == KFDRT_ENGINE_SDMA
		       ? build_packets(&attempt)
		       : build_dispatch(&attempt);
}

/* One entry needs no table and no writer: all of its cost is fixed cost. */
static bool build_single(struct kfdrt_call *call,
			 const struct kfdrt_request *request)
{
	const struct checker checker = checker_of(call);
	struct kfdrt_copy copy = kfdrt_request_copy(request, request->form, 0);
	struct kfdrt_policy policy = kfdrt_policy_start(call->device);
	uint32_t forced = kfdrt_forced_engine(&policy, request->flags);
	uint64_t dst = (uintptr_t)copy.dst, src = (uintptr_t)copy.src;
	unsigned int link = check_entry(&checker, copy);
	struct kfdrt_label label = { "copy", NULL, copy.size, 1, 1 };
	struct kfdrt_blit blit;

	if (unlikely(
		    link >= LINK_PEER ||
		    (link == LINK_HOST && request->flags & KFDRT_COPY_DIRECT) ||
		    cpu_may_be_better(call, forced, link, copy.size)))
		return false;
	policy.mean_bytes = copy.size;
	label.why = kfdrt_gpu_engine_reason(&policy, forced, link);
	if (kfdrt_gpu_engine(&policy, forced, link) == KFDRT_ENGINE_SDMA)
		return kfdrt_sdma_add_single(call, link, dst, src, &label) ||
		       build_many(call, request);
	kfdrt_blit_copy(&blit, dst, src, copy.size);
	return !kfdrt_call_add_blit(call, call->device, &blit, label);
}

bool kfdrt_build_plain(struct kfdrt_call *call,
		       const struct kfdrt_request *request)
{
	bool built;

	if (request->form == REQUEST_BOXES ||
	    request->flags & ~PLAIN_CALL_FLAGS || !request->count)
		return false;
	built = request->count == 1 ? build_single(call, request)
				    : build_many(call, request);
	if (unlikely(!built))
		kfdrt_call_clear(call);
	return built;
}
