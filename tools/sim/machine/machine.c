#include "machine/machine.h"

#include "machine/faults.h"
#include "machine/replay.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A package has eight render nodes, however many partitions it runs. */
#define MINORS_PER_PACKAGE 8
#define GPU_ID_STEP 613
#define HIVE_ID UINT64_C(0x6b66647369)

struct machine machine;

bool parse_number(const char *text, uint64_t *value)
{
	int base = strncasecmp(text, "0x", 2) ? 10 : 16;
	char *end;

	errno = 0;
	*value = strtoull(text, &end, base);
	return isdigit((unsigned char)*text) && !*end && !errno;
}

static struct machine_gpu place_gpu(const struct board *board, unsigned index)
{
	unsigned package = index / board->partitions;
	unsigned partition = index % board->partitions;

	/* The sockets of an MI300A differ only in their PCI domains. */
	return (struct machine_gpu){
		.board = board,
		.id = FIRST_GPU_ID + index * GPU_ID_STEP,
		.package = package,
		.partition = partition,
		.cpu_node = board->apu ? package : package / 4,
		.render_minor = FIRST_RENDER_MINOR +
				package * MINORS_PER_PACKAGE + partition,
		.pci_domain = board->apu ? package : 0,
		.pci_location = (board->apu ? 0x02 : 0xe1 + 2 * package) << 8,
		.memory = board_partition_memory(board, partition),
		.hive_id = board->apu || machine.gpus > 1 ? HIVE_ID : 0,
	};
}

bool machine_choose(const char *name, const char *gpus)
{
	const struct board *board = name ? board_find(name) : boards;
	uint64_t count = 1;
	unsigned limit;

	if (!board) {
		fprintf(stderr, "kfdsim: no board '%s'; try --board list\n",
			name);
		return false;
	}
	limit = board->max_packages * board->partitions;
	if (gpus && (!parse_number(gpus, &count) || !count || count > limit)) {
		fprintf(stderr, "kfdsim: %s takes 1 to %u GPUs, not '%s'\n",
			board->name, limit, gpus);
		return false;
	}
	machine.captured = false;
	machine.board = board;
	machine.gpus = count;
	for (unsigned gpu = 0; gpu < count; gpu++)
		machine.gpu[gpu] = place_gpu(board, gpu);
	machine.packages = machine_package(count - 1) + 1;
	machine.cpus = board->apu ? machine.packages : 2;
	machine.system_memory =
		board->apu ? machine.packages * board->package_memory
			   : HOST_MEMORY;
	machine.ttm_limit = board->apu ? machine.packages * board->package_pool
				       : machine.system_memory / 2;
	return true;
}

static bool is_set(const char *variable)
{
	const char *value = getenv(variable);

	return value && *value && strcmp(value, "0") != 0;
}

static bool arm_faults(const char *list)
{
	char fault[MAX_FAULT_TEXT];
	int length;

	while (list && sscanf(list, "%255s%n", fault, &length) == 1) {
		if (faults_arm(fault))
			return false;
		list += length;
	}
	return true;
}

/* Use the system call, as the interposed open() would wait for this load. */
static bool open_trace(const char *path)
{
	int fd = syscall(SYS_openat, AT_FDCWD, path,
			 O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);

	machine.trace = fd < 0 ? NULL : fdopen(fd, "a");
	if (!machine.trace) {
		fprintf(stderr, "kfdsim: %s: %m\n", path);
		return false;
	}
	setvbuf(machine.trace, NULL, _IOLBF, 0);
	return true;
}

static void load(void)
{
	const char *seed = getenv(ENV_HOSTILE);
	const char *trace = getenv(ENV_TRACE);
	const char *topology = getenv(ENV_TOPOLOGY);

	machine.xnack = is_set(ENV_XNACK);
	machine.stats = is_set(ENV_STATS);
	machine.explain = is_set(ENV_EXPLAIN);
	machine.hostile = seed && parse_number(seed, &machine.seed);
	if (topology)
		replay_load(topology);
	if ((!topology &&
	     !machine_choose(getenv(ENV_BOARD), getenv(ENV_GPUS))) ||
	    !arm_faults(getenv(ENV_INJECT)) || (trace && !open_trace(trace)))
		_exit(EXIT_FAILURE);
}

void machine_load(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load);
}

unsigned machine_package(unsigned gpu)
{
	return machine.gpu[gpu].package;
}

bool machine_same_hive(unsigned gpu, unsigned peer)
{
	return machine.gpu[gpu].hive_id &&
	       machine.gpu[gpu].hive_id == machine.gpu[peer].hive_id;
}

uint32_t machine_gpu_id(unsigned gpu)
{
	return machine.gpu[gpu].id;
}

int machine_gpu_by_id(uint32_t gpu_id)
{
	for (unsigned gpu = 0; gpu < machine.gpus; gpu++)
		if (machine_gpu_id(gpu) == gpu_id)
			return (int)gpu;
	return -1;
}

unsigned machine_render_minor(unsigned gpu)
{
	return machine.gpu[gpu].render_minor;
}

int machine_gpu_by_render_minor(unsigned minor)
{
	for (unsigned gpu = 0; gpu < machine.gpus; gpu++)
		if (machine_render_minor(gpu) == minor)
			return (int)gpu;
	return -1;
}

uint64_t machine_system_memory(void)
{
	return faults.system_memory ? faults.system_memory
				    : machine.system_memory;
}

/* A host of an injected size has Linux's default limit, which is half. */
uint64_t machine_ttm_limit(void)
{
	if (faults.ttm_limit)
		return faults.ttm_limit;
	return faults.system_memory ? faults.system_memory / 2
				    : machine.ttm_limit;
}

/* Linux: amdgpu_amdkfd_xcp_memory_size(). */
uint64_t machine_gpu_memory(unsigned gpu)
{
	unsigned partitions = machine.gpu[gpu].board->partitions;

	if (faults.gpu_memory)
		return faults.gpu_memory;
	if (machine.gpu[gpu].memory)
		return machine.gpu[gpu].memory;
	return machine_ttm_limit() / machine.cpus / partitions & ~(PAGE - 1);
}
