/*
 * What Linux 6.12 publishes of a gfx942 package's condition. The sources are
 * amdgpu_ras.c, amdgpu_pm.c, amdgpu_xgmi.c, smu_v13_0_6_ppt.c and pci-sysfs.c.
 * A virtual function here is its GPU's only one, so it has the sensors.
 */
#include "fs/pci.h"
#include "fs/tree.h"
#include "machine/faults.h"
#include "machine/machine.h"

#include <string.h>

#define FULL_WIDTH 16
#define FULL_GENERATION 5
#define XGMI_GBPS 32
#define XGMI3 0x40 /* The link's type, in the high bits of a hop count. */

#define IDLE_MHZ 132
#define JUNCTION_CELSIUS 42
#define MEMORY_CELSIUS 36

/* The layout of gpu_metrics_v1_5. */
struct metrics {
	uint16_t size;
	uint8_t format_revision, content_revision;
	uint16_t hotspot_celsius, memory_celsius;
	uint8_t power_and_activity[104];
	uint16_t pcie_width, pcie_speed, xgmi_width, xgmi_speed;
	uint8_t activity_and_bandwidth[24];
	uint64_t pcie_recoveries, pcie_replays;
	uint8_t traffic_and_clocks[200];
};

_Static_assert(sizeof(struct metrics) == 360, "as in kgd_pp_interface.h");

static const struct board *board_of(const unsigned *numbers)
{
	return machine.gpu[numbers[0]].board;
}

static unsigned condition(unsigned gpu, enum condition which, unsigned normal)
{
	unsigned value = faults.conditions[machine_package(gpu)][which];

	return value ? value : normal;
}

/* During a reset, amdgpu refuses every read that would reach the firmware. */
static bool answers(const unsigned *numbers)
{
	return !(faults.resetting & GPU_BIT(machine_package(numbers[0])));
}

static bool is_gfx942(const unsigned *numbers)
{
	return board_of(numbers)->gfx_version == 90402;
}

/* ---- RAS ---- */

static bool counts_errors(const unsigned *numbers)
{
	return is_gfx942(numbers) && !board_of(numbers)->virtual_function;
}

/* An APU's memory is the host's, so amdgpu does not watch it. */
static bool counts_memory_errors(const unsigned *numbers)
{
	return counts_errors(numbers) && !board_of(numbers)->apu;
}

static bool lists_bad_pages(const unsigned *numbers)
{
	return is_gfx942(numbers) && !board_of(numbers)->apu;
}

static bool show_counts(struct text *text, const unsigned *numbers,
			bool injected)
{
	unsigned gpu = numbers[0];

	if (!answers(numbers))
		text_print(text, "Query currently inaccessible\n");
	else
		text_print(text, "ue: %u\nce: %u\n",
			   injected * condition(gpu, UNCORRECTABLE_ERRORS, 0),
			   injected * condition(gpu, CORRECTABLE_ERRORS, 0));
	return true;
}

static bool show_quiet_block(struct text *text, const unsigned *numbers)
{
	return show_counts(text, numbers, false);
}

static bool show_gfx_block(struct text *text, const unsigned *numbers)
{
	return show_counts(text, numbers, board_of(numbers)->apu);
}

static bool show_umc_block(struct text *text, const unsigned *numbers)
{
	show_counts(text, numbers, true);
	if (answers(numbers))
		text_print(text, "de: %u\n",
			   condition(numbers[0], DEFERRED_ERRORS, 0));
	return true;
}

/* A virtual function has the file, but its driver never fills it. */
static bool show_bad_pages(struct text *text, const unsigned *numbers)
{
	unsigned frame = 0x1200;

	for (unsigned state = 0; counts_errors(numbers) && state < 3; state++)
		for (unsigned left =
			     condition(numbers[0], RESERVED_PAGES + state, 0);
		     left; left--)
			text_print(text, "0x%08x : 0x00001000 : %c\n", frame++,
				   "RPF"[state]);
	return true;
}

/* ---- Sensors and clocks ---- */

static bool has_hwmon(const unsigned *numbers)
{
	return is_gfx942(numbers) && numbers[1] == machine_package(numbers[0]);
}

static bool show_junction(struct text *text, const unsigned *numbers)
{
	text_print(text, "%u000\n",
		   condition(numbers[0], JUNCTION_HEAT, JUNCTION_CELSIUS));
	return answers(numbers);
}

static bool show_memory(struct text *text, const unsigned *numbers)
{
	text_print(text, "%u000\n",
		   condition(numbers[0], MEMORY_HEAT, MEMORY_CELSIUS));
	return answers(numbers);
}

/* A virtual function cannot ask for the limits, and shows them as 0. */
#define SHOW_LIMIT(name, celsius)                                    \
	static bool name(struct text *text, const unsigned *numbers) \
	{                                                            \
		text_print(text, "%d\n",                             \
			   board_of(numbers)->virtual_function       \
				   ? 0                               \
				   : (celsius) * 1000);              \
		return true;                                         \
	}

SHOW_LIMIT(show_junction_critical, 100)
SHOW_LIMIT(show_junction_emergency, 110)
SHOW_LIMIT(show_memory_critical, 105)
SHOW_LIMIT(show_memory_emergency, 115)

/* An idle shader clock is in deep sleep, below its lowest level. */
static bool show_sclk(struct text *text, const unsigned *numbers)
{
	text_print(text, "S: %uMhz *\n0: 500Mhz\n1: %uMhz\n", IDLE_MHZ,
		   board_of(numbers)->engine_mhz);
	return answers(numbers);
}

static bool show_mclk(struct text *text, const unsigned *numbers)
{
	text_print(text, "0: 900Mhz *\n1: 1100Mhz \n2: 1200Mhz \n3: %uMhz \n",
		   board_of(numbers)->memory_mhz);
	return answers(numbers);
}

static bool show_fclk(struct text *text, const unsigned *numbers)
{
	text_print(text,
		   "0: 1200Mhz *\n1: 1400Mhz \n2: 1600Mhz \n3: 1800Mhz \n");
	return answers(numbers);
}

/* ---- PCIe ---- */

/* In tenths of a GT/s, by generation. */
static const unsigned pcie_speeds[] = { 0, 25, 50, 80, 160, 320 };

static unsigned slot_width(unsigned gpu)
{
	return condition(gpu, SLOT_WIDTH, FULL_WIDTH);
}

static unsigned slot_generation(unsigned gpu)
{
	return condition(gpu, SLOT_GENERATION, FULL_GENERATION);
}

static unsigned link_width(unsigned gpu)
{
	return min_u64(slot_width(gpu), condition(gpu, LINK_WIDTH, FULL_WIDTH));
}

static unsigned link_generation(unsigned gpu)
{
	return min_u64(slot_generation(gpu),
		       condition(gpu, LINK_GENERATION, FULL_GENERATION));
}

static bool print_speed(struct text *text, unsigned generation)
{
	unsigned speed = pcie_speeds[generation];

	if (speed)
		text_print(text, "%u.%u GT/s PCIe\n", speed / 10, speed % 10);
	else
		text_print(text, "Unknown\n");
	return true;
}

static bool print_width(struct text *text, unsigned width)
{
	text_print(text, "%u\n", width);
	return true;
}

/* The link inside the package is always whole. A virtual function has none. */
static unsigned link_status(const unsigned *numbers, unsigned outside,
			    unsigned whole)
{
	if (board_of(numbers)->virtual_function)
		return 0;
	return numbers[1] >= PCI_UPSTREAM ? outside : whole;
}

static bool show_speed(struct text *text, const unsigned *numbers)
{
	return print_speed(text,
			   link_status(numbers, link_generation(numbers[0]),
				       FULL_GENERATION));
}

static bool show_width(struct text *text, const unsigned *numbers)
{
	return print_width(
		text, link_status(numbers, link_width(numbers[0]), FULL_WIDTH));
}

static bool show_max_speed(struct text *text, const unsigned *numbers)
{
	return print_speed(text, numbers[1] == PCI_SLOT
					 ? slot_generation(numbers[0])
					 : FULL_GENERATION);
}

static bool show_max_width(struct text *text, const unsigned *numbers)
{
	return print_width(text, numbers[1] == PCI_SLOT ? slot_width(numbers[0])
							: FULL_WIDTH);
}

static bool show_bridge_vendor(struct text *text, const unsigned *numbers)
{
	text_print(text, "0x%04x\n",
		   numbers[1] >= PCI_UPSTREAM ? 0x1022 : 0x1002);
	return true;
}

/* A field that is not reported holds all ones, as do those not modelled. */
static bool show_metrics(struct text *text, const unsigned *numbers)
{
	unsigned gpu = numbers[0];
	struct metrics metrics;

	memset(&metrics, 0xff, sizeof(metrics));
	metrics.size = sizeof(metrics);
	metrics.format_revision = 1;
	metrics.content_revision = 5;
	metrics.hotspot_celsius =
		condition(gpu, JUNCTION_HEAT, JUNCTION_CELSIUS);
	metrics.memory_celsius = condition(gpu, MEMORY_HEAT, MEMORY_CELSIUS);
	metrics.xgmi_width = condition(gpu, XGMI_WIDTH, FULL_WIDTH);
	metrics.xgmi_speed = condition(gpu, XGMI_SPEED, XGMI_GBPS);
	if (!board_of(numbers)->apu) {
		metrics.pcie_width = link_width(gpu);
		metrics.pcie_speed = pcie_speeds[link_generation(gpu)];
		metrics.pcie_recoveries = 0;
		metrics.pcie_replays = condition(gpu, LINK_REPLAYS, 0);
	}
	memcpy(text->bytes, &metrics, sizeof(metrics));
	text->length = sizeof(metrics);
	return answers(numbers);
}

/* ---- xGMI ---- */

static bool is_in_hive(const unsigned *numbers)
{
	return is_gfx942(numbers) && machine.gpu[numbers[0]].hive_id;
}

/* Each file has a number for every package of the hive, its own included. */
static bool show_hive(struct text *text, unsigned gpu, bool links)
{
	unsigned per_peer = machine.gpu[gpu].board->apu ? 2 : 1;
	uint64_t shown = 0;

	for (unsigned peer = 0; peer < machine.gpus; peer++) {
		unsigned hops = faults_xgmi_hops(gpu, peer);

		if (!machine_same_hive(gpu, peer) ||
		    shown & GPU_BIT(machine_package(peer)))
			continue;
		shown |= GPU_BIT(machine_package(peer));
		if (links)
			text_print(text, "%02x ", hops == 1 ? per_peer : 0);
		else
			text_print(text, "%02x ", hops ? XGMI3 | hops : 0);
	}
	text_print(text, "\n");
	return true;
}

static bool show_hops(struct text *text, const unsigned *numbers)
{
	return show_hive(text, numbers[0], false);
}

static bool show_links(struct text *text, const unsigned *numbers)
{
	return show_hive(text, numbers[0], true);
}

#define RAS PCI_DEVICE "/ras"
#define HWMON PCI_DEVICE "/hwmon/hwmon#"
#define LINK_FILES(folder)                                             \
	SHOWN(folder "/current_link_speed", NULL, show_speed),         \
		SHOWN(folder "/current_link_width", NULL, show_width), \
		SHOWN(folder "/max_link_speed", NULL, show_max_speed), \
		SHOWN(folder "/max_link_width", NULL, show_max_width)

const struct entry health_entries[] = {
	FOLDER(RAS, is_gfx942),
	SHOWN(RAS "/umc_err_count", counts_memory_errors, show_umc_block),
	SHOWN(RAS "/gfx_err_count", counts_errors, show_gfx_block),
	SHOWN(RAS "/sdma_err_count", counts_errors, show_quiet_block),
	SHOWN(RAS "/mmhub_err_count", counts_errors, show_quiet_block),
	SHOWN(RAS "/pcie_bif_err_count", counts_memory_errors,
	      show_quiet_block),
	SHOWN(RAS "/xgmi_wafl_err_count", counts_memory_errors,
	      show_quiet_block),
	SHOWN(RAS "/gpu_vram_bad_pages", lists_bad_pages, show_bad_pages),

	FOLDER(PCI_DEVICE "/hwmon", is_gfx942),
	FOLDER(HWMON, has_hwmon),
	{ HWMON "/name", ENTRY_FILE, has_hwmon, .constant = "amdgpu\n" },
	{ HWMON "/temp2_label", ENTRY_FILE, has_hwmon,
	  .constant = "junction\n" },
	SHOWN(HWMON "/temp2_input", has_hwmon, show_junction),
	SHOWN(HWMON "/temp2_crit", has_hwmon, show_junction_critical),
	SHOWN(HWMON "/temp2_emergency", has_hwmon, show_junction_emergency),
	{ HWMON "/temp3_label", ENTRY_FILE, has_hwmon, .constant = "mem\n" },
	SHOWN(HWMON "/temp3_input", has_hwmon, show_memory),
	SHOWN(HWMON "/temp3_crit", has_hwmon, show_memory_critical),
	SHOWN(HWMON "/temp3_emergency", has_hwmon, show_memory_emergency),

	SHOWN(PCI_DEVICE "/pp_dpm_sclk", is_gfx942, show_sclk),
	SHOWN(PCI_DEVICE "/pp_dpm_mclk", is_gfx942, show_mclk),
	SHOWN(PCI_DEVICE "/pp_dpm_fclk", is_gfx942, show_fclk),
	SHOWN(PCI_DEVICE "/gpu_metrics", is_gfx942, show_metrics),
	SHOWN(PCI_DEVICE "/xgmi_num_hops", is_in_hive, show_hops),
	SHOWN(PCI_DEVICE "/xgmi_num_links", is_in_hive, show_links),

	LINK_FILES(PCI_DEVICE),

	FOLDER(PCI_BRIDGE, NULL),
	SHOWN(PCI_BRIDGE "/vendor", NULL, show_bridge_vendor),
	LINK_FILES(PCI_BRIDGE),
	{ 0 },
};
