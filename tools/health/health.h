/*
 * What the kernel publishes of each GPU's condition, for `kfdrt info` and
 * `kfdrt doctor`. The unit is the package: one PCI device, whose compute
 * partitions share its memory, sensors and links.
 *
 * Nothing here writes a file, or reads one that needs root.
 */
#ifndef KFDRT_TOOLS_HEALTH_H
#define KFDRT_TOOLS_HEALTH_H

#include "common/files.h"
#include "common/json.h"

/* A value that the kernel did not give. JSON shows it as null. */
#define UNKNOWN INT64_C(-1)

#define MAX_PACKAGES 64
#define MAX_BLOCKS 32
#define MAX_PROBLEMS 6

enum topic {
	TOPIC_ERRORS,
	TOPIC_PAGES,
	TOPIC_TEMPERATURE,
	TOPIC_CLOCKS,
	TOPIC_PCIE,
	TOPIC_XGMI,
	TOPICS
};

enum health_state {
	HEALTH_OK,
	HEALTH_WARNING, /* there is at least one problem */
	HEALTH_UNREADABLE, /* a read failed, or gave what the kernel never
			      writes */
	HEALTH_UNPUBLISHED,
	HEALTH_NOT_APPLICABLE, /* the package has no such part */
};

struct problem {
	char text[320];
	const char *advice;
};

struct assessment {
	enum health_state state;
	char summary[512]; /* the values, or why there are none */
	const char *advice; /* set if the topic is unpublished */
	struct problem problems[MAX_PROBLEMS];
	unsigned int problem_count;
};

struct error_counts {
	char block[32];
	int64_t correctable, uncorrectable, deferred;
};

struct sensor {
	char label[16];
	int64_t now, critical,
		emergency; /* in thousandths of a degree Celsius */
};

struct clock {
	int64_t mhz, max_mhz;
	bool asleep;
};

struct pcie_rate {
	int64_t speed; /* in MT/s */
	int64_t width;
};

/* The fields of gpu_metrics that no text file gives. */
struct metrics {
	int error; /* 0, or -errno; -EBADMSG if damaged, -ENOTSUP if too new */
	unsigned int format_revision, content_revision;
	struct pcie_rate pcie;
	int64_t pcie_replays, pcie_recoveries;
	int64_t xgmi_width, xgmi_gbps, xgmi_ports_up, xgmi_ports_down;
};

struct package {
	const char *root;
	char address[24];
	uint32_t device_id;
	unsigned int node; /* in KFD's topology, of one of its partitions */
	struct assessment topics[TOPICS];

	struct error_counts blocks[MAX_BLOCKS];
	unsigned int block_count;
	int64_t reserved_pages, pending_pages, unreservable_pages;
	struct sensor sensors[3];
	unsigned int sensor_count;
	struct clock clocks[3];
	struct metrics metrics;
	struct pcie_rate pcie, pcie_max, slot_max;
	int64_t hive_peers, direct_peers, xgmi_links, kfd_links;
};

/* Start as { .root = ROOT }, and end with health_free(). */
struct health {
	const char *root;
	struct package *packages[MAX_PACKAGES];
	unsigned int count;
};

struct topic_info {
	const char *check; /* its name among the doctor's checks */
	const char *key; /* its name in JSON */
	const char *label; /* its name for people, in 9 columns */
	void (*read)(struct package *package);
	void (*write)(const struct package *package, struct json *json);
};

extern const struct topic_info health_topics[TOPICS];

/*
 * Read the package of KFD's node @node, unless another partition has led to it
 * already. Return: the package, which @health owns, or NULL if there is no
 * room.
 */
const struct package *health_add(struct health *health, unsigned int node);

/* Find the problems that show only beside other packages. Call it once, last.
 */
void health_compare(struct health *health);

void health_free(struct health *health);

void health_write(struct json *json, const char *key,
		  const struct package *package);

bool is_mi300a(uint32_t device_id);
bool is_virtual_function(uint32_t device_id);

#endif
