/* Accesses through a buffer resource descriptor. */
#ifndef KFDSIM_ISA_BUFFER_H
#define KFDSIM_ISA_BUFFER_H

#include "wave.h"

struct isa_buffer {
	uint64_t base;
	uint32_t stride, records;
	uint16_t selects; /* Three bits for each of x, y, z and w. */
	uint8_t data_format, number_format;
	/* How many records have their words interleaved, if swizzled. */
	uint8_t interleave;
	bool add_lane; /* The lane's number is added to the index. */
};

/** The descriptor that @insn names. */
struct isa_buffer isa_read_buffer(const struct isa_wave *wave,
				  const struct isa_insn *insn);

/**
 * Move @size bytes for each active lane between @buffer and the temporaries'
 * data. Out of range, loads give zero and stores are dropped: word by word if
 * @by_word, and otherwise whole.
 */
void isa_access_buffer(struct isa_wave *wave, const struct isa_insn *insn,
		       const struct isa_buffer *buffer, unsigned size,
		       bool by_word);

#endif
