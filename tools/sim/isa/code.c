/* Fetching instructions, and keeping them decoded. */
#include "code.h"

#include "trap.h"

#include <stdlib.h>
#include <string.h>

#define BUCKETS 1024
/*
 * This many lines hold 1 MiB of machine code, and take about 40 MiB once
 * decoded.
 */
#define MAX_LINES 4096

struct isa_code {
	uint64_t generation;
	size_t lines;
	unsigned users; /* Groups that are inside isa_group_run(). */
	struct isa_line *buckets[BUCKETS];
};

struct isa_code *isa_code_create(void)
{
	struct isa_code *code = calloc(1, sizeof(*code));

	if (code)
		code->generation = 1;
	return code;
}

static void drop_lines(struct isa_code *code)
{
	for (size_t i = 0; i < BUCKETS; i++) {
		while (code->buckets[i]) {
			struct isa_line *line = code->buckets[i];

			code->buckets[i] = line->next;
			free(line);
		}
	}
	code->lines = 0;
}

void isa_code_destroy(struct isa_code *code)
{
	if (code)
		drop_lines(code);
	free(code);
}

void isa_code_invalidate(struct isa_code *code)
{
	code->generation++;
}

void isa_code_enter(struct isa_group *group, struct isa_code *code)
{
	if (!code->users++ && code->lines > MAX_LINES)
		drop_lines(code);
	group->code = code;
}

void isa_code_leave(struct isa_group *group)
{
	if (group->code)
		group->code->users--;
	group->code = NULL;
}

static bool refresh(struct isa_wave *wave, struct isa_line *line)
{
	struct isa_group *group = wave->group;
	uint32_t words[ISA_LINE_WORDS];

	isa_drop_spans(group);
	if (group->dispatch->memory->read(group->place.context, line->address,
					  words, sizeof(words), ISA_FETCH)) {
		isa_fault(wave, line->address, ISA_FETCH);
		return false;
	}
	if (memcmp(words, line->words, sizeof(words)) != 0) {
		memcpy(line->words, words, sizeof(words));
		for (size_t i = 0; i < ISA_LINE_WORDS; i++)
			line->insns[i].run = NULL;
	}
	/*
	 * The line's last instruction may reach into the next line, which may
	 * have changed.
	 */
	if (line->insns[ISA_LINE_WORDS - 1].size > 4)
		line->insns[ISA_LINE_WORDS - 1].run = NULL;
	line->generation = group->code->generation;
	return true;
}

struct isa_line *isa_code_line(struct isa_wave *wave, uint64_t pc)
{
	struct isa_code *code = wave->group->code;
	uint64_t number = pc / ISA_LINE_BYTES;
	struct isa_line **bucket = &code->buckets[number % BUCKETS];
	struct isa_line *line = *bucket;

	while (line && line->address != number * ISA_LINE_BYTES)
		line = line->next;
	if (!line) {
		line = calloc(1, sizeof(*line));
		if (!line) {
			isa_fail(wave, ISA_NO_MEMORY, "out of host memory");
			return NULL;
		}
		line->address = number * ISA_LINE_BYTES;
		line->next = *bucket;
		*bucket = line;
		code->lines++;
	}
	if (line->generation != code->generation && !refresh(wave, line))
		return NULL;
	return line;
}

bool isa_code_decode(struct isa_wave *wave, struct isa_line *line,
		     unsigned slot)
{
	uint32_t words[2] = { line->words[slot], 0 };
	const char *error;

	if (slot + 1 < ISA_LINE_WORDS) {
		words[1] = line->words[slot + 1];
	} else if (isa_length(words[0]) > 4) {
		const struct isa_line *next =
			isa_code_line(wave, line->address + ISA_LINE_BYTES);

		if (!next)
			return false;
		words[1] = next->words[0];
	}
	error = isa_decode(words, &line->insns[slot]);
	if (!error)
		return true;
	isa_note_exception(wave, ISA_EXCEPTION_ILLEGAL);
	isa_fail(wave, ISA_ILLEGAL, "illegal instruction: %s", error);
	return false;
}
