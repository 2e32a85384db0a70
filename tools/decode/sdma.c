/* SDMA 4.4.2 packets. Layouts: SDMA_PKT_* in the Linux amdgpu headers. */
#include "decode/packet.h"

#include "common/text.h"

#define OP_NOP 0
#define OP_COPY 1
#define OP_WRITE 2
#define OP_INDIRECT 4
#define OP_FENCE 5
#define OP_TRAP 6
#define OP_POLL 8
#define OP_ATOMIC 10
#define OP_FILL 11
#define OP_TIMESTAMP 13

#define OPCODE(op, sub_op) ((op) | (sub_op) << 8)
#define OP_MASK 0xff
#define OPCODE_MASK 0xffff
#define BROADCAST (1u << 27)
#define POLL_MEMORY (1u << 31)
#define POLL_FOR_EVER 0xfff
#define ATOMIC_ADD64 47

static uint32_t bits(uint32_t word, unsigned int first, unsigned int count)
{
	return word >> first & ((1u << count) - 1);
}

static void decode_pair(struct packet *packet, const char *first,
			const char *second)
{
	uint64_t bytes = bits(packet->words[1], 0, 30) + 1;

	packet_number(packet, "bytes", bytes);
	packet_address(packet, first, packet_u64(packet, 3), bytes);
	packet_address(packet, second, packet_u64(packet, 5), bytes);
}

static void decode_copy(struct packet *packet)
{
	decode_pair(packet, "src", "dst");
}

static void decode_broadcast(struct packet *packet)
{
	decode_copy(packet);
	packet_address(packet, "dst2", packet_u64(packet, 7),
		       packet->fields[0].value);
}

static void decode_swap(struct packet *packet)
{
	decode_pair(packet, "a", "b");
}

/* Either side of a window: base, origin and pitches, counted in elements. */
static void decode_side(struct packet *packet, size_t first,
			const char *const names[4])
{
	const uint32_t *words = packet->words + first;

	packet_address(packet, names[0], packet_u64(packet, first), 0);
	packet_text(packet, names[1], "%u,%u,%u", bits(words[2], 0, 14),
		    bits(words[2], 16, 14), bits(words[3], 0, 11));
	packet_number(packet, names[2], bits(words[3], 13, 19) + 1);
	packet_number(packet, names[3], bits(words[4], 0, 28) + 1);
}

static void decode_window(struct packet *packet)
{
	static const char *const src[] = { "src", "src_origin", "src_pitch",
					   "src_slice" };
	static const char *const dst[] = { "dst", "dst_origin", "dst_pitch",
					   "dst_slice" };
	const uint32_t *words = packet->words;

	packet_number(packet, "element", 1u << bits(words[0], 29, 3));
	packet_text(packet, "box", "%ux%ux%u", bits(words[11], 0, 14) + 1,
		    bits(words[11], 16, 14) + 1, bits(words[12], 0, 11) + 1);
	decode_side(packet, 1, src);
	decode_side(packet, 6, dst);
}

static void decode_write(struct packet *packet)
{
	uint64_t bytes = 4 * (packet->count - 4);

	packet_number(packet, "bytes", bytes);
	packet_address(packet, "dst", packet_u64(packet, 1), bytes);
}

static void decode_indirect(struct packet *packet)
{
	uint32_t dwords = bits(packet->words[3], 0, 20);

	packet_number(packet, "dwords", dwords);
	packet_address(packet, "commands", packet_u64(packet, 1), 4 * dwords);
}

static void decode_fence(struct packet *packet)
{
	packet_number(packet, "value", packet->words[3]);
	packet_address(packet, "address", packet_u64(packet, 1), 4);
	packet->completion = packet_u64(packet, 1);
}

static void decode_trap(struct packet *packet)
{
	packet_number(packet, "event", bits(packet->words[1], 0, 28));
}

static void decode_atomic(struct packet *packet)
{
	uint32_t operation = bits(packet->words[0], 25, 7);

	if (operation == ATOMIC_ADD64) {
		packet_text(packet, "add", "%lld",
			    (long long)packet_u64(packet, 3));
	} else {
		packet_number(packet, "operation", operation);
		packet_hex(packet, "operand", packet_u64(packet, 3));
	}
	packet_address(packet, "address", packet_u64(packet, 1), 8);
	packet->completion = packet_u64(packet, 1);
}

/* The count is the bytes less one element. */
static void decode_fill(struct packet *packet)
{
	uint64_t element = 1u << bits(packet->words[0], 30, 2);
	uint64_t bytes = (bits(packet->words[4], 0, 30) | (element - 1)) + 1;

	packet_number(packet, "bytes", bytes);
	packet_number(packet, "element", element);
	packet_hex(packet, "pattern", packet->words[3]);
	packet_address(packet, "dst", packet_u64(packet, 1), bytes);
}

static void decode_timestamp(struct packet *packet)
{
	packet_address(packet, "dst", packet_u64(packet, 1), 8);
}

static void decode_poll(const struct dump *dump, struct packet *packet)
{
	static const unsigned int functions[8] = {
		[1] = BELOW,	     [2] = BELOW | EQUAL, [3] = EQUAL,
		[4] = BELOW | ABOVE, [5] = EQUAL | ABOVE, [6] = ABOVE,
	};
	const uint32_t *words = packet->words;
	unsigned int outcomes = functions[bits(words[0], 28, 3)];

	if (bits(words[5], 16, 12) != POLL_FOR_EVER)
		packet_number(packet, "retries", bits(words[5], 16, 12));
	if (outcomes)
		packet_wait(dump, packet,
			    (struct wait){ packet_u64(packet, 1), false,
					   outcomes, words[3], words[4] });
}

/* The first row whose bits match is taken. */
static const struct format {
	uint32_t mask, match;
	const char *name;
	size_t words;
	void (*decode)(struct packet *packet);
} formats[] = {
	{ OP_MASK, OP_NOP, "NOP", 1, NULL },
	{ OPCODE_MASK | BROADCAST, OP_COPY, "COPY", 7, decode_copy },
	{ OPCODE_MASK, OP_COPY, "BROADCAST", 9, decode_broadcast },
	{ OPCODE_MASK, OPCODE(OP_COPY, 4), "SUB_WINDOW", 13, decode_window },
	{ OPCODE_MASK, OPCODE(OP_COPY, 9), "SWAP", 7, decode_swap },
	{ OPCODE_MASK, OP_WRITE, "WRITE", 4, decode_write },
	{ OP_MASK, OP_INDIRECT, "INDIRECT", 6, decode_indirect },
	{ OP_MASK, OP_FENCE, "FENCE", 4, decode_fence },
	{ OP_MASK, OP_TRAP, "TRAP", 2, decode_trap },
	{ OPCODE_MASK | POLL_MEMORY, OP_POLL | POLL_MEMORY, "POLL", 6, NULL },
	{ UINT32_MAX, OP_POLL, "HDP_FLUSH", 6, NULL },
	{ OPCODE_MASK, OP_POLL, "POLL_REGISTER", 6, NULL },
	{ OP_MASK, OP_ATOMIC, "ATOMIC", 8, decode_atomic },
	{ OPCODE_MASK, OP_FILL, "FILL", 5, decode_fill },
	{ OP_MASK, OP_TIMESTAMP, "TIMESTAMP", 3, decode_timestamp },
};

/* Padding reads as one NOP, however many zeros it has. */
static size_t length_of(const struct format *format,
			const struct packet *packet)
{
	size_t length = format->words;

	if (!packet->words[0])
		while (length < packet->count && !packet->words[length])
			length++;
	else if (format->match == OP_NOP)
		length += bits(packet->words[0], 16, 14);
	else if (format->match == OP_WRITE && packet->count >= length)
		length += bits(packet->words[3], 0, 20) + 1;
	return length;
}

bool decode_sdma(const struct dump *dump, struct packet *packet)
{
	const struct format *format = formats;
	size_t length;

	while ((packet->words[0] & format->mask) != format->match)
		if (++format == formats + COUNT_OF(formats))
			return false;
	length = length_of(format, packet);
	if (length > packet->count && format->match != OP_NOP) {
		packet->name = "INCOMPLETE";
		return false;
	}
	packet->name = format->name;
	if (length < packet->count)
		packet->count = length;
	if (format->match == OP_NOP)
		packet_number(packet, "dwords", length);
	else if (format->match & POLL_MEMORY)
		decode_poll(dump, packet);
	else if (format->decode)
		format->decode(packet);
	return true;
}
