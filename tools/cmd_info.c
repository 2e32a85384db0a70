/* kfdrt info: the GPUs that the library can use, and its options. */
#include "commands.h"

#include "common/json.h"
#include "common/options.h"
#include "common/table.h"
#include "common/text.h"
#include "health/health.h"

#include <kfdrt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define VALUE_COLUMN 12

static const struct feature {
	uint32_t flag;
	const char *name;
} features[] = {
	{ KFDRT_DEVICE_INTEGRATED, "integrated" },
	{ KFDRT_DEVICE_LARGE_BAR, "large-bar" },
	{ KFDRT_DEVICE_HOST_ATOMICS, "host-atomics" },
	{ KFDRT_DEVICE_MANAGED, "managed" },
	{ KFDRT_DEVICE_XNACK, "xnack" },
	{ KFDRT_DEVICE_SRAMECC, "sramecc" },
	{ KFDRT_DEVICE_COOPERATIVE, "cooperative" },
};

_Static_assert(KFDRT_MAX_DEVICES <= MAX_PACKAGES, "each GPU gets its package");

struct inventory {
	struct kfdrt_device_info gpus[KFDRT_MAX_DEVICES];
	const struct package *packages[KFDRT_MAX_DEVICES];
	struct health health;
	int count;
	const char *error; /* why the list is cut short, or NULL */
};

static void take_inventory(struct inventory *inventory)
{
	int total = 0;
	int error = kfdrt_device_count(&total);

	while (!error && inventory->count < total) {
		error = kfdrt_device_info(inventory->count,
					  &inventory->gpus[inventory->count],
					  sizeof(inventory->gpus[0]));
		inventory->count += !error;
	}
	inventory->error = error ? kfdrt_last_error() : NULL;
	for (int i = 0; i < inventory->count; i++)
		inventory->packages[i] =
			health_add(&inventory->health, inventory->gpus[i].node);
	health_compare(&inventory->health);
}

static struct short_text pci_address(const struct kfdrt_device_info *gpu)
{
	struct short_text address;

	snprintf(address.text, sizeof(address.text), "%04x:%02x:%02x.%x",
		 gpu->pci_domain, gpu->pci_bus & 0xff, gpu->pci_device & 0x1f,
		 gpu->pci_function & 7);
	return address;
}

/* Print the numbers of the set bits as ranges, such as "0-2,5". */
static void print_set(uint64_t set)
{
	if (!set)
		fputs("none", stdout);
	while (set) {
		int first = __builtin_ctzll(set);
		int last = first;

		while (last < 63 && set >> (last + 1) & 1)
			last++;
		set &= ~(uint64_t)1 << last;
		printf("%d", first);
		if (last > first)
			printf("-%d", last);
		if (set)
			putchar(',');
	}
}

static void print_gpu(int index, const struct kfdrt_device_info *gpu)
{
	printf("\nGPU %d: %s (%s)\n", index, gpu->name, gpu->arch);
	printf("  compute   %u CUs on %u XCC%s, %u MHz\n", gpu->compute_units,
	       gpu->xccs, gpu->xccs == 1 ? "" : "s", gpu->clock_mhz);
	printf("  memory    %s", text_bytes(gpu->memory_bytes).text);
	if (gpu->numa_node >= 0)
		printf(", near NUMA node %d", gpu->numa_node);
	printf("\n  SDMA      %u engines for the host, %u for peers\n",
	       gpu->sdma_host_engines, gpu->sdma_peer_engines);
	printf("  firmware  %u, SDMA %u\n", gpu->firmware, gpu->sdma_firmware);
	printf("  place     PCI %s, KFD node %u, /dev/dri/renderD%u\n",
	       pci_address(gpu).text, gpu->node, gpu->render_minor);
	fputs("  peers     ", stdout);
	print_set(gpu->peers & ~((uint64_t)1 << index));
	fputs("\n  features ", stdout);
	for (size_t i = 0; i < COUNT_OF(features); i++)
		if (gpu->flags & features[i].flag)
			printf(" %s", features[i].name);
	putchar('\n');
}

/* Partitions share their package's health, so only the first shows it. */
static void print_health(const struct inventory *inventory, int index)
{
	const struct package *package = inventory->packages[index];

	for (int first = 0; first < index; first++) {
		if (inventory->packages[first] != package)
			continue;
		printf("  health    as GPU %d, which is in the same package\n",
		       first);
		return;
	}
	for (int i = 0; i < TOPICS; i++) {
		const struct assessment *topic = &package->topics[i];

		text_print_labelled(
			stdout, path_of("  %s", health_topics[i].label).text,
			VALUE_COLUMN, topic->summary);
		for (unsigned int j = 0; j < topic->problem_count; j++)
			text_print_labelled(stdout, "  WARNING", VALUE_COLUMN,
					    topic->problems[j].text);
	}
}

static void print_options(void)
{
	static const char *const headings[] = { "variable", "value",
						"meaning" };
	struct table table = { .headings = headings,
			       .columns = COUNT_OF(headings) };
	struct kfdrt_option_info option;
	char value[PATH_MAX];

	for (size_t i = 0; !kfdrt_option_info(i, &option, sizeof(option));
	     i++) {
		bool known = !kfdrt_get_option(option.name, value, PATH_MAX);

		table_cell(&table, "%s", option_variable(option.name).name);
		table_cell(&table, "%s", known ? value : "?");
		table_cell(&table, "%s%s", option.safe_value ? "safe: " : "",
			   option.help);
	}
	table_print(&table, stdout);
	table_free(&table);
}

static void write_place(struct json *json, const struct kfdrt_device_info *gpu)
{
	json_string(json, "pci_address", pci_address(gpu).text);
	json_hex(json, "pci_device_id", gpu->pci_device_id);
	json_hex(json, "unique_id", gpu->unique_id);
	json_uint(json, "node", gpu->node);
	json_uint(json, "gpu_id", gpu->gpu_id);
	json_uint(json, "render_minor", gpu->render_minor);
	json_int(json, "numa_node", gpu->numa_node);
	json_uint(json, "kfd_major", gpu->kfd_major);
	json_uint(json, "kfd_minor", gpu->kfd_minor);
}

static void write_gpu(struct json *json, int index,
		      const struct kfdrt_device_info *gpu,
		      const struct package *package)
{
	json_object(json, NULL);
	json_int(json, "index", index);
	json_string(json, "name", gpu->name);
	json_string(json, "arch", gpu->arch);
	write_place(json, gpu);
	json_uint(json, "memory_bytes", gpu->memory_bytes);
	json_uint(json, "memory_clock_mhz", gpu->memory_clock_mhz);
	json_uint(json, "memory_bus_bits", gpu->memory_bus_bits);
	json_uint(json, "asic_revision", gpu->asic_revision);
	json_uint(json, "xccs", gpu->xccs);
	json_uint(json, "compute_units", gpu->compute_units);
	json_uint(json, "waves_per_unit", gpu->waves_per_unit);
	json_uint(json, "lds_bytes", gpu->lds_bytes);
	json_uint(json, "l2_bytes", gpu->l2_bytes);
	json_uint(json, "clock_mhz", gpu->clock_mhz);
	json_uint(json, "timestamp_hz", gpu->timestamp_hz);
	json_uint(json, "sdma_host_engines", gpu->sdma_host_engines);
	json_uint(json, "sdma_peer_engines", gpu->sdma_peer_engines);
	json_uint(json, "firmware", gpu->firmware);
	json_uint(json, "sdma_firmware", gpu->sdma_firmware);
	json_array(json, "peers");
	for (int peer = 0; peer < KFDRT_MAX_DEVICES; peer++)
		if (peer != index && gpu->peers >> peer & 1)
			json_int(json, NULL, peer);
	json_end(json);
	json_array(json, "features");
	for (size_t i = 0; i < COUNT_OF(features); i++)
		if (gpu->flags & features[i].flag)
			json_string(json, NULL, features[i].name);
	json_end(json);
	health_write(json, "health", package);
	json_end(json);
}

static void write_inventory(const struct inventory *inventory)
{
	struct json json = { .out = stdout };
	struct kfdrt_option_info option;
	char value[PATH_MAX];

	json_document(&json, "kfdrt-info", 1);
	json_string(&json, "library", kfdrt_version());
	json_string(&json, "error", inventory->error);
	json_array(&json, "gpus");
	for (int i = 0; i < inventory->count; i++)
		write_gpu(&json, i, &inventory->gpus[i],
			  inventory->packages[i]);
	json_end(&json);
	json_object(&json, "options");
	for (size_t i = 0; !kfdrt_option_info(i, &option, sizeof(option)); i++)
		if (!kfdrt_get_option(option.name, value, sizeof(value)))
			json_string(&json, option.name, value);
	json_end(&json);
	json_end(&json);
}

static void print_inventory(const struct inventory *inventory)
{
	printf("kfdrt %s", kfdrt_version());
	if (inventory->count)
		printf(" on KFD %u.%u", inventory->gpus[0].kfd_major,
		       inventory->gpus[0].kfd_minor);
	printf(", %d GPU%s\n", inventory->count,
	       inventory->count == 1 ? "" : "s");
	for (int i = 0; i < inventory->count; i++) {
		print_gpu(i, &inventory->gpus[i]);
		print_health(inventory, i);
	}
	if (inventory->error)
		cli_fail("%s\n`kfdrt doctor` says what to do.",
			 inventory->error);
}

int cmd_info(int argc, char **argv)
{
	static struct inventory inventory = { .health.root = "" };
	bool json = false;
	bool options_only = false;
	const struct cli_option options[] = {
		{ "options", NULL, "list the library's options instead",
		  .flag = &options_only },
		{ "json", NULL, "print GPUs and options as JSON",
		  .flag = &json },
		{ 0 },
	};
	const struct cli_command command = {
		.usage = "[OPTION]...",
		.about =
			"List the GPUs that this process can use, with what the kernel publishes of their health: error counts, retired pages, temperatures, clocks, and the state of the PCIe and xGMI links.",
		.notes =
			"`kfdrt doctor` says what to do about a WARNING.\nExit status: 0, or 1 if no GPU can be used.",
		.options = options,
	};

	cli_parse(&command, argc, argv);
	if (options_only && !json) {
		char value[8];

		print_options();
		if (kfdrt_get_option("safe", value, sizeof(value)))
			return cli_fail("%s", kfdrt_last_error());
		return EXIT_SUCCESS;
	}
	take_inventory(&inventory);
	if (json)
		write_inventory(&inventory);
	else
		print_inventory(&inventory);
	health_free(&inventory.health);
	return inventory.error && !options_only ? EXIT_FAILURE : EXIT_SUCCESS;
}
