#include "machine/faults.h"

#include "gpu/gpu.h"
#include "machine/calls.h"
#include "machine/machine.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#define MAX_RULES 32
#define MAX_ERRNO 4095
#define MAX_BAD_PAGES 48 /* Three times as many lines fit a sysfs page. */
#define UNSET (-1)

enum key {
	KEY_NAME,
	KEY_NTH,
	KEY_EVERY,
	KEY_ERRNO,
	KEY_GPU,
	KEY_EXCEPT,
	KEY_ENGINE,
	KEY_MS,
	KEY_AFTER,
	KEY_TYPE,
	KEY_MAJOR,
	KEY_MINOR,
	KEY_MIB,
	KEY_PEER,
	KEY_CORRECTABLE,
	KEY_UNCORRECTABLE,
	KEY_DEFERRED,
	KEY_RESERVED,
	KEY_PENDING,
	KEY_UNRESERVABLE,
	KEY_JUNCTION,
	KEY_MEM,
	KEY_WIDTH,
	KEY_GEN,
	KEY_REPLAYS,
	KEY_GBPS,
	KEY_COUNT,
};

#define TAKES(key) (1u << KEY_##key)

enum queue_type {
	QUEUE_AQL,
	QUEUE_SDMA,
};

struct fault {
	const char *name;
	/* @values has one for each key, UNSET if it was not given. */
	int (*arm)(const struct fault *fault, const int64_t *values);
	int variant;
	unsigned keys;
	const char *summary;
};

static const char *const key_names[KEY_COUNT] = {
	"name",		 "nth",	     "every",	 "errno",   "gpu",
	"except",	 "engine",   "ms",	 "after",   "type",
	"major",	 "minor",    "mib",	 "peer",    "correctable",
	"uncorrectable", "deferred", "reserved", "pending", "unreservable",
	"junction",	 "mem",	     "width",	 "gen",	    "replays",
	"gbps",
};

struct faults faults = { .kfd_major = 1, .kfd_minor = KFD_MINOR_DEFAULT };

static struct ioctl_rule {
	int call;
	int error;
	int64_t countdown; /* 0 once it is spent. */
	int64_t every;
} ioctl_rules[MAX_RULES];

static struct queue_rule {
	int gpu;
	int type;
	int64_t after;
} queue_rules[MAX_RULES];

static unsigned queue_rule_count;

static int64_t value_or(int64_t value, int64_t fallback)
{
	return value == UNSET ? fallback : value;
}

static uint64_t chosen_gpus(const int64_t *values)
{
	if (values[KEY_GPU] != UNSET)
		return GPU_BIT(values[KEY_GPU]);
	if (values[KEY_EXCEPT] != UNSET)
		return ~GPU_BIT(values[KEY_EXCEPT]);
	return UINT64_MAX;
}

static int arm_ioctl(const struct fault *fault, const int64_t *values)
{
	bool transient = fault->variant == EINTR || fault->variant == EAGAIN;
	bool repeats = transient && values[KEY_NTH] == UNSET;

	for (struct ioctl_rule *rule = ioctl_rules;
	     rule < ioctl_rules + MAX_RULES; rule++) {
		if (rule->countdown)
			continue;
		*rule = (struct ioctl_rule){
			.call = values[KEY_NAME],
			.error = value_or(values[KEY_ERRNO], fault->variant),
			.countdown = value_or(values[KEY_NTH], 1),
			.every = value_or(values[KEY_EVERY], repeats ? 2 : 0),
		};
		return 0;
	}
	return -ENOSPC;
}

static int arm_hardware(const struct fault *fault, const int64_t *values)
{
	return gpu_inject(&(struct gpu_injection){
		.kind = fault->variant,
		.gpu = values[KEY_GPU],
		.nth = value_or(values[KEY_NTH], 1),
		.engine = values[KEY_ENGINE],
		.milliseconds = value_or(values[KEY_MS], 0),
	});
}

static int arm_queues(const struct fault *fault, const int64_t *values)
{
	(void)fault;
	if (queue_rule_count == MAX_RULES)
		return -ENOSPC;
	queue_rules[queue_rule_count++] = (struct queue_rule){
		.gpu = values[KEY_GPU],
		.type = values[KEY_TYPE],
		.after = value_or(values[KEY_AFTER], 0),
	};
	return 0;
}

/*
 * The fault's keys other than gpu, in their order, set the conditions from
 * @fault->variant on. With none of them, the first takes a typical bad value.
 */
static int arm_condition(const struct fault *fault, const int64_t *values)
{
	static const unsigned typical[CONDITIONS] = {
		[CORRECTABLE_ERRORS] = 1, [RESERVED_PAGES] = 1,
		[JUNCTION_HEAT] = 100,	  [LINK_WIDTH] = 8,
		[SLOT_WIDTH] = 8,	  [XGMI_WIDTH] = 8,
	};

	for (unsigned gpu = 0; gpu < machine.gpus; gpu++) {
		_Atomic unsigned *conditions =
			faults.conditions[machine_package(gpu)];
		int next = fault->variant;
		bool given = false;

		if (!(chosen_gpus(values) & GPU_BIT(gpu)))
			continue;
		for (int key = KEY_CORRECTABLE; key < KEY_COUNT; key++) {
			if (!(fault->keys & 1u << key))
				continue;
			if (values[key] != UNSET)
				conditions[next] = values[key];
			given |= values[key] != UNSET;
			next++;
		}
		if (!given)
			conditions[fault->variant] = typical[fault->variant];
	}
	return 0;
}

static int arm_lost_link(const struct fault *fault, const int64_t *values)
{
	unsigned gpu = value_or(values[KEY_GPU], 0);
	unsigned one = machine_package(gpu);
	unsigned other = values[KEY_PEER] == UNSET
				 ? (one + 1) % machine.packages
				 : machine_package(values[KEY_PEER]);

	if (one == other || machine.packages < 3) {
		fprintf(stderr,
			"kfdsim: %s needs a gpu and a peer in different packages, and a third package to route through\n",
			fault->name);
		return -EINVAL;
	}
	faults.lost_xgmi_links[one] |= GPU_BIT(other);
	faults.lost_xgmi_links[other] |= GPU_BIT(one);
	return 0;
}

unsigned faults_xgmi_hops(unsigned gpu, unsigned peer)
{
	unsigned from = machine_package(gpu), to = machine_package(peer);

	if (from == to)
		return 0;
	return faults.lost_xgmi_links[from] & GPU_BIT(to) ? 2 : 1;
}

static void clear(void)
{
	for (unsigned package = 0; package < machine.packages; package++) {
		for (int which = 0; which < CONDITIONS; which++)
			faults.conditions[package][which] = 0;
		faults.lost_xgmi_links[package] = 0;
	}
	faults.resetting = 0;
	memset(ioctl_rules, 0, sizeof(ioctl_rules));
	queue_rule_count = 0;
	faults.kfd_errno = 0;
	faults.denied_render_nodes = 0;
	faults.denied_by_cgroup = 0;
	faults.system_memory = 0;
	faults.ttm_limit = 0;
	faults.gpu_memory = 0;
	faults.busy_memory = 0;
}

enum setting {
	DENY_KFD,
	DENY_RENDER,
	DENY_CGROUP,
	KFD_VERSION,
	SYSTEM_MEMORY,
	TTM_LIMIT,
	GPU_MEMORY,
	BUSY_MEMORY,
	NO_ATOMICS,
	NO_SVM,
	PARTITION_IDS,
	UNALIGNED_DOORBELLS,
	DMABUF_METADATA,
	RESETTING,
	INVALIDATE,
	CLEAR,
};

/* These settings change what the files of a captured topology already fix. */
static bool changes_topology(enum setting setting)
{
	return setting == SYSTEM_MEMORY || setting == TTM_LIMIT ||
	       setting == GPU_MEMORY || setting == NO_ATOMICS ||
	       setting == NO_SVM || setting == PARTITION_IDS;
}

static int arm_setting(const struct fault *fault, const int64_t *values)
{
	switch (fault->variant) {
	case DENY_KFD:
		faults.kfd_errno = value_or(values[KEY_ERRNO], EACCES);
		break;
	case DENY_RENDER:
		faults.render_errno = value_or(values[KEY_ERRNO], EACCES);
		faults.denied_render_nodes |= chosen_gpus(values);
		break;
	case DENY_CGROUP:
		faults.denied_by_cgroup |= chosen_gpus(values);
		break;
	case KFD_VERSION:
		faults.kfd_major = value_or(values[KEY_MAJOR], 1);
		faults.kfd_minor = value_or(values[KEY_MINOR], 0);
		break;
	case SYSTEM_MEMORY:
		faults.system_memory = value_or(values[KEY_MIB], 1024) * MIB;
		break;
	case TTM_LIMIT:
		faults.ttm_limit = values[KEY_MIB] == UNSET
					   ? machine_system_memory()
					   : values[KEY_MIB] * MIB;
		break;
	case GPU_MEMORY:
		faults.gpu_memory = value_or(values[KEY_MIB], 1024) * MIB;
		break;
	case BUSY_MEMORY:
		faults.busy_memory = value_or(values[KEY_MIB], 1024) * MIB;
		faults.busy_gpus = chosen_gpus(values);
		break;
	case NO_ATOMICS:
		faults.no_atomics = true;
		break;
	case NO_SVM:
		faults.no_svm = true;
		break;
	case PARTITION_IDS:
		faults.partition_ids = true;
		break;
	case UNALIGNED_DOORBELLS:
		faults.unaligned_doorbells = true;
		break;
	case DMABUF_METADATA:
		faults.dmabuf_metadata = true;
		break;
	case RESETTING:
		faults.resetting |=
			values[KEY_GPU] == UNSET
				? UINT64_MAX
				: GPU_BIT(machine_package(values[KEY_GPU]));
		break;
	case INVALIDATE:
		faults.invalidate = true;
		break;
	case CLEAR:
		clear();
		break;
	}
	return 0;
}

#define CALL_KEYS (TAKES(NAME) | TAKES(NTH) | TAKES(EVERY))
#define PACKET_KEYS (TAKES(GPU) | TAKES(NTH))
#define NODE_KEYS (TAKES(GPU) | TAKES(EXCEPT))

static const struct fault table[] = {
	{ "ioctl", arm_ioctl, ENOMEM, CALL_KEYS | TAKES(ERRNO),
	  "the nth ioctl (of that name) fails, with ENOMEM by default" },
	{ "eintr", arm_ioctl, EINTR, CALL_KEYS,
	  "every second ioctl, or the nth, fails with EINTR" },
	{ "eagain", arm_ioctl, EAGAIN, CALL_KEYS,
	  "every second ioctl, or the nth, fails with EAGAIN" },
	{ "lost-interrupt", arm_hardware, GPU_INJECT_LOST_INTERRUPT,
	  PACKET_KEYS, "the nth interrupt is dropped" },
	{ "lost-fence", arm_hardware, GPU_INJECT_LOST_FENCE, PACKET_KEYS,
	  "the nth completion write is dropped" },
	{ "dead-engine", arm_hardware, GPU_INJECT_DEAD_ENGINE,
	  TAKES(GPU) | TAKES(ENGINE), "an SDMA engine, or all, runs nothing" },
	{ "dead-compute", arm_hardware, GPU_INJECT_DEAD_COMPUTE, TAKES(GPU),
	  "AQL queues run nothing" },
	{ "vm-fault", arm_hardware, GPU_INJECT_VM_FAULT, PACKET_KEYS,
	  "the nth packet meets a VM fault" },
	{ "reset", arm_hardware, GPU_INJECT_RESET, PACKET_KEYS,
	  "the GPU is reset at the nth packet" },
	{ "eviction", arm_hardware, GPU_INJECT_EVICTION,
	  PACKET_KEYS | TAKES(MS), "queues stop for 50 ms at the nth packet" },
	{ "refuse-queues", arm_queues, 0,
	  TAKES(GPU) | TAKES(AFTER) | TAKES(TYPE),
	  "a GPU grants only `after` live queues (of type aql or sdma)" },
	{ "deny-kfd", arm_setting, DENY_KFD, TAKES(ERRNO),
	  "/dev/kfd cannot be opened: EACCES by default" },
	{ "deny-render", arm_setting, DENY_RENDER, NODE_KEYS | TAKES(ERRNO),
	  "render nodes cannot be opened: EACCES by default" },
	{ "deny-cgroup", arm_setting, DENY_CGROUP, NODE_KEYS,
	  "a device cgroup hides GPUs: their nodes and sysfs files give EPERM" },
	{ "kfd-version", arm_setting, KFD_VERSION, TAKES(MAJOR) | TAKES(MINOR),
	  "KFD has this version and its rules, not 1.17's" },
	{ "system-memory", arm_setting, SYSTEM_MEMORY, TAKES(MIB),
	  "the host has this much memory, 1024 MiB by default" },
	{ "ttm-limit", arm_setting, TTM_LIMIT, TAKES(MIB),
	  "ttm.pages_limit, which an APU's GPUs share; all memory by default" },
	{ "gpu-memory", arm_setting, GPU_MEMORY, TAKES(MIB),
	  "each GPU has this much memory, 1024 MiB by default" },
	{ "busy-memory", arm_setting, BUSY_MEMORY, TAKES(GPU) | TAKES(MIB),
	  "others use this much of a GPU's NUMA node, which KFD ignores" },
	{ "no-atomics", arm_setting, NO_ATOMICS, 0,
	  "PCIe links to the host carry no atomics" },
	{ "no-svm", arm_setting, NO_SVM, 0, "the kernel is built without SVM" },
	{ "partition-ids", arm_setting, PARTITION_IDS, 0,
	  "each partition has a unique_id of its own, as in Linux 7.2" },
	{ "unaligned-doorbells", arm_setting, UNALIGNED_DOORBELLS, 0,
	  "as in older kernels, waves cannot ring odd SDMA engines' first queues" },
	{ "dmabuf-metadata", arm_setting, DMABUF_METADATA, 0,
	  "each dma-buf carries 256 bytes of its exporter's metadata" },
	{ "ras-errors", arm_condition, CORRECTABLE_ERRORS,
	  TAKES(GPU) | TAKES(CORRECTABLE) | TAKES(UNCORRECTABLE) |
		  TAKES(DEFERRED),
	  "sysfs counts these errors in the umc block, or in an APU's gfx block" },
	{ "bad-pages", arm_condition, RESERVED_PAGES,
	  TAKES(GPU) | TAKES(RESERVED) | TAKES(PENDING) | TAKES(UNRESERVABLE),
	  "sysfs lists up to 48 retired pages of VRAM in each state" },
	{ "temperature", arm_condition, JUNCTION_HEAT,
	  TAKES(GPU) | TAKES(JUNCTION) | TAKES(MEM),
	  "the sensors read this many degrees Celsius; junction=100 by default" },
	{ "pcie-link", arm_condition, LINK_WIDTH,
	  TAKES(GPU) | TAKES(WIDTH) | TAKES(GEN) | TAKES(REPLAYS),
	  "the PCIe link has trained below x16 or generation 5; x8 by default" },
	{ "pcie-slot", arm_condition, SLOT_WIDTH,
	  TAKES(GPU) | TAKES(WIDTH) | TAKES(GEN),
	  "the port above the GPU offers no more than this; x8 by default" },
	{ "xgmi-link", arm_condition, XGMI_WIDTH,
	  TAKES(GPU) | TAKES(WIDTH) | TAKES(GBPS),
	  "xGMI runs below x16 or 32 Gb/s a lane; x8 by default" },
	{ "xgmi-down", arm_lost_link, 0, TAKES(GPU) | TAKES(PEER),
	  "two packages have lost their direct link, and are two hops apart" },
	{ "resetting", arm_setting, RESETTING, TAKES(GPU),
	  "sensors, clocks and error counts cannot be read, as during a reset" },
	{ "invalidate", arm_setting, INVALIDATE, 0,
	  "all userptr and SVM pages move, now: for kfdsim_inject()" },
	{ "clear", arm_setting, CLEAR, 0,
	  "disarm ioctl, queue, node, memory and health faults: for kfdsim_inject()" },
};

void faults_list(FILE *out)
{
	fputs("A fault is NAME or NAME:KEY=VALUE,... Every key is optional.\n\n",
	      out);
	for (size_t i = 0; i < COUNT_OF(table); i++) {
		char separator = ':';

		fputs(table[i].name, out);
		for (int key = 0; key < KEY_COUNT; key++) {
			if (!(table[i].keys & 1u << key))
				continue;
			fprintf(out, "%c%s=", separator, key_names[key]);
			separator = ',';
		}
		fprintf(out, "\n    %s\n", table[i].summary);
	}
	fputs("\nNames of ioctls:\n", out);
	for (unsigned call = 1; call < CALL_COUNT; call++)
		fprintf(out, "    %s\n", call_name(call));
}

struct range {
	uint64_t low, high;
};

/* Return: the numbers that @key takes on this machine. */
static struct range range_of(enum key key)
{
	switch (key) {
	case KEY_ERRNO:
		return (struct range){ 1, MAX_ERRNO };
	case KEY_GPU:
	case KEY_EXCEPT:
	case KEY_PEER:
		return (struct range){ 0, machine.gpus - 1 };
	case KEY_ENGINE:
		return (struct range){
			0, HOST_SDMA_ENGINES + machine.board->xgmi_engines - 1
		};
	case KEY_RESERVED:
	case KEY_PENDING:
	case KEY_UNRESERVABLE:
		return (struct range){ 0, MAX_BAD_PAGES };
	case KEY_JUNCTION:
	case KEY_MEM:
	case KEY_GBPS:
		return (struct range){ 1, UINT8_MAX };
	case KEY_WIDTH:
		return (struct range){ 1, 16 };
	case KEY_GEN:
		return (struct range){ 1, 5 };
	case KEY_CORRECTABLE:
	case KEY_UNCORRECTABLE:
	case KEY_DEFERRED:
	case KEY_REPLAYS:
	case KEY_AFTER:
	case KEY_MINOR:
		return (struct range){ 0, INT32_MAX };
	default:
		return (struct range){ 1, INT32_MAX };
	}
}

/* Return: UNSET if @text is not a value that @key takes. */
static int64_t parse_value(enum key key, const char *text)
{
	struct range range = range_of(key);
	uint64_t value;

	if (key == KEY_NAME)
		return call_find(text);
	if (key == KEY_TYPE && !strcasecmp(text, "aql"))
		return QUEUE_AQL;
	if (key == KEY_TYPE)
		return strcasecmp(text, "sdma") ? UNSET : QUEUE_SDMA;
	for (int error = 1; key == KEY_ERRNO && error <= EHWPOISON; error++)
		if (strerrorname_np(error) &&
		    !strcasecmp(strerrorname_np(error), text))
			return error;
	if (!parse_number(text, &value) || value < range.low ||
	    value > range.high)
		return UNSET;
	return (int64_t)value;
}

static void refuse_value(const struct fault *fault, enum key key,
			 const char *text)
{
	struct range range = range_of(key);

	fprintf(stderr, "kfdsim: %s: '%s' is no valid %s here; use ",
		fault->name, text, key_names[key]);
	if (key == KEY_NAME)
		fputs("the name of an ioctl from --inject list\n", stderr);
	else if (key == KEY_TYPE)
		fputs("aql or sdma\n", stderr);
	else if (range.low == range.high)
		fprintf(stderr, "%" PRIu64 "\n", range.low);
	else
		fprintf(stderr, "%sa number from %" PRIu64 " to %" PRIu64 "\n",
			key == KEY_ERRNO ? "a name such as EINVAL, or " : "",
			range.low, range.high);
}

static bool parse_setting(const struct fault *fault, char *setting,
			  int64_t *values)
{
	const char *name = strsep(&setting, "=");

	for (int key = 0; key < KEY_COUNT; key++) {
		if (!(fault->keys & 1u << key) ||
		    strcmp(key_names[key], name) != 0)
			continue;
		values[key] = setting ? parse_value(key, setting) : UNSET;
		if (values[key] == UNSET)
			refuse_value(fault, key, setting ? setting : "");
		return values[key] != UNSET;
	}
	fprintf(stderr, "kfdsim: %s has no key '%s'; try --inject list\n",
		fault->name, name);
	return false;
}

int faults_arm(const char *text)
{
	const struct fault *fault = NULL;
	int64_t values[KEY_COUNT];
	char copy[MAX_FAULT_TEXT];
	char *rest = copy;
	int length = snprintf(copy, sizeof(copy), "%s", text);
	const char *name = strsep(&rest, ":");
	int error;

	for (size_t i = 0; i < COUNT_OF(table); i++)
		if (!strcmp(table[i].name, name))
			fault = &table[i];
	if (!fault || length >= MAX_FAULT_TEXT) {
		fprintf(stderr, "kfdsim: no fault '%s'; try --inject list\n",
			text);
		return -EINVAL;
	}
	if (machine.captured && fault->arm == arm_setting &&
	    changes_topology(fault->variant)) {
		fprintf(stderr,
			"kfdsim: %s conflicts with --topology; edit the captured files instead\n",
			name);
		return -EINVAL;
	}
	for (int key = 0; key < KEY_COUNT; key++)
		values[key] = UNSET;
	while (rest)
		if (!parse_setting(fault, strsep(&rest, ","), values))
			return -EINVAL;
	error = fault->arm(fault, values);
	if (error && error != -EINVAL)
		fprintf(stderr, "kfdsim: %s: more than %d faults of a kind\n",
			text, MAX_RULES);
	return error;
}

int faults_ioctl_error(unsigned call)
{
	int error = 0;

	for (struct ioctl_rule *rule = ioctl_rules;
	     rule < ioctl_rules + MAX_RULES; rule++) {
		if (!rule->countdown ||
		    (rule->call != UNSET && rule->call != (int)call))
			continue;
		if (--rule->countdown)
			continue;
		rule->countdown = rule->every;
		error = -rule->error;
	}
	return error;
}

bool faults_refuse_queue(unsigned gpu, bool sdma, unsigned aql_queues,
			 unsigned sdma_queues)
{
	for (unsigned i = 0; i < queue_rule_count; i++) {
		const struct queue_rule *rule = &queue_rules[i];
		unsigned live = sdma ? sdma_queues : aql_queues;

		if (rule->type == UNSET)
			live = aql_queues + sdma_queues;
		else if ((rule->type == QUEUE_SDMA) != sdma)
			continue;
		if ((rule->gpu == UNSET || rule->gpu == (int)gpu) &&
		    live >= rule->after)
			return true;
	}
	return false;
}
