/* Drives ROCr, which builds every ioctl and packet itself. */
#include "peer.h"
#include "rocr_api.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define MAX_GPUS 64
#define BYTES (256 * 1024UL)

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it makes a declaration. */
#define DECLARE(result, name, parameters) result(*name) parameters;
#define BIND(result, name, parameters) peer_bind(&hsa.name, "hsa_" #name);

static struct {
	ROCR_FUNCTIONS(DECLARE)
} hsa;

static uint64_t cpu, gpus[MAX_GPUS];
static uint32_t gpu_count;

struct pool_search {
	uint32_t flag;
	uint64_t found;
};

static int note_agent(uint64_t agent, void *unused)
{
	char name[64];
	int device;

	(void)unused;
	PEER_CALL(hsa.agent_get_info(agent, AGENT_DEVICE, &device));
	if (device != DEVICE_GPU) {
		cpu = cpu ? cpu : agent;
		return 0;
	}
	PEER_CALL(hsa.agent_get_info(agent, AGENT_NAME, name));
	printf("GPU %u: %s\n", gpu_count, name);
	PEER_REQUIRE(strcmp(name, "gfx942") == 0 && gpu_count < MAX_GPUS);
	gpus[gpu_count++] = agent;
	return 0;
}

static void start(void)
{
	ROCR_FUNCTIONS(BIND)
	PEER_CALL(hsa.init());
	PEER_CALL(hsa.iterate_agents(note_agent, NULL));
	PEER_REQUIRE(cpu && gpu_count);
}

static int note_pool(uint64_t pool, void *data)
{
	struct pool_search *search = data;
	uint32_t segment, flags;

	PEER_CALL(hsa.amd_memory_pool_get_info(pool, POOL_SEGMENT, &segment));
	if (segment != SEGMENT_GLOBAL || search->found)
		return 0;
	PEER_CALL(hsa.amd_memory_pool_get_info(pool, POOL_FLAGS, &flags));
	if (flags & search->flag)
		search->found = pool;
	return 0;
}

/* BYTES of @agent's memory, which every GPU may use. */
static char *allocate(uint64_t agent)
{
	struct pool_search search = { agent == cpu ? POOL_KERNARG : POOL_COARSE,
				      0 };
	void *memory;

	PEER_CALL(
		hsa.amd_agent_iterate_memory_pools(agent, note_pool, &search));
	PEER_REQUIRE(search.found != 0);
	PEER_CALL(
		hsa.amd_memory_pool_allocate(search.found, BYTES, 0, &memory));
	PEER_CALL(hsa.amd_agents_allow_access(gpu_count, gpus, NULL, memory));
	return memory;
}

static void release(void *memory)
{
	PEER_CALL(hsa.amd_memory_pool_free(memory));
}

static uint64_t new_signal(void)
{
	uint64_t signal;

	PEER_CALL(hsa.signal_create(1, 0, NULL, &signal));
	return signal;
}

static void await(uint64_t signal)
{
	while (hsa.signal_wait_scacquire(signal, CONDITION_EQUAL, 0, UINT64_MAX,
					 WAIT_BLOCKED) != 0)
		;
}

static void finish(uint64_t signal)
{
	await(signal);
	PEER_CALL(hsa.signal_destroy(signal));
}

static void copy(void *dst, uint64_t to, const void *src, uint64_t from,
		 size_t size)
{
	uint64_t done = new_signal();

	PEER_CALL(hsa.amd_memory_async_copy(dst, to, src, from, size, 0, NULL,
					    done));
	finish(done);
}

/* A barrier must hold until its signal falls, then wake a sleeping waiter. */
static void step_queue(void)
{
	uint64_t gate = new_signal(), done = new_signal(), index;
	struct rocr_barrier *packet;
	struct rocr_queue *queue;

	PEER_CALL(hsa.queue_create(gpus[0], 64, 0, NULL, NULL, UINT32_MAX,
				   UINT32_MAX, &queue));
	index = hsa.queue_add_write_index_relaxed(queue, 1);
	packet = &queue->ring[index % queue->size];
	memset(&packet->reserved0, 0, sizeof(*packet) - sizeof(packet->header));
	packet->waits[0] = gate;
	packet->completion = done;
	atomic_store(&packet->header, BARRIER_HEADER);
	hsa.signal_store_screlease(queue->doorbell, (int64_t)index);

	usleep(20 * 1000);
	PEER_REQUIRE(hsa.signal_load_scacquire(done) == 1);
	hsa.signal_store_screlease(gate, 0);
	finish(done);
	PEER_CALL(hsa.signal_destroy(gate));
	PEER_CALL(hsa.queue_destroy(queue));
}

/* To the device and back, at alignments that select each of ROCr's kernels. */
static void step_copy(void)
{
	static const struct {
		size_t offset, size;
	} cases[] = { { 0, BYTES }, { 0, 1 }, { 4, 4099 }, { 3, 65537 } };
	char *in = allocate(cpu), *out = allocate(cpu);
	char *device = allocate(gpus[0]);

	for (uint32_t i = 0; i < PEER_COUNT(cases); i++) {
		char *middle = device + cases[i].offset;
		size_t size = cases[i].size;

		peer_fill(in, size, i);
		memset(out, 0x5a, BYTES);
		copy(middle, gpus[0], in, cpu, size);
		copy(out, cpu, middle, gpus[0], size);
		peer_expect(out, size, i);
		PEER_REQUIRE(size == BYTES || out[size] == 0x5a);
	}
	release(device);
	release(out);
	release(in);
}

/* Host, @first, @second, host: all queued at once, ordered by signals alone. */
static void relay(uint64_t first, uint64_t second)
{
	uint64_t owners[] = { cpu, first, second, cpu };
	uint64_t signals[PEER_COUNT(owners)];
	char *buffers[PEER_COUNT(owners)];

	for (size_t i = 0; i < PEER_COUNT(owners); i++) {
		buffers[i] = allocate(owners[i]);
		signals[i] = new_signal();
	}
	peer_fill(buffers[0], BYTES, 10);
	for (size_t i = 1; i < PEER_COUNT(owners); i++)
		PEER_CALL(hsa.amd_memory_async_copy(
			buffers[i], owners[i], buffers[i - 1], owners[i - 1],
			BYTES, 1, &signals[i - 1], signals[i]));
	hsa.signal_store_screlease(signals[0], 0);
	await(signals[3]);
	peer_expect(buffers[3], BYTES, 10);
	for (size_t i = 0; i < PEER_COUNT(owners); i++) {
		finish(signals[i]);
		release(buffers[i]);
	}
}

static void step_chain(void)
{
	relay(gpus[0], gpus[0]);
}

static void step_peer(void)
{
	PEER_REQUIRE(gpu_count > 1);
	relay(gpus[0], gpus[1]);
}

static void step_fill(void)
{
	char *device = allocate(gpus[0]);
	uint32_t *out = (uint32_t *)allocate(cpu);

	PEER_CALL(hsa.amd_memory_fill(device, 0xc001d00d, BYTES / 4));
	copy(out, cpu, device, gpus[0], BYTES);
	for (size_t i = 0; i < BYTES / 4; i++)
		PEER_REQUIRE(out[i] == 0xc001d00d);
	release(out);
	release(device);
}

/* ROCr makes a sub-window packet whose element is the widths' alignment. */
static void step_rect(void)
{
	char *in = allocate(cpu), *out = allocate(cpu);
	char *device = allocate(gpus[0]), *model = calloc(1, BYTES);

	PEER_REQUIRE(model != NULL);
	peer_fill(in, BYTES, 20);
	memset(out, 0, BYTES);
	copy(device, gpus[0], out, cpu, BYTES);
	for (uint32_t unit = 1; unit <= 16; unit *= 2) {
		struct peer_box from = { 3UL * unit, 2, 1, 512, 40 };
		struct peer_box to = { unit, 5, unit % 3, 320, 64 };
		size_t extent[] = { 13UL * unit, 17, 3 };
		struct rocr_pitched src = { in, 512, 512UL * 40 };
		struct rocr_pitched dst = { device, 320, 320UL * 64 };
		uint64_t done = new_signal();

		PEER_CALL(hsa.amd_memory_async_copy_rect(
			&dst, &(struct rocr_dim){ to.x, to.y, to.z }, &src,
			&(struct rocr_dim){ from.x, from.y, from.z },
			&(struct rocr_dim){ extent[0], extent[1], extent[2] },
			gpus[0], HOST_TO_DEVICE, 0, NULL, done));
		finish(done);
		peer_copy_box(model, &to, in, &from, extent);
		copy(out, cpu, device, gpus[0], BYTES);
		PEER_REQUIRE(memcmp(out, model, BYTES) == 0);
	}
	free(model);
	release(device);
	release(out);
	release(in);
}

static char *map_pages(void)
{
	void *pages = mmap(NULL, BYTES, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	PEER_REQUIRE(pages != MAP_FAILED);
	return pages;
}

/* Send @size bytes that the GPU knows as @source through the device. */
static void expect_readable(const void *source, size_t size, uint32_t seed)
{
	char *device = allocate(gpus[0]), *out = allocate(cpu);

	copy(device, gpus[0], source, cpu, size);
	copy(out, cpu, device, gpus[0], size);
	peer_expect(out, size, seed);
	release(out);
	release(device);
}

static void step_lock(void)
{
	char *pages = map_pages();
	void *alias;

	peer_fill(pages + 100, BYTES - 200, 30);
	PEER_CALL(
		hsa.amd_memory_lock(pages + 100, BYTES - 200, gpus, 1, &alias));
	expect_readable(alias, BYTES - 200, 30);
	PEER_CALL(hsa.amd_memory_unlock(pages + 100));
	PEER_CALL(munmap(pages, BYTES));
}

static void step_svm(void)
{
	struct rocr_attribute access = { SVM_ACCESSIBLE, gpus[0] };
	struct rocr_attribute where = { SVM_PREFETCH_LOCATION, 0 };
	uint64_t done = new_signal();
	char *pages = map_pages();

	peer_fill(pages, BYTES, 40);
	PEER_CALL(hsa.amd_svm_attributes_set(pages, BYTES, &access, 1));
	PEER_CALL(hsa.amd_svm_prefetch_async(pages, BYTES, gpus[0], 0, NULL,
					     done));
	finish(done);
	PEER_CALL(hsa.amd_svm_attributes_get(pages, BYTES, &where, 1));
	PEER_REQUIRE(where.value == gpus[0]);
	expect_readable(pages, BYTES, 40);
	PEER_CALL(munmap(pages, BYTES));
}

static void step_timestamps(void)
{
	char *in = allocate(cpu), *device = allocate(gpus[0]);
	uint64_t done, times[2];

	PEER_CALL(hsa.amd_profiling_async_copy_enable(1));
	done = new_signal();
	PEER_CALL(hsa.amd_memory_async_copy(device, gpus[0], in, cpu, BYTES, 0,
					    NULL, done));
	await(done);
	PEER_CALL(hsa.amd_profiling_get_async_copy_time(done, times));
	PEER_REQUIRE(times[0] != 0 && times[0] <= times[1]);
	PEER_CALL(hsa.signal_destroy(done));
	PEER_CALL(hsa.amd_profiling_async_copy_enable(0));
	release(device);
	release(in);
}

static void step_export(void)
{
	char *device = allocate(gpus[0]);
	uint64_t offset;
	int fd = -1;

	PEER_CALL(hsa.amd_portable_export_dmabuf(device, BYTES, &fd, &offset));
	PEER_REQUIRE(lseek(fd, 0, SEEK_END) >= (off_t)(offset + BYTES));
	PEER_CALL(hsa.amd_portable_close_dmabuf(fd));
	release(device);
}

static void step_stop(void)
{
	PEER_CALL(hsa.shut_down());
}

int main(int argc, char **argv)
{
	static const struct peer_step steps[] = {
		{ "queue", step_queue },
		{ "copy", step_copy },
		{ "chain", step_chain },
		{ "peer", step_peer },
		{ "fill", step_fill },
		{ "rect", step_rect },
		{ "lock", step_lock },
		{ "svm", step_svm },
		{ "timestamps", step_timestamps },
		{ "export", step_export },
		{ "stop", step_stop },
	};

	return peer_main(argc, argv, start, steps, PEER_COUNT(steps));
}
