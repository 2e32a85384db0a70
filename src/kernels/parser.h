/*
 * The inside of a code object, shared by the parser's stages. Formats: LLVM's
 * AMDGPUUsage, "ELF Code Object" and "AMDHSA".
 */
#ifndef KFDRT_KERNELS_PARSER_H
#define KFDRT_KERNELS_PARSER_H

#include <gelf.h>

#include "kernels/code_object.h"
#include "kernels/msgpack.h"

/* Like the public limits, far above what a linker makes. */
#define KFDRT_CO_MAX_SEGMENTS 64

enum kfdrt_co_arg_kind {
	KFDRT_ARG_EXPLICIT,
	KFDRT_ARG_ZERO,
	KFDRT_ARG_GROUPS, /* this and the next two: x, y and z */
	KFDRT_ARG_GROUP_SIZE = KFDRT_ARG_GROUPS + 3,
	KFDRT_ARG_REMAINDER = KFDRT_ARG_GROUP_SIZE + 3,
	KFDRT_ARG_DIMENSIONS = KFDRT_ARG_REMAINDER + 3,
	KFDRT_ARG_DYNAMIC_LDS,
	KFDRT_ARG_LDS_APERTURE,
	KFDRT_ARG_SCRATCH_APERTURE,
	KFDRT_ARG_QUEUE,
	KFDRT_ARG_HOSTCALL,
	KFDRT_ARG_PRINTF,
	KFDRT_ARG_HEAP,
	KFDRT_ARG_GRID_SYNC,
	KFDRT_ARG_KINDS
};

/* Store @size bytes of @value, plus the image's address if @relative. */
struct kfdrt_co_relocation {
	uint64_t offset;
	uint64_t value;
	uint8_t size;
	uint8_t shift; /* right, after adding */
	bool relative;
};

struct kfdrt_co_format {
	uint64_t hash;
	char *text;
};

struct kfdrt_co {
	char *file;
	size_t file_size;
	size_t image_size, image_align;
	GElf_Phdr segments[KFDRT_CO_MAX_SEGMENTS]; /* loaded, ascending */
	size_t segment_count;
	struct kfdrt_co_relocation *relocations;
	size_t relocation_count;
	struct kfdrt_co_kernel *kernels; /* each owns its name and args */
	size_t kernel_count;
	struct kfdrt_co_variable *variables; /* names lie in @file */
	size_t variable_count;
	struct kfdrt_co_format *formats; /* sorted by hash */
	size_t format_count;
};

struct kfdrt_co_parser {
	struct kfdrt_co *object;
	Elf *elf;
	Elf_Data *symbols; /* the dynamic ones */
	struct kfdrt_co_variable *descriptors; /* sorted by name */
	size_t descriptor_count;
	char *why;
	size_t why_size;
};

/** Record the cause. Return: @error. */
int kfdrt_co_fail(struct kfdrt_co_parser *parser, int error, const char *format,
		  ...) __attribute__((format(printf, 3, 4)));

/** Compare byte by byte, as a file of unknown size may be shorter than @magic.
 */
bool kfdrt_co_starts_with(const void *file, size_t size, const char *magic);

/**
 * Return: 0 if @file starts with the whole header of an ELF file for an AMD
 * GPU. Otherwise the cause calls it @name, and says what it is and how to
 * compile.
 */
int kfdrt_co_check_file_type(struct kfdrt_co_parser *parser, const char *name,
			     const void *file, size_t size);

/** Find the size of such a file from its headers, which are believed. */
int kfdrt_co_measure(struct kfdrt_co_parser *parser, const void *file,
		     size_t *size);

/** The end of a message about code that needs the other XNACK mode. */
const char *kfdrt_co_xnack_advice(struct kfdrt_co_target target);

/* The stages, in order. Each returns 0 or what kfdrt_co_fail() does. */
int kfdrt_co_check_target(struct kfdrt_co_parser *parser,
			  struct kfdrt_co_target target);
int kfdrt_co_read_segments(struct kfdrt_co_parser *parser);
int kfdrt_co_read_symbols(struct kfdrt_co_parser *parser);
int kfdrt_co_read_metadata(struct kfdrt_co_parser *parser);

/** Set @kernel's grid_arg_count, once its arguments have been read. */
void kfdrt_co_find_grid_args(struct kfdrt_co_kernel *kernel);

/** Read the array of strings that the metadata calls amdhsa.printf. */
int kfdrt_co_read_formats(struct kfdrt_co *object,
			  struct kfdrt_msgpack *reader);

/** Sort the formats, and drop the needs that the code cannot have. */
void kfdrt_co_settle_needs(struct kfdrt_co *object);

/** The loaded segment that holds @size bytes at image @offset, or NULL. */
const GElf_Phdr *kfdrt_co_segment_at(const struct kfdrt_co *object,
				     uint64_t offset, uint64_t size);

/** Complete and check @kernel from the descriptor that @symbol names. */
int kfdrt_co_read_descriptor(struct kfdrt_co_parser *parser,
			     struct kfdrt_co_kernel *kernel,
			     const char *symbol);

/** For qsort() and bsearch(), on structs that start with their name. */
int kfdrt_co_compare_names(const void *a, const void *b);

static inline bool kfdrt_co_fits(uint64_t offset, uint64_t size, uint64_t limit)
{
	return offset <= limit && size <= limit - offset;
}

#endif
