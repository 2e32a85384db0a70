/* Kernel descriptors: what the GPU itself will read of a kernel. */
#include <assert.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "kernels/parser.h"

#define ENTRY_ALIGN 256
#define LDS_SIZE 65536
#define USES_DYNAMIC_STACK (1u << 11)

/* Layout: "Code Object V3 Kernel Descriptor" in LLVM's AMDGPUUsage. */
struct descriptor {
	uint32_t lds_size;
	uint32_t private_size;
	uint32_t kernarg_size;
	uint32_t reserved0;
	uint64_t entry; /* from the descriptor, signed */
	uint32_t reserved1[5];
	uint32_t rsrc3, rsrc1, rsrc2;
	uint16_t properties;
	uint16_t preload;
	uint32_t reserved2;
};
static_assert(sizeof(struct descriptor) == 64, "16 dwords");
static_assert(offsetof(struct descriptor, properties) == 56, "dword 14");

static uint32_t larger(uint32_t a, uint32_t b)
{
	return a > b ? a : b;
}

static bool copy_out(const struct kfdrt_co *object, uint64_t offset,
		     struct descriptor *descriptor)
{
	const GElf_Phdr *segment =
		kfdrt_co_segment_at(object, offset, sizeof(*descriptor));

	if (!segment || offset % sizeof(*descriptor) ||
	    !kfdrt_co_fits(offset - segment->p_vaddr, sizeof(*descriptor),
			   segment->p_filesz))
		return false;
	memcpy(descriptor,
	       object->file + segment->p_offset + (offset - segment->p_vaddr),
	       sizeof(*descriptor));
	return true;
}

int kfdrt_co_read_descriptor(struct kfdrt_co_parser *parser,
			     struct kfdrt_co_kernel *kernel, const char *symbol)
{
	const struct kfdrt_co_variable *found =
		bsearch((const void *)&symbol, parser->descriptors,
			parser->descriptor_count, sizeof(*found),
			kfdrt_co_compare_names);
	struct descriptor descriptor;

	if (!found || !copy_out(parser->object, found->offset, &descriptor))
		return kfdrt_co_fail(parser, -ENOEXEC,
				     "kernel %s has no valid descriptor",
				     kernel->name);

	uint64_t entry = found->offset + descriptor.entry;
	const GElf_Phdr *code =
		kfdrt_co_segment_at(parser->object, entry, sizeof(uint32_t));

	if (!code || !(code->p_flags & PF_X) || entry % ENTRY_ALIGN)
		return kfdrt_co_fail(parser, -ENOEXEC,
				     "kernel %s does not start at code",
				     kernel->name);

	/* Hand-written kernels may state a need in only one of the two places.
	 */
	kernel->descriptor = found->offset;
	kernel->lds_size = larger(kernel->lds_size, descriptor.lds_size);
	kernel->private_size =
		larger(kernel->private_size, descriptor.private_size);
	kernel->kernarg_size =
		larger(kernel->kernarg_size, descriptor.kernarg_size);
	kernel->dynamic_stack |=
		(descriptor.properties & USES_DYNAMIC_STACK) != 0;
	if (kernel->lds_size > LDS_SIZE)
		return kfdrt_co_fail(
			parser, -E2BIG,
			"kernel %s needs %u bytes of LDS; gfx942 has %d",
			kernel->name, kernel->lds_size, LDS_SIZE);
	return 0;
}
