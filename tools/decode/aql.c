/* AQL packets. Layouts: hsa.h and hsa_ext_amd.h of the HSA runtime. */
#include "decode/packet.h"

#define AQL_WORDS 16
#define COMPLETION_WORD 14
#define BARRIER_BIT 0x100

enum {
	TYPE_VENDOR,
	TYPE_INVALID,
	TYPE_DISPATCH,
	TYPE_BARRIER_AND,
	TYPE_AGENT_DISPATCH,
	TYPE_BARRIER_OR,
};

#define FORMAT_PM4 1
#define FORMAT_BARRIER_VALUE 2
#define PM4_INDIRECT_BUFFER 0xc0023f00

static void decode_header(struct packet *packet)
{
	static const char *const scopes[] = { "none", "agent", "system", "?" };
	uint32_t header = packet->words[0];

	packet_number(packet, "barrier", !!(header & BARRIER_BIT));
	packet_text(packet, "acquire", "%s", scopes[header >> 9 & 3]);
	packet_text(packet, "release", "%s", scopes[header >> 11 & 3]);
}

static void decode_dispatch(struct packet *packet)
{
	const uint32_t *words = packet->words;

	packet->name = "DISPATCH";
	packet_text(packet, "grid", "%ux%ux%u", words[3], words[4], words[5]);
	packet_text(packet, "group", "%ux%ux%u", words[1] & 0xffff,
		    words[1] >> 16, words[2] & 0xffff);
	if (words[6])
		packet_number(packet, "scratch", words[6]);
	if (words[7])
		packet_number(packet, "lds", words[7]);
	packet_address(packet, "kernel", packet_u64(packet, 8), 0);
	if (packet_u64(packet, 10))
		packet_address(packet, "kernargs", packet_u64(packet, 10), 0);
}

/* Any one signal ends a barrier-OR, so none is reported as blocking it. */
static void decode_barrier(const struct dump *dump, struct packet *packet,
			   bool all)
{
	static const char *const names[] = { "signal0", "signal1", "signal2",
					     "signal3", "signal4" };

	packet->name = all ? "BARRIER_AND" : "BARRIER_OR";
	for (size_t i = 0; i < sizeof(names) / sizeof(names[0]); i++) {
		uint64_t signal = packet_u64(packet, 2 + 2 * i);

		if (!signal)
			continue;
		packet_address(packet, names[i], signal, 0);
		if (all)
			packet_wait(dump, packet,
				    (struct wait){ signal + SIGNAL_VALUE_OFFSET,
						   true, EQUAL, 0,
						   UINT64_MAX });
	}
}

static bool decode_barrier_value(const struct dump *dump, struct packet *packet)
{
	static const unsigned int conditions[] = { EQUAL, BELOW | ABOVE, BELOW,
						   EQUAL | ABOVE };
	uint64_t signal = packet_u64(packet, 2);

	packet->name = "BARRIER_VALUE";
	if (packet->words[8] >= sizeof(conditions) / sizeof(conditions[0]))
		return false;
	if (signal)
		packet_wait(dump, packet,
			    (struct wait){ signal + SIGNAL_VALUE_OFFSET, true,
					   conditions[packet->words[8]],
					   packet_u64(packet, 4),
					   packet_u64(packet, 6) });
	return true;
}

static bool decode_vendor(const struct dump *dump, struct packet *packet)
{
	uint32_t dwords = packet->words[4] & 0xfffff;

	switch (packet->words[0] >> 16 & 0xff) {
	case FORMAT_BARRIER_VALUE:
		return decode_barrier_value(dump, packet);
	case FORMAT_PM4:
		packet->name = "PM4";
		packet_number(packet, "dwords", dwords);
		packet_address(packet, "commands", packet_u64(packet, 2),
			       4 * dwords);
		return true;
	default:
		packet->name = "VENDOR";
		return false;
	}
}

/* The GPU erases the header of a packet that it has taken, but not the rest. */
static unsigned int guess_type(const struct packet *packet)
{
	if (packet->words[1] == PM4_INDIRECT_BUFFER)
		return TYPE_VENDOR;
	if (packet->words[1])
		return TYPE_DISPATCH;
	return packet->words[0] >> 16 ? TYPE_VENDOR : TYPE_BARRIER_AND;
}

static bool decode_body(const struct dump *dump, struct packet *packet,
			unsigned int type)
{
	switch (type) {
	case TYPE_VENDOR:
		return decode_vendor(dump, packet);
	case TYPE_DISPATCH:
		decode_dispatch(packet);
		return true;
	case TYPE_BARRIER_AND:
	case TYPE_BARRIER_OR:
		decode_barrier(dump, packet, type == TYPE_BARRIER_AND);
		return true;
	case TYPE_INVALID:
		packet->name = "INVALID";
		return false;
	default:
		return false;
	}
}

bool decode_aql(const struct dump *dump, bool consumed, struct packet *packet)
{
	unsigned int type = packet->words[0] & 0xff;

	if (packet->count < AQL_WORDS) {
		packet->name = "INCOMPLETE";
		return false;
	}
	packet->count = AQL_WORDS;
	if (type == TYPE_INVALID && consumed) {
		type = guess_type(packet);
		packet_text(packet, "header", "erased");
	} else {
		decode_header(packet);
	}
	if (!decode_body(dump, packet, type))
		return false;
	packet->completion = packet_u64(packet, COMPLETION_WORD);
	if (packet->completion)
		packet_address(packet, "completion", packet->completion, 0);
	return true;
}
