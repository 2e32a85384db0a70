/* The bundle parser, on images that are built here byte by byte. */
#include "kernels/bundle.h"
#include "kernels/decompress.h"
#include "suite.h"

#include <dlfcn.h>
#include <errno.h>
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

static const struct kfdrt_co_target target = { .sramecc = true };
static char cause[512];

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
static struct image stored(const struct image *raw,
			   enum kfdrt_compression method)
{
	struct image image = { .size = 0 };
	uint32_t low = 1, high = 0;

	if (method == KFDRT_ZSTD) {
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
			       enum kfdrt_compression method)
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
static int parse(struct image image, size_t claimed, int *first)
{
	struct kfdrt_co_parser parser = { .why = cause,
					  .why_size = sizeof(cause) };
	char *copy = malloc(image.size ? image.size : 1);
	struct kfdrt_bundle_entry entry;

	ck_assert_ptr_nonnull(copy);
	memcpy(copy, image.bytes, image.size);
	*cause = '\0';

	int error = kfdrt_bundle_find(&parser, copy, claimed, target, &entry);

	*first = error ? 0 : *(const char *)entry.start;
	ck_assert(error ? *cause : entry.size > 0);
	free(entry.buffer);
	free(copy);
	return error;
}

static void expect_choice(struct image image, int choice)
{
	const size_t sizes[] = { image.size, KFDRT_CO_UNKNOWN_SIZE };
	int first;

	for (size_t i = 0; i < COUNT(sizes); i++) {
		int error = parse(image, sizes[i], &first);

		ck_assert_msg(error == (choice ? 0 : -ENODATA), "%s", cause);
		ck_assert_int_eq(first, choice);
	}
}

static void expect_damage(struct image image, const char *words)
{
	int first;

	ck_assert_int_eq(parse(image, image.size, &first), -ENOEXEC);
	ck_assert_msg(strstr(cause, words), "%s", cause);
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
	expect_choice(bundle((const char *[]){
			      PREFIX "gfx90a", PREFIX "gfx\033[2J",
			      "hip-spirv64-amd-amdhsa--amdgcnspirv", NULL }),
		      0);
	ck_assert_str_eq(
		cause,
		"the GPU is gfx942:sramecc+:xnack-, but the bundle has code for gfx90a, gfx?[2J, hip-spirv64-amd-amdhsa--amdgcnspirv; compile with --offload-arch=gfx942");
}
END_TEST

START_TEST(a_damaged_table_is_refused)
{
	struct image good = simple_bundle();

	expect_damage(patched(good, AT_COUNT, KFDRT_BUNDLE_MAX_ENTRIES + 1, 8),
		      "limit");
	expect_damage(patched(good, AT_COUNT, 2, 8), "table");
	expect_damage(patched(good, AT_OFFSET, UINT64_MAX, 8), "outside");
	expect_damage(patched(good, AT_SIZE, 2, 8), "outside");
	expect_damage(patched(good, AT_SIZE, UINT64_MAX, 8), "outside");
	expect_damage(
		patched(good, AT_ID_LENGTH, KFDRT_BUNDLE_MAX_ID_BYTES + 1, 8),
		"limit");
	expect_choice(patched(good, AT_SIZE, 0, 8), 0);
	while (good.size--)
		expect_damage(good, "");
}
END_TEST

static void need_library(enum kfdrt_compression method)
{
	if (!dlopen(method == KFDRT_ZSTD ? "libzstd.so.1" : "libz.so.1",
		    RTLD_LAZY))
		harness_skip("%s", dlerror());
}

START_TEST(every_version_is_decompressed)
{
	need_library(_i);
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

	need_library(_i);
	expect_damage(patched(good, 4, 4, 2), "version 4");
	expect_damage(patched(good, 6, 2, 2), "method 2");
	expect_damage(patched(good, 8, 31, 8), "short");
	expect_damage(patched(good, 16, 0, 8), "empty");
	expect_damage(patched(good, 16, raw.size - 1, 8), "decompress");
	expect_damage(patched(good, 16, raw.size + 1, 8), "stated");
	expect_damage(patched(good, 16, KFDRT_CO_MAX_INPUT, 8), "cannot hold");
	expect_damage(patched(good, 16, KFDRT_CO_MAX_INPUT + 1, 8), "limit");
	expect_damage(compressed(good, 3, _i), "not a bundle");
}
END_TEST

START_TEST(random_damage_gives_code_or_a_cause)
{
	uint64_t seed = 1;

	need_library(_i);
	for (int round = 0; round < 2000; round++) {
		struct image image = round % 2 ? compressed(simple_bundle(),
							    1 + round % 3, _i)
					       : simple_bundle();
		int first;

		for (int i = 0; i < 2; i++)
			image.bytes[harness_random(&seed) % image.size] =
				harness_random(&seed);
		parse(image, image.size, &first);
	}
}
END_TEST

TCase *bundle_tests(void)
{
	TCase *group = tcase_create("bundles");

	tcase_add_test(group, the_closest_target_is_chosen);
	tcase_add_test(group, a_mismatch_lists_both_sides_as_plain_text);
	tcase_add_test(group, a_damaged_table_is_refused);
	tcase_add_loop_test(group, every_version_is_decompressed, KFDRT_ZLIB,
			    KFDRT_ZSTD + 1);
	tcase_add_loop_test(group, damaged_compression_is_refused, KFDRT_ZLIB,
			    KFDRT_ZSTD + 1);
	tcase_add_loop_test(group, random_damage_gives_code_or_a_cause,
			    KFDRT_ZLIB, KFDRT_ZSTD + 1);
	return group;
}
