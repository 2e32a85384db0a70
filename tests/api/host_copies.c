/* The flags that say how a copy treats host memory: HOST_SYNC and KNOWN. */
#include "api/background.h"
#include "api/suites.h"
#include "api/work.h"

#define SMALL (64 * KIB)

static int copy_with_sync(void *copy)
{
	return kfdrt_copy_batch(stream, copy, 1, KFDRT_COPY_HOST_SYNC, NULL);
}

static const struct {
	enum kind to, from;
	size_t size;
	bool waits;
} cases[] = {
	{ DEVICE, DEVICE, SMALL, false },
	{ DEVICE, PINNED, SMALL + 1, false },
	{ REGISTERED, DEVICE, 8, false },
	{ DEVICE, PAGEABLE, SMALL, false },
	{ DEVICE, PAGEABLE, SMALL + 1, true },
	{ PAGEABLE, DEVICE, 8, true },
	{ PINNED, PINNED, 8, true },
	{ PINNED, PAGEABLE, 8, true },
	{ PAGEABLE, PAGEABLE, SMALL, true },
};

START_TEST(a_sync_copy_is_done_with_host_memory_on_return)
{
	size_t size = cases[_i].size;
	uint8_t *dst = rig_alloc(cases[_i].to, size, 1),
		*src = rig_alloc(cases[_i].from, size, 2);
	struct kfdrt_copy copy = { dst, src, size, 0, 0 };
	uint32_t *flag = rig_stall(stream);
	struct background caller;

	background_start(&caller, copy_with_sync, &copy);
	if (cases[_i].waits) {
		ck_assert(background_blocks(&caller));
		rig_release(flag);
	}
	OK(background_finish(&caller));
	HOLDS(dst, cases[_i].waits ? 2 : 1, size);
	if (cases[_i].from == PAGEABLE)
		memset(src, 0, size);
	rig_release(flag);
	rig_sync(stream);
	HOLDS(dst, 2, size);
}

/* The download is on the same stream, or on one that it waits for. */
START_TEST(a_small_upload_follows_a_pending_download)
{
	uint8_t *first = rig_alloc(DEVICE, SMALL, 1),
		*second = rig_alloc(DEVICE, SMALL, 2);
	uint8_t *host = rig_alloc(PAGEABLE, SMALL, 3);
	struct kfdrt_copy upload = { second, host, SMALL, 0, 0 };
	const struct kfdrt_work *download = work_copy(host, first, SMALL, 0);
	kfdrt_stream *other = _i % 2 ? rig_stream(0) : stream;
	uint32_t *flag = rig_stall(other);
	struct background caller;

	OK(_i / 2 ? kfdrt_graph_replay(other, graph_of(download))
		  : work_submit(other, download));
	OK(kfdrt_stream_wait_stream(stream, other));
	background_start(&caller, copy_with_sync, &upload);
	ck_assert(background_blocks(&caller));
	rig_release(flag);
	OK(background_finish(&caller));
	HOLDS(second, 1, SMALL);

	/* Now that the download is over, an upload waits for nothing again. */
	flag = rig_stall(stream);
	OK(copy_with_sync(&upload));
	rig_release(flag);
	rig_sync(stream);
}

START_TEST(the_sync_flag_does_nothing_in_a_graph)
{
	uint8_t *device = rig_alloc(DEVICE, SMALL, 1),
		*in = rig_alloc(PAGEABLE, SMALL, 2),
		*out = rig_alloc(PAGEABLE, SMALL, 3);
	uint32_t *flag = rig_stall(stream);
	kfdrt_graph *graph;

	OK(kfdrt_capture_begin(stream));
	OK(kfdrt_copy(stream, device, in, SMALL, KFDRT_COPY_HOST_SYNC));
	graph = graph_captured(stream);
	graph_append(graph,
		     work_copy(out, device, SMALL, KFDRT_COPY_HOST_SYNC));
	harness_fill(in, SMALL, 4);
	OK(kfdrt_graph_replay(stream, graph));
	HOLDS(out, 3, SMALL);
	rig_release(flag);
	rig_sync(stream);
	HOLDS(out, 4, SMALL);
}

START_TEST(an_entry_must_be_known_at_one_of_the_named_ends)
{
	static const uint32_t named[] = { KFDRT_COPY_KNOWN_DST,
					  KFDRT_COPY_KNOWN_SRC,
					  KFDRT_COPY_KNOWN_DST |
						  KFDRT_COPY_KNOWN_SRC };
	static const enum kind kinds[] = { PAGEABLE, DEVICE, LAZY };
	const size_t size = 64;

	for (size_t i = 0; i < COUNT(kinds) * COUNT(kinds); i++) {
		enum kind to = kinds[i / COUNT(kinds)],
			  from = kinds[i % COUNT(kinds)];
		uint8_t *dst = rig_alloc(to, size, 1),
			*src = rig_alloc(from, size, 2),
			*known = rig_alloc(PINNED, 2 * size, 3);
		const struct kfdrt_copy copies[] = { { known + size, known,
						       size, 0, 0 },
						     { dst, src, size, 0, 0 } };
		const struct kfdrt_box box = { dst, src, size / 2,
					       2,   1,	 .flags = 0 };
		bool passes =
			(named[_i] & KFDRT_COPY_KNOWN_DST && to != PAGEABLE) ||
			(named[_i] & KFDRT_COPY_KNOWN_SRC && from != PAGEABLE);
		int error = passes ? 0 : -EREMOTE;
		size_t bad;

		FAILS(kfdrt_copy_batch(stream, copies, 2, named[_i], &bad),
		      error);
		ck_assert_uint_eq(bad, passes ? KFDRT_NO_ENTRY : 1);
		FAILS(kfdrt_copy(stream, dst, src, size, named[_i]), error);
		FAILS(kfdrt_copy_boxes(stream, &box, 1, named[_i], NULL),
		      error);
		rig_sync(stream);
		HOLDS(dst, passes ? 2 : 1, size);
	}
}

START_TEST(they_are_flags_of_a_call_only)
{
	static const uint32_t flags[] = { KFDRT_COPY_HOST_SYNC,
					  KFDRT_COPY_KNOWN_DST,
					  KFDRT_COPY_KNOWN_SRC };
	uint32_t *word = rig_word();

	for (size_t i = 0; i < COUNT(flags); i++) {
		const struct kfdrt_copy copy = { word, word + 1, 4, flags[i],
						 0 };

		FAILS(kfdrt_copy_batch(stream, &copy, 1, 0, NULL), -EINVAL);
	}
}

void add_host_copy_tests(Suite *suite)
{
	TCase *tests = rig_case(suite, "host_copies");

	tcase_add_loop_test(tests,
			    a_sync_copy_is_done_with_host_memory_on_return, 0,
			    COUNT(cases));
	tcase_add_loop_test(tests, a_small_upload_follows_a_pending_download, 0,
			    4);
	tcase_add_test(tests, the_sync_flag_does_nothing_in_a_graph);
	tcase_add_loop_test(
		tests, an_entry_must_be_known_at_one_of_the_named_ends, 0, 3);
	tcase_add_test(tests, they_are_flags_of_a_call_only);
}
