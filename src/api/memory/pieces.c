#include "api/memory/pieces.h"

#include "base/error.h"
#include "base/fork.h"
#include "kfd/bo.h"
#include "kfd/cause.h"
#include "kfd/svm.h"

#include <inttypes.h>
#include <search.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/sysinfo.h>

#ifndef MADV_POPULATE_READ
#define MADV_POPULATE_READ 22
#define MADV_POPULATE_WRITE 23
#endif

struct kfdrt_piece {
	uint64_t start, end;
	size_t holders; /* 0 while it is being mapped or unmapped */
	bool read_only;
	/* A caller that cannot share it is waiting for it to be released. */
	bool wanted;
	bool abandoned;
	struct kfdrt_bo *userptr; /* NULL for an SVM range */
	LIST_ENTRY(kfdrt_piece) link; /* in svm_pieces */
};

/* This guards the pieces, and is dropped during ioctls. Every change also holds
 * the GPUs' lock shared. */
static pthread_mutex_t lock KFDRT_PER_PROCESS;
static pthread_cond_t settled KFDRT_PER_PROCESS;
static void *tree KFDRT_PER_PROCESS;
static LIST_HEAD(, kfdrt_piece) svm_pieces KFDRT_PER_PROCESS;

/* Pieces that overlap compare equal, so a search finds any that is met. */
static int compare(const void *left, const void *right)
{
	const struct kfdrt_piece *a = left, *b = right;

	return a->end <= b->start ? -1 : a->start >= b->end;
}

/* Return the piece that holds @start. Failing that, lower *@end to where the
 * next one begins. */
static struct kfdrt_piece *find_locked(uint64_t start, uint64_t *end)
{
	for (;;) {
		const struct kfdrt_piece key = { .start = start, .end = *end };
		struct kfdrt_piece **node = tfind(&key, &tree, compare);

		if (!node)
			return NULL;
		if ((*node)->start <= start)
			return *node;
		*end = (*node)->start;
	}
}

/*
 * KFD forgets an SVM range only at munmap, so this just clears the range's
 * flags. The GPUs keep their access, or munmap would leave their page tables
 * pointing at its pages.
 */
static void unmap_svm(const struct kfdrt_piece *piece)
{
	struct kfdrt_svm_request request = { 0 };

	kfdrt_svm_add(&request, KFD_SVM_CLEAR_FLAGS,
		      KFD_SVM_ALWAYS_MAPPED | KFD_SVM_READ_ONLY |
			      KFD_SVM_EXT_COHERENT);
	kfdrt_svm_unset(&request, piece->start, piece->end);
}

/*
 * Check the pages' rights first, because SVM silently skips inaccessible pages
 * and maps read-only ones as such. Before Linux 5.14 there is no way to check.
 */
static int check_access(const struct kfdrt_piece *piece, uint32_t flags)
{
	bool reads = flags & PIECE_ANY_PAGES;
	int advice = reads ? MADV_POPULATE_READ : MADV_POPULATE_WRITE;
	void *start = (void *)piece->start;

	if (!madvise(start, piece->end - piece->start, advice) ||
	    madvise(start, 0, advice))
		return 0;
	return kfdrt_fail(-EINVAL,
			  "the %" PRIu64
			  " bytes at %p are not all ordinary, %s memory",
			  piece->end - piece->start, start,
			  reads ? "readable" : "writable");
}

/* SDMA cannot take a page fault, so the range has to stay mapped with XNACK on
 * too. Setting a flag is also what makes KFD map it at once. */
static int map_svm(const struct kfdrt_piece *piece, uint32_t flags)
{
	struct kfdrt_svm_request request = { 0 };
	uint32_t svm_flags = KFD_SVM_ALWAYS_MAPPED | KFD_SVM_COHERENT;
	int error = kfdrt_svm_check(kfdrt_open_gpus());

	/* Without SVM, we get here only because a userptr needs writable
	 * pages. */
	if (error)
		return kfdrt_advise_fail(
			error,
			"without it, pages can be mapped only if they are ordinary, writable memory");
	error = check_access(piece, flags);
	if (error)
		return error;
	if (flags & PIECE_READ_ONLY)
		svm_flags |= KFD_SVM_READ_ONLY;
	if (flags & (PIECE_UNCACHED | PIECE_COHERENT))
		svm_flags |= KFD_SVM_EXT_COHERENT;
	kfdrt_svm_add(&request, KFD_SVM_PREFETCH, KFD_SVM_SYSTEM);
	kfdrt_svm_add_gpus(&request, KFD_SVM_ACCESS_IN_PLACE,
			   kfdrt_open_gpus());
	kfdrt_svm_add(&request, KFD_SVM_SET_FLAGS, svm_flags);
	error = kfdrt_svm_set(&request, piece->start, piece->end);
	/* KFD does not roll back. */
	if (error)
		unmap_svm(piece);
	return error;
}

/* A read brings a page back from swap writable but clean, and amdgpu never
 * marks one dirty. Reclaim would then drop what the GPU has written. */
static void dirty_pages(const struct kfdrt_piece *piece)
{
	struct sysinfo memory;

	if (!sysinfo(&memory) && memory.freeswap < memory.totalswap)
		madvise((void *)piece->start, piece->end - piece->start,
			MADV_POPULATE_WRITE);
}

static int map_piece(struct kfdrt_piece *piece, uint32_t flags)
{
	uint32_t object_flags = (flags & PIECE_READ_ONLY ? BO_READ_ONLY : 0) |
				(flags & PIECE_UNCACHED ? BUFFER_UNCACHED : 0) |
				(flags & PIECE_COHERENT ? BO_COHERENT : 0);
	struct kfdrt_saved_cause saved;

	if (flags & PIECE_SVM)
		return map_svm(piece, flags);
	if (!(flags & PIECE_READ_ONLY))
		dirty_pages(piece);
	kfdrt_save_cause(&saved);
	int error = kfdrt_bo_wrap(piece->start, piece->end - piece->start,
				  object_flags, &piece->userptr);

	if (error == -EADDRINUSE)
		kfdrt_svm_pause();
	if (error == -EADDRINUSE ||
	    (error == -EACCES && flags & PIECE_ANY_PAGES))
		return kfdrt_restore_cause(&saved, map_svm(piece, flags));
	if (error == -EACCES)
		return kfdrt_advise_fail(
			-EINVAL,
			"the pages have to be ordinary memory, and writable unless KFDRT_REGISTER_READ_ONLY is given");
	return error;
}

static void forget_locked(struct kfdrt_piece *piece)
{
	tdelete(piece, &tree, compare);
	pthread_cond_broadcast(&settled);
	free(piece);
}

static int create_locked(uint64_t start, uint64_t end, uint32_t flags,
			 struct kfdrt_piece **result)
{
	struct kfdrt_piece *piece = malloc(sizeof(*piece));
	int error;

	if (piece)
		*piece = (struct kfdrt_piece){ .start = start,
					       .end = end,
					       .read_only = flags &
							    PIECE_READ_ONLY };
	if (!piece || !tsearch(piece, &tree, compare)) {
		free(piece);
		return kfdrt_fail_memory();
	}
	kfdrt_unlock(&lock);
	error = map_piece(piece, flags);
	kfdrt_lock(&lock, LOCK_PIECES);
	if (error) {
		forget_locked(piece);
		return error;
	}
	if (!piece->userptr)
		LIST_INSERT_HEAD(&svm_pieces, piece, link);
	piece->holders = 1;
	pthread_cond_broadcast(&settled);
	*result = piece;
	return 0;
}

static bool can_share(const struct kfdrt_piece *piece,
		      const struct kfdrt_pin_request *request)
{
	return piece->start >= align_down(request->start, KFDRT_PAGE) &&
	       piece->end <= align_up(request->end, KFDRT_PAGE) &&
	       (!piece->read_only || request->flags & PIECE_READ_ONLY) &&
	       !(piece->wanted && request->flags & PIECE_NO_WAIT);
}

/* Share the piece that holds @start, or make one that stops by @limit. */
static int take_piece(const struct kfdrt_pin_request *request, uint64_t start,
		      uint64_t limit, uint32_t flags,
		      struct kfdrt_piece **result)
{
	KFDRT_NO_CANCEL;
	int error = 0;

	for (;;) {
		uint64_t end = limit;

		kfdrt_gpus_lock_shared();
		kfdrt_lock(&lock, LOCK_PIECES);
		struct kfdrt_piece *piece = find_locked(start, &end);

		if (!piece) {
			error = create_locked(start, end, flags, result);
			break;
		}
		if (piece->holders && can_share(piece, request)) {
			piece->holders++;
			*result = piece;
			break;
		}
		if (piece->holders &&
		    (piece->abandoned || request->flags & PIECE_NO_WAIT)) {
			error = kfdrt_fail(
				-EBUSY,
				"a copy that has not finished has the page at %#" PRIx64
				" pinned",
				start);
			break;
		}
		piece->wanted |= piece->holders != 0;
		kfdrt_gpus_unlock();
		pthread_cond_wait(&settled, &lock);
		kfdrt_unlock(&lock);
	}
	kfdrt_unlock(&lock);
	kfdrt_gpus_unlock();
	return error;
}

static void give_piece(struct kfdrt_piece *piece)
{
	kfdrt_gpus_lock_shared();
	kfdrt_lock(&lock, LOCK_PIECES);
	if (!--piece->holders) {
		if (!piece->userptr)
			LIST_REMOVE(piece, link);
		kfdrt_unlock(&lock);
		if (piece->userptr)
			kfdrt_bo_destroy(piece->userptr);
		else
			unmap_svm(piece);
		kfdrt_lock(&lock, LOCK_PIECES);
		forget_locked(piece);
	}
	kfdrt_unlock(&lock);
	kfdrt_gpus_unlock();
}

static int make_room(struct kfdrt_pin *pin)
{
	size_t capacity = max_u64(2 * pin->capacity, 4);
	struct kfdrt_piece **pieces;

	if (pin->count < pin->capacity)
		return 0;
	pieces = reallocarray(pin->pieces, capacity,
			      sizeof(struct kfdrt_piece *));
	if (!pieces)
		return kfdrt_fail_memory();
	pin->pieces = pieces;
	pin->capacity = capacity;
	return 0;
}

/* Add the piece at the page *@at, and move on to its end. */
static int take_next(struct kfdrt_pin *pin,
		     const struct kfdrt_pin_request *request, uint64_t *at)
{
	uint64_t whole_end = align_down(request->end, KFDRT_PAGE);
	uint64_t limit = min_u64(*at + request->piece_bytes, whole_end);
	uint32_t flags = request->flags;
	struct kfdrt_piece *piece;
	int error = make_room(pin);

	/*
	 * A page that is only partly ours is a piece of its own, since a
	 * neighbour may hold it after the rest has been unmapped. It is mapped
	 * in the one way that suits every neighbour.
	 */
	if (*at < request->start || *at >= whole_end) {
		limit = *at + KFDRT_PAGE;
		flags = PIECE_UNCACHED |
			(flags & (PIECE_ANY_PAGES | PIECE_SVM));
	}
	if (!error)
		error = take_piece(request, *at, limit, flags, &piece);
	if (error)
		return error;
	pin->pieces[pin->count++] = piece;
	*at = piece->end;
	return 0;
}

int kfdrt_pin_take(struct kfdrt_pin *pin,
		   const struct kfdrt_pin_request *request)
{
	uint64_t total = request->end - request->start;
	uint64_t at = align_down(request->start, KFDRT_PAGE);
	int error = 0;

	while (!error && at < request->end) {
		uint64_t done;

		error = take_next(pin, request, &at);
		done = min_u64(at - request->start, total);
		kfdrt_assert_unlocked();
		if (!error && request->progress &&
		    request->progress(request->context, done, total))
			error = kfdrt_fail(-ECANCELED,
					   "cancelled after %" PRIu64
					   " of %" PRIu64 " bytes",
					   done, total);
	}
	if (error)
		kfdrt_pin_release(pin);
	return error;
}

void kfdrt_pin_release(struct kfdrt_pin *pin)
{
	while (pin->count)
		give_piece(pin->pieces[--pin->count]);
	free(pin->pieces);
	*pin = (struct kfdrt_pin){ 0 };
}

void kfdrt_pin_abandon(struct kfdrt_pin *pin)
{
	kfdrt_lock(&lock, LOCK_PIECES);
	for (size_t i = 0; i < pin->count; i++)
		pin->pieces[i]->abandoned = true;
	pthread_cond_broadcast(&settled);
	kfdrt_unlock(&lock);
}

bool kfdrt_pieces_first_gap(uint64_t *start, uint64_t *end)
{
	const struct kfdrt_piece *piece;

	kfdrt_lock(&lock, LOCK_PIECES);
	while (*start < *end) {
		uint64_t gap_end = *end;

		piece = find_locked(*start, &gap_end);
		if (!piece) {
			*end = gap_end;
			break;
		}
		*start = piece->end;
	}
	kfdrt_unlock(&lock);
	return *start < *end;
}

int kfdrt_pieces_attach(const struct kfdrt_gpu *gpu)
{
	const struct kfdrt_piece *piece;

	LIST_FOREACH(piece, &svm_pieces, link) {
		struct kfdrt_svm_request request = { 0 };
		int error;

		kfdrt_svm_add(&request, KFD_SVM_ACCESS_IN_PLACE, gpu->gpu_id);
		kfdrt_svm_add(&request, KFD_SVM_SET_FLAGS,
			      KFD_SVM_ALWAYS_MAPPED);
		error = kfdrt_svm_set(&request, piece->start, piece->end);
		if (error)
			return error;
	}
	return 0;
}
