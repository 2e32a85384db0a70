#include "api/copy/validate_vector.h"

#include "base/barrier.h"

#include <immintrin.h>
#if __has_include(<sys/platform/x86.h>)
#include <sys/platform/x86.h>
#endif

#define AVX2 __attribute__((target("avx2")))
#define LANES 4
/* The hardware's own prefetching stops at the end of each page. */
#define FETCH_AHEAD_BYTES 2048
/*
 * After this many entries that are alike, pairs are written with non-temporal
 * stores, which saves reading the table's lines first. In a shorter table, the
 * lines that are shared with ordinary stores would cost more than that saves.
 */
#define CACHED_ENTRIES 4096

static_assert(sizeof(struct kfdrt_copy) == sizeof(__m256i),
	      "an entry fills a vector");

/* Four entries, one in each lane. */
struct group {
	__m256i dst, src, size;
	__m256i flags; /* with the reserved field above them */
};

static bool has_vectors(void)
{
	/* Prefer glibc's test, since the compiler's brings kilobytes of code
	 * with it. */
#ifdef CPU_FEATURE_ACTIVE
	return CPU_FEATURE_ACTIVE(AVX2);
#else
	return __builtin_cpu_supports("avx2");
#endif
}

static ALWAYS_INLINE AVX2 __m256i load(const void *address)
{
	__builtin_prefetch((const char *)address + FETCH_AHEAD_BYTES);
	return _mm256_loadu_si256(address);
}

static ALWAYS_INLINE AVX2 struct group
load_group(const struct kfdrt_request *request, enum kfdrt_request_form form,
	   size_t i)
{
	if (form == REQUEST_ARRAYS)
		return (struct group){ load(request->dsts + i),
				       load(request->srcs + i),
				       load(request->sizes + i),
				       _mm256_setzero_si256() };

	const struct kfdrt_copy *copies = request->copies + i;
	__m256i a = load(copies), b = load(copies + 1);
	__m256i c = load(copies + 2), d = load(copies + 3);
	/* Each holds two destinations and two sizes, or sources and flags. */
	__m256i even_ab = _mm256_unpacklo_epi64(a, b);
	__m256i even_cd = _mm256_unpacklo_epi64(c, d);
	__m256i odd_ab = _mm256_unpackhi_epi64(a, b);
	__m256i odd_cd = _mm256_unpackhi_epi64(c, d);

	return (struct group){
		_mm256_permute2x128_si256(even_ab, even_cd, 0x20),
		_mm256_permute2x128_si256(odd_ab, odd_cd, 0x20),
		_mm256_permute2x128_si256(even_ab, even_cd, 0x31),
		_mm256_permute2x128_si256(odd_ab, odd_cd, 0x31)
	};
}

static ALWAYS_INLINE AVX2 __m256i all(uint64_t value)
{
	return _mm256_set1_epi64x((int64_t)value);
}

static ALWAYS_INLINE AVX2 __m256i outside(__m256i value, __m256i least,
					  __m256i most)
{
	return _mm256_cmpgt_epi64(least, value) |
	       _mm256_cmpgt_epi64(value, most);
}

/* A scan of entries that are alike, which has come up to @end. */
struct scan {
	const struct kfdrt_request *request;
	const struct kfdrt_stop *stop;
	struct kfdrt_pairs *pairs;
	uint64_t size;
	size_t end;
};

static ALWAYS_INLINE AVX2 void extend_form(struct scan *scan,
					   enum kfdrt_request_form form,
					   size_t most, bool streaming)
{
	const struct kfdrt_stop *stop = scan->stop;
	struct kfdrt_pairs *pairs = scan->pairs;
	/* Local copies stay in registers, since no store can alias them. */
	const struct kfdrt_request request = *scan->request;
	const uint64_t size = scan->size;
	const __m256i first_dst = all(stop->dst_start);
	const __m256i last_dst = all(stop->dst_end - size);
	const __m256i first_src = all(stop->src_start);
	const __m256i last_src = all(stop->src_end - size);
	const __m256i dst_base = all(pairs->dst), src_base = all(pairs->src);
	const __m256i misfit = all(pairs->size ? pairs->misfit : 0);
	const __m256i down = all(pairs->shift), up = all(32 - pairs->shift);
	/* With no table, each group's pairs overwrite the last one's. */
	const size_t step = pairs->size ? LANES : 0;
	struct kfdrt_blit_pair unused[LANES],
		*out = step ? pairs->next : unused;
	size_t i = scan->end;
	size_t end = i + align_down(min_u64(request.count - i, most), LANES);

	for (; i < end; i += LANES, out += step) {
		struct group group = load_group(&request, form, i);
		__m256i to = _mm256_sub_epi64(group.dst, dst_base);
		__m256i from = _mm256_sub_epi64(group.src, src_base);
		__m256i unlike = (group.size ^ all(size)) |
				 (group.flags & ~all(LINEAR_ENTRY_FLAGS)) |
				 outside(group.dst, first_dst, last_dst) |
				 outside(group.src, first_src, last_src) |
				 ((to | from) & misfit);
		__m256i packed = _mm256_srlv_epi64(to, down) |
				 _mm256_sllv_epi64(from, up);

		if (!_mm256_testz_si256(unlike, unlike))
			break;
		if (streaming)
			_mm256_stream_si256((void *)out, packed);
		else
			_mm256_storeu_si256((void *)out, packed);
	}
	if (step)
		pairs->next = out;
	scan->end = i;
}

/* Take at most @most more entries. With @streaming, the pairs bypass the cache,
 * and the place of the next pair has to be aligned. */
static AVX2 __attribute__((noinline)) void extend(struct scan *scan,
						  size_t most, bool streaming)
{
	if (scan->request->form == REQUEST_ARRAYS)
		extend_form(scan, REQUEST_ARRAYS, most, streaming);
	else
		extend_form(scan, REQUEST_COPIES, most, streaming);
}

size_t kfdrt_validate_alike(const struct kfdrt_request *request, size_t first,
			    const struct kfdrt_stop *stop,
			    struct kfdrt_validated *batch)
{
	struct kfdrt_pairs *pairs = &batch->pairs;
	struct scan scan = {
		request, stop, pairs,
		kfdrt_request_copy(request, request->form, first - 1).size,
		first
	};

	if ((pairs->size && scan.size != pairs->size) || !has_vectors())
		return 0;
	extend(&scan, CACHED_ENTRIES, false);
	if (pairs->size && scan.end - first == CACHED_ENTRIES) {
		/* Go back to the start of a cache line. */
		size_t again = (uintptr_t)pairs->next % CPU_CACHE_LINE /
			       sizeof(*pairs->next);

		pairs->next -= again;
		scan.end -= again;
		extend(&scan, SIZE_MAX, true);
		kfdrt_store_fence();
	}
	batch->bytes += (scan.end - first) * scan.size;
	return scan.end - first;
}
