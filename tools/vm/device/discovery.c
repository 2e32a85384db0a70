/*
 * The IP discovery table, from which amdgpu learns a package's blocks and where
 * their registers are: discovery.h and amdgpu_discovery.c in Linux.
 */
#include "package.h"

#include <stddef.h>
#include <string.h>

#define BINARY_SIGNATURE 0x28211407
#define IP_TABLE_SIGNATURE 0x53445049
#define GC_TABLE_SIGNATURE 0x4347
#define HARVEST_TABLE_SIGNATURE 0x56524148
#define MAX_BASES 10

enum table {
	IP_TABLE,
	GC_TABLE,
	HARVEST_TABLE,
	TABLES = 6
};

struct binary_header {
	uint32_t signature;
	uint16_t major, minor;
	uint16_t checksum; /* Of all that follows it. */
	uint16_t size;
	struct table_info {
		uint16_t offset, checksum, size, padding;
	} tables[TABLES];
};

struct ip_table {
	uint32_t signature;
	uint16_t version, size;
	uint32_t id;
	uint16_t die_count;
	struct {
		uint16_t id, offset;
	} dies[16];
	uint16_t padding;
	struct {
		uint16_t id, ip_count;
	} die;
	/* Each block follows, with only as many bases as it counts. */
};

struct ip {
	uint16_t hardware_id;
	uint8_t instance, base_count;
	uint8_t major, minor, revision, sub_revision;
	uint32_t bases[MAX_BASES];
};

struct gc_table {
	uint32_t signature;
	uint16_t major, minor;
	uint32_t size;
	uint32_t shader_engines, cus_per_array, arrays_per_engine;
	uint32_t render_backends_per_engine, l2_channels, gprs;
	uint32_t gs_threads, gs_table_depth, gs_primitive_depth;
	uint32_t parameter_cache_depth, double_offchip_lds;
	uint32_t wave_size, waves_per_simd, scratch_slots_per_cu, lds_kib;
	uint32_t scan_converters_per_engine, packers_per_scan_converter;
	uint32_t l1s_per_array, l1_kib, sdp_interfaces, cus_per_sqc;
	uint32_t instruction_cache_kib, scalar_cache_kib, l2_kib;
};

struct harvest_table {
	uint32_t signature, version;
	uint32_t blocks[32];
};

enum repeat {
	ONCE,
	EACH_XCC,
	EACH_SDMA_ENGINE,
	EACH_IO_DIE
};

/*
 * The driver wants the security processor, the power controller and the video
 * engines listed, although it is told not to start them.
 */
/* clang-format off */
static const struct block {
	enum repeat repeat;
	uint32_t stride; /* Of the first two bases. */
	struct ip ip;
} blocks[] = {
	{ EACH_XCC, DIE_STRIDE, /* GC */
	  { 11, 0, 3, 9, 4, 3, 0, { GC_BASE0, GC_BASE1, 0x2402c00 } } },
	{ EACH_SDMA_ENGINE, SDMA_STRIDE, /* SDMA */
	  { 42, 0, 2, 4, 4, 2, 0, { SDMA_BASE, SDMA_BASE + 0x800 } } },
	{ EACH_IO_DIE, DIE_STRIDE, /* MMHUB */
	  { 34, 0, 2, 1, 8, 0, 0, { MMHUB_BASE, 0x2408800 } } },
	{ EACH_IO_DIE, 0, /* NBIF */
	  { 108, 0, 10, 7, 9, 0, 1,
	    { 0, NBIO_BASE1, NBIO_BASE2, 0x10400, 0x241b000, 0x4040000,
	      0x5000000, 0x6000000, 0x7000000, 0x8000000 } } },
	{ EACH_IO_DIE, 0x4000, /* VCN */
	  { 12, 0, 3, 4, 0, 3, 0, { VCN_BASE, VCN_BASE + 0x600, 0x2403000 } } },
	{ EACH_IO_DIE, 0, /* UMC */
	  { 150, 0, 2, 12, 0, 0, 0, { UMC_BASE, 0x54000 } } },
	{ EACH_IO_DIE, 0, /* MP0, the security processor */
	  { 255, 0, 5, 13, 0, 6, 0,
	    { MP_BASE, 0xdc0000, 0xe00000, 0xe40000, 0x243fc00 } } },
	{ EACH_IO_DIE, 0, /* MP1, the power controller */
	  { 1, 0, 5, 13, 0, 6, 0,
	    { MP_BASE, 0xdc0000, 0xe00000, 0xe40000, 0x243fc00 } } },
	{ ONCE, 0, /* ATHUB */
	  { 35, 0, 2, 1, 8, 0, 0, { ATHUB_BASE, 0x2408c00 } } },
	{ ONCE, 0, /* OSSSYS */
	  { 40, 0, 2, 4, 4, 2, 0, { OSSSYS_BASE, 0x240a000 } } },
	{ ONCE, 0, /* HDP */
	  { 41, 0, 2, 4, 4, 2, 0, { HDP_BASE, 0x240a400 } } },
	{ ONCE, 0, /* SMUIO */
	  { 4, 0, 3, 13, 0, 3, 0, { SMUIO_BASE0, SMUIO_BASE1, 0x2401000 } } },
	{ ONCE, 0, /* DF */
	  { 46, 0, 2, 4, 6, 2, 0, { DF_BASE, 0x240b800 } } },
	{ ONCE, 0, /* THM */
	  { 3, 0, 2, 13, 0, 6, 0, { THM_BASE, 0x2400c00 } } },
};
/* clang-format on */

static const struct gc_table gc_table = {
	.signature = GC_TABLE_SIGNATURE,
	.major = 2,
	.minor = 1,
	.size = sizeof(struct gc_table),
	.shader_engines = SHADER_ENGINES_PER_XCC,
	.cus_per_array = CUS_PER_SHADER_ENGINE,
	.arrays_per_engine = 1,
	.render_backends_per_engine = 1,
	.l2_channels = 16,
	.gprs = 512,
	.wave_size = 64,
	.waves_per_simd = 8,
	.scratch_slots_per_cu = 32,
	.lds_kib = 64,
	.scan_converters_per_engine = 1,
	.packers_per_scan_converter = 1,
	.l1s_per_array = CUS_PER_SHADER_ENGINE,
	.l1_kib = 32,
	.sdp_interfaces = 16,
	.cus_per_sqc = 2,
	.instruction_cache_kib = 64,
	.scalar_cache_kib = 16,
	.l2_kib = 4096,
};

struct writer {
	uint8_t *start;
	uint16_t size;
	struct binary_header header;
};

static void append(struct writer *writer, const void *bytes, size_t size)
{
	memcpy(writer->start + writer->size, bytes, size);
	writer->size += size;
}

static uint16_t checksum_from(const struct writer *writer, size_t at)
{
	uint16_t sum = 0;

	while (at < writer->size)
		sum += writer->start[at++];
	return sum;
}

static void end_table(struct writer *writer, enum table table, uint16_t start)
{
	writer->header.tables[table] =
		(struct table_info){ start, checksum_from(writer, start),
				     writer->size - start, 0 };
}

static void add_table(struct writer *writer, enum table table,
		      const void *bytes, size_t size)
{
	append(writer, bytes, size);
	end_table(writer, table, writer->size - size);
}

static void add_ip_table(struct writer *writer, unsigned xccs)
{
	unsigned engines = xccs * SDMA_ENGINES_PER_XCC;
	const uint8_t instances[] = {
		[ONCE] = 1,
		[EACH_XCC] = xccs,
		[EACH_SDMA_ENGINE] = engines,
		[EACH_IO_DIE] = engines / SDMA_ENGINES_PER_DIE,
	};
	uint16_t start = writer->size;
	struct ip_table table = {
		.signature = IP_TABLE_SIGNATURE,
		.version = 3,
		.die_count = 1,
		.dies[0].offset = start + offsetof(struct ip_table, die),
	};

	writer->size += sizeof(table);
	for (size_t i = 0; i < COUNT_OF(blocks); i++) {
		struct ip ip = blocks[i].ip;

		for (; ip.instance < instances[blocks[i].repeat];
		     ip.instance++) {
			append(writer, &ip,
			       offsetof(struct ip, bases) +
				       sizeof(ip.bases[0]) * ip.base_count);
			ip.bases[0] += blocks[i].stride;
			ip.bases[1] += blocks[i].stride;
			table.die.ip_count++;
		}
	}
	table.size = writer->size - start;
	memcpy(writer->start + start, &table, sizeof(table));
	end_table(writer, IP_TABLE, start);
}

void device_discovery(const struct device_options *options,
		      uint8_t table[DEVICE_DISCOVERY_SIZE])
{
	const struct harvest_table harvest = {
		.signature = HARVEST_TABLE_SIGNATURE
	};
	struct writer writer = {
		.start = table,
		.size = sizeof(writer.header),
		.header = { .signature = BINARY_SIGNATURE, .major = 1 },
	};

	add_ip_table(&writer, board_package_xccs(options->board));
	add_table(&writer, GC_TABLE, &gc_table, sizeof(gc_table));
	add_table(&writer, HARVEST_TABLE, &harvest, sizeof(harvest));
	writer.header.size = writer.size;
	memcpy(table, &writer.header, sizeof(writer.header));
	writer.header.checksum =
		checksum_from(&writer, offsetof(struct binary_header, size));
	memcpy(table, &writer.header, sizeof(writer.header));
}
