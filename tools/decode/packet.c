#include "decode/packet.h"

#include "common/text.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

uint64_t packet_u64(const struct packet *packet, size_t word)
{
	return packet->words[word] | (uint64_t)packet->words[word + 1] << 32;
}

static struct field *add_field(struct packet *packet, const char *name,
			       enum field_type type, uint64_t value)
{
	struct field *field = &packet->fields[packet->field_count++];

	*field = (struct field){ .name = name, .type = type, .value = value };
	return field;
}

void packet_number(struct packet *packet, const char *name, uint64_t value)
{
	add_field(packet, name, FIELD_NUMBER, value);
}

void packet_hex(struct packet *packet, const char *name, uint64_t value)
{
	add_field(packet, name, FIELD_HEX, value);
}

void packet_address(struct packet *packet, const char *name, uint64_t address,
		    uint64_t extent)
{
	add_field(packet, name, FIELD_ADDRESS, address)->extent = extent;
}

void packet_text(struct packet *packet, const char *name, const char *format,
		 ...)
{
	struct field *field = add_field(packet, name, FIELD_TEXT, 0);
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(field->text, sizeof(field->text), format, arguments);
	va_end(arguments);
}

/* The only words that a dump holds are the values of signals. */
static bool read_word(const struct dump *dump, const struct wait *wait,
		      int64_t *word)
{
	const struct dump_signal *signal = dump_signal_at(dump, wait->address);
	uint64_t offset = signal ? wait->address - signal->address : 0;

	if (offset == SIGNAL_VALUE_OFFSET)
		*word = wait->wide ? signal->value : (uint32_t)signal->value;
	else if (offset == SIGNAL_VALUE_OFFSET + 4 && !wait->wide)
		*word = (int64_t)((uint64_t)signal->value >> 32);
	else
		return false;
	*word &= (int64_t)wait->mask;
	return true;
}

static enum wait_state judge(const struct wait *wait, int64_t word)
{
	int64_t value = (int64_t)wait->value;
	unsigned int outcome = EQUAL;

	if (word != value)
		outcome = word < value ? BELOW : ABOVE;
	return wait->outcomes & outcome ? WAIT_MET : WAIT_UNMET;
}

void packet_wait(const struct dump *dump, struct packet *packet,
		 struct wait wait)
{
	static const char *const operators[] = {
		"never", "<", "==", "<=", ">", "!=", ">=", "any of"
	};
	const size_t size = sizeof(packet->waits_for);
	int64_t word = 0;
	enum wait_state state = read_word(dump, &wait, &word)
					? judge(&wait, word)
					: WAIT_UNKNOWN;

	if (state <= packet->wait)
		return;
	packet->wait = state;
	snprintf(packet->waits_for, size, "0x%" PRIx64 " (%s)", wait.address,
		 dump_name_address(dump, wait.address, 0).text);
	if (wait.mask != (wait.wide ? UINT64_MAX : UINT32_MAX))
		text_append(packet->waits_for, size, " & 0x%" PRIx64,
			    wait.mask);
	text_append(packet->waits_for, size, " %s %" PRId64,
		    operators[wait.outcomes], (int64_t)wait.value);
	if (state == WAIT_UNKNOWN)
		text_append(packet->waits_for, size,
			    "; the dump does not hold that word");
	else
		text_append(packet->waits_for, size,
			    "; it is %" PRId64 ", so %s", word,
			    state == WAIT_MET ? "the wait is over" : "not yet");
}

bool packet_next(struct packet_reader *reader, struct packet *packet)
{
	const struct dump_queue *queue = reader->queue;
	const uint32_t *words = reader->dump->words.items;

	if (reader->done == queue->words)
		return false;
	*packet = (struct packet){
		.at = queue->at + 4 * (uint64_t)reader->done,
		.words = words + queue->first_word + reader->done,
		.count = queue->words - reader->done,
		.name = "UNKNOWN",
	};
	if (!strcmp(queue->kind, "aql"))
		packet->understood = decode_aql(
			reader->dump, packet->at <= queue->read, packet);
	else if (!strcmp(queue->kind, "sdma"))
		packet->understood = decode_sdma(reader->dump, packet);

	/* Past a packet of unknown length, the read pointer is the next place
	 * where one is likely to start. */
	if (!packet->understood && queue->read >= packet->at + 4 &&
	    queue->read < packet_end(packet))
		packet->count = (queue->read - packet->at) / 4;
	reader->done += packet->count;
	return true;
}
