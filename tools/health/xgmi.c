/*
 * The xGMI links between the packages of a hive. Linux: amdgpu_xgmi.c. On the
 * MI300 platforms each package has a direct link to every other.
 *
 * The file xgmi_error is never read, as reading it clears the count. The RAS
 * block xgmi_wafl counts the links' errors.
 */
#include "health/topics.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MAX_HIVE 64
#define HOPS_MASK 7 /* the higher bits give the link's type */
#define FULL_WIDTH 16

/* Values in KFD's io_links. Linux: kfd_crat.h. */
#define LINK_XGMI 11
#define WEIGHT_IN_PACKAGE 13

#define CHECK_LINKS \
	"Copies between GPUs are slower. Read `sudo dmesg | grep -i xgmi`, and power-cycle the machine; if it stays so, have the modules and their baseboard checked."

/*
 * Read a list such as "00 41 41 ", with a number for each member of the hive.
 * Return: how many there are, or 0 if the file is missing or wrong.
 */
static int read_list(struct package *package, const char *name,
		     unsigned int *list)
{
	char text[4 * MAX_HIVE], *rest = text, *word, *end;
	int error = read_text(package->root, package_file(package, name).text,
			      text, sizeof(text));
	int count = 0;

	while (!error && (word = strtok_r(rest, " ", &rest))) {
		unsigned long value = strtoul(word, &end, 16);

		if (count == MAX_HIVE || !isxdigit((unsigned char)*word) ||
		    *end || end != word + 2)
			error = -EBADMSG;
		else
			list[count++] = value;
	}
	if (!error && !count)
		error = -EBADMSG;
	if (error && error != -ENOENT)
		add_read_failure(&package->topics[TOPIC_XGMI], name, error);
	return error ? 0 : count;
}

/* Return: the xGMI links that KFD lists from one node to other packages. */
static int64_t count_kfd_links(const struct package *package)
{
	static const char format[] =
		TOPOLOGY_NODES "/%u/io_links/%u/properties";
	int64_t count = 0;
	char text[1024];

	for (unsigned int link = 0;; link++) {
		int error = read_text(package->root,
				      path_of(format, package->node, link).text,
				      text, sizeof(text));

		if (error)
			return error == -ENOENT && link ? count : UNKNOWN;
		count += property(text, "type") == LINK_XGMI &&
			 property(text, "weight") != WEIGHT_IN_PACKAGE;
	}
}

/*
 * If the firmware does not report hops or links they are all 0, and the list
 * may lack the members that joined the hive later.
 */
static void count_peers(struct package *package, const unsigned int *hops,
			int members)
{
	struct assessment *topic = &package->topics[TOPIC_XGMI];
	unsigned int links[MAX_HIVE] = { 0 }, fewest = UINT_MAX, most = 0;
	int listed = read_list(package, "xgmi_num_links", links);
	int64_t reachable = 0, direct = 0, total = 0;

	if (listed && listed != members)
		add_read_failure(topic, "xgmi_num_links", -EBADMSG);
	for (int i = 0; i < members; i++) {
		reachable += (hops[i] & HOPS_MASK) != 0;
		if ((hops[i] & HOPS_MASK) != 1)
			continue;
		direct++;
		total += links[i];
		fewest = links[i] < fewest ? links[i] : fewest;
		most = links[i] > most ? links[i] : most;
	}
	if (!reachable) {
		if (members == 1 && package->kfd_links <= 0)
			package->hive_peers = 0;
		return;
	}
	package->hive_peers = members - 1;
	package->direct_peers = direct;
	if (!total || listed != members)
		return;
	package->xgmi_links = total;
	if (fewest < most)
		add_problem(
			topic, CHECK_LINKS,
			"xGMI is degraded: one peer has %u link%s to this GPU, and another has %u",
			fewest, text_plural(fewest), most);
}

static void assess_peers(const struct package *package,
			 struct assessment *topic)
{
	int64_t peers = package->hive_peers, direct = package->direct_peers;

	if (peers > 0)
		add_summary(topic, "",
			    "%" PRId64 " peer%s (%" PRId64 " direct)", peers,
			    text_plural(peers), direct);
	else if (package->kfd_links > 0)
		add_summary(topic, "", "KFD lists %" PRId64 " link%s",
			    package->kfd_links,
			    text_plural(package->kfd_links));
	if (package->xgmi_links != UNKNOWN)
		add_summary(topic, " ", "over %" PRId64 " link%s",
			    package->xgmi_links,
			    text_plural(package->xgmi_links));
	if (direct < peers)
		add_problem(
			topic, CHECK_LINKS,
			"xGMI is degraded: there is no direct link to %" PRId64
			" of the %" PRId64 " peers",
			peers - direct, peers);
	if (peers > 0 && !package->kfd_links)
		add_problem(
			topic,
			"Copies between GPUs cannot use xGMI. Check that amdgpu.use_xgmi_p2p is not 0, and that KFD has started every GPU.",
			"the GPU is in an xGMI hive, but KFD lists no link to a peer");
}

static void assess_lanes(const struct metrics *metrics,
			 struct assessment *topic)
{
	if (metrics->xgmi_width != UNKNOWN)
		add_summary(topic, "; ", "width x%" PRId64,
			    metrics->xgmi_width);
	if (metrics->xgmi_gbps != UNKNOWN)
		add_summary(topic, ", ", "%" PRId64 " Gb/s a lane",
			    metrics->xgmi_gbps);
	if (metrics->xgmi_ports_up != UNKNOWN)
		add_summary(topic, ", ", "%" PRId64 " port%s up",
			    metrics->xgmi_ports_up,
			    text_plural(metrics->xgmi_ports_up));
	if (metrics->xgmi_width != UNKNOWN && metrics->xgmi_width < FULL_WIDTH)
		add_problem(
			topic,
			"Firmware may narrow an idle link, so look again during a copy between GPUs. If it stays narrow, check xGMI's settings in the system firmware, and power-cycle the machine.",
			"xGMI is degraded: its width is x%" PRId64 ", not x%d",
			metrics->xgmi_width, FULL_WIDTH);
	if (metrics->xgmi_ports_down > 0)
		add_problem(topic, CHECK_LINKS,
			    "xGMI is degraded: %" PRId64 " of its %" PRId64
			    " ports are down",
			    metrics->xgmi_ports_down,
			    metrics->xgmi_ports_down + metrics->xgmi_ports_up);
}

void read_xgmi(struct package *package)
{
	struct assessment *topic = &package->topics[TOPIC_XGMI];
	const struct metrics *metrics = &package->metrics;
	unsigned int hops[MAX_HIVE];
	int members = read_list(package, "xgmi_num_hops", hops);

	package->hive_peers = package->direct_peers = package->xgmi_links =
		UNKNOWN;
	package->kfd_links = count_kfd_links(package);
	if (members)
		count_peers(package, hops, members);
	else if (!topic->problem_count && !package->kfd_links)
		package->hive_peers = 0;
	if (!package->hive_peers && !topic->problem_count) {
		set_not_applicable(topic, "no link to another GPU");
		return;
	}
	assess_peers(package, topic);
	assess_lanes(metrics, topic);
	report_metrics(package, topic);
	if (package->direct_peers != UNKNOWN ||
	    metrics->xgmi_width != UNKNOWN || metrics->xgmi_ports_up != UNKNOWN)
		return;
	set_unpublished(
		package, topic,
		"amdgpu gets it from the GPU's security processor and power controller. Look for PSP and SMU errors in `sudo dmesg`.");
}

void compare_xgmi(struct package *package, const struct health *health)
{
	struct assessment *topic = &package->topics[TOPIC_XGMI];
	const struct package *largest = package, *fastest = package;

	for (unsigned int i = 0; i < health->count; i++) {
		const struct package *other = health->packages[i];

		if (other->device_id != package->device_id)
			continue;
		if (other->hive_peers > largest->hive_peers)
			largest = other;
		if (other->metrics.xgmi_gbps > fastest->metrics.xgmi_gbps)
			fastest = other;
	}
	if (largest != package && package->hive_peers != UNKNOWN)
		add_problem(topic, CHECK_LINKS,
			    "xGMI is degraded: the GPU has %" PRId64
			    " peer%s, and the one at %s has %" PRId64,
			    package->hive_peers,
			    text_plural(package->hive_peers), largest->address,
			    largest->hive_peers);
	if (fastest != package && package->hive_peers &&
	    package->metrics.xgmi_gbps != UNKNOWN)
		add_problem(
			topic, CHECK_LINKS,
			"xGMI is degraded: it runs at %" PRId64
			" Gb/s a lane, and that of the GPU at %s at %" PRId64,
			package->metrics.xgmi_gbps, fastest->address,
			fastest->metrics.xgmi_gbps);
}

void write_xgmi(const struct package *package, struct json *json)
{
	write_value(json, "peers", package->hive_peers, 1);
	write_value(json, "direct_peers", package->direct_peers, 1);
	write_value(json, "links", package->xgmi_links, 1);
	write_value(json, "kfd_links", package->kfd_links, 1);
	write_value(json, "width", package->metrics.xgmi_width, 1);
	write_value(json, "gbit_per_s", package->metrics.xgmi_gbps, 1);
	write_value(json, "ports_up", package->metrics.xgmi_ports_up, 1);
	write_value(json, "ports_down", package->metrics.xgmi_ports_down, 1);
}
