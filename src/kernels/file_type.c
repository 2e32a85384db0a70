/* Telling the user what a file is, if it is not an ELF file for an AMD GPU. */
#include <ar.h>
#include <errno.h>
#include <string.h>

#include "kernels/parser.h"

#define BITCODE_MAGIC "BC\xc0\xde"
#define CUDA_FATBIN_MAGIC "\x50\xed\x55\xba"
#define SPIRV_MAGIC "\x03\x02\x23\x07"

/* A compiler's text output names its kind within this many bytes. */
#define TEXT_SAMPLE 256

static const char how_to_compile[] =
	"compile HIP with --offload-arch=gfx942 --cuda-device-only (hipcc: --genco), or C and OpenCL with --target=amdgcn-amd-amdhsa -mcpu=gfx942";
static const char nvidia_code[] = "code for an NVIDIA GPU";

bool kfdrt_co_starts_with(const void *file, size_t size, const char *magic)
{
	const char *bytes = file;

	for (size_t i = 0; magic[i]; i++)
		if (i >= size || bytes[i] != magic[i])
			return false;
	return true;
}

/* Copy the start of @file to @text. Return: whether it looks like text. */
static bool sample_text(const unsigned char *file, size_t size,
			char text[static TEXT_SAMPLE + 1])
{
	size_t length = 0;

	for (; length < size && length < TEXT_SAMPLE && file[length];
	     length++) {
		if (file[length] < ' ' && !strchr("\t\n\r", file[length]))
			return false;
		text[length] = (char)file[length];
	}
	text[length] = '\0';
	return length > SELFMAG;
}

/* Return: NULL if the ELF file is for an AMD GPU, or else what it is. */
static const char *describe_elf(const void *file, size_t size)
{
	Elf64_Ehdr header;

	if (size < sizeof(header))
		return "an ELF file that is cut short";
	memcpy(&header, file, sizeof(header));
	if (header.e_machine == EM_AMDGPU)
		return NULL;
	if (header.e_machine == EM_CUDA)
		return nvidia_code;
	return header.e_type == ET_REL ? "a host object file"
				       : "a host executable or shared library";
}

/* Return: what the file is. This may replace *@advice with a closer one. */
static const char *describe_other(const void *file, size_t size,
				  const char **advice)
{
	char text[TEXT_SAMPLE + 1];

	if (!size)
		return "empty";
	if (kfdrt_co_starts_with(file, size, BITCODE_MAGIC)) {
		*advice = "compile without -emit-llvm, -flto and -fgpu-rdc";
		return "LLVM bitcode";
	}
	if (kfdrt_co_starts_with(file, size, ARMAG))
		return "a static library";
	if (kfdrt_co_starts_with(file, size, CUDA_FATBIN_MAGIC))
		return nvidia_code;
	if (kfdrt_co_starts_with(file, size, SPIRV_MAGIC))
		return "SPIR-V";
	if (!sample_text(file, size, text))
		return "not an ELF file or an offload bundle";
	if (strstr(text, ".target sm_"))
		return nvidia_code;
	if (strstr(text, "; ModuleID")) {
		*advice = "compile without -S, -emit-llvm and -fgpu-rdc";
		return "LLVM IR";
	}
	if (strstr(text, ".amdgcn_target")) {
		*advice =
			"compile without -S, or assemble it with clang --target=amdgcn-amd-amdhsa -mcpu=gfx942";
		return "assembly";
	}
	return "text, such as source or a path, and so neither a code object nor an offload bundle";
}

int kfdrt_co_check_file_type(struct kfdrt_co_parser *parser, const char *name,
			     const void *file, size_t size)
{
	const char *advice = how_to_compile;
	const char *type = kfdrt_co_starts_with(file, size, ELFMAG)
				   ? describe_elf(file, size)
				   : describe_other(file, size, &advice);

	return type ? kfdrt_co_fail(parser, -ENOEXEC, "%s is %s; %s", name,
				    type, advice)
		    : 0;
}
