#include "health/topics.h"

#include "common/cli.h"

#include <stdlib.h>
#include <string.h>

const struct topic_info health_topics[TOPICS] = {
	[TOPIC_ERRORS] = { "ras", "ras", "RAS", read_errors, write_errors },
	[TOPIC_PAGES] = { "retired-pages", "retired_pages", "bad pages",
			  read_pages, write_pages },
	[TOPIC_TEMPERATURE] = { "temperature", "temperature", "thermal",
				read_temperature, write_temperature },
	[TOPIC_CLOCKS] = { "clocks", "clocks", "clocks", read_clocks,
			   write_clocks },
	[TOPIC_PCIE] = { "pcie", "pcie", "PCIe", read_pcie, write_pcie },
	[TOPIC_XGMI] = { "xgmi", "xgmi", "xGMI", read_xgmi, write_xgmi },
};

static void set_address(struct package *package, uint32_t domain,
			uint32_t location)
{
	snprintf(package->address, sizeof(package->address),
		 "%04x:%02x:%02x.%x", domain, location >> 8 & 0xff,
		 location >> 3 & 0x1f, location & 7);
}

/*
 * KFD puts a partition's number in the function bits of its location. So those
 * bits count only if a GPU really has that address, as a virtual function may.
 */
static void locate(struct package *package)
{
	char text[8192];
	uint32_t domain, location;

	read_text(package->root,
		  path_of(TOPOLOGY_NODES "/%u/properties", package->node).text,
		  text, sizeof(text));
	package->device_id = property(text, "device_id");
	domain = property(text, "domain");
	location = property(text, "location_id");
	set_address(package, domain, location);
	if (!exists(package->root, package_file(package, "drm").text))
		set_address(package, domain, location & ~7u);
}

static void read_package(struct package *package)
{
	bool visible =
		exists(package->root, package_file(package, "vendor").text);

	read_metrics(package);
	for (int i = 0; i < TOPICS; i++) {
		health_topics[i].read(package);
		if (!package->topics[i].summary[0])
			add_summary(&package->topics[i], "", "cannot be read");
		if (!visible && package->topics[i].state == HEALTH_UNPUBLISHED)
			package->topics[i].advice =
				"The GPU is missing from " PCI_DEVICES
				". Let this container see that folder and /sys/devices, or run kfdrt on the host.";
	}
}

const struct package *health_add(struct health *health, unsigned int node)
{
	struct package *package = cli_need(calloc(1, sizeof(*package)));
	unsigned int at = 0;

	package->root = health->root;
	package->node = node;
	locate(package);
	while (at < health->count &&
	       strcmp(health->packages[at]->address, package->address) != 0)
		at++;
	if (at < health->count || at == MAX_PACKAGES) {
		free(package);
		return at < health->count ? health->packages[at] : NULL;
	}
	read_package(package);
	return health->packages[health->count++] = package;
}

void health_compare(struct health *health)
{
	for (unsigned int i = 0; i < health->count; i++)
		compare_xgmi(health->packages[i], health);
}

void health_free(struct health *health)
{
	while (health->count)
		free(health->packages[--health->count]);
}

static void write_assessment(const struct assessment *topic, struct json *json)
{
	static const char *const states[] = {
		[HEALTH_OK] = "ok",
		[HEALTH_WARNING] = "warning",
		[HEALTH_UNREADABLE] = "unreadable",
		[HEALTH_UNPUBLISHED] = "unpublished",
		[HEALTH_NOT_APPLICABLE] = "not-applicable",
	};

	json_string(json, "state", states[topic->state]);
	json_string(json, "summary", topic->summary);
	json_array(json, "problems");
	for (unsigned int i = 0; i < topic->problem_count; i++)
		json_string(json, NULL, topic->problems[i].text);
	json_end(json);
}

void health_write(struct json *json, const char *key,
		  const struct package *package)
{
	json_object(json, key);
	json_string(json, "pci_address", package->address);
	for (int i = 0; i < TOPICS; i++) {
		json_object(json, health_topics[i].key);
		write_assessment(&package->topics[i], json);
		health_topics[i].write(package, json);
		json_end(json);
	}
	json_end(json);
}
