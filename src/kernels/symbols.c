/* A code object's dynamic symbols and the relocations against them. */
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/parser.h"

#define DESCRIPTOR_SUFFIX ".kd"

/* Names may share bytes, but not so often that sorting them takes for ever. */
#define MAX_NAME_SHARING 16

enum {
	R_NONE = 0,
	R_ABS32_LO = 1,
	R_ABS32_HI = 2,
	R_ABS64 = 3,
	R_ABS32 = 6,
	R_RELATIVE64 = 13,
};

/* A table of terminated names, inside the object's copy of the file. */
struct strings {
	const char *bytes;
	size_t size;
	size_t budget; /* bytes of names still to be accepted */
};

static int damaged(struct kfdrt_co_parser *parser, const char *what)
{
	return kfdrt_co_fail(parser, -ENOEXEC, "the code object has damaged %s",
			     what);
}

/* Return: NULL if it is outside the table or over the budget. */
static const char *name_of(struct strings *strings, const GElf_Sym *symbol)
{
	if (symbol->st_name >= strings->size)
		return NULL;

	const char *name = strings->bytes + symbol->st_name;
	size_t length = strlen(name);

	if (length > strings->budget)
		return NULL;
	strings->budget -= length;
	return name;
}

static bool is_descriptor(const char *name)
{
	const char *suffix = strrchr(name, '.');

	return suffix && !strcmp(suffix, DESCRIPTOR_SUFFIX);
}

static int read_strings(struct kfdrt_co_parser *parser, size_t index,
			struct strings *strings)
{
	const struct kfdrt_co *object = parser->object;
	GElf_Shdr header;

	if (!gelf_getshdr(elf_getscn(parser->elf, index), &header) ||
	    !header.sh_size ||
	    !kfdrt_co_fits(header.sh_offset, header.sh_size,
			   object->file_size) ||
	    object->file[header.sh_offset + header.sh_size - 1])
		return damaged(parser, "symbol names");
	*strings = (struct strings){ object->file + header.sh_offset,
				     header.sh_size,
				     header.sh_size * MAX_NAME_SHARING };
	return 0;
}

static int sort_objects(struct kfdrt_co_parser *parser, struct strings strings)
{
	struct kfdrt_co *object = parser->object;
	size_t count = parser->symbols->d_size / sizeof(Elf64_Sym);
	GElf_Sym symbol;

	object->variables = calloc(count + 1, sizeof(*object->variables));
	parser->descriptors = calloc(count + 1, sizeof(*parser->descriptors));
	if (!object->variables || !parser->descriptors)
		return -ENOMEM;
	for (size_t i = 1;
	     i < count && gelf_getsym(parser->symbols, (int)i, &symbol); i++) {
		struct kfdrt_co_variable found = { name_of(&strings, &symbol),
						   symbol.st_value,
						   symbol.st_size };

		if (!found.name)
			return damaged(parser, "symbol names");
		if (symbol.st_shndx == SHN_UNDEF &&
		    GELF_ST_BIND(symbol.st_info) != STB_WEAK)
			return kfdrt_co_fail(
				parser, -ENOTSUP,
				"the code object leaves %s undefined",
				found.name);
		if (GELF_ST_TYPE(symbol.st_info) != STT_OBJECT ||
		    symbol.st_shndx == SHN_UNDEF ||
		    symbol.st_shndx >= SHN_LORESERVE)
			continue;
		if (!kfdrt_co_segment_at(object, found.offset, found.size))
			return kfdrt_co_fail(
				parser, -ENOEXEC,
				"%s lies outside the code object's segments",
				found.name);
		if (is_descriptor(found.name))
			parser->descriptors[parser->descriptor_count++] = found;
		else
			object->variables[object->variable_count++] = found;
	}
	qsort(object->variables, object->variable_count,
	      sizeof(*object->variables), kfdrt_co_compare_names);
	qsort(parser->descriptors, parser->descriptor_count,
	      sizeof(*parser->descriptors), kfdrt_co_compare_names);
	return 0;
}

static int add_relocation(struct kfdrt_co_parser *parser, const GElf_Rela *rela)
{
	struct kfdrt_co *object = parser->object;
	uint64_t type = GELF_R_TYPE(rela->r_info);
	struct kfdrt_co_relocation fix = {
		.offset = rela->r_offset,
		.value = rela->r_addend,
		.size = type == R_ABS64 || type == R_RELATIVE64 ? 8 : 4,
		.shift = type == R_ABS32_HI ? 32 : 0,
		.relative = true,
	};
	GElf_Sym symbol;

	switch (type) {
	case R_NONE:
		return 0;
	case R_RELATIVE64:
		break;
	case R_ABS32_LO:
	case R_ABS32_HI:
	case R_ABS64:
	case R_ABS32:
		if (GELF_R_SYM(rela->r_info) > INT32_MAX ||
		    !gelf_getsym(parser->symbols, (int)GELF_R_SYM(rela->r_info),
				 &symbol))
			return damaged(parser, "relocations");
		fix.value += symbol.st_value;
		fix.relative = symbol.st_shndx != SHN_UNDEF &&
			       symbol.st_shndx != SHN_ABS;
		break;
	default:
		return kfdrt_co_fail(
			parser, -ENOTSUP,
			"the code object has a relocation of type %" PRIu64,
			type);
	}
	if (!kfdrt_co_segment_at(object, fix.offset, fix.size))
		return damaged(parser, "relocations");
	object->relocations[object->relocation_count++] = fix;
	return 0;
}

static int read_relocations(struct kfdrt_co_parser *parser, Elf_Scn *section)
{
	struct kfdrt_co *object = parser->object;
	Elf_Data *data = elf_getdata(section, NULL);
	size_t count = data ? data->d_size / sizeof(Elf64_Rela) : 0;
	size_t total = object->relocation_count + count;
	void *grown;

	/* Sections that overlap could ask for more than the file holds. */
	if (!data || total > object->file_size / sizeof(Elf64_Rela))
		return damaged(parser, "relocations");
	grown = realloc(object->relocations,
			(total + 1) * sizeof(*object->relocations));
	if (!grown)
		return -ENOMEM;
	object->relocations = grown;
	for (size_t i = 0; i < count; i++) {
		GElf_Rela rela;
		int error = gelf_getrela(data, (int)i, &rela)
				    ? add_relocation(parser, &rela)
				    : damaged(parser, "relocations");

		if (error)
			return error;
	}
	return 0;
}

static int read_table(struct kfdrt_co_parser *parser)
{
	struct strings strings = { 0 };
	Elf_Scn *section = NULL;
	GElf_Shdr header;

	while ((section = elf_nextscn(parser->elf, section))) {
		if (!gelf_getshdr(section, &header) ||
		    header.sh_type != SHT_DYNSYM)
			continue;
		parser->symbols = elf_getdata(section, NULL);
		if (!parser->symbols || parser->symbols->d_type != ELF_T_SYM)
			break;

		int error = read_strings(parser, header.sh_link, &strings);

		return error ? error : sort_objects(parser, strings);
	}
	return kfdrt_co_fail(
		parser, -ENOEXEC,
		"the code object is cut short or has no dynamic symbols");
}

int kfdrt_co_read_symbols(struct kfdrt_co_parser *parser)
{
	Elf_Scn *section = NULL;
	int error = read_table(parser);

	while (!error && (section = elf_nextscn(parser->elf, section))) {
		GElf_Shdr header;

		if (!gelf_getshdr(section, &header))
			return damaged(parser, "section headers");
		if (!(header.sh_flags & SHF_ALLOC))
			continue;
		if (header.sh_type == SHT_RELA)
			error = read_relocations(parser, section);
		else if (header.sh_type == SHT_REL ||
			 header.sh_type == SHT_RELR)
			error = kfdrt_co_fail(
				parser, -ENOTSUP,
				"the code object has packed or REL relocations");
	}
	return error;
}
