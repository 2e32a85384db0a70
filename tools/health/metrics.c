/*
 * gpu_metrics is a binary table from the power controller. Its layout depends
 * on its revision. Linux 6.12 defines 1.4 and 1.5 in kgd_pp_interface.h, and
 * writes 1.5. Revisions 1.6 to 1.9 are as AMD SMI reads them.
 */
#include "health/topics.h"

#include <errno.h>
#include <string.h>

#define HEADER_BYTES 4 /* its size in 16 bits, then the two revisions */
#define XGMI_PORTS 8
#define TAGGED_REVISION 9

/* The fields that are used, by the numbers that tag them from revision 1.9. */
enum field_id {
	PCIE_WIDTH = 16,
	PCIE_SPEED, /* in tenths of a GT/s */
	XGMI_WIDTH,
	XGMI_SPEED,
	PCIE_RECOVERIES = 24,
	PCIE_REPLAYS,
	XGMI_STATUS = 31,
	FIELD_IDS
};

/* An array of @count little-endian numbers of @size bytes. */
struct field {
	const uint8_t *bytes;
	size_t size, count;
};

/* Offsets in bytes, in the revisions that have a fixed layout. */
static const struct layout {
	unsigned int content_revision;
	size_t pcie_width, pcie_recoveries, xgmi_status;
} layouts[] = {
	{ 4, 48, 80, 0 },    { 5, 112, 144, 0 },  { 6, 60, 96, 0 },
	{ 7, 68, 104, 264 }, { 8, 68, 104, 264 },
};

static uint64_t load(const uint8_t *bytes, size_t size)
{
	uint64_t value = 0;

	memcpy(&value, bytes, size);
	return value;
}

static int locate_fixed(const uint8_t *table, size_t size,
			const struct layout *layout, struct field *fields)
{
	if (size < layout->pcie_recoveries + 16 ||
	    size < layout->xgmi_status + sizeof(uint16_t) * XGMI_PORTS)
		return -EBADMSG;
	for (size_t i = 0; i < 4; i++)
		fields[PCIE_WIDTH + i] =
			(struct field){ table + layout->pcie_width + 2 * i, 2,
					1 };
	for (size_t i = 0; i < 2; i++)
		fields[PCIE_RECOVERIES + i] =
			(struct field){ table + layout->pcie_recoveries + 8 * i,
					8, 1 };
	if (layout->xgmi_status)
		fields[XGMI_STATUS] =
			(struct field){ table + layout->xgmi_status, 2,
					XGMI_PORTS };
	return 0;
}

/*
 * The header is followed by the number of fields, in 32 bits. Each field is a
 * 64-bit tag and then its values, unaligned. The tag's bits 9:0 count the
 * values, 19:10 are the id, and 23:21 are the logarithm of a value's size.
 */
static int locate_tagged(const uint8_t *table, size_t size,
			 struct field *fields)
{
	size_t at = HEADER_BYTES + 4;

	if (size < at)
		return -EBADMSG;
	for (uint32_t left = load(table + HEADER_BYTES, 4); left; left--) {
		if (size - at < 8)
			return -EBADMSG;

		uint64_t tag = load(table + at, 8), id = tag >> 10 & 0x3ff;
		struct field field = { table + at + 8,
				       (size_t)1 << (tag >> 21 & 7),
				       tag & 0x3ff };

		at += 8 + field.size * field.count;
		if (field.size > 8 || at > size)
			return -EBADMSG;
		if (id < FIELD_IDS)
			fields[id] = field;
	}
	return 0;
}

static int locate_fields(struct metrics *metrics, const uint8_t *table,
			 size_t size, struct field *fields)
{
	if (size < HEADER_BYTES || !table[2] || load(table, 2) > size)
		return -EBADMSG;
	metrics->format_revision = table[2];
	metrics->content_revision = table[3];
	if (table[2] == 1 && table[3] == TAGGED_REVISION)
		return locate_tagged(table, size, fields);
	for (size_t i = 0; i < COUNT_OF(layouts); i++)
		if (table[2] == 1 && table[3] == layouts[i].content_revision)
			return locate_fixed(table, size, &layouts[i], fields);
	return -ENOTSUP;
}

/* The driver fills the table with ones before it stores what it knows. */
static int64_t value_at(const struct field *field, size_t index)
{
	uint64_t value;

	if (index >= field->count)
		return UNKNOWN;
	value = load(field->bytes + index * field->size, field->size);
	if (value == UINT64_MAX >> (64 - 8 * field->size) || value > INT64_MAX)
		return UNKNOWN;
	return (int64_t)value;
}

/* Firmware that does not report a width or a speed leaves it 0. */
static int64_t rate(const struct field *field, int unit)
{
	int64_t value = value_at(field, 0);

	return value > 0 && value < UINT16_MAX ? value * unit : UNKNOWN;
}

/* A port is 1 if it is up, 0 if it is down, and all ones if it is not used. */
static void count_ports(struct metrics *metrics, const struct field *status)
{
	int64_t up = 0, down = 0;

	for (size_t port = 0; port < status->count; port++) {
		up += value_at(status, port) == 1;
		down += value_at(status, port) == 0;
	}
	metrics->xgmi_ports_up = up || down ? up : UNKNOWN;
	metrics->xgmi_ports_down = up || down ? down : UNKNOWN;
}

void read_metrics(struct package *package)
{
	struct metrics *metrics = &package->metrics;
	struct field fields[FIELD_IDS] = { 0 };
	uint8_t table[4096];
	int size = read_bytes(package->root,
			      package_file(package, "gpu_metrics").text, table,
			      sizeof(table));

	metrics->error =
		size < 0 ? size : locate_fields(metrics, table, size, fields);
	if (metrics->error)
		memset(fields, 0, sizeof(fields));
	metrics->pcie.width = rate(&fields[PCIE_WIDTH], 1);
	metrics->pcie.speed = rate(&fields[PCIE_SPEED], 100);
	metrics->pcie_recoveries = value_at(&fields[PCIE_RECOVERIES], 0);
	metrics->pcie_replays = value_at(&fields[PCIE_REPLAYS], 0);
	metrics->xgmi_width = rate(&fields[XGMI_WIDTH], 1);
	metrics->xgmi_gbps = rate(&fields[XGMI_SPEED], 1);
	count_ports(metrics, &fields[XGMI_STATUS]);
	/* A virtual function that may not see the ports shows them all down. */
	if (!metrics->xgmi_ports_up && is_virtual_function(package->device_id))
		metrics->xgmi_ports_up = metrics->xgmi_ports_down = UNKNOWN;
}

void report_metrics(const struct package *package, struct assessment *topic)
{
	const struct metrics *metrics = &package->metrics;

	if (metrics->error == -ENOTSUP && metrics->format_revision)
		add_summary(topic, "; ",
			    "kfdrt does not know revision %u.%u of gpu_metrics",
			    metrics->format_revision,
			    metrics->content_revision);
	else if (metrics->error && metrics->error != -ENOENT)
		add_read_failure(topic, "gpu_metrics", metrics->error);
}
