#include "api/rig.h"

#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

kfdrt_device *gpu;
kfdrt_stream *stream;
struct kfdrt_device_info gpu_info;
const uint32_t engines[3] = { KFDRT_COPY_SHADER, KFDRT_COPY_SDMA, 0 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static kfdrt_device *peer;
static kfdrt_module *modules[KFDRT_MAX_DEVICES];
static struct mapping {
	struct mapping *next;
	size_t size;
} *mappings;

void rig_expect(int got, int wanted, const char *call, const char *file,
		int line)
{
	if (got != wanted)
		ck_abort_msg("%s:%d: %s gave %d, not %d: %s", file, line, call,
			     got, wanted, kfdrt_last_error());
}

void rig_open(void)
{
	OK(kfdrt_open(0, &gpu));
	OK(kfdrt_device_info(0, &gpu_info, sizeof(gpu_info)));
	OK(kfdrt_stream_create(gpu, 0, &stream));
}

void rig_close(void)
{
	kfdrt_close(peer);
	kfdrt_close(gpu);
	gpu = peer = NULL;
	memset(modules, 0, sizeof(modules));
	while (mappings) {
		struct mapping *mapping = mappings;

		mappings = mapping->next;
		munmap(mapping, mapping->size);
	}
}

void rig_reopen(void)
{
	rig_close();
	rig_open();
}

void rig_reopen_with_profile(const char *settings)
{
	char path[] = "/tmp/kfdrt-test-XXXXXX";
	int fd = mkstemp(path);

	ck_assert_int_gt(dprintf(fd, "kfdrt-profile 1\n%s\n", settings), 0);
	close(fd);
	OK(kfdrt_set_option("profile", path));
	rig_reopen();
	OK(kfdrt_set_option("profile", ""));
	unlink(path);
}

TCase *rig_case(Suite *suite, const char *name)
{
	TCase *tests = tcase_create(name);

	tcase_add_checked_fixture(tests, rig_open, rig_close);
	if (rig_full_size())
		tcase_set_timeout(tests, 1200);
	suite_add_tcase(suite, tests);
	return tests;
}

int rig_gpu_count(void)
{
	pid_t child = fork();
	int count = 0;

	if (!child)
		_exit(kfdrt_device_count(&count) ? 0 : count);
	return waitpid(child, &count, 0) == child ? WEXITSTATUS(count) : 0;
}

bool rig_copies_in_place(void)
{
	return gpu_info.flags & KFDRT_DEVICE_XNACK &&
	       gpu_info.flags & KFDRT_DEVICE_INTEGRATED;
}

bool rig_full_size(void)
{
	return getenv("TEST_FULL") != NULL;
}

/* Deliberately off a page boundary. */
static void *map_pageable(size_t size)
{
	const size_t header = 4096 + 192;
	struct mapping *mapping =
		mmap(NULL, size + header, PROT_READ | PROT_WRITE,
		     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (mapping == MAP_FAILED)
		ck_abort_msg("cannot map %zu bytes", size);
	pthread_mutex_lock(&lock);
	*mapping = (struct mapping){ mappings, size + header };
	mappings = mapping;
	pthread_mutex_unlock(&lock);
	return (char *)mapping + header;
}

static void copy_aside(kfdrt_device *device, void *dst, const void *src,
		       size_t size)
{
	kfdrt_stream *aside;

	OK(kfdrt_stream_create(device, 0, &aside));
	OK(kfdrt_copy(aside, dst, src, size, 0));
	rig_sync(aside);
	kfdrt_stream_destroy(aside);
}

enum kind rig_usable(enum kind kind)
{
	return kind == MANAGED && !harness_has_svm() ? PINNED : kind;
}

uint8_t *rig_alloc_on(kfdrt_device *device, enum kind kind, size_t size,
		      uint64_t seed)
{
	static const struct kfdrt_register_options lazy = {
		.flags = KFDRT_REGISTER_LAZY,
		.piece_bytes = 64 * KIB,
		.budget_bytes = 128 * KIB
	};
	void *memory, *content;

	if (kind == MANAGED)
		harness_need_svm();
	if (kind == PINNED)
		OK(kfdrt_alloc_host(device, size, 0, &memory));
	else if (kind == MANAGED)
		OK(kfdrt_alloc_managed(device, size, 0, &memory));
	else
		memory = map_pageable(size);
	harness_fill(memory, size, seed);
	if (kind == REGISTERED || kind == LAZY)
		OK(kfdrt_register(memory, size, kind == LAZY ? &lazy : NULL,
				  sizeof(lazy)));
	if (kind == DEVICE) {
		content = memory;
		OK(kfdrt_alloc_device(device, size, 0, &memory));
		copy_aside(device, memory, content, size);
	}
	return memory;
}

uint8_t *rig_alloc(enum kind kind, size_t size, uint64_t seed)
{
	return rig_alloc_on(gpu, kind, size, seed);
}

uint8_t *rig_read(const void *memory, size_t size)
{
	uint8_t *copy = map_pageable(size);
	struct kfdrt_pointer_info info;

	OK(kfdrt_pointer_info(memory, &info, sizeof(info)));
	if (info.kind == KFDRT_MEMORY_DEVICE)
		copy_aside(gpu, copy, memory, size);
	else
		memcpy(copy, memory, size);
	return copy;
}

void rig_compare(const void *memory, const void *expected, size_t size,
		 const char *file, int line)
{
	const uint8_t *got = rig_read(memory, size), *wanted = expected;
	size_t at = 0;

	if (!memcmp(got, wanted, size))
		return;
	while (got[at] == wanted[at])
		at++;
	ck_abort_msg("%s:%d: byte %zu of %zu is 0x%02x, not 0x%02x", file, line,
		     at, size, got[at], wanted[at]);
}

void rig_sync(kfdrt_stream *waited)
{
	/* Short of Check's limit, so that a hang names its queue. */
	OK(kfdrt_stream_wait(waited, (rig_full_size() ? 1000000 : 100000) *
					     MILLISECOND));
}

kfdrt_stream *rig_stream(uint32_t flags)
{
	kfdrt_stream *created;

	OK(kfdrt_stream_create(gpu, flags, &created));
	return created;
}

bool rig_has_links(void)
{
	int count;

	OK(kfdrt_device_count(&count));
	return __builtin_popcountll(gpu_info.peers) == count - 1;
}

void rig_need_links(void)
{
	if (!rig_has_links())
		harness_skip("the GPUs have no links to one another");
}

kfdrt_device *rig_peer(void)
{
	int count;

	if (!peer) {
		OK(kfdrt_device_count(&count));
		OK(kfdrt_open(count - 1, &peer));
	}
	return peer;
}

struct kfdrt_counters rig_count(void)
{
	static uint64_t last[sizeof(struct kfdrt_counters) / sizeof(uint64_t)];
	uint64_t now[COUNT(last)];
	struct kfdrt_counters counters;

	OK(kfdrt_read_counters(&counters, sizeof(counters)));
	memcpy(now, &counters, sizeof(now));
	for (size_t i = 0; i < COUNT(last); i++) {
		now[i] -= last[i];
		last[i] += now[i];
	}
	memcpy(&counters, now, sizeof(now));
	return counters;
}

void *rig_code(size_t *size)
{
	static char code[64 * KIB];
	FILE *file = fopen(TOP_BUILDDIR "/tests/api/kernels.hsaco", "rb");

	if (!file)
		ck_abort_msg("the test kernels have not been built");
	*size = fread(code, 1, sizeof(code), file);
	fclose(file);
	return code;
}

kfdrt_module *rig_module(kfdrt_device *device)
{
	kfdrt_module **module = &modules[kfdrt_device_index(device)];
	size_t size;

	pthread_mutex_lock(&lock);
	if (!*module) {
		void *code = rig_code(&size);

		OK(kfdrt_module_load(device, code, size, module));
	}
	pthread_mutex_unlock(&lock);
	return *module;
}

void rig_launch(kfdrt_stream *on, const char *name, uint32_t groups,
		uint32_t group_size, void *const *arguments)
{
	struct kfdrt_launch launch = { .groups = { groups },
				       .group_size = { group_size },
				       .arguments = arguments };
	kfdrt_kernel *kernel;

	OK(kfdrt_module_kernel(rig_module(kfdrt_stream_device(on)), name,
			       &kernel));
	OK(kfdrt_launch(on, kernel, &launch));
}

void rig_add(kfdrt_stream *on, void *bytes, uint32_t count, uint32_t amount)
{
	rig_launch(on, "add", (count + 255) / 256, 256,
		   (void *[]){ &bytes, &count, &amount });
}

uint32_t *rig_word(void)
{
	void *word;

	OK(kfdrt_alloc_host(gpu, sizeof(uint64_t), KFDRT_ALLOC_COHERENT,
			    &word));
	return memset(word, 0, sizeof(uint64_t));
}

uint32_t rig_peek(const uint32_t *word)
{
	return __atomic_load_n(word, __ATOMIC_ACQUIRE);
}

void rig_await(const uint32_t *word, uint32_t value)
{
	for (int naps = 0; rig_peek(word) < value; naps++) {
		if (naps == 500000)
			ck_abort_msg("a word stays at %u, short of %u",
				     rig_peek(word), value);
		usleep(100);
	}
}

uint32_t *rig_stall_by(kfdrt_stream *stalled, enum stall how)
{
	uint32_t *flag = rig_word();

	if (how == BY_KERNEL)
		rig_launch(stalled, "stall", 1, 1, (void *[]){ &flag });
	else if (how == BY_VALUE)
		OK(kfdrt_stream_wait_value(stalled, flag, 4,
					   KFDRT_WAIT_AT_LEAST, 1, UINT64_MAX));
	else
		OK(kfdrt_host_function(stalled, rig_block, flag));
	return flag;
}

uint32_t *rig_stall(kfdrt_stream *stalled)
{
	return rig_stall_by(stalled, BY_KERNEL);
}

void rig_release(uint32_t *flag)
{
	__atomic_store_n(flag, 1, __ATOMIC_RELEASE);
}

void rig_block(void *flag)
{
	while (!__atomic_load_n((uint32_t *)flag, __ATOMIC_ACQUIRE))
		usleep(100);
}

uint32_t *rig_shuffle(uint32_t count, uint64_t seed)
{
	uint32_t *order = map_pageable(count * sizeof(*order));

	for (uint32_t i = 0; i < count; i++) {
		uint32_t other = harness_random(&seed) % (i + 1);

		order[i] = order[other];
		order[other] = i;
	}
	return order;
}

void rig_copy_box(const struct kfdrt_box *box)
{
	for (size_t z = 0; z < box->depth; z++)
		for (size_t y = 0; y < box->height; y++)
			memcpy((char *)box->dst + z * box->dst_slice_pitch +
				       y * box->dst_row_pitch,
			       (const char *)box->src +
				       z * box->src_slice_pitch +
				       y * box->src_row_pitch,
			       box->width);
}
