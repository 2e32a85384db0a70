/*
 * What the memory instructions share. A vector access goes through the group's
 * temporaries: an address for each lane, and the lanes' data back to back.
 */
#ifndef KFDSIM_ISA_ACCESS_H
#define KFDSIM_ISA_ACCESS_H

#include "wave.h"

/** Copy from the registers at @index to the temporaries' data. */
void isa_gather_data(struct isa_wave *wave, const struct isa_op *op,
		     unsigned index);

/** Copy from the temporaries' data to @lanes of the registers at @index. */
void isa_scatter_data(struct isa_wave *wave, const struct isa_op *op,
		      unsigned index, uint64_t lanes);

/** Make one read or write of the caller's memory. Return: false on a fault. */
bool isa_access_global(struct isa_wave *wave, uint64_t address, void *data,
		       size_t size, unsigned access);

/** Read or write @size bytes of the caller's memory for each of @lanes. */
void isa_move_global(struct isa_wave *wave, uint64_t lanes, unsigned size,
		     unsigned access);

enum isa_space {
	ISA_SPACE_GLOBAL,
	ISA_SPACE_LDS,
	ISA_SPACE_PRIVATE,
};

/** The same for LDS or private memory, by each address's low 32 bits. */
void isa_move_local(struct isa_wave *wave, enum isa_space space, uint64_t lanes,
		    unsigned size, bool store);

/** Give the lanes the addresses of words that follow one another from @base. */
void isa_address_words(struct isa_wave *wave, uint32_t base);

/** If @insn is a load, move the temporaries' data to its destination. */
void isa_deliver(struct isa_wave *wave, const struct isa_insn *insn);

/**
 * Return: a lane's bytes in LDS or private memory, or NULL after stopping the
 * group.
 */
uint8_t *isa_local_bytes(struct isa_wave *wave, enum isa_space space,
			 size_t lane, unsigned size);

/** Return: false, having raised the exception, if @address is misaligned. */
bool isa_atomic_aligned(struct isa_wave *wave, uint64_t address, unsigned size);

/** Do one lane's atomic on the caller's memory. Return: the old value. */
uint64_t isa_atomic_global(struct isa_wave *wave, uint64_t address,
			   const struct isa_atomic *atomic, unsigned access);

/**
 * Run @op's atomic for each of @lanes, with operands in the registers at @data
 * and @compare. The old values go to the temporaries' data.
 */
void isa_update(struct isa_wave *wave, const struct isa_insn *insn,
		enum isa_space space, uint64_t lanes, unsigned data,
		unsigned compare);

/** Do the FLAT or buffer access @insn, of @size bytes for each of @lanes. */
void isa_access_space(struct isa_wave *wave, const struct isa_insn *insn,
		      enum isa_space space, uint64_t lanes, unsigned size);

void isa_control_cache(struct isa_wave *wave, enum isa_cache_op op,
		       unsigned access);

#endif
