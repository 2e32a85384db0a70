/* Code objects that are foreign or damaged, made from the built-in one. */
#include <elf.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "fuzz_code_object.h"
#include "kernels/code_object.h"
#include "kernels/msgpack.h"
#include "rig.h"
#include "suite.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define HEADER(field) offsetof(Elf64_Ehdr, field)

static uint8_t *file;
static size_t size;

static void set_up(void)
{
	const void *builtin = kfdrt_blit_code_object(&size);

	file = memcpy(rig_allocate(size), builtin, size);
}

static void tear_down(void)
{
	free(file);
}

/* Parse for a GPU with XNACK off and SRAM ECC on. */
static void expect(int error, const char *words)
{
	struct kfdrt_co *object;
	char why[400] = "";

	ck_assert_int_eq(
		kfdrt_co_parse(file, size,
			       (struct kfdrt_co_target){ .sramecc = true },
			       &object, why, sizeof(why)),
		error);
	ck_assert_msg(strstr(why, words), "\"%s\" lacks \"%s\"", why, words);
	kfdrt_co_free(object);
}

static const struct {
	size_t offset, size;
	uint64_t value;
	int error;
	const char *words;
} headers[] = {
	{ 0, 1, '#', -ENOEXEC, "not an ELF file" },
	{ HEADER(e_machine), 2, EM_X86_64, -ENOEXEC, "amdgcn" },
	{ HEADER(e_machine), 2, EM_CUDA, -ENOEXEC, "NVIDIA" },
	{ EI_OSABI, 1, 0, -ENOEXEC, "--target=amdgcn-amd-amdhsa" },
	{ HEADER(e_type), 2, ET_REL, -ENOTSUP, "not linked" },
	{ EI_ABIVERSION, 1, 1, -ENOTSUP, "version 3" },
	{ EI_ABIVERSION, 1, 4, 0, "" },
	{ EI_ABIVERSION, 1, 5, -ENOTSUP, "version 7" },
	{ HEADER(e_flags), 4, 0x53f, -ENOTSUP, "gfx90a" },
	{ HEADER(e_flags), 4, 0x54f, -ENOTSUP, "gfx950" },
	{ HEADER(e_flags), 4, 0x5ee, -ENOTSUP, "0xee" },
	{ HEADER(e_flags), 4, 0x74c, -ENOTSUP, "xnack+, but xnack is off" },
	{ HEADER(e_flags), 4, 0x94c, -ENOTSUP, "sramecc-, but sramecc is on" },
	{ HEADER(e_flags), 4, 0xe4c, 0, "" },
	{ HEADER(e_flags), 4, 0x100055f, 0, "" }, /* gfx9-4-generic */
	{ HEADER(e_flags), 4, 0x55f, -ENOEXEC, "generic version" },
	{ HEADER(e_phnum), 2, 100, -E2BIG, "segments" },
	{ HEADER(e_phnum), 2, 0, -ENOEXEC, "nothing to load" },
	{ HEADER(e_phoff), 8, 65, -ENOEXEC, "misaligned" },
	{ HEADER(e_shoff), 8, 1ull << 40, -ENOEXEC, "cut short" },
};

START_TEST(headers_are_judged_by_name)
{
	memcpy(file + headers[_i].offset, &headers[_i].value, headers[_i].size);
	expect(headers[_i].error, headers[_i].words);
}
END_TEST

/* images.c has the kinds of file that every HIP compiler can make. */
static const struct {
	const char *start, *words;
} other_files[] = {
	{ "", "is empty" },
	{ ELFMAG, "cut short" },
	{ "!<arch>\n", "static library" },
	{ "\x50\xed\x55\xba\1", "NVIDIA" },
	{ "//\n.version 8.5\n.target sm_52\n", "NVIDIA" },
	{ "\3\2\x23\7", "SPIR-V" },
	{ "kernels.hsaco", "is text" },
};

START_TEST(other_files_are_named)
{
	size = strlen(other_files[_i].start);
	memcpy(file, other_files[_i].start, size);
	expect(-ENOEXEC, other_files[_i].words);
	expect(-ENOEXEC, "--cuda-device-only");
}
END_TEST

/* The file's buffer is exact, so a sanitizer sees any read past its end. */
START_TEST(a_file_of_unknown_size_ends_with_its_last_part)
{
	size = KFDRT_CO_UNKNOWN_SIZE;
	expect(0, "");
	((Elf64_Ehdr *)file)->e_shoff = UINT64_MAX;
	expect(-ENOEXEC, "outside");
}
END_TEST

/* Replace the first @old in the file with as many bytes of @new. */
static const struct {
	const char *old, *new;
	int error;
	const char *words;
} edits[] = {
	{ "AMDGPU", "AMDGPV", -ENOEXEC, "no metadata" },
	{ "amdhsa.kernels\x92", "amdhsa.kernels\xc1", -ENOEXEC, "malformed" },
	{ "amdhsa.kernels\x92", "amdhsa.kernels\x93", -ENOEXEC, "malformed" },
	{ "batch.kd", "botch.kd", -ENOEXEC, "kfdrt_batch has no valid" },
	{ ".size\x28", ".size\x29", -ENOEXEC,
	  "argument 0 of kernel kfdrt_mixed" },
	{ ".offset", ".offsex", -ENOEXEC, "misplaced" },
	{ "_align\x08", "_align\x18", -ENOEXEC, "malformed" },
	{ "\xa5.name\xabkfdrt_batch", "\xa5.nome\xabkfdrt_batch", -ENOEXEC,
	  "malformed" },
};

START_TEST(bad_metadata_is_explained)
{
	size_t length = strlen(edits[_i].old);
	void *at = memmem(file, size, edits[_i].old, length);

	ck_assert_ptr_nonnull(at);
	memcpy(at, edits[_i].new, length);
	expect(edits[_i].error, edits[_i].words);
}
END_TEST

START_TEST(limits_are_refused_at_once)
{
	Elf64_Ehdr *header = (Elf64_Ehdr *)file;
	Elf64_Phdr *segment = (Elf64_Phdr *)(file + header->e_phoff);

	while (segment->p_type != PT_LOAD)
		segment++;
	segment->p_memsz = KFDRT_CO_MAX_IMAGE + 1;
	expect(-E2BIG, "16 GiB");
	size = KFDRT_CO_MAX_FILE + 1;
	expect(-E2BIG, "2 GiB");
}
END_TEST

START_TEST(no_part_of_a_file_loads)
{
	for (size_t cut = 1; cut <= size; cut += 1 + cut / 50) {
		struct kfdrt_co *object;

		ck_assert_int_eq(kfdrt_co_parse(file, size - cut,
						(struct kfdrt_co_target){ 0 },
						&object, NULL, 0),
				 -ENOEXEC);
	}
}
END_TEST

/* All but the machine code is structure: it comes first, and last. */
START_TEST(damage_breaks_no_promise)
{
	const size_t head = 5600, tail = 800;
	uint64_t seed = 1;

	for (int i = 0; i < 5000; i++) {
		size_t at = harness_random(&seed) % (head + tail);
		uint8_t *byte = &file[at < head ? at : size - 1 - (at - head)];
		uint8_t was = *byte;

		*byte = harness_random(&seed);
		ck_assert_int_eq(LLVMFuzzerTestOneInput(file, size), 0);
		*byte = was;
	}
}
END_TEST

START_TEST(msgpack_skips_every_type_and_any_depth)
{
	static const uint8_t items[] = {
		0x9c, 0xc0, 0xc3, 0xff, 0xc4, 1,    0,	  0xc7, 1,    9,
		0,    0xca, 0,	  0,	0,    0,    0xd0, 0x80, 0xd5, 9,
		0,    0,    0xd9, 1,	'a',  0xdc, 0,	  1,	0,    0xde,
		0,    1,    0xa0, 0x80, 0xcf, 1,    0,	  0,	0,    0,
		0,    0,    0,	  0xd1, 1,    2,
	};
	struct kfdrt_msgpack reader = { items, items + sizeof(items), false };

	kfdrt_msgpack_skip(&reader);
	ck_assert_uint_eq(kfdrt_msgpack_u32(&reader), 0x102);
	ck_assert(!reader.failed);

	memset(file, 0x91, size);
	reader = (struct kfdrt_msgpack){ file, file + size, false };
	kfdrt_msgpack_skip(&reader);
	ck_assert(reader.failed);
}
END_TEST

TCase *refusal_tests(void)
{
	TCase *tests = tcase_create("refusals");

	tcase_add_checked_fixture(tests, set_up, tear_down);
	tcase_add_loop_test(tests, headers_are_judged_by_name, 0,
			    COUNT(headers));
	tcase_add_loop_test(tests, bad_metadata_is_explained, 0, COUNT(edits));
	tcase_add_loop_test(tests, other_files_are_named, 0,
			    COUNT(other_files));
	tcase_add_test(tests, a_file_of_unknown_size_ends_with_its_last_part);
	tcase_add_test(tests, limits_are_refused_at_once);
	tcase_add_test(tests, no_part_of_a_file_loads);
	tcase_add_test(tests, damage_breaks_no_promise);
	tcase_add_test(tests, msgpack_skips_every_type_and_any_depth);
	return tests;
}
