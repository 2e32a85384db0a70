/* An ELF file does not state its size: it ends where its last part does. */
#include <errno.h>
#include <string.h>

#include "kernels/parser.h"

/* Move *@end past a part of the file. Return: whether it is within the limit.
 */
static bool extend(size_t *end, uint64_t offset, uint64_t size)
{
	if (!kfdrt_co_fits(offset, size, KFDRT_CO_MAX_INPUT))
		return false;
	if (offset + size > *end)
		*end = offset + size;
	return true;
}

int kfdrt_co_measure(struct kfdrt_co_parser *parser, const void *file,
		     size_t *size)
{
	const char *bytes = file;
	Elf64_Ehdr header;
	Elf64_Phdr segment;
	Elf64_Shdr section;

	memcpy(&header, file, sizeof(header));
	*size = sizeof(header);
	/* The check of the target refuses any other class by name. */
	if (header.e_ident[EI_CLASS] != ELFCLASS64)
		return 0;

	bool valid =
		extend(size, header.e_phoff,
		       header.e_phnum * sizeof(segment)) &&
		extend(size, header.e_shoff, header.e_shnum * sizeof(section));

	for (size_t i = 0; valid && i < header.e_phnum; i++) {
		memcpy(&segment, bytes + header.e_phoff + i * sizeof(segment),
		       sizeof(segment));
		valid = extend(size, segment.p_offset, segment.p_filesz);
	}
	for (size_t i = 0; valid && i < header.e_shnum; i++) {
		memcpy(&section, bytes + header.e_shoff + i * sizeof(section),
		       sizeof(section));
		valid = section.sh_type == SHT_NOBITS ||
			extend(size, section.sh_offset, section.sh_size);
	}
	return valid ? 0
		     : kfdrt_co_fail(parser, -ENOEXEC,
				     "a part of the ELF file lies outside it");
}
