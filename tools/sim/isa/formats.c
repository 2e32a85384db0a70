/*
 * Formatted buffer accesses, which convert up to four components between their
 * form in memory and a word, or with d16 a half, of a register each.
 */
#include "access.h"
#include "buffer.h"
#include "lanes.h"

#include <math.h>
#include <string.h>

enum number_format {
	UNORM,
	SNORM,
	USCALED,
	SSCALED,
	UINT,
	SINT,
	RESERVED,
	FLOAT,
};

enum {
	COMPONENTS = 4,
	/* What a descriptor can select for a component, besides zero. */
	SELECT_ONE = 1,
	SELECT_X = 4,
	SELECT_XYZW = 07654,
};

/* For each data format, the bits of its components, lowest first. */
static const uint8_t widths[16][COMPONENTS] = {
	[1] = { 8 },
	[2] = { 16 },
	[3] = { 8, 8 },
	[4] = { 32 },
	[5] = { 16, 16 },
	[6] = { 11, 11, 10 },
	[7] = { 10, 11, 11 },
	[8] = { 2, 10, 10, 10 },
	[9] = { 10, 10, 10, 2 },
	[10] = { 8, 8, 8, 8 },
	[11] = { 32, 32 },
	[12] = { 16, 16, 16, 16 },
	[13] = { 32, 32, 32 },
	[14] = { 32, 32, 32, 32 },
};

/* How one lane's element lies in memory and in the instruction's registers. */
struct layout {
	const uint8_t *bits;
	unsigned number, selects;
	unsigned size, stored,
		count; /* Its bytes and components; the registers'. */
	bool halves;
};

static bool is_integer(unsigned number)
{
	return number == UINT || number == SINT;
}

static bool is_signed(unsigned number)
{
	return number == SNORM || number == SSCALED || number == SINT;
}

static int64_t largest(unsigned number, unsigned bits)
{
	return (int64_t)isa_extract(UINT32_MAX, 0, bits) >> is_signed(number);
}

/* From a component's @bits in memory to an integer or an f32. */
static uint32_t widen(unsigned number, unsigned bits, uint32_t raw)
{
	int64_t value =
		is_signed(number) ? isa_sign_extend(raw, bits) : (int64_t)raw;

	if (bits == 32 || is_integer(number))
		return (uint32_t)value;
	if (number == FLOAT)
		return isa_to_f32((float)isa_from_f16(raw));
	if (number >= USCALED)
		return isa_to_f32((float)value);
	return isa_to_f32(
		fmaxf((float)value / (float)largest(number, bits), -1));
}

static uint32_t narrow(unsigned number, unsigned bits, uint32_t word)
{
	int64_t high = largest(number, bits);
	int64_t low = is_signed(number) ? -high - (number != SNORM) : 0;
	double value = isa_from_f32(word);

	if (bits == 32)
		return word;
	if (number == FLOAT)
		return isa_to_f16(value);
	if (is_integer(number))
		return isa_limit(number == SINT ? (int32_t)word : (int64_t)word,
				 low, high);
	if (number < USCALED)
		value *= (double)high;
	return isa_to_integer(rint(value), low, high);
}

static uint32_t to_half(unsigned number, uint32_t word)
{
	return is_integer(number) ? word & 0xffff
				  : isa_to_f16(isa_from_f32(word));
}

static uint32_t from_half(unsigned number, uint32_t half)
{
	return widen(is_integer(number) ? number : FLOAT, 16, half & 0xffff);
}

/* From an element in memory to the bytes of one lane's registers. */
static void unpack(const struct layout *layout, const uint8_t *element,
		   uint8_t *registers)
{
	uint32_t choices[8] = { 0 }, words[COMPONENTS] = { 0 };
	size_t step = layout->halves ? 2 : 4;

	choices[SELECT_ONE] = is_integer(layout->number) ? 1 : isa_to_f32(1);
	memcpy(words, element, layout->size);
	for (unsigned i = 0, at = 0; i < layout->stored;
	     at += layout->bits[i++])
		choices[SELECT_X + i] = widen(
			layout->number, layout->bits[i],
			isa_extract(words[at / 32], at % 32, layout->bits[i]));
	for (unsigned i = 0; i < layout->count; i++) {
		uint32_t word = choices[isa_field(layout->selects, 3 * i, 3)];

		if (layout->halves)
			word = to_half(layout->number, word);
		memcpy(registers + i * step, &word, step);
	}
}

static void pack(const struct layout *layout, const uint8_t *registers,
		 uint8_t *element)
{
	uint32_t words[COMPONENTS] = { 0 };
	size_t step = layout->halves ? 2 : 4;

	for (unsigned i = 0, at = 0; i < layout->stored;
	     at += layout->bits[i++]) {
		uint32_t word = 0;

		memcpy(&word, registers + i * step, step);
		if (layout->halves)
			word = from_half(layout->number, word);
		word = narrow(layout->number, layout->bits[i], word);
		words[at / 32] |= isa_extract(word, 0, layout->bits[i])
				  << at % 32;
	}
	memcpy(element, words, layout->size);
}

static struct layout layout_of(const struct isa_op *op,
			       const struct isa_buffer *buffer)
{
	struct layout layout = {
		.bits = widths[buffer->data_format],
		.number = buffer->number_format,
		.selects = buffer->selects,
		.halves = op->flags & (ISA_LOW_HALF | ISA_HIGH_HALF),
	};
	unsigned bits = 0;

	while (layout.stored < COMPONENTS && layout.bits[layout.stored])
		bits += layout.bits[layout.stored++];
	layout.size = bits / 8;
	layout.count = op->bytes / (layout.halves ? 2 : 4);
	return layout;
}

/* Return: why the access cannot be made, or NULL. */
static const char *check_layout(const struct layout *layout, bool store)
{
	uint32_t used = (1U << 3 * layout->stored) - 1;

	if (layout->number == RESERVED ||
	    (layout->number == FLOAT && layout->bits[0] % 16))
		return "unsupported number format";
	if (store && (layout->count < layout->stored ||
		      ((layout->selects ^ SELECT_XYZW) & used)))
		return "a formatted store must give every component, in order";
	return NULL;
}

/* Convert each lane's data in the temporaries, from @from bytes to @to. */
static void convert(struct isa_wave *wave, const struct layout *layout,
		    void (*one)(const struct layout *, const uint8_t *,
				uint8_t *),
		    size_t from, size_t to)
{
	struct isa_temporaries *tmp = &wave->group->tmp;

	memcpy(tmp->result, tmp->data, sizeof(tmp->data));
	memset(tmp->data, 0, sizeof(tmp->data));
	ISA_EACH_LANE(lane, isa_exec(wave))
	one(layout, (uint8_t *)tmp->result + lane * from,
	    (uint8_t *)tmp->data + lane * to);
}

static void run_formatted(struct isa_wave *wave, const struct isa_insn *insn)
{
	struct isa_buffer buffer = isa_read_buffer(wave, insn);
	/* Three halves take up two whole registers. */
	struct isa_op padded = *insn->op;
	bool store = padded.flags & ISA_STORE;
	struct layout layout;
	const char *error;

	if (padded.encoding == ISA_MTBUF && buffer.data_format) {
		buffer.data_format = isa_field(insn->words[0], 19, 4);
		buffer.number_format = isa_field(insn->words[0], 23, 3);
		buffer.selects = SELECT_XYZW;
	}
	layout = layout_of(&padded, &buffer);
	error = check_layout(&layout, store);
	if (error) {
		isa_fail(wave, ISA_ILLEGAL, "%s", error);
		return;
	}
	if (padded.bytes > 2) {
		padded.bytes = (padded.bytes + 3) & ~3;
		padded.flags &= ~ISA_LOW_HALF;
	}
	if (store) {
		isa_gather_data(wave, &padded, insn->src[ISA_SRC_DATA].index);
		convert(wave, &layout, pack, padded.bytes, layout.size);
	}
	if (layout.size)
		isa_access_buffer(wave, insn, &buffer, layout.size, false);
	if (store)
		return;
	convert(wave, &layout, unpack, layout.size, padded.bytes);
	if (insn->to_lds)
		isa_deliver(wave, insn);
	else
		isa_scatter_data(wave, &padded, insn->dst.index,
				 isa_exec(wave));
}

#define ONE(format, opcode, name, size, options)                 \
	ISA_ENTRY(format, opcode, name, NO, NO, NO, NO, options, \
		  .bytes = (size), .run = run_formatted)
#define FOUR(format, opcode, stem, size, options)                            \
	ONE(format, opcode, stem "_x", size, options),                       \
		ONE(format, (opcode) + 1, stem "_xy", 2 * (size), options),  \
		ONE(format, (opcode) + 2, stem "_xyz", 3 * (size), options), \
		ONE(format, (opcode) + 3, stem "_xyzw", 4 * (size), options)
#define SIXTEEN(format, stem)                                        \
	FOUR(format, 0, stem "_load_format", 4, ISA_LOAD),           \
		FOUR(format, 4, stem "_store_format", 4, ISA_STORE), \
		FOUR(format, 8, stem "_load_format_d16", 2,          \
		     ISA_LOAD | ISA_LOW_HALF),                       \
		FOUR(format, 12, stem "_store_format_d16", 2,        \
		     ISA_STORE | ISA_LOW_HALF)

static const struct isa_op ops[] = {
	SIXTEEN(MUBUF, "buffer"),
	SIXTEEN(MTBUF, "tbuffer"),
	ONE(MUBUF, 38, "buffer_load_format_d16_hi_x", 2,
	    ISA_LOAD | ISA_HIGH_HALF),
	ONE(MUBUF, 39, "buffer_store_format_d16_hi_x", 2,
	    ISA_STORE | ISA_HIGH_HALF),
};

const struct isa_table isa_format_table = { ops, ISA_COUNT(ops) };
