/*
 * Strict mode's check of s_waitcnt. Loads take effect at once here, but the
 * hardware does not wait for them: a register is undefined until a counter
 * has shown that its load is back.
 */
#include "wave.h"

#include <string.h>

/* The counters saturate, and the wave then stalls until one result is back. */
#define MAX_VMCNT (ISA_VECTOR_LOADS - 1)
#define MAX_LGKMCNT 15

void isa_loads_reset(struct isa_scoreboard *loads)
{
	memcpy(loads->retired, loads->issued, sizeof(loads->retired));
}

static void retire(struct isa_scoreboard *loads, unsigned queue, uint64_t left)
{
	if (loads->issued[queue] - loads->retired[queue] > left)
		loads->retired[queue] = loads->issued[queue] - left;
}

void isa_run_waitcnt(struct isa_wave *wave, const struct isa_insn *insn)
{
	uint32_t word = insn->words[0];
	unsigned vmcnt = isa_field(word, 0, 4) | isa_field(word, 14, 2) << 4;
	unsigned lgkmcnt = isa_field(word, 8, 4);

	retire(&wave->loads, ISA_QUEUE_VECTOR, vmcnt);
	retire(&wave->loads, ISA_QUEUE_LDS, lgkmcnt);
	if (!lgkmcnt)
		retire(&wave->loads, ISA_QUEUE_SCALAR, 0);
}

/* A bit for each queue that counts @insn. */
static unsigned queues_of(const struct isa_insn *insn)
{
	switch (insn->op->encoding) {
	case ISA_SMEM:
		return 1 << ISA_QUEUE_SCALAR;
	case ISA_DS:
		return 1 << ISA_QUEUE_LDS;
	case ISA_VMEM:
	case ISA_MUBUF:
	case ISA_MTBUF:
		return 1 << ISA_QUEUE_VECTOR |
		       (insn->segment == ISA_SEGMENT_FLAT) << ISA_QUEUE_LDS;
	default:
		return 0;
	}
}

/* Loads of the queues in @ordered land before this access does. */
static bool check_operand(struct isa_wave *wave,
			  const struct isa_operand *operand, unsigned ordered)
{
	const struct isa_scoreboard *loads = &wave->loads;
	bool scalar = operand->kind == ISA_SGPR;
	unsigned end = operand->index + operand->words;

	if (!scalar && operand->kind != ISA_VGPR)
		return true;
	for (unsigned i = operand->index; i < end; i++) {
		unsigned pending = 0;

		if (scalar)
			pending = (loads->sgpr[i] >
				   loads->retired[ISA_QUEUE_SCALAR])
				  << ISA_QUEUE_SCALAR;
		for (unsigned q = 0; !scalar && q < ISA_QUEUE_SCALAR; q++)
			pending |= (loads->vgpr[i][q] > loads->retired[q]) << q;
		pending &= ~ordered;
		if (!pending)
			continue;
		isa_fail(
			wave, ISA_HAZARD,
			"missing s_waitcnt %s: the load of %c%u may be outstanding",
			pending & 1 << ISA_QUEUE_VECTOR ? "vmcnt" : "lgkmcnt",
			scalar ? 's' : "va"[i / ISA_AGPR], i % ISA_AGPR);
		return false;
	}
	return true;
}

bool isa_loads_check(struct isa_wave *wave, const struct isa_insn *insn)
{
	const struct isa_scoreboard *loads = &wave->loads;

	if (!memcmp(loads->issued, loads->retired, sizeof(loads->issued)))
		return true;
	for (unsigned i = 0; i < ISA_SOURCES; i++)
		if (!check_operand(wave, &insn->src[i], 0))
			return false;
	return check_operand(wave, &insn->mask_dst, 0) &&
	       check_operand(wave, &insn->dst,
			     queues_of(insn) & ~(1U << ISA_QUEUE_SCALAR));
}

void isa_loads_record(struct isa_wave *wave, const struct isa_insn *insn)
{
	struct isa_scoreboard *loads = &wave->loads;
	unsigned counted = queues_of(insn), filling = counted;
	unsigned end = insn->dst.index + insn->dst.words;

	if (!counted)
		return;
	if (insn->op->encoding == ISA_VMEM && insn->segment == ISA_SEGMENT_FLAT)
		filling = wave->flat_queues;
	for (unsigned q = 0; q < ISA_QUEUES; q++) {
		loads->issued[q] += counted >> q & 1;
		if (!(filling >> q & 1))
			continue;
		for (unsigned i = insn->dst.index; i < end; i++)
			*(q == ISA_QUEUE_SCALAR ? &loads->sgpr[i]
						: &loads->vgpr[i][q]) =
				loads->issued[q];
	}
	retire(loads, ISA_QUEUE_VECTOR, MAX_VMCNT);
	retire(loads, ISA_QUEUE_LDS, MAX_LGKMCNT);
}

void isa_loads_record_lds(struct isa_wave *wave, uint32_t base, uint64_t lanes)
{
	struct isa_scoreboard *loads = &wave->loads;
	uint64_t number = loads->issued[ISA_QUEUE_VECTOR] + 1;

	loads->last_to_lds = number;
	loads->to_lds[number % ISA_VECTOR_LOADS] = (struct isa_lds_load){
		.number = number,
		.lanes = lanes,
		.base = base,
	};
}

static bool check_lds_load(struct isa_wave *wave,
			   const struct isa_lds_load *load, uint64_t lanes,
			   unsigned size)
{
	ISA_EACH_LANE(lane, lanes)
	{
		uint32_t address = (uint32_t)wave->group->tmp.address[lane];

		for (unsigned i = 0; i < size; i += 4) {
			uint32_t filler = (address + i - load->base) / 4;

			if (filler >= ISA_WAVE_LANES ||
			    !(load->lanes >> filler & 1))
				continue;
			isa_fail(
				wave, ISA_HAZARD,
				"missing s_waitcnt vmcnt: the load to LDS address %#x may be outstanding",
				address + i);
			return false;
		}
	}
	return true;
}

bool isa_loads_check_lds(struct isa_wave *wave, uint64_t lanes, unsigned size)
{
	const struct isa_group *group = wave->group;

	for (unsigned i = 0; i < group->wave_count; i++) {
		const struct isa_scoreboard *loads = &group->waves[i]->loads;

		/* A wave ends only when its loads are back. */
		if (group->waves[i]->state == ISA_WAVE_ENDED)
			continue;
		for (uint64_t n = loads->retired[ISA_QUEUE_VECTOR] + 1;
		     n <= loads->last_to_lds; n++) {
			const struct isa_lds_load *load =
				&loads->to_lds[n % ISA_VECTOR_LOADS];

			if (load->number == n &&
			    !check_lds_load(wave, load, lanes, size))
				return false;
		}
	}
	return true;
}
