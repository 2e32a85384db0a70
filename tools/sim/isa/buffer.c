/* Buffer descriptors, their addresses and ranges, and unformatted accesses. */
#include "buffer.h"

#include "access.h"
#include "lanes.h"

#include <string.h>

struct isa_buffer isa_read_buffer(const struct isa_wave *wave,
				  const struct isa_insn *insn)
{
	unsigned index = insn->src[ISA_SRC_BASE].index;
	const uint32_t *words = &wave->s[index];
	bool swizzled = isa_field(words[1], 31, 1);

	return (struct isa_buffer){
		.base = isa_extract(isa_pair(wave, index), 0, 48),
		.stride = isa_field(words[1], 16, 14),
		.records = words[2],
		.selects = isa_field(words[3], 0, 12),
		.number_format = isa_field(words[3], 12, 3),
		.data_format = isa_field(words[3], 15, 4),
		.interleave = swizzled ? 8 << isa_field(words[3], 21, 2) : 0,
		.add_lane = isa_field(words[3], 23, 1),
	};
}

static uint64_t position(const struct isa_buffer *buffer, uint64_t index,
			 uint32_t offset)
{
	uint64_t within;

	if (!buffer->interleave)
		return index * buffer->stride + offset;
	within = index % buffer->interleave;
	return (index - within) * buffer->stride +
	       (uint64_t)(offset & ~3U) * buffer->interleave + 4 * within +
	       offset % 4;
}

/* Set a lane's address. Return: how many bytes from there on are in range. */
static int64_t locate(struct isa_wave *wave, const struct isa_insn *insn,
		      const struct isa_buffer *buffer, size_t lane)
{
	const uint32_t *rows = isa_vgpr(wave, insn->src[ISA_SRC_ADDRESS].index);
	uint32_t scalar = (uint32_t)isa_read(wave, &insn->src[ISA_SRC_OFFSET]);
	uint32_t index = insn->has_index ? rows[lane] : 0;
	uint32_t offset = (uint32_t)insn->immediate;

	if (insn->has_offset)
		offset += rows[lane + (insn->has_index ? ISA_ROW_HIGH : 0)];
	if (buffer->add_lane)
		index += lane;
	wave->group->tmp.address[lane] =
		buffer->base + scalar + position(buffer, index, offset);
	if (insn->has_index && buffer->stride)
		return index < buffer->records ? INT64_MAX : 0;
	/* A buffer with a record for each lane is private memory, unchecked. */
	if (buffer->add_lane)
		return INT64_MAX;
	return (int64_t)buffer->records - scalar - offset;
}

void isa_access_buffer(struct isa_wave *wave, const struct isa_insn *insn,
		       const struct isa_buffer *buffer, unsigned size,
		       bool by_word)
{
	struct isa_temporaries *tmp = &wave->group->tmp;
	uint64_t whole = 0;

	if (buffer->interleave && size > 4) {
		isa_fail(wave, ISA_ILLEGAL,
			 "a swizzled buffer is accessed a word at a time");
		return;
	}
	if (!(insn->op->flags & ISA_STORE))
		memset(tmp->data, 0, (size_t)size * ISA_WAVE_LANES);
	/* A descriptor without a format is unbound: nothing is in range. */
	if (!buffer->data_format && !buffer->add_lane)
		return;
	ISA_EACH_LANE(lane, isa_exec(wave))
	{
		int64_t room = locate(wave, insn, buffer, lane);

		if (room >= size)
			whole |= 1ULL << lane;
		else if (by_word && room >= 4)
			isa_access_global(wave, tmp->address[lane],
					  (uint8_t *)tmp->data + lane * size,
					  room & ~3, insn->access);
	}
	isa_access_space(wave, insn, ISA_SPACE_GLOBAL, whole, size);
}

void isa_run_buffer(struct isa_wave *wave, const struct isa_insn *insn)
{
	struct isa_buffer buffer = isa_read_buffer(wave, insn);
	const struct isa_op *op = insn->op;

	/* In such a buffer, the field of the format extends the stride. */
	if (buffer.add_lane)
		buffer.stride |= (uint32_t)buffer.data_format << 14;
	if (op->flags & ISA_STORE)
		isa_gather_data(wave, op, insn->src[ISA_SRC_DATA].index);
	isa_access_buffer(wave, insn, &buffer, op->bytes,
			  !(op->flags & ISA_UPDATE));
	isa_deliver(wave, insn);
}
