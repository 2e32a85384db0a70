/* A code object's loaded segments, and the image that they make. */
#include <errno.h>
#include <string.h>

#include "kernels/parser.h"

#define PAGE 4096

static int add_segment(struct kfdrt_co_parser *parser, const GElf_Phdr *segment)
{
	struct kfdrt_co *object = parser->object;

	if (!kfdrt_co_fits(segment->p_offset, segment->p_filesz,
			   object->file_size))
		return kfdrt_co_fail(
			parser, -ENOEXEC,
			"the code object is cut short: a segment runs past its %zu bytes",
			object->file_size);
	if (segment->p_filesz > segment->p_memsz ||
	    segment->p_vaddr < object->image_size ||
	    segment->p_align & (segment->p_align - 1))
		return kfdrt_co_fail(
			parser, -ENOEXEC,
			"the code object's segments overlap or are malformed");
	if (!kfdrt_co_fits(segment->p_vaddr, segment->p_memsz,
			   KFDRT_CO_MAX_IMAGE) ||
	    segment->p_align > KFDRT_CO_MAX_ALIGN)
		return kfdrt_co_fail(
			parser, -E2BIG,
			"the code object needs more than %llu GiB of memory or %u MiB of alignment",
			KFDRT_CO_MAX_IMAGE >> 30, KFDRT_CO_MAX_ALIGN >> 20);
	object->segments[object->segment_count++] = *segment;
	object->image_size = segment->p_vaddr + segment->p_memsz;
	if (segment->p_align > object->image_align)
		object->image_align = segment->p_align;
	return 0;
}

int kfdrt_co_read_segments(struct kfdrt_co_parser *parser)
{
	size_t count;

	if (elf_getphdrnum(parser->elf, &count))
		count = 0;
	if (count > KFDRT_CO_MAX_SEGMENTS)
		return kfdrt_co_fail(
			parser, -E2BIG,
			"the code object has more than %d segments",
			KFDRT_CO_MAX_SEGMENTS);
	parser->object->image_align = PAGE;
	for (size_t i = 0; i < count; i++) {
		GElf_Phdr segment;
		int error;

		if (!gelf_getphdr(parser->elf, (int)i, &segment))
			return kfdrt_co_fail(
				parser, -ENOEXEC,
				"the code object's program headers are cut short");
		if (segment.p_type == PT_LOAD &&
		    (error = add_segment(parser, &segment)))
			return error;
	}
	if (!parser->object->image_size)
		return kfdrt_co_fail(parser, -ENOEXEC,
				     "the code object has nothing to load");
	return 0;
}

const GElf_Phdr *kfdrt_co_segment_at(const struct kfdrt_co *object,
				     uint64_t offset, uint64_t size)
{
	for (size_t i = 0; i < object->segment_count; i++) {
		const GElf_Phdr *segment = &object->segments[i];

		if (kfdrt_co_fits(offset - segment->p_vaddr, size,
				  segment->p_memsz))
			return segment;
	}
	return NULL;
}

size_t kfdrt_co_image_size(const struct kfdrt_co *object)
{
	return object->image_size;
}

size_t kfdrt_co_image_align(const struct kfdrt_co *object)
{
	return object->image_align;
}

void kfdrt_co_write_image(const struct kfdrt_co *object, void *image,
			  uint64_t address)
{
	char *bytes = image;
	size_t done = 0;

	for (size_t i = 0; i < object->segment_count; i++) {
		const GElf_Phdr *segment = &object->segments[i];

		memset(bytes + done, 0, segment->p_vaddr - done);
		memcpy(bytes + segment->p_vaddr,
		       object->file + segment->p_offset, segment->p_filesz);
		done = segment->p_vaddr + segment->p_filesz;
	}
	memset(bytes + done, 0, object->image_size - done);

	for (size_t i = 0; i < object->relocation_count; i++) {
		const struct kfdrt_co_relocation *fix = &object->relocations[i];
		uint64_t value = (fix->value + (fix->relative ? address : 0)) >>
				 fix->shift;

		memcpy(bytes + fix->offset, &value, fix->size);
	}
}
