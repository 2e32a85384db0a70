/* The fat-binary parser, on images built here byte by byte. It needs no GPU. */
#include "hip/module/fatbin.h"
#include "harness/harness.h"

#include <dlfcn.h>
#include <elf.h>
#include <stdlib.h>
#include <string.h>

#define PREFIX "hipv4-amdgcn-amd-amdhsa--"
#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Offsets in a bundle, of its count and of its first entry's fields. */
enum {
	AT_COUNT = 24,
	AT_OFFSET = 32,
	AT_SIZE = 40,
	AT_ID_LENGTH = 48
};

struct image {
	unsigned char bytes[2048];
	size_t size;
};

static const struct fatbin_target target = { "gfx942", true, false };

static void append(struct image *image, const void *bytes, size_t size)
{
	memcpy(image->bytes + image->size, bytes, size);
	image->size += size;
}

static void append_number(struct image *image, uint64_t number, size_t width)
{
	append(image, &number, width);
}

static struct image patched(struct image image, size_t at, uint64_t number,
			    size_t width)
{
	memcpy(image.bytes + at, &number, width);
	return image;
}

/* Entry i's code is the one byte 'a' + i. */
static struct image bundle(const char *const *ids)
{
	struct image image = { .size = 0 };
	size_t count = 0, table = AT_OFFSET;

	for (; ids[count]; count++)
		table += 24 + strlen(ids[count]);
	append(&image, "__CLANG_OFFLOAD_BUNDLE__", AT_COUNT);
	append_number(&image, count, 8);
	for (size_t i = 0; i < count; i++) {
		append_number(&image, table + i, 8);
		append_number(&image, 1, 8);
		append_number(&image, strlen(ids[i]), 8);
		append(&image, ids[i], strlen(ids[i]));
	}
	for (size_t i = 0; i < count; i++)
		append_number(&image, 'a' + i, 1);
	return image;
}

static struct image simple_bundle(void)
{
	return bundle((const char *[]){ PREFIX "gfx942", NULL });
}

/* Both formats can hold bytes as they are, which needs no compressor. */
static struct image stored(const struct image *raw, enum fatbin_method method)
{
	struct image image = { .size = 0 };
	uint32_t low = 1, high = 0;

	if (method == FATBIN_ZSTD) {
		append_number(&image, 0xfd2fb528, 4);
		append_number(&image, 0xa0,
			      1); /* one segment, sized by 4 bytes */
		append_number(&image, raw->size, 4);
		append_number(&image, raw->size << 3 | 1,
			      3); /* the last block */
		append(&image, raw->bytes, raw->size);
		return image;
	}
	append_number(&image, 0x010178, 3); /* the header, and the last block */
	append_number(&image, raw->size | ~raw->size << 16, 4);
	append(&image, raw->bytes, raw->size);
	for (size_t i = 0; i < raw->size; i++) {
		low = (low + raw->bytes[i]) % 65521;
		high = (high + low) % 65521;
	}
	append_number(&image, __builtin_bswap32(high << 16 | low), 4);
	return image;
}

static struct image compressed(struct image raw, int version,
			       enum fatbin_method method)
{
	struct image image = { .size = 0 }, packed = stored(&raw, method);
	size_t width = version == 3 ? 8 : 4;

	append(&image, "CCOB", 4);
	append_number(&image, version, 2);
	append_number(&image, method, 2);
	if (version > 1)
		append_number(&image, 16 + 2 * width + packed.size, width);
	append_number(&image, raw.size, width);
	append_number(&image, 0, 8);
	append(&image, packed.bytes, packed.size);
	return image;
}

/* The copy is exact in size, so that a sanitizer sees any read past its end. */
static hipError_t parse(struct image image, size_t claimed,
			struct fatbin_code *code, int *first)
{
	char *copy = malloc(image.size ? image.size : 1);

	ck_assert_ptr_nonnull(copy);
	memcpy(copy, image.bytes, image.size);

	hipError_t error = fatbin_find(copy, claimed, &target, code);

	*first = error ? 0 : *(const char *)code->start;
	ck_assert(error ? *code->cause && !code->buffer : code->size > 0);
	free(code->buffer);
	free(copy);
	return error;
}

static void expect_choice(struct image image, int choice)
{
	const size_t sizes[] = { image.size, FATBIN_UNKNOWN_SIZE };
	struct fatbin_code code;
	int first;

	for (size_t i = 0; i < COUNT(sizes); i++) {
		hipError_t error = parse(image, sizes[i], &code, &first);

		ck_assert_msg(
			error == (choice ? hipSuccess : hipErrorNoBinaryForGpu),
			"%s", code.cause);
		ck_assert_int_eq(first, choice);
	}
}

static void expect_damage(struct image image, const char *words)
{
	struct fatbin_code code;
	int first;

	ck_assert_int_eq(parse(image, image.size, &code, &first),
			 hipErrorInvalidImage);
	ck_assert_msg(strstr(code.cause, words), "%s", code.cause);
}

START_TEST(the_closest_target_is_chosen)
{
	static const struct {
		int choice;
		const char *ids[4];
	} cases[] = {
		{ 'c',
		  { "host-x86_64-unknown-linux--", PREFIX "gfx90a",
		    PREFIX "gfx942" } },
		{ 'b', { PREFIX "gfx942:xnack+", PREFIX "gfx942:xnack-" } },
		{ 'b',
		  { PREFIX "gfx942", PREFIX "gfx942:sramecc+:xnack-",
		    PREFIX "gfx942:sramecc+" } },
		{ 'b',
		  { PREFIX "gfx9-4-generic:sramecc+:xnack-",
		    PREFIX "gfx942" } },
		{ 'a', { PREFIX "gfx9-4-generic" } },
		{ 'a', { "hip-amdgcn-amd-amdhsa-gfx942" } },
		{ 'a', { "hip-amdgcn-amd-amdhsa-unknown-gfx942" } },
		{ 0,
		  { PREFIX "gfx942:sramecc-", PREFIX "gfx9420",
		    PREFIX "gfx942:future+" } },
		{ 0,
		  { "openmp-amdgcn-amd-amdhsa--gfx942",
		    PREFIX "gfx9-generic" } },
		{ 0, { NULL } },
	};

	for (size_t i = 0; i < COUNT(cases); i++)
		expect_choice(bundle(cases[i].ids), cases[i].choice);
}
END_TEST

START_TEST(a_mismatch_lists_both_sides_as_plain_text)
{
	struct image image = bundle(
		(const char *[]){ PREFIX "gfx90a", PREFIX "gfx\033[2J", NULL });
	struct fatbin_code code;
	int first;

	ck_assert_int_eq(parse(image, image.size, &code, &first),
			 hipErrorNoBinaryForGpu);
	ck_assert_str_eq(
		code.cause,
		"the GPU is gfx942:sramecc+:xnack-, but the bundle has code for gfx90a, gfx?[2J");
}
END_TEST

START_TEST(a_damaged_table_is_refused)
{
	struct image good = simple_bundle();

	expect_damage(patched(good, AT_COUNT, FATBIN_MAX_ENTRIES + 1, 8),
		      "limit");
	expect_damage(patched(good, AT_COUNT, 2, 8), "table");
	expect_damage(patched(good, AT_OFFSET, UINT64_MAX, 8), "outside");
	expect_damage(patched(good, AT_SIZE, 2, 8), "outside");
	expect_damage(patched(good, AT_SIZE, UINT64_MAX, 8), "outside");
	expect_damage(patched(good, AT_ID_LENGTH, FATBIN_MAX_ID_BYTES + 1, 8),
		      "limit");
	expect_choice(patched(good, AT_SIZE, 0, 8), 0);
	while (good.size--)
		expect_damage(good, "");
}
END_TEST

START_TEST(every_version_is_decompressed)
{
	for (int version = 1; version <= 3; version++) {
		struct image image = compressed(simple_bundle(), version, _i);

		expect_choice(image, 'a');
		while (image.size--)
			expect_damage(image, "");
	}
}
END_TEST

START_TEST(damaged_compression_is_refused)
{
	struct image raw = simple_bundle(), good = compressed(raw, 3, _i);

	expect_damage(patched(good, 4, 4, 2), "version 4");
	expect_damage(patched(good, 6, 2, 2), "method 2");
	expect_damage(patched(good, 8, 31, 8), "short");
	expect_damage(patched(good, 16, 0, 8), "empty");
	expect_damage(patched(good, 16, raw.size - 1, 8), "decompress");
	expect_damage(patched(good, 16, raw.size + 1, 8), "stated");
	expect_damage(patched(good, 16, FATBIN_MAX_BYTES, 8), "cannot hold");
	expect_damage(patched(good, 16, FATBIN_MAX_BYTES + 1, 8), "limit");
	expect_damage(compressed(good, 3, _i), "not a bundle");
}
END_TEST

START_TEST(an_elf_file_ends_with_its_last_part)
{
	Elf64_Ehdr header = { .e_ident = ELFMAG "\2",
			      .e_machine = EM_AMDGPU,
			      .e_shoff = sizeof(header),
			      .e_shnum = 2 };
	Elf64_Shdr sections[] = {
		{ .sh_type = SHT_PROGBITS, .sh_offset = 300, .sh_size = 20 },
		{ .sh_type = SHT_NOBITS, .sh_offset = 320, .sh_size = 1 << 20 },
	};
	struct image image = { .size = 0 };
	struct fatbin_code code;
	int first;

	append(&image, &header, sizeof(header));
	append(&image, sections, sizeof(sections));
	image.size = 320;
	ck_assert_int_eq(parse(image, FATBIN_UNKNOWN_SIZE, &code, &first),
			 hipSuccess);
	ck_assert_uint_eq(code.size, 320);
	expect_damage(
		patched(image, offsetof(Elf64_Ehdr, e_machine), EM_X86_64, 2),
		"AMD GPU");
	expect_damage(
		patched(image, offsetof(Elf64_Ehdr, e_shoff), UINT64_MAX, 8),
		"outside");
	while (image.size--)
		expect_damage(image, "");
}
END_TEST

START_TEST(random_damage_gives_code_or_a_cause)
{
	uint64_t seed = 1;

	for (int round = 0; round < 2000; round++) {
		struct image image = round % 2 ? compressed(simple_bundle(),
							    1 + round % 3, _i)
					       : simple_bundle();
		struct fatbin_code code;
		int first;

		for (int i = 0; i < 2; i++)
			image.bytes[harness_random(&seed) % image.size] =
				harness_random(&seed);
		parse(image, image.size, &code, &first);
	}
}
END_TEST

int main(void)
{
	static const char *const libraries[] = {
		[FATBIN_ZLIB] = "libz.so.1", [FATBIN_ZSTD] = "libzstd.so.1"
	};
	Suite *suite = suite_create("fatbin");
	TCase *group = tcase_create("fatbin");

	tcase_add_test(group, the_closest_target_is_chosen);
	tcase_add_test(group, a_mismatch_lists_both_sides_as_plain_text);
	tcase_add_test(group, a_damaged_table_is_refused);
	tcase_add_test(group, an_elf_file_ends_with_its_last_part);
	for (int i = FATBIN_ZLIB; i <= FATBIN_ZSTD; i++) {
		if (!dlopen(libraries[i], RTLD_LAZY))
			continue;
		tcase_add_loop_test(group, every_version_is_decompressed, i,
				    i + 1);
		tcase_add_loop_test(group, damaged_compression_is_refused, i,
				    i + 1);
		tcase_add_loop_test(group, random_damage_gives_code_or_a_cause,
				    i, i + 1);
	}
	suite_add_tcase(suite, group);
	return harness_run(suite);
}
