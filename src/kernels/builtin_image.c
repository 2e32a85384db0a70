/*
 * The compiled shaders are embedded here. The build made them and the tests
 * check them, so start-up reads their headers in place, without the general
 * parser.
 */
#include <elf.h>
#include <string.h>

#include "kernels/builtin.h"

#define DESCRIPTOR_SUFFIX ".kd"

__asm__(".pushsection .rodata\n"
	".balign 8\n"
	".globl kfdrt_hsaco, kfdrt_hsaco_end\n"
	".hidden kfdrt_hsaco, kfdrt_hsaco_end\n"
	"kfdrt_hsaco:\n"
	".incbin \"" BUILTIN_HSACO "\"\n"
	"kfdrt_hsaco_end:\n"
	".popsection\n");

extern const char kfdrt_hsaco[], kfdrt_hsaco_end[];

static const char names[KFDRT_BLIT_KERNELS][15] = {
	[KFDRT_BLIT_BYTES] = "kfdrt_bytes",
	[KFDRT_BLIT_COPY] = "kfdrt_copy",
	[KFDRT_BLIT_BATCH] = "kfdrt_batch",
	[KFDRT_BLIT_MIXED] = "kfdrt_mixed",
	[KFDRT_BLIT_BOXES] = "kfdrt_boxes",
	[KFDRT_BLIT_BLOCKS] = "kfdrt_blocks",
	[KFDRT_BLIT_FILL] = "kfdrt_fill",
	[KFDRT_BLIT_WRITE] = "kfdrt_write",
	[KFDRT_BLIT_WAIT] = "kfdrt_wait",
	[KFDRT_BLIT_RESIDENT] = "kfdrt_resident",
};

static const void *file_at(size_t offset)
{
	return kfdrt_hsaco + offset;
}

const char *kfdrt_blit_name(enum kfdrt_blit_kernel kernel)
{
	return names[kernel];
}

const void *kfdrt_blit_code_object(size_t *size)
{
	*size = (uintptr_t)kfdrt_hsaco_end - (uintptr_t)kfdrt_hsaco;
	return kfdrt_hsaco;
}

size_t kfdrt_blit_image_size(void)
{
	const Elf64_Ehdr *header = file_at(0);
	const Elf64_Phdr *segments = file_at(header->e_phoff);
	size_t size = 0;

	for (int i = 0; i < header->e_phnum; i++)
		if (segments[i].p_type == PT_LOAD && segments[i].p_flags & PF_X)
			size = segments[i].p_vaddr + segments[i].p_memsz;
	return size;
}

/* The value of the symbol that is @name followed by @suffix, or 0. */
static uint32_t find_symbol(const char *name, const char *suffix)
{
	const Elf64_Ehdr *header = file_at(0);
	const Elf64_Shdr *sections = file_at(header->e_shoff);
	const Elf64_Shdr *table = sections;
	size_t length = strlen(name);

	while (table->sh_type != SHT_DYNSYM)
		table++;

	const Elf64_Sym *symbols = file_at(table->sh_offset);
	const char *strings = file_at(sections[table->sh_link].sh_offset);

	for (size_t i = 0; i < table->sh_size / sizeof(*symbols); i++) {
		const char *found = strings + symbols[i].st_name;

		if (!strncmp(found, name, length) &&
		    !strcmp(found + length, suffix))
			return symbols[i].st_value;
	}
	return 0;
}

uint32_t kfdrt_blit_trap_handler(void)
{
	return find_symbol("kfdrt_trap_handler", "");
}

void kfdrt_blit_write_image(void *image,
			    uint32_t descriptors[KFDRT_BLIT_KERNELS])
{
	const Elf64_Ehdr *header = file_at(0);
	const Elf64_Phdr *segments = file_at(header->e_phoff);

	/* The writable segment, which comes last, is only the dynamic section.
	 */
	for (int i = 0; i < header->e_phnum; i++)
		if (segments[i].p_type == PT_LOAD &&
		    !(segments[i].p_flags & PF_W))
			memcpy((char *)image + segments[i].p_vaddr,
			       file_at(segments[i].p_offset),
			       segments[i].p_filesz);
	for (int kernel = 0; kernel < KFDRT_BLIT_KERNELS; kernel++)
		descriptors[kernel] =
			find_symbol(names[kernel], DESCRIPTOR_SUFFIX);
}
