#include "machine/machine.h"

#include "machine/faults.h"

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
#define FIRST_GPU_ID 20011
#define GPU_ID_STEP 613

struct machine machine;

bool parse_number(const char *text, uint64_t *value)
{
	int base = strncasecmp(text, "0x", 2) ? 10 : 16;
	char *end;

	errno = 0;
	*value = strtoull(text, &end, base);
	return isdigit((unsigned char)*text) && !*end && !errno;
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
	machine.board = board;
	machine.gpus = count;
	machine.packages = machine_package(count - 1) + 1;
	machine.cpus = board->apu ? machine.packages : 2;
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

/* By system call, since the interposed open() would wait for this load. */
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

	machine.xnack = is_set(ENV_XNACK);
	machine.stats = is_set(ENV_STATS);
	machine.explain = is_set(ENV_EXPLAIN);
	machine.hostile = seed && parse_number(seed, &machine.seed);
	if (!machine_choose(getenv(ENV_BOARD), getenv(ENV_GPUS)) ||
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
	return gpu / machine.board->partitions;
}

unsigned machine_cpu_node(unsigned gpu)
{
	return machine.board->apu ? machine_package(gpu)
				  : machine_package(gpu) / 4;
}

uint32_t machine_gpu_id(unsigned gpu)
{
	return FIRST_GPU_ID + gpu * GPU_ID_STEP;
}

int machine_gpu_by_id(uint32_t gpu_id)
{
	unsigned gpu = (gpu_id - FIRST_GPU_ID) / GPU_ID_STEP;

	return gpu < machine.gpus && machine_gpu_id(gpu) == gpu_id ? (int)gpu
								   : -1;
}

unsigned machine_render_minor(unsigned gpu)
{
	return FIRST_RENDER_MINOR + machine_package(gpu) * MINORS_PER_PACKAGE +
	       gpu % machine.board->partitions;
}

int machine_gpu_by_render_minor(unsigned minor)
{
	for (unsigned gpu = 0; gpu < machine.gpus; gpu++)
		if (machine_render_minor(gpu) == minor)
			return (int)gpu;
	return -1;
}

unsigned machine_pci_bus(unsigned gpu)
{
	return 0xe1 + 2 * machine_package(gpu);
}

uint64_t machine_system_memory(void)
{
	if (faults.system_memory)
		return faults.system_memory;
	return machine.board->apu
		       ? machine.packages * machine.board->package_memory
		       : 2048 * GIB;
}

/* An APU's share is TTM's page limit, which is half of memory by default. */
uint64_t machine_gpu_memory(void)
{
	uint64_t package = machine.board->package_memory;

	if (faults.gpu_memory)
		return faults.gpu_memory;
	if (machine.board->apu)
		package = machine_system_memory() / 2 / machine.packages;
	return package / machine.board->partitions & ~(PAGE - 1);
}
