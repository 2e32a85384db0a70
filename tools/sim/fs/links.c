#include "fs/links.h"

#include "machine/faults.h"
#include "machine/machine.h"

#define TYPE_CPU_TO_CPU 1
#define TYPE_PCIE 2
#define TYPE_XGMI 11

#define FLAG_ENABLED 0x1
#define FLAG_NON_COHERENT 0x2

#define WEIGHT_IN_SOCKET 13
#define WEIGHT_XGMI 15
#define WEIGHT_PCIE 20
#define WEIGHT_CPU_TO_CPU 32

#define BANDWIDTH_IN_SOCKET 819200
#define BANDWIDTH_X16 64000

#define HOST_ENGINE_MASK ((1u << HOST_SDMA_ENGINES) - 1)

/* Linux: kfd_set_recommended_sdma_engines(). */
static uint32_t peer_engines(unsigned from, unsigned to)
{
	static const uint8_t nearest[8][8] = {
		{ 0, 14, 12, 2, 4, 8, 10, 6 }, { 14, 0, 2, 10, 8, 4, 6, 12 },
		{ 10, 2, 0, 12, 14, 6, 4, 8 }, { 2, 12, 10, 0, 6, 14, 8, 4 },
		{ 4, 8, 14, 6, 0, 10, 12, 2 }, { 8, 4, 6, 14, 12, 0, 2, 10 },
		{ 10, 6, 4, 8, 12, 2, 0, 14 }, { 6, 12, 8, 4, 2, 10, 14, 0 },
	};
	const struct board *board = machine.gpu[from].board;
	unsigned engines = board->xgmi_engines;
	uint32_t all = ((1u << engines) - 1) << HOST_SDMA_ENGINES;
	unsigned engine;

	if (!engines)
		return HOST_ENGINE_MASK;
	if (machine.gpus != 8 || machine.packages != 8 ||
	    board->virtual_function ||
	    engines < (kfd_at_least(KFD_MINOR_LINUX_7_2) ? 6 : 14))
		return all;
	engine = nearest[from][to] >> (engines == 6);
	return engine < HOST_SDMA_ENGINES ? all : 1u << engine;
}

static void describe_peers(unsigned from, unsigned to, struct link *link)
{
	link->type = TYPE_XGMI;
	link->sdma_engines = peer_engines(from, to);
	if (machine.gpu[from].board->partitions == 1) {
		unsigned hops = faults_xgmi_hops(from, to);

		link->weight = WEIGHT_XGMI * hops;
		link->max_bandwidth = hops == 1 ? BANDWIDTH_X16 : 0;
	} else if (machine_package(from) == machine_package(to)) {
		link->weight = WEIGHT_IN_SOCKET;
		link->max_bandwidth = BANDWIDTH_IN_SOCKET;
	} else {
		link->weight = 2 * WEIGHT_IN_SOCKET + WEIGHT_XGMI;
	}
	link->min_bandwidth = link->max_bandwidth;
}

/* Return: whether such a link is in @list. */
static bool describe_host(unsigned cpu, unsigned gpu, bool from_cpu,
			  enum link_list list, struct link *link)
{
	bool direct = machine.gpu[gpu].cpu_node == cpu;

	if (machine.board->apu) {
		link->type = TYPE_XGMI;
		link->weight = WEIGHT_IN_SOCKET;
		link->min_bandwidth = BANDWIDTH_IN_SOCKET;
		link->max_bandwidth = BANDWIDTH_IN_SOCKET;
	} else {
		link->type = TYPE_PCIE;
		link->weight = WEIGHT_PCIE;
		link->min_bandwidth = 312;
		link->max_bandwidth = BANDWIDTH_X16;
		if (from_cpu)
			link->flags |= FLAG_NON_COHERENT;
		if (faults.no_atomics)
			link->flags |= LINK_NO_ATOMICS;
	}
	if (!direct) {
		link->weight += WEIGHT_CPU_TO_CPU;
		link->min_bandwidth = link->max_bandwidth = 0;
	} else if (!machine.board->small_bar) {
		/* Linux sets the mask only on links that go both ways. */
		link->sdma_engines = HOST_ENGINE_MASK;
	}
	return direct == (list == LINKS_DIRECT) &&
	       !(from_cpu && machine.board->small_bar);
}

/* Return: whether @list has a link between the two. */
static bool describe(unsigned from, unsigned to, enum link_list list,
		     struct link *link)
{
	unsigned cpus = machine.cpus;

	*link = (struct link){ .to = to, .flags = FLAG_ENABLED };
	if (from < cpus && to >= cpus)
		return describe_host(from, to - cpus, true, list, link);
	if (from >= cpus && to < cpus)
		return describe_host(to, from - cpus, false, list, link);
	if (from < cpus) {
		link->type = TYPE_CPU_TO_CPU;
		link->weight = WEIGHT_CPU_TO_CPU;
		link->flags = 0;
	} else if (machine_same_hive(from - cpus, to - cpus)) {
		describe_peers(from - cpus, to - cpus, link);
	} else {
		return false;
	}
	return from != to && list == LINKS_DIRECT;
}

unsigned links_count(unsigned from, enum link_list list)
{
	unsigned count = 0;
	struct link link;

	for (unsigned to = 0; to < machine.cpus + machine.gpus; to++)
		count += describe(from, to, list, &link);
	return count;
}

bool links_get(unsigned from, enum link_list list, unsigned index,
	       struct link *link)
{
	for (unsigned to = 0; to < machine.cpus + machine.gpus; to++)
		if (describe(from, to, list, link) && !index--)
			return true;
	return false;
}
