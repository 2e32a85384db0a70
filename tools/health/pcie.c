/*
 * The PCIe link between a discrete GPU and its host.
 *
 * The package holds a PCIe switch, and the GPU's own link files describe the
 * link inside it, which is always at full speed. The link that can degrade is
 * the one above the package's top bridge. A virtual machine hides the bridges,
 * and then only gpu_metrics knows that link.
 *
 * The file pcie_replay_count is not used: on gfx942, Linux 6.12.122 shows 0
 * there without asking the hardware.
 */
#include "health/topics.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MEGA_PER_GIGA 1000
#define MAX_WIDTH 32

static bool is_known(struct pcie_rate rate)
{
	return rate.speed != UNKNOWN && rate.width != UNKNOWN;
}

static bool is_below(struct pcie_rate rate, struct pcie_rate limit)
{
	return is_known(rate) && is_known(limit) &&
	       (rate.speed < limit.speed || rate.width < limit.width);
}

/* Return: the best that a link between two ports can do. */
static struct pcie_rate common_rate(struct pcie_rate a, struct pcie_rate b)
{
	if (!is_known(b))
		return a;
	return (struct pcie_rate){ a.speed < b.speed ? a.speed : b.speed,
				   a.width < b.width ? a.width : b.width };
}

static struct short_text rate_text(struct pcie_rate rate)
{
	struct short_text result;

	snprintf(result.text, sizeof(result.text), "%g GT/s x%d",
		 (double)rate.speed / MEGA_PER_GIGA, (int)rate.width);
	return result;
}

/* The text is as "32.0 GT/s PCIe", or is "Unknown". */
static int read_speed(const char *path, int64_t *speed)
{
	char text[32], *end;
	int error = read_text("", path, text, sizeof(text));
	double rate = strtod(text, &end);

	*speed = UNKNOWN;
	if (error || !strncmp(text, "Unknown", strlen("Unknown")))
		return error;
	if (!(rate >= 1 && rate < 1000) || strncmp(end, " GT/s", 5) != 0)
		return -EBADMSG;
	*speed = (int64_t)(rate * MEGA_PER_GIGA);
	return 0;
}

/* @folder is a real path, under any root. @which is "current" or "max". */
static struct pcie_rate read_rate(struct assessment *topic, const char *folder,
				  const char *which)
{
	struct path path = path_of("%s/%s_link_speed", folder, which);
	struct pcie_rate rate = { UNKNOWN, UNKNOWN };
	int error = read_speed(path.text, &rate.speed);

	if (!error) {
		path = path_of("%s/%s_link_width", folder, which);
		error = read_value("", path.text, &rate.width);
	}
	if (error && error != -ENOENT)
		add_read_failure(topic, path.text + (basename(folder) - folder),
				 error);
	/* A function without a link shows 0 lanes, or all ones. */
	if (!rate.width || rate.width > MAX_WIDTH)
		rate.width = UNKNOWN;
	return rate;
}

/* Move @folder to the bridge above it. Return: its vendor, or 0 at the top. */
static int64_t climb(char *folder)
{
	char *slash = strrchr(folder, '/');

	if (!slash)
		return 0;
	*slash = '\0';
	return read_number("", path_of("%s/vendor", folder).text, 0);
}

/*
 * Move @folder from the GPU to the package's top bridge, which is the upstream
 * port of its switch. Only the downstream port has the GPU's vendor ID: on an
 * MI300X the two are 1022:1500 and 1002:1501. Return: false if there are none.
 */
static bool find_top_bridge(struct path *folder)
{
	struct path above = *folder;

	if (climb(above.text) != PCI_VENDOR_ATI || !climb(above.text))
		return false;
	*folder = above;
	return true;
}

/* Each switch on the way to the CPU has one more link, above its upper port. */
static void assess_switches(struct assessment *topic, char *slot)
{
	while (climb(slot)) {
		struct pcie_rate now = read_rate(topic, slot, "current");
		struct pcie_rate best = read_rate(topic, slot, "max");
		struct path name = path_of("%s", basename(slot));

		if (!climb(slot))
			return;
		best = common_rate(best, read_rate(topic, slot, "max"));
		if (is_below(now, best))
			add_problem(
				topic,
				"It slows every device behind that switch. Check the switch's cable or riser, and the link's settings in the system firmware.",
				"the PCIe link above the switch %s is degraded: it runs at %s, and can do %s",
				name.text, rate_text(now).text,
				rate_text(best).text);
	}
}

static void assess_link(const struct package *package, struct assessment *topic)
{
	struct pcie_rate best =
		common_rate(package->pcie_max, package->slot_max);

	add_summary(topic, "", "%s", rate_text(package->pcie).text);
	if (is_known(package->pcie_max))
		add_summary(topic, " ", "(at most %s)",
			    rate_text(package->pcie_max).text);
	else
		add_summary(topic, " ", "(maximum not published)");
	if (package->metrics.pcie_replays != UNKNOWN)
		add_summary(topic, "; ", "%" PRId64 " replay%s",
			    package->metrics.pcie_replays,
			    text_plural(package->metrics.pcie_replays));
	if (is_below(package->pcie, best))
		add_problem(
			topic,
			is_known(package->slot_max)
				? "Copies to and from the host are slower. Power-cycle the machine; if it stays so, check the link's settings in the system firmware, and reseat the module."
				: "Copies to and from the host are slower. The port above the GPU is not visible here, so look at it on the host with `sudo lspci -vv`.",
			"the PCIe link is degraded: it runs at %s, and can do %s",
			rate_text(package->pcie).text, rate_text(best).text);
	if (is_below(best, package->pcie_max))
		add_problem(
			topic,
			"Copies to and from the host are slower. Check the port's speed and bifurcation in the system firmware, or use a faster slot.",
			"the PCIe port above the GPU offers only %s, and the GPU can do %s",
			rate_text(package->slot_max).text,
			rate_text(package->pcie_max).text);
}

void read_pcie(struct package *package)
{
	struct assessment *topic = &package->topics[TOPIC_PCIE];
	struct path folder;

	package->pcie = package->pcie_max = package->slot_max =
		(struct pcie_rate){ UNKNOWN, UNKNOWN };
	if (is_mi300a(package->device_id)) {
		set_not_applicable(
			topic,
			"none, as an APU shares its package with the CPU");
		return;
	}
	if (realpath(rooted(package->root, package_file(package, "").text).text,
		     folder.text)) {
		bool bridged = find_top_bridge(&folder);

		package->pcie_max = read_rate(topic, folder.text, "max");
		if (bridged)
			package->pcie =
				read_rate(topic, folder.text, "current");
		if (bridged && climb(folder.text)) {
			package->slot_max =
				read_rate(topic, folder.text, "max");
			assess_switches(topic, folder.text);
		}
	}
	if (!is_known(package->pcie))
		package->pcie = package->metrics.pcie;
	if (is_known(package->pcie))
		assess_link(package, topic);
	report_metrics(package, topic);
	if (!is_known(package->pcie))
		set_unpublished(
			package, topic,
			"Neither gpu_metrics nor a bridge above the GPU tells the link's state. In a virtual machine, look on the host with `sudo lspci -vv`.");
}

static void write_rate(struct json *json, const char *key,
		       struct pcie_rate rate)
{
	json_object(json, key);
	write_value(json, "gt_per_s", rate.speed, MEGA_PER_GIGA);
	write_value(json, "width", rate.width, 1);
	json_end(json);
}

void write_pcie(const struct package *package, struct json *json)
{
	write_rate(json, "link", package->pcie);
	write_rate(json, "gpu_max", package->pcie_max);
	write_rate(json, "port_max", package->slot_max);
	write_value(json, "replays", package->metrics.pcie_replays, 1);
	write_value(json, "recoveries", package->metrics.pcie_recoveries, 1);
}
