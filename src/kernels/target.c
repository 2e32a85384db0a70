/* Whether a code object was built for this GPU and its modes. */
#include <assert.h>
#include <errno.h>

#include "kernels/parser.h"
#include "kfd/arch.h"

#define OSABI_AMDHSA 64

/* The ELF ABI version is the code object version less 2. */
#define VERSION_BIAS 2
#define OLDEST_VERSION 4
#define NEWEST_VERSION 6

/* Fields of e_flags. */
#define MACH_MASK 0xff
#define XNACK_SHIFT 8
#define SRAMECC_SHIFT 10
#define GENERIC_SHIFT 24

enum {
	FEATURE_OFF = 2,
	FEATURE_ON = 3,
	FEATURE_MASK = 3
};

static const struct {
	uint8_t mach;
	char name[16];
} others[] = {
	{ 0x2a, "gfx803" },	     { 0x2c, "gfx900" },
	{ 0x2f, "gfx906" },	     { 0x30, "gfx908" },
	{ 0x33, "gfx1010" },	     { 0x36, "gfx1030" },
	{ 0x37, "gfx1031" },	     { 0x3f, "gfx90a" },
	{ 0x40, "gfx940" },	     { 0x41, "gfx1100" },
	{ 0x43, "gfx1150" },	     { 0x44, "gfx1103" },
	{ 0x46, "gfx1101" },	     { 0x47, "gfx1102" },
	{ 0x48, "gfx1200" },	     { 0x4a, "gfx1151" },
	{ 0x4b, "gfx941" },	     { 0x4e, "gfx1201" },
	{ 0x4f, "gfx950" },	     { 0x51, "gfx9-generic" },
	{ 0x53, "gfx10-3-generic" }, { 0x54, "gfx11-generic" },
	{ 0x59, "gfx12-generic" },
};

static const char choose_gpu[] =
	"compile with --offload-arch=gfx942 (HIP) or -mcpu=gfx942";

static int check_gpu(struct kfdrt_co_parser *parser, uint32_t flags)
{
	const struct kfdrt_arch *arch = &kfdrt_archs[0];
	unsigned int mach = flags & MACH_MASK;

	static_assert(ARRAY_SIZE(kfdrt_archs) == 1,
		      "with more, struct kfdrt_co_target has to say which");
	if (mach == arch->elf_mach)
		return 0;
	if (mach == arch->elf_generic_mach)
		return flags >> GENERIC_SHIFT
			       ? 0
			       : kfdrt_co_fail(
					 parser, -ENOEXEC,
					 "a generic code object has no generic version");
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		if (others[i].mach == mach)
			return kfdrt_co_fail(
				parser, -ENOTSUP,
				"the code object is for %s, not %s; %s",
				others[i].name, arch->name, choose_gpu);
	return kfdrt_co_fail(
		parser, -ENOTSUP,
		"the code object is for AMD GPU type %#x, not %s; %s", mach,
		arch->name, choose_gpu);
}

const char *kfdrt_co_xnack_advice(struct kfdrt_co_target target)
{
	return target.xnack ? ", or run with KFDRT_XNACK=off"
			    : ", or run with KFDRT_XNACK=on";
}

static int check_feature(struct kfdrt_co_parser *parser, const char *name,
			 uint32_t field, bool on, const char *more_advice)
{
	if ((field & FEATURE_MASK) != (on ? FEATURE_OFF : FEATURE_ON))
		return 0;
	return kfdrt_co_fail(
		parser, -ENOTSUP,
		"the code object is for %s%c, but %s is %s; compile for a target without :%s%s",
		name, on ? '-' : '+', name, on ? "on" : "off", name,
		more_advice);
}

int kfdrt_co_check_target(struct kfdrt_co_parser *parser,
			  struct kfdrt_co_target target)
{
	GElf_Ehdr header;
	int version, error;

	if (!gelf_getehdr(parser->elf, &header))
		return kfdrt_co_fail(parser, -ENOEXEC,
				     "the code object's ELF header is damaged");
	if (header.e_ident[EI_CLASS] != ELFCLASS64 ||
	    header.e_ident[EI_DATA] != ELFDATA2LSB ||
	    header.e_ident[EI_OSABI] != OSABI_AMDHSA)
		return kfdrt_co_fail(
			parser, -ENOEXEC,
			"the ELF file is not for AMD's HSA ABI; compile with --target=amdgcn-amd-amdhsa");
	version = header.e_ident[EI_ABIVERSION] + VERSION_BIAS;
	if (version < OLDEST_VERSION || version > NEWEST_VERSION)
		return kfdrt_co_fail(
			parser, -ENOTSUP,
			"code object version %d is not among %d to %d; compile with -mcode-object-version=5",
			version, OLDEST_VERSION, NEWEST_VERSION);
	if ((error = check_gpu(parser, header.e_flags)) ||
	    (error = check_feature(parser, "xnack",
				   header.e_flags >> XNACK_SHIFT, target.xnack,
				   kfdrt_co_xnack_advice(target))) ||
	    (error = check_feature(parser, "sramecc",
				   header.e_flags >> SRAMECC_SHIFT,
				   target.sramecc, "")))
		return error;
	if (header.e_type != ET_DYN)
		return kfdrt_co_fail(
			parser, -ENOTSUP,
			"the code object is not linked; link it with ld.lld -shared");
	return 0;
}
