#include "machine/replay.h"

#include "gpu/gpu.h"
#include "machine/capture.h"
#include "machine/faults.h"
#include "machine/machine.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#define GFX942 90402
#define MAX_CUS_PER_XCC 64
#define MAX_BANKS 16
#define MAX_MEMORY (UINT64_C(1) << 48)
#define MAX_GPU_ID 0xffff
#define MAX_ERRNO 4095

/* The newest KFD that shows neither cwsr_size nor engine masks. */
#define KFD_MINOR_LINUX_6_11 16

enum assumption {
	ASSUMED_CPU,
	ASSUMED_HIDDEN,
	ASSUMED_BOARD,
	ASSUMED_ID,
	ASSUMED_MINOR,
	ASSUMED_MEMORY,
	ASSUMED_IO_LINKS,
	ASSUMED_P2P_LINKS,
	ASSUMED_HIDDEN_LINKS,
	ASSUMED_CACHES,
	ASSUMPTIONS,
};

static const char *const assumption_texts[ASSUMPTIONS] = {
	[ASSUMED_CPU] = "missing, so taken for CPUs",
	[ASSUMED_HIDDEN] =
		"empty, unreadable or missing, so taken for GPUs that a cgroup hides",
	[ASSUMED_BOARD] = "an unknown device_id, so taken for discrete GPUs",
	[ASSUMED_ID] = "no gpu_id, so each is given one",
	[ASSUMED_MINOR] = "no drm_render_minor, so each is given one",
	[ASSUMED_MEMORY] =
		"no mem_banks, so memory is as on the built-in board",
	[ASSUMED_IO_LINKS] =
		"no io_links, so they are as on the built-in board",
	[ASSUMED_P2P_LINKS] =
		"no p2p_links, so they are as on the built-in board",
	[ASSUMED_HIDDEN_LINKS] =
		"some links are empty or missing, so reading those gives EPERM",
	[ASSUMED_CACHES] =
		"no caches, so they and the memory partition mode are as on the built-in board",
};

static bool assumed[ASSUMPTIONS][CAPTURE_MAX_NODES];
static bool assumed_host;
static struct board own_boards[MAX_GPUS];

static unsigned node_of(unsigned gpu)
{
	return machine.cpus + gpu;
}

static bool is_hidden(unsigned gpu)
{
	return assumed[ASSUMED_HIDDEN][node_of(gpu)];
}

/* KFD lists the CPUs first, and a cgroup never hides them. */
static void count_nodes(unsigned nodes)
{
	struct captured file;

	for (unsigned node = 0; node < nodes; node++) {
		bool read = capture_read(&file, "%u/properties", node);
		bool gpu = read ? capture_need(&file, "simd_count", 0,
					       UINT32_MAX) != 0
				: machine.gpus || capture_exists("%u", node);

		if (gpu && !node)
			capture_fail(
				file.path,
				read ? "node 0 must be a CPU alone"
				     : "is empty or cannot be read, though a cgroup never hides node 0; copy the tree with cp -r");
		if (!gpu && machine.gpus)
			capture_fail(
				file.path,
				"has no SIMDs, but KFD lists no CPU after a GPU");
		assumed[gpu ? ASSUMED_HIDDEN : ASSUMED_CPU][node] = !read;
		machine.gpus += gpu;
		machine.cpus += !gpu;
	}
	if (!machine.gpus || machine.gpus > MAX_GPUS)
		capture_fail("", "has %u GPUs, and the simulator takes 1 to %d",
			     machine.gpus, MAX_GPUS);
}

/* Return: the unpartitioned built-in board that is most like a gfx942. */
static const struct board *nearest_board(uint32_t device_id, unsigned cus)
{
	const struct board *nearest = board_find("mi300x");

	for (const struct board *board = boards; board->name; board++) {
		if (board->partitions > 1 || board->gfx_version != GFX942)
			continue;
		if (board->device_id == device_id)
			return board;
		if (board->cus_per_xcc == cus && nearest->cus_per_xcc != cus)
			nearest = board;
	}
	return nearest;
}

static void read_shape(const struct captured *file, unsigned node,
		       struct board *board)
{
	static const char *const modes[] = { "SPX", "DPX", "TPX", "QPX" };
	uint32_t device_id = capture_need(file, "device_id", 0, UINT16_MAX);
	unsigned xccs = capture_need(file, "num_xcc", 1, GPU_MAX_XCCS);
	uint64_t row = capture_need(file, "simd_per_cu", 4, 4) * xccs;
	unsigned cus =
		capture_need(file, "simd_count", row, row * MAX_CUS_PER_XCC) /
		row;

	*board = *nearest_board(device_id, cus);
	assumed[ASSUMED_BOARD][node] = board->device_id != device_id;
	/* Virtual functions have the PCI ids 74b0 to 74bf. */
	board->virtual_function = device_id >> 4 == 0x74b;
	board->partitions = board->xccs % xccs ? 1 : board->xccs / xccs;
	board->partition_mode =
		xccs == 1 ? "CPX" : modes[board->partitions - 1];
	board->xccs = xccs;
	board->cus_per_xcc = cus;
	capture_need(file, "num_sdma_engines", HOST_SDMA_ENGINES,
		     HOST_SDMA_ENGINES);
	capture_need(file, "num_sdma_queues_per_engine", QUEUES_PER_SDMA_ENGINE,
		     QUEUES_PER_SDMA_ENGINE);
	board->xgmi_engines = capture_need(
		file, "num_sdma_xgmi_engines", 0,
		GPU_MAX_SDMA_ENGINES / board->partitions - HOST_SDMA_ENGINES);
	board->cwsr_size = capture_get(file, "cwsr_size", 0, UINT32_MAX);
	board->ctl_stack_size =
		capture_get(file, "ctl_stack_size", 0, UINT32_MAX);
}

/* A GPU that is not a gfx942 shows its own files, but acts as an MI210. */
static void read_gpu(unsigned index)
{
	struct machine_gpu *gpu = &machine.gpu[index];
	struct board *board = &own_boards[index];
	struct captured file;
	uint32_t location;

	capture_read(&file, "%u/properties", node_of(index));
	if (capture_need(&file, "gfx_target_version", 0, UINT32_MAX) == GFX942)
		read_shape(&file, node_of(index), board);
	else
		*board = *board_find("mi210");
	board->name = "captured";
	board->device_id = capture_need(&file, "device_id", 0, UINT16_MAX);
	board->capability = capture_need(&file, "capability", 0, UINT32_MAX);
	board->firmware = capture_get(&file, "fw_version", 0, UINT32_MAX);
	board->sdma_firmware =
		capture_get(&file, "sdma_fw_version", 0, UINT32_MAX);
	board->engine_mhz =
		capture_get(&file, "max_engine_clk_fcompute", 0, UINT32_MAX);

	/* A partition's number takes the place of the PCI function. */
	location = capture_need(&file, "location_id", 0, UINT16_MAX);
	gpu->board = board;
	gpu->partition =
		board->partitions > 1 ? location % 8 % board->partitions : 0;
	gpu->pci_location = board->partitions > 1 ? location & ~7u : location;
	gpu->pci_domain = capture_get(&file, "domain", 0, UINT32_MAX);
	gpu->hive_id = capture_get(&file, "hive_id", 0, UINT64_MAX);
	if (capture_value(file.text, "cwsr_size"))
		faults.kfd_minor = KFD_MINOR_LINUX_6_12;

	unsigned minor =
		capture_get(&file, "drm_render_minor", 0, MAX_RENDER_MINOR);

	if (minor && machine_gpu_by_render_minor(minor) >= 0)
		capture_fail(file.path,
			     "drm_render_minor %u is an earlier node's too",
			     minor);
	if (minor)
		gpu->render_minor =
			capture_need(&file, "drm_render_minor",
				     FIRST_RENDER_MINOR, MAX_RENDER_MINOR);
}

static void read_gpu_id(unsigned gpu)
{
	struct captured file;
	uint64_t id;

	if (!capture_read(&file, "%u/gpu_id", node_of(gpu)))
		return;
	file.text[strlen(file.text) - 1] = '\0';
	if (!parse_number(file.text, &id) || !id || id > MAX_GPU_ID)
		capture_fail(file.path, "is not a number from 1 to %d",
			     MAX_GPU_ID);
	if (machine_gpu_by_id(id) >= 0)
		capture_fail(file.path, "is an earlier node's id too");
	machine.gpu[gpu].id = id;
}

/* Linux divides the L3 by the number of memory partitions. It is listed last.
 */
static void read_memory_mode(unsigned gpu)
{
	struct captured file;
	uint64_t count, kib;

	capture_read(&file, "%u/properties", node_of(gpu));
	count = capture_get(&file, "caches_count", 0, MAX_CACHES);
	if (!count)
		return;
	if (!capture_read(&file, "%u/caches/%u/properties", node_of(gpu),
			  (unsigned)count - 1)) {
		assumed[ASSUMED_CACHES][node_of(gpu)] = true;
		return;
	}
	kib = capture_get(&file, "size", 0, UINT32_MAX);
	if (kib && capture_get(&file, "level", 0, UINT32_MAX) == 3 &&
	    !(L3_KIB % kib) && !(own_boards[gpu].partitions % (L3_KIB / kib)))
		own_boards[gpu].memory_partitions = L3_KIB / kib;
}

static void read_gpu_memory(unsigned index)
{
	struct machine_gpu *gpu = &machine.gpu[index];
	struct board *board = &own_boards[index];
	struct captured file;

	for (unsigned bank = 0; capture_read(
		     &file, "%u/mem_banks/%u/properties", node_of(index), bank);
	     bank++) {
		uint64_t heap = capture_need(&file, "heap_type", 0, UINT32_MAX);

		if (heap != HEAP_PUBLIC && heap != HEAP_PRIVATE)
			continue;
		gpu->memory =
			capture_need(&file, "size_in_bytes", PAGE, MAX_MEMORY);
		board->memory_mhz =
			capture_get(&file, "mem_clk_max", 0, UINT32_MAX);
		board->small_bar = heap == HEAP_PRIVATE && !board->apu;
		return;
	}
	assumed[ASSUMED_MEMORY][node_of(index)] = true;
	gpu->memory = board_partition_memory(board, gpu->partition);
}

/* A GPU's first link is to its CPU. Without it, packages are spread evenly. */
static void read_host_link(unsigned index)
{
	struct machine_gpu *gpu = &machine.gpu[index];
	struct captured file;

	gpu->cpu_node = gpu->package * machine.cpus / machine.packages;
	if (!capture_read(&file, "%u/io_links/0/properties", node_of(index)))
		return;
	if (capture_need(&file, "node_to", 0, UINT32_MAX) >= machine.cpus)
		return;
	gpu->cpu_node = capture_need(&file, "node_to", 0, UINT32_MAX);
	if (gpu->board == machine.board &&
	    capture_get(&file, "flags", 0, UINT32_MAX) & LINK_NO_ATOMICS)
		faults.no_atomics = true;
	if (capture_value(file.text, "recommended_sdma_engine_id_mask"))
		faults.kfd_minor = KFD_MINOR_LINUX_6_12;
}

/* The first gfx942 stands for the machine, and for the GPUs that are hidden. */
static void choose_board(void)
{
	struct machine_gpu model = { .board = board_find("mi300x") };
	bool found = false;

	for (unsigned gpu = machine.gpus; gpu--;) {
		if (is_hidden(gpu) ||
		    (found && own_boards[gpu].gfx_version != GFX942))
			continue;
		model = machine.gpu[gpu];
		found = true;
	}
	machine.board = model.board;
	faults.no_svm = !(model.board->capability & CAPABILITY_SVM);
	for (unsigned gpu = 0; gpu < machine.gpus; gpu++) {
		if (!is_hidden(gpu))
			continue;
		faults.denied_by_cgroup |= GPU_BIT(gpu);
		/* A PCI domain that no machine has keeps the address unique. */
		machine.gpu[gpu] = (struct machine_gpu){
			.board = model.board,
			.pci_domain = 0xff00 + gpu,
			.hive_id = model.hive_id,
			.memory = board_partition_memory(model.board, 0),
		};
	}
}

static void place(unsigned index)
{
	struct machine_gpu *gpu = &machine.gpu[index];
	const struct machine_gpu *first = machine.gpu;
	unsigned minor = FIRST_RENDER_MINOR;
	uint32_t id = FIRST_GPU_ID;

	while (first->pci_domain != gpu->pci_domain ||
	       first->pci_location != gpu->pci_location)
		first++;
	gpu->package = first == gpu ? machine.packages++ : first->package;
	if (!gpu->id) {
		assumed[ASSUMED_ID][node_of(index)] = !is_hidden(index);
		while (machine_gpu_by_id(id) >= 0)
			id++;
		gpu->id = id;
	}
	if (!gpu->render_minor) {
		assumed[ASSUMED_MINOR][node_of(index)] = !is_hidden(index);
		while (machine_gpu_by_render_minor(minor) >= 0)
			minor++;
		gpu->render_minor = minor;
	}
}

static void read_system_memory(void)
{
	const struct board *board = machine.board;
	struct captured file;

	for (unsigned node = 0; node < machine.cpus; node++) {
		if (capture_read(&file, "%u/mem_banks/0/properties", node)) {
			machine.system_memory += capture_need(
				&file, "size_in_bytes", 0, MAX_MEMORY);
			continue;
		}
		assumed[ASSUMED_MEMORY][node] = true;
		machine.system_memory += board->apu
						 ? board->package_memory
						 : HOST_MEMORY / machine.cpus;
	}

	/* An APU's GPUs share TTM's limit, so it follows from their size. */
	machine.ttm_limit = board->apu ? machine.cpus * board->package_pool
				       : machine.system_memory / 2;
	for (unsigned gpu = 0; gpu < machine.gpus; gpu++)
		if (board->apu && machine.gpu[gpu].memory &&
		    machine.gpu[gpu].board == board)
			machine.ttm_limit = machine.gpu[gpu].memory *
					    board->partitions * machine.cpus;
}

static void read_host(void)
{
	struct captured file;
	uint64_t pages;

	if (capture_read(&file, CAPTURE_HOST_FILE))
		capture_need(&file, "version", 1, CAPTURE_VERSION);
	assumed_host = !capture_value(file.text, "kfd_minor");
	faults.kfd_major = capture_get(&file, "kfd_major", 1, INT32_MAX);
	faults.kfd_minor =
		capture_get(&file, "kfd_minor", faults.kfd_minor, INT32_MAX);
	faults.kfd_errno = (int)capture_get(&file, "kfd_errno", 0, MAX_ERRNO);
	faults.render_errno =
		(int)capture_get(&file, "render_errno", EACCES, MAX_ERRNO);
	faults.denied_render_nodes =
		capture_get(&file, "denied_render_nodes", 0, UINT64_MAX);
	machine.xnack |= capture_get(&file, "xnack", 0, 1);
	pages = capture_get(&file, "ttm_pages_limit", 0, UINT64_MAX);
	if (pages)
		machine.ttm_limit = min_u64(pages, MAX_MEMORY / PAGE) * PAGE;
}

void replay_load(const char *nodes)
{
	/* The launcher has loaded the machine of its own environment already.
	 */
	memset(machine.gpu, 0, sizeof(machine.gpu));
	memset(assumed, 0, sizeof(assumed));
	machine.gpus = machine.cpus = machine.packages = 0;
	machine.system_memory = 0;
	machine.captured = true;
	faults.kfd_minor = KFD_MINOR_LINUX_6_11;
	count_nodes(capture_open(nodes));
	for (unsigned gpu = 0; gpu < machine.gpus; gpu++) {
		if (is_hidden(gpu))
			continue;
		read_gpu(gpu);
		read_gpu_id(gpu);
		read_memory_mode(gpu);
		read_gpu_memory(gpu);
	}
	choose_board();
	for (unsigned gpu = 0; gpu < machine.gpus; gpu++)
		place(gpu);
	for (unsigned gpu = 0; gpu < machine.gpus; gpu++)
		read_host_link(gpu);
	read_system_memory();
	read_host();
}

/* Return: how many files of the list are empty or missing. */
static unsigned review_list(const struct captured *properties, unsigned node,
			    const char *list, unsigned max)
{
	struct captured file;
	unsigned count, lacking = 0;
	char key[32];

	snprintf(key, sizeof(key), "%s_count", list);
	count = capture_get(properties, key, 0, max);
	for (unsigned i = 0; i < count; i++) {
		if (!capture_read(&file, "%u/%s/%u/properties", node, list, i))
			lacking++;
		else if (strstr(list, "links"))
			capture_need(&file, "node_to", 0, UINT32_MAX);
	}
	return lacking;
}

static void review_links(const struct captured *properties, unsigned node,
			 const char *list, enum assumption absent)
{
	if (review_list(properties, node, list, CAPTURE_MAX_NODES))
		assumed[capture_exists("%u/%s/0", node, list)
				? ASSUMED_HIDDEN_LINKS
				: absent][node] = true;
}

static void say_assumed(const bool *nodes, const char *text)
{
	unsigned total = machine.cpus + machine.gpus, count = 0;
	const char *separator = " ";

	for (unsigned node = 0; node < total; node++)
		count += nodes[node];
	if (!count)
		return;
	fprintf(stderr, "kfdsim: node%s", count > 1 ? "s" : "");
	for (unsigned node = 0; node < total; node++) {
		unsigned first = node;

		if (!nodes[node])
			continue;
		while (node + 1 < total && nodes[node + 1])
			node++;
		fprintf(stderr, "%s%u", separator, first);
		if (node > first)
			fprintf(stderr, "-%u", node);
		separator = ", ";
	}
	fprintf(stderr, ": %s\n", text);
}

void replay_review(void)
{
	struct captured file;

	capture_read(&file, "../generation_id");
	capture_read(&file, "../system_properties");
	for (unsigned node = 0; node < machine.cpus + machine.gpus; node++) {
		capture_read(&file, "%u/name", node);
		if (!capture_read(&file, "%u/properties", node))
			continue;
		review_list(&file, node, "mem_banks", MAX_BANKS);
		review_list(&file, node, "caches", MAX_CACHES);
		review_links(&file, node, "io_links", ASSUMED_IO_LINKS);
		review_links(&file, node, "p2p_links", ASSUMED_P2P_LINKS);
	}
	for (int i = 0; i < ASSUMPTIONS; i++)
		say_assumed(assumed[i], assumption_texts[i]);
	if (assumed_host)
		fprintf(stderr,
			"kfdsim: the capture does not give KFD's version or the XNACK mode, so they are %u.%u and %s; see --inject kfd-version and --xnack\n",
			faults.kfd_major, faults.kfd_minor,
			machine.xnack ? "on" : "off");
}
