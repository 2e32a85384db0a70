/* The packets in a dumped ring, taken apart into named fields. */
#ifndef KFDRT_TOOLS_DECODE_PACKET_H
#define KFDRT_TOOLS_DECODE_PACKET_H

#include "decode/dump.h"

#define PACKET_MAX_FIELDS 16

enum field_type {
	FIELD_NUMBER,
	FIELD_HEX,
	FIELD_ADDRESS,
	FIELD_TEXT
};

struct field {
	const char *name;
	enum field_type type;
	uint64_t value;
	uint64_t extent; /* bytes touched at an address, if known */
	char text[40];
};

enum wait_state {
	WAIT_NONE, /* the packet is no wait */
	WAIT_MET,
	WAIT_UNKNOWN, /* the dump does not hold the word */
	WAIT_UNMET,
};

struct packet {
	uint64_t at;
	const uint32_t *words;
	size_t count; /* of words */
	const char *name;
	bool understood;
	struct field fields[PACKET_MAX_FIELDS];
	size_t field_count;
	enum wait_state wait;
	char waits_for[320];
	uint64_t completion; /* the signal that it counts down, or 0 */
};

/* Start with @dump and @queue set, and the rest zero. */
struct packet_reader {
	const struct dump *dump;
	const struct dump_queue *queue;
	size_t done; /* words */
};

/* Return: false at the end of the queue's data. */
bool packet_next(struct packet_reader *reader, struct packet *packet);

static inline uint64_t packet_end(const struct packet *packet)
{
	return packet->at + 4 * (uint64_t)packet->count;
}

/* ---- For aql.c and sdma.c ---- */

/*
 * Decode the packet at packet->words, where packet->count words are left, and
 * cut that down to its own. Return: false if it is unknown or incomplete.
 */
bool decode_aql(const struct dump *dump, bool consumed, struct packet *packet);
bool decode_sdma(const struct dump *dump, struct packet *packet);

uint64_t packet_u64(const struct packet *packet, size_t word);
void packet_number(struct packet *packet, const char *name, uint64_t value);
void packet_hex(struct packet *packet, const char *name, uint64_t value);
void packet_address(struct packet *packet, const char *name, uint64_t address,
		    uint64_t extent);
void packet_text(struct packet *packet, const char *name, const char *format,
		 ...) __attribute__((format(printf, 3, 4)));

/* The outcomes of a comparison that end a wait. */
#define BELOW 1u
#define EQUAL 2u
#define ABOVE 4u

struct wait {
	uint64_t address; /* of the word */
	bool wide; /* 64 bits and signed, or else 32 and unsigned */
	unsigned int outcomes;
	uint64_t value, mask;
};

/* Record a wait. Of several in a packet, the least satisfied one is kept. */
void packet_wait(const struct dump *dump, struct packet *packet,
		 struct wait wait);

#endif
