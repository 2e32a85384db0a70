/*
 * Layouts: clang/docs/ClangOffloadBundler.rst in LLVM. Numbers are
 * little-endian and unaligned.
 */
#include "hip/module/fatbin.h"

#include <elf.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BUNDLE_MAGIC "__CLANG_OFFLOAD_BUNDLE__"
#define COMPRESSED_MAGIC "CCOB"

/* A read past the end gives 0 and sets @overrun, which stays set. */
struct reader {
	const char *start;
	size_t size, at;
	bool overrun;
};

struct entry {
	uint64_t offset, size;
	char id[FATBIN_MAX_ID_BYTES + 1];
};

void fatbin_explain(struct fatbin_code *code, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(code->cause, sizeof(code->cause), format, arguments);
	va_end(arguments);
}

static bool within(uint64_t offset, uint64_t length, uint64_t size)
{
	return offset <= size && length <= size - offset;
}

static void read_bytes(struct reader *reader, void *bytes, size_t count)
{
	if (!within(reader->at, count, reader->size)) {
		reader->overrun = true;
		memset(bytes, 0, count);
		return;
	}
	memcpy(bytes, reader->start + reader->at, count);
	reader->at += count;
}

static uint64_t read_number(struct reader *reader, size_t width)
{
	uint64_t number = 0;

	read_bytes(reader, &number, width);
	return number;
}

/* Byte by byte, as an image of unknown size may be shorter than the magic. */
static bool skip_magic(struct reader *reader, const char *magic)
{
	size_t length = strlen(magic);

	for (size_t i = 0; i < length; i++)
		if (i >= reader->size || reader->start[i] != magic[i])
			return false;
	reader->at = length;
	return true;
}

static bool skip_text(const char **text, const char *prefix)
{
	if (strncmp(*text, prefix, strlen(prefix)) != 0)
		return false;
	*text += strlen(prefix);
	return true;
}

/*
 * How well an id such as hipv4-amdgcn-amd-amdhsa--gfx942:xnack- suits @target:
 * 0 if not at all, and higher the more closely it was compiled for it.
 */
static int rank(const char *id, const struct fatbin_target *target)
{
	int score;

	if (!skip_text(&id, "hipv4-") && !skip_text(&id, "hip-"))
		return 0;
	if (!skip_text(&id, "amdgcn-amd-amdhsa-"))
		return 0;
	/* The triple's last part is empty, spelled out, or absent in old ids.
	 */
	if (!skip_text(&id, "-"))
		skip_text(&id, "unknown-");

	if (skip_text(&id, target->processor))
		score = 4;
	else if (skip_text(&id, "gfx9-4-generic"))
		score = 1;
	else
		return 0;

	score += skip_text(&id, target->sramecc ? ":sramecc+" : ":sramecc-");
	score += skip_text(&id, target->xnack ? ":xnack+" : ":xnack-");
	return *id ? 0 : score;
}

static hipError_t read_entry(struct reader *reader, struct entry *entry,
			     struct fatbin_code *code)
{
	entry->offset = read_number(reader, 8);
	entry->size = read_number(reader, 8);

	uint64_t length = read_number(reader, 8);

	if (length > FATBIN_MAX_ID_BYTES)
		return fatbin_damaged(
			code,
			"an id in the bundle is past the limit of %d bytes",
			FATBIN_MAX_ID_BYTES);
	read_bytes(reader, entry->id, length);
	if (reader->overrun)
		return fatbin_damaged(code, "the bundle ends within its table");
	if (!within(entry->offset, entry->size, reader->size))
		return fatbin_damaged(code, "an entry lies outside the bundle");

	/* It may be quoted in a message, and must not end early. */
	for (size_t i = 0; i < length; i++)
		if (entry->id[i] < ' ' || entry->id[i] > '~')
			entry->id[i] = '?';
	entry->id[length] = '\0';
	return hipSuccess;
}

static void add_to_list(char *list, size_t size, const char *id)
{
	const char *processor = strstr(id, "gfx");
	size_t used = strlen(list);

	if (processor)
		snprintf(list + used, size - used, "%s%.40s", used ? ", " : "",
			 processor);
}

static hipError_t search_bundle(struct reader *reader,
				const struct fatbin_target *target,
				struct fatbin_code *code)
{
	uint64_t count = read_number(reader, 8);
	char others[300] = "";
	struct entry entry;
	int best = 0;

	if (reader->overrun)
		return fatbin_damaged(code,
				      "the bundle ends within its header");
	if (count > FATBIN_MAX_ENTRIES)
		return fatbin_damaged(
			code, "the bundle is past the limit of %d entries",
			FATBIN_MAX_ENTRIES);

	while (count--) {
		hipError_t error = read_entry(reader, &entry, code);

		if (error)
			return error;

		int score = entry.size ? rank(entry.id, target) : 0;

		add_to_list(others, sizeof(others), entry.id);
		if (score > best) {
			best = score;
			code->start = reader->start + entry.offset;
			code->size = entry.size;
		}
	}
	if (best)
		return hipSuccess;
	return fatbin_fail(
		code, hipErrorNoBinaryForGpu,
		"the GPU is %s:sramecc%c:xnack%c, but the bundle has code for %s",
		target->processor, target->sramecc ? '+' : '-',
		target->xnack ? '+' : '-', *others ? others : "none");
}

static hipError_t decompress(struct reader *reader, struct fatbin_code *code,
			     size_t *raw_size)
{
	unsigned int version = read_number(reader, 2);
	unsigned int method = read_number(reader, 2);

	if (!reader->overrun && (version < 1 || version > 3))
		return fatbin_damaged(
			code,
			"the compressed bundle has version %u, not 1 to 3",
			version);

	size_t width = version == 3 ? 8 : 4;
	uint64_t total =
		version == 1 ? reader->size : read_number(reader, width);

	*raw_size = read_number(reader, width);
	read_number(reader, 8); /* a hash that serves as a cache key */

	if (reader->overrun || total < reader->at || total > reader->size)
		return fatbin_damaged(code,
				      "the compressed bundle is cut short");
	if (method > FATBIN_ZSTD)
		return fatbin_damaged(code, "compression method %u is unknown",
				      method);
	if (!*raw_size || *raw_size > FATBIN_MAX_BYTES)
		return fatbin_damaged(
			code,
			"the bundle is empty, or past the limit of 4 GiB");
	return fatbin_decompress(method, reader->start + reader->at,
				 total - reader->at, *raw_size, code);
}

static hipError_t search_compressed(struct reader *reader,
				    const struct fatbin_target *target,
				    struct fatbin_code *code)
{
	struct reader raw = { 0 };
	hipError_t error = decompress(reader, code, &raw.size);

	raw.start = code->buffer;
	if (!error && !skip_magic(&raw, BUNDLE_MAGIC))
		error = fatbin_damaged(code,
				       "what was compressed is not a bundle");
	if (!error)
		error = search_bundle(&raw, target, code);
	if (error) {
		free(code->buffer);
		code->buffer = NULL;
	}
	return error;
}

static void extend(struct reader *reader, size_t *end, uint64_t offset,
		   uint64_t length)
{
	if (!within(offset, length, reader->size))
		reader->overrun = true;
	else if (offset + length > *end)
		*end = offset + length;
}

/* An ELF file does not state its size: it ends where its last part does. */
static hipError_t measure_elf(struct reader *reader, struct fatbin_code *code)
{
	size_t end = sizeof(Elf64_Ehdr);
	Elf64_Ehdr header;

	reader->at = 0;
	read_bytes(reader, &header, sizeof(header));
	if (header.e_ident[EI_CLASS] != ELFCLASS64 ||
	    header.e_machine != EM_AMDGPU)
		return fatbin_damaged(code,
				      "the ELF file is not for an AMD GPU");
	extend(reader, &end, header.e_phoff,
	       header.e_phnum * sizeof(Elf64_Phdr));
	extend(reader, &end, header.e_shoff,
	       header.e_shnum * sizeof(Elf64_Shdr));

	reader->at = header.e_phoff;
	for (unsigned int i = 0; i < header.e_phnum && !reader->overrun; i++) {
		Elf64_Phdr segment;

		read_bytes(reader, &segment, sizeof(segment));
		extend(reader, &end, segment.p_offset, segment.p_filesz);
	}
	reader->at = header.e_shoff;
	for (unsigned int i = 0; i < header.e_shnum && !reader->overrun; i++) {
		Elf64_Shdr section;

		read_bytes(reader, &section, sizeof(section));
		if (section.sh_type != SHT_NOBITS)
			extend(reader, &end, section.sh_offset,
			       section.sh_size);
	}
	if (reader->overrun)
		return fatbin_damaged(code,
				      "a part of the ELF file lies outside it");
	code->start = reader->start;
	code->size = end;
	return hipSuccess;
}

hipError_t fatbin_find(const void *image, size_t size,
		       const struct fatbin_target *target,
		       struct fatbin_code *code)
{
	struct reader reader = { .start = image, .size = size };

	*code = (struct fatbin_code){ 0 };
	if (size == FATBIN_UNKNOWN_SIZE)
		reader.size = FATBIN_MAX_BYTES;
	if (reader.size > FATBIN_MAX_BYTES)
		return fatbin_damaged(code,
				      "the image is past the limit of 4 GiB");

	if (skip_magic(&reader, BUNDLE_MAGIC))
		return search_bundle(&reader, target, code);
	if (skip_magic(&reader, COMPRESSED_MAGIC))
		return search_compressed(&reader, target, code);
	if (skip_magic(&reader, ELFMAG))
		return measure_elf(&reader, code);
	return fatbin_damaged(
		code,
		"the image is neither a code object nor an offload bundle");
}
