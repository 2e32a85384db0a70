/* Moving values between lanes: DPP, lane reads and writes, and DS permutes. */
#include "lanes.h"

#include <string.h>

enum dpp_control {
	LAST_QUAD_PERM = 0xff,
	ROW_SHL = 0x100,
	ROW_SHR = 0x110,
	ROW_ROR = 0x120,
	WAVE_SHL = 0x130,
	WAVE_ROL = 0x134,
	WAVE_SHR = 0x138,
	WAVE_ROR = 0x13c,
	ROW_MIRROR = 0x140,
	ROW_HALF_MIRROR = 0x141,
	ROW_BCAST15 = 0x142,
	ROW_BCAST31 = 0x143,
	ROW_NEWBCAST = 0x150,
};

enum swizzle_pattern {
	SWIZZLE_RIGHT = 0x400,
	SWIZZLE_QUADS = 0x8000,
	SWIZZLE_ROTATE = 0xc000,
	SWIZZLE_FFT = 0xe000,
};

enum {
	NO_LANE = -1,
	NO_PATTERN = -2,
};

static int quad_source(unsigned pattern, int lane)
{
	return (lane & ~3) | (int)isa_field(pattern, 2 * (lane & 3), 2);
}

static int dpp_source(unsigned control, int lane)
{
	int row = lane & ~15, column = lane & 15, count = (int)control & 15;

	if (control <= LAST_QUAD_PERM)
		return quad_source(control, lane);
	switch (count || control == ROW_NEWBCAST ? control & ~15U : 0) {
	case ROW_SHL:
		return column + count < 16 ? lane + count : NO_LANE;
	case ROW_SHR:
		return column >= count ? lane - count : NO_LANE;
	case ROW_ROR:
		return row | ((column - count) & 15);
	case ROW_NEWBCAST:
		return row | count;
	}
	switch (control) {
	case WAVE_SHL:
		return lane < 63 ? lane + 1 : NO_LANE;
	case WAVE_ROL:
		return (lane + 1) & 63;
	case WAVE_SHR:
		return lane ? lane - 1 : NO_LANE;
	case WAVE_ROR:
		return (lane - 1) & 63;
	case ROW_MIRROR:
		return lane ^ 15;
	case ROW_HALF_MIRROR:
		return lane ^ 7;
	case ROW_BCAST15:
		return row ? row - 1 : NO_LANE;
	case ROW_BCAST31:
		return lane >= 32 ? 31 : NO_LANE;
	default:
		return NO_PATTERN;
	}
}

bool isa_dpp_valid(unsigned control)
{
	return dpp_source(control, 0) != NO_PATTERN;
}

uint64_t isa_dpp_shuffle(const struct isa_dpp *dpp, uint64_t exec,
			 const uint32_t *in, uint32_t *out, unsigned words)
{
	uint64_t written = 0;

	ISA_EACH_LANE(lane, exec)
	{
		int from = dpp_source(dpp->control, (int)lane);
		bool valid = from >= 0 && (exec >> from & 1);

		if (!(dpp->rows >> lane / 16 & 1) ||
		    !(dpp->banks >> lane / 4 % 4 & 1) ||
		    (!valid && !dpp->zero_invalid))
			continue;
		written |= 1ULL << lane;
		for (size_t w = 0; w < words; w++)
			out[w * ISA_WAVE_LANES + lane] =
				valid ? in[w * ISA_WAVE_LANES + from] : 0;
	}
	return written;
}

static uint32_t lane_value(struct isa_wave *wave,
			   const struct isa_operand *operand, unsigned lane)
{
	if (operand->kind == ISA_VGPR)
		return isa_vgpr(wave, operand->index)[lane % ISA_WAVE_LANES];
	return (uint32_t)isa_read(wave, operand);
}

static void read_first_lane(struct isa_wave *wave, const struct isa_insn *insn)
{
	unsigned lane = isa_max(isa_lowest_one(isa_exec(wave)), 0);

	isa_write(wave, &insn->dst, lane_value(wave, &insn->src[0], lane));
}

static void read_lane(struct isa_wave *wave, const struct isa_insn *insn)
{
	unsigned lane = lane_value(wave, &insn->src[1], 0);

	isa_write(wave, &insn->dst, lane_value(wave, &insn->src[0], lane));
}

static void write_lane(struct isa_wave *wave, const struct isa_insn *insn)
{
	unsigned lane = lane_value(wave, &insn->src[1], 0) % ISA_WAVE_LANES;

	isa_vgpr(wave, insn->dst.index)[lane] =
		lane_value(wave, &insn->src[0], 0);
}

static void swap(struct isa_wave *wave, const struct isa_insn *insn)
{
	uint32_t *a = isa_vgpr(wave, insn->dst.index);
	uint32_t *b = isa_vgpr(wave, insn->src[0].index);

	if (insn->src[0].kind != ISA_VGPR) {
		isa_fail(wave, ISA_ILLEGAL, "only vector registers swap");
		return;
	}
	ISA_EACH_LANE(lane, isa_exec(wave))
	{
		uint32_t kept = a[lane];

		a[lane] = b[lane];
		b[lane] = kept;
	}
}

/* The lane that @lane reads. Every pattern stays within a half of the wave. */
static unsigned swizzle_source(uint32_t pattern, unsigned lane)
{
	unsigned mask = isa_field(pattern, 0, 5), from;
	unsigned second = isa_field(pattern, 5, 5);

	if (pattern >= SWIZZLE_FFT)
		from = (lane & mask) | (unsigned)(isa_reverse(lane) >> 59) >>
					       __builtin_popcount(mask);
	else if (pattern >= SWIZZLE_ROTATE)
		from = (lane & mask) |
		       ((pattern & SWIZZLE_RIGHT ? lane - second
						 : lane + second) &
			~mask);
	else if (pattern >= SWIZZLE_QUADS)
		from = (unsigned)quad_source(pattern, (int)lane);
	else
		from = ((lane & mask) | second) ^ isa_field(pattern, 10, 5);
	return (lane & 32) | (from & 31);
}

static void swizzle(struct isa_wave *wave, const struct isa_insn *insn)
{
	const uint32_t *in = isa_vgpr(wave, insn->src[ISA_SRC_ADDRESS].index);
	uint32_t *out = wave->group->tmp.result;
	uint64_t exec = isa_exec(wave);

	ISA_EACH_LANE(lane, exec)
	{
		unsigned from = swizzle_source((uint32_t)insn->immediate, lane);

		out[lane] = exec >> from & 1 ? in[from] : 0;
	}
	isa_merge(isa_vgpr(wave, insn->dst.index), out, 1, exec);
}

static void push_lanes(struct isa_wave *wave, const struct isa_insn *insn)
{
	const uint32_t *address =
		isa_vgpr(wave, insn->src[ISA_SRC_ADDRESS].index);
	const uint32_t *in = isa_vgpr(wave, insn->src[ISA_SRC_DATA].index);
	uint32_t *out = wave->group->tmp.result;
	uint64_t exec = isa_exec(wave);

	memset(out, 0, ISA_WAVE_LANES * sizeof(*out));
	ISA_EACH_LANE(lane, exec)
	out[(address[lane] + (uint32_t)insn->immediate) / 4 % ISA_WAVE_LANES] =
		in[lane];
	isa_merge(isa_vgpr(wave, insn->dst.index), out, 1, exec);
}

ISA_LANE_LOOP static void pull(uint32_t *restrict out, const uint32_t *in,
			       const uint32_t *address, uint32_t offset)
{
	for (size_t lane = 0; lane < ISA_WAVE_LANES; lane++)
		out[lane] = in[(address[lane] + offset) / 4 % ISA_WAVE_LANES];
}

static void pull_lanes(struct isa_wave *wave, const struct isa_insn *insn)
{
	struct isa_temporaries *tmp = &wave->group->tmp;
	const uint32_t *in = isa_vgpr(wave, insn->src[ISA_SRC_DATA].index);
	uint64_t exec = isa_exec(wave);

	if (exec != ISA_ALL_LANES) {
		/* An inactive lane offers zero. */
		memset(tmp->shuffled, 0, ISA_WAVE_LANES * sizeof(*in));
		isa_merge(tmp->shuffled, in, 1, exec);
		in = tmp->shuffled;
	}
	pull(tmp->result, in, isa_vgpr(wave, insn->src[ISA_SRC_ADDRESS].index),
	     (uint32_t)insn->immediate);
	isa_merge(isa_vgpr(wave, insn->dst.index), tmp->result, 1, exec);
}

static const struct isa_op ops[] = {
	ISA_ENTRY(VOP1, 2, "v_readfirstlane_b32", U32, U32, NO, NO,
		  ISA_SCALAR_DST, .run = read_first_lane),
	ISA_ENTRY(VOP1, 81, "v_swap_b32", U32, U32, NO, NO, 0, .run = swap),
	ISA_ENTRY(VOP3, 649, "v_readlane_b32", U32, U32, U32, NO,
		  ISA_SCALAR_DST, .run = read_lane),
	ISA_ENTRY(VOP3, 650, "v_writelane_b32", U32, U32, U32, NO, 0,
		  .run = write_lane),
	ISA_ENTRY(DS, 61, "ds_swizzle_b32", NO, NO, NO, NO, ISA_LOAD,
		  .bytes = 4, .run = swizzle),
	ISA_ENTRY(DS, 62, "ds_permute_b32", NO, NO, NO, NO,
		  ISA_LOAD | ISA_STORE, .bytes = 4, .run = push_lanes),
	ISA_ENTRY(DS, 63, "ds_bpermute_b32", NO, NO, NO, NO,
		  ISA_LOAD | ISA_STORE, .bytes = 4, .run = pull_lanes),
};

const struct isa_table isa_crosslane_table = { ops, ISA_COUNT(ops) };
