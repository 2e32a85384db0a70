/*
 * Layouts: soc15d.h in Linux's amdgpu, and amd_gpu_pm4.h in ROCr. Every XCC
 * runs the whole buffer, but for what PRED_EXEC keeps from it.
 */
#include "pm4.h"

#include "../isa/isa.h"
#include "cache.h"
#include "hdp.h"
#include "page_table.h"

#include <inttypes.h>

#define PM4_TYPE(header) ((header) >> 30)
#define PM4_WORDS(header) (((header) >> 16 & 0x3fffu) + 2)
#define PM4_OPCODE(header) ((header) >> 8 & 0xffu)
#define PM4_ONE_WORD_NOP 0xffff1000u
#define MAX_FIXED_WORDS 9

#define JUMP_HEADER 0xc0023f00u
#define JUMP_SIZE 0xfffffu
#define JUMP_VALID (1u << 23)
#define JUMP_WORDS_LEFT 10u

#define COHER_L2_WRITE_BACK (1u << 18)
#define COHER_VECTOR (1u << 22)
#define COHER_L2 (1u << 23)
#define COHER_SCALAR (1u << 27)
#define COHER_INSTRUCTIONS (1u << 29)

#define RELEASE_L2_WRITE_BACK (1u << 15)
#define RELEASE_VECTOR (1u << 16)
#define RELEASE_L2 (1u << 17)
#define RELEASE_DATA(control) ((control) >> 29)
#define RELEASE_INTERRUPT(control) ((control) >> 24 & 7u)

#define WAIT_ON_MEMORY (1u << 4)
#define WAIT_WRITES_FIRST (1u << 6)
#define WRITE_DESTINATION(control) ((control) >> 8 & 0xfu)
#define WRITE_ONE_ADDRESS (1u << 16)

enum {
	DATA_NONE,
	DATA_32,
	DATA_64,
	DATA_CLOCK
};
enum {
	INTERRUPT_AT_ONCE = 1,
	INTERRUPT_AFTER_WRITE = 2
};
enum {
	TO_L2 = 2,
	TO_MEMORY = 5
};
enum {
	ATOMIC_SWAP_64 = 39,
	ATOMIC_ADD_64 = 47,
	ATOMIC_NO_RETURN = 64
};

struct command {
	struct pm4_buffer *buffer;
	struct gpu_queue *queue;
	uint64_t address;
	uint32_t size;
	uint32_t words[MAX_FIXED_WORDS];
	unsigned xccs;
	bool idle;
};

static _Noreturn void refuse(const struct command *command, const char *why)
{
	hw_fail(command->queue, GPU_ERROR_PACKET_VENDOR,
		"PM4 packet %#x at %#" PRIx64 " %s", command->words[0],
		command->address, why);
}

static uint64_t address_at(const struct command *command, unsigned word,
			   unsigned alignment)
{
	uint64_t address = hw_join(&command->words[word]);

	if (address % alignment)
		refuse(command, "has a misaligned address");
	return address;
}

bool pm4_compare(struct gpu_queue *queue, unsigned function, uint32_t value,
		 uint32_t reference)
{
	const bool results[] = {
		true,
		value < reference,
		value <= reference,
		value == reference,
		value != reference,
		value >= reference,
		value > reference,
	};

	if (function >= ARRAY_COUNT(results))
		hw_fail(queue, GPU_ERROR_PACKET_RESERVED,
			"a poll has the reserved function %u", function);
	return results[function];
}

static bool predicate(const struct command *command)
{
	struct pm4_buffer *buffer = command->buffer;

	buffer->predicated_xccs = command->words[1] >> 24;
	buffer->predicated_until =
		buffer->next + command->size + (command->words[1] & 0x3fffu);
	return true;
}

static void count_l2(struct gpu *gpu, bool write_back, bool invalidate)
{
	hw_count(gpu, GPU_COUNT_L2_WRITE_BACKS, write_back || invalidate);
	hw_count(gpu, GPU_COUNT_L2_INVALIDATES, invalidate);
}

/*
 * The packet's address range is ignored, since hardware may act on more than it
 * is asked to.
 */
static bool acquire_memory(const struct command *command)
{
	struct gpu *gpu = command->queue->gpu;
	uint32_t actions = command->words[1];

	count_l2(gpu, actions & COHER_L2_WRITE_BACK, actions & COHER_L2);
	if (actions & (COHER_L2_WRITE_BACK | COHER_L2))
		cache_write_back(gpu, command->xccs);
	cache_invalidate(gpu, command->xccs,
			 (actions & COHER_VECTOR ? CACHE_VECTOR : 0) |
				 (actions & COHER_SCALAR ? CACHE_SCALAR : 0) |
				 (actions & COHER_L2 ? CACHE_L2 : 0));
	if (actions & COHER_INSTRUCTIONS && gpu->code)
		isa_code_invalidate(gpu->code);
	return true;
}

static bool release_memory(const struct command *command)
{
	struct gpu_queue *queue = command->queue;
	const uint32_t *words = command->words;
	unsigned interrupt = RELEASE_INTERRUPT(words[2]);

	if (!command->idle)
		return false;
	count_l2(queue->gpu, words[1] & RELEASE_L2_WRITE_BACK,
		 words[1] & RELEASE_L2);
	if (words[1] & (RELEASE_L2_WRITE_BACK | RELEASE_L2))
		cache_write_back(queue->gpu, command->xccs);
	cache_invalidate(queue->gpu, command->xccs,
			 (words[1] & RELEASE_VECTOR ? CACHE_VECTOR : 0) |
				 (words[1] & RELEASE_L2 ? CACHE_L2 : 0));
	switch (RELEASE_DATA(words[2])) {
	case DATA_NONE:
		break;
	case DATA_32:
		hw_store32(queue, address_at(command, 3, 4), words[5]);
		break;
	case DATA_64:
		hw_store64(queue, address_at(command, 3, 8),
			   hw_join(&words[5]));
		break;
	case DATA_CLOCK:
		hw_store64(queue, address_at(command, 3, 8), gpu_clock());
		break;
	default:
		refuse(command, "selects data that is not simulated");
	}
	if (interrupt == INTERRUPT_AT_ONCE ||
	    interrupt == INTERRUPT_AFTER_WRITE)
		hw_interrupt(queue, words[7], 32);
	return true;
}

static bool wait_for_memory(const struct command *command)
{
	struct gpu_queue *queue = command->queue;
	const uint32_t *words = command->words;

	/*
	 * Drivers wait on registers only to request an HDP flush and see it
	 * done.
	 */
	if (!(words[1] & WAIT_ON_MEMORY)) {
		if (!(words[1] & WAIT_WRITES_FIRST))
			refuse(command, "waits on a register");
		hdp_flush(queue->gpu);
		return true;
	}

	uint32_t value = hw_load32(queue, address_at(command, 2, 4));

	return pm4_compare(queue, words[1] & 7, value & words[5], words[4]);
}

static bool write_data(const struct command *command)
{
	struct gpu_queue *queue = command->queue;
	uint32_t control = command->words[1];
	uint64_t to = address_at(command, 2, 4);

	if (WRITE_DESTINATION(control) != TO_L2 &&
	    WRITE_DESTINATION(control) != TO_MEMORY)
		refuse(command, "writes to something other than memory");
	for (uint64_t i = 4; i < command->size; i++) {
		hw_store32(queue, to,
			   hw_load32(queue, command->address + 4 * i));
		to += control & WRITE_ONE_ADDRESS ? 0 : 4;
	}
	return true;
}

static bool atomic_memory(const struct command *command)
{
	uint64_t address = address_at(command, 2, 8);
	uint64_t data = hw_join(&command->words[4]);

	switch (command->words[1] & ~ATOMIC_NO_RETURN) {
	case ATOMIC_SWAP_64:
		hw_store64(command->queue, address, data);
		return true;
	case ATOMIC_ADD_64:
		hw_add64(command->queue, address,
			 data * __builtin_popcount(command->xccs));
		return true;
	default:
		refuse(command, "has an operation that is not simulated");
	}
}

/* A compute queue uses only one event, which waits for its waves to end. */
static bool write_event(const struct command *command)
{
	return command->idle;
}

static bool do_nothing(const struct command *command)
{
	(void)command;
	return true;
}

static const struct operation {
	const char *name;
	unsigned opcode;
	uint32_t min_words, max_words;
	/* It returns false to wait. */
	bool (*run)(const struct command *command);
} operations[] = {
	{ "pm4-nop", 0x10, 1, UINT32_MAX, do_nothing },
	{ "pm4-atomic-mem", 0x1e, 9, 9, atomic_memory },
	{ "pm4-pred-exec", 0x23, 2, 2, predicate },
	{ "pm4-write-data", 0x37, 5, UINT32_MAX, write_data },
	{ "pm4-wait-reg-mem", 0x3c, 7, 7, wait_for_memory },
	{ "pm4-event-write", 0x46, 2, 2, write_event },
	{ "pm4-release-mem", 0x49, 8, 8, release_memory },
	{ "pm4-acquire-mem", 0x58, 7, 7, acquire_memory },
};

static uint32_t fetch_word(const struct command *command, uint64_t index)
{
	const uint32_t *word = hw_host(
		command->queue, command->address + 4 * index, GPU_EXECUTE);

	return *word;
}

static const struct operation *fetch(struct command *command)
{
	const struct pm4_buffer *buffer = command->buffer;
	uint32_t header = command->words[0] = fetch_word(command, 0);

	command->size = header == PM4_ONE_WORD_NOP ? 1 : PM4_WORDS(header);
	if (PM4_TYPE(header) != 3)
		refuse(command, "is not of type 3");
	if (command->size > buffer->size - buffer->next)
		refuse(command, "runs past the end of its buffer");
	for (unsigned i = 1; i < hw_min(command->size, MAX_FIXED_WORDS); i++)
		command->words[i] = fetch_word(command, i);

	for (size_t i = 0; i < ARRAY_COUNT(operations); i++) {
		if (operations[i].opcode != PM4_OPCODE(header))
			continue;
		if (command->size < operations[i].min_words ||
		    command->size > operations[i].max_words)
			refuse(command, "has the wrong length");
		return &operations[i];
	}
	refuse(command, "has an unknown opcode");
}

void pm4_begin(struct pm4_buffer *buffer, struct gpu_queue *queue,
	       const union aql_packet *packet)
{
	const uint32_t *jump = packet->pm4.jump;

	if (jump[0] != JUMP_HEADER || jump[1] % 4 || !(jump[3] & JUMP_VALID) ||
	    packet->pm4.words_left != JUMP_WORDS_LEFT)
		hw_fail(queue, GPU_ERROR_PACKET_VENDOR,
			"%08x %08x %08x %08x %08x is no call of a PM4 buffer",
			jump[0], jump[1], jump[2], jump[3],
			packet->pm4.words_left);
	*buffer = (struct pm4_buffer){
		.address = hw_join(&jump[1]),
		.size = jump[3] & JUMP_SIZE,
	};
}

bool pm4_run(struct pm4_buffer *buffer, struct gpu_queue *queue, bool idle)
{
	while (buffer->next < buffer->size) {
		struct command command = {
			.buffer = buffer,
			.queue = queue,
			.address = buffer->address + 4ull * buffer->next,
			.xccs = (1u << queue->gpu->config.xccs) - 1,
			.idle = idle,
		};
		const struct operation *operation = fetch(&command);

		if (buffer->next < buffer->predicated_until)
			command.xccs &= buffer->predicated_xccs;
		if (command.xccs && !operation->run(&command))
			return false;
		hw_trace(queue, operation->name, command.words,
			 hw_min(command.size, MAX_FIXED_WORDS));
		buffer->next += command.size;
	}
	return true;
}
