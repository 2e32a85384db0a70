/*
 * docs/hip-calls.md against the library. In that page, each line that starts
 * with a backquote lists names, and the last "## " heading says what they do.
 */
#include "harness/harness.h"

#include <kfdrt/hip.h>

#include <dlfcn.h>
#include <fcntl.h>
#include <gelf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

enum list {
	SUPPORTED,
	LEFT_OUT,
	FAILS_IN_HIP,
	FORWARDED,
	OTHER,
	LISTS,
};

static const char *const headings[LISTS] = {
	[SUPPORTED] = "## Supported calls\n",
	[LEFT_OUT] = "## Calls that are left out\n",
	[FAILS_IN_HIP] = "## Calls that fail in AMD's HIP too\n",
	[FORWARDED] = "## Calls that need AMD's libhiprtc\n",
	[OTHER] = "## Other exported names\n",
};

/* These have no argument that can be wrong, so a probe cannot tell them from a
 * stub that returns success. Other suites test what they do. */
static const char *const infallible[] = {
	"hipConfigureCall",	  "hipDeviceReset",	 "hipDeviceSynchronize",
	"hipExtDisableLogging",	  "hipExtEnableLogging", "hipExtGetLastError",
	"hipExtSetLoggingParams", "hipGetLastError",	 "hipPeekAtLastError",
};

static struct name {
	char text[128];
	enum list list;
} names[1024];
static size_t name_count;

static const struct name *find_listed(const char *text)
{
	for (size_t i = 0; i < name_count; i++)
		if (!strcmp(names[i].text, text))
			return &names[i];
	return NULL;
}

static void add_names(char *line, enum list list)
{
	const char *separators = "`, \n";
	char *rest;

	ck_assert_msg(list < LISTS, "names under an unknown heading: %s", line);
	for (char *text = strtok_r(line, separators, &rest); text;
	     text = strtok_r(NULL, separators, &rest)) {
		if (find_listed(text) || name_count == COUNT(names))
			ck_abort_msg("%s is listed twice, or is one too many",
				     text);
		snprintf(names[name_count].text, sizeof(names->text), "%s",
			 text);
		names[name_count++].list = list;
	}
}

static void read_page(void)
{
	FILE *page = fopen(TOP_SRCDIR "/docs/hip-calls.md", "r");
	enum list list = LISTS;
	char line[512];

	ck_assert_ptr_nonnull(page);
	name_count = 0;
	while (fgets(line, sizeof(line), page)) {
		if (line[0] == '`')
			add_names(line, list);
		if (strncmp(line, "## ", 3) != 0)
			continue;
		list = SUPPORTED;
		while (list < LISTS && strcmp(line, headings[list]) != 0)
			list++;
	}
	fclose(page);
}

START_TEST(the_page_lists_exactly_the_exports)
{
	Elf_Scn *section = NULL;
	size_t exports = 0;
	GElf_Shdr header;
	GElf_Sym symbol;
	Dl_info library;

	for (size_t i = 0; i < name_count; i++)
		if (!dlsym(RTLD_DEFAULT, names[i].text))
			ck_abort_msg("%s is not exported", names[i].text);
	ck_assert(dladdr(hipGetErrorName(hipSuccess), &library));
	elf_version(EV_CURRENT);

	int fd = open(library.dli_fname, O_RDONLY);
	Elf *elf = elf_begin(fd, ELF_C_READ, NULL);

	do {
		section = elf_nextscn(elf, section);
		ck_assert_ptr_nonnull(gelf_getshdr(section, &header));
	} while (header.sh_type != SHT_DYNSYM);
	for (int i = 0; gelf_getsym(elf_getdata(section, NULL), i, &symbol);
	     i++) {
		const char *text =
			elf_strptr(elf, header.sh_link, symbol.st_name);

		/* The names of symbol versions are absolute symbols. */
		if (symbol.st_shndx == SHN_UNDEF || symbol.st_shndx == SHN_ABS)
			continue;
		if (!find_listed(text))
			ck_abort_msg("%s is missing from the page", text);
		exports++;
	}
	ck_assert_uint_eq(exports, name_count);
	elf_end(elf);
	close(fd);
}
END_TEST

/* On this ABI, a function ignores the arguments that it does not take. No call
 * has more than 24 words of them, structs that are passed by value included. */
#define EIGHT(x) x, x, x, x, x, x, x, x
typedef hipError_t any_call(EIGHT(void *), EIGHT(void *), EIGHT(void *));

__attribute__((no_sanitize("undefined"))) static hipError_t
call_with(const char *name, void *word)
{
	any_call *call = dlsym(RTLD_DEFAULT, name);

	(void)hipGetLastError();
	return call ? call(EIGHT(word), EIGHT(word), EIGHT(word)) : hipSuccess;
}

/* As an argument, this is a good pointer but a bad handle, size, flag or
 * device: its low 32 bits are never 0 or small. */
static void *stray_pointer(void)
{
	static _Alignas(4096) char zeros[8192];

	return (char *)memset(zeros, 0, sizeof(zeros)) + 2048;
}

static bool is_infallible(const char *name)
{
	for (size_t i = 0; i < COUNT(infallible); i++)
		if (!strcmp(name, infallible[i]))
			return true;
	return false;
}

/* A stub ignores its arguments: it is never supported, or it always succeeds
 * and writes nothing. */
static bool looks_at_its_arguments(const char *name)
{
	hipError_t error = call_with(name, NULL);
	int *result = stray_pointer();

	if (is_infallible(name))
		return !error;
	if (!error)
		error = call_with(name, result);
	return error ? error != hipErrorNotSupported : *result != 0;
}

static bool says_that_it_is_left_out(const char *name)
{
	return call_with(name, NULL) == hipErrorNotSupported &&
	       strstr(kfdrt_hip_last_error(), name);
}

/* These check their arguments first, so one of the probes has to pass that. */
static bool fails_with_good_arguments(const char *name)
{
	hipError_t error = call_with(name, NULL);

	if (error == hipErrorInvalidValue)
		error = call_with(name, stray_pointer());
	return error == hipErrorNotSupported ||
	       error == hipErrorContextAlreadyInUse;
}

START_TEST(each_call_behaves_as_its_list_says)
{
	static bool (*const checks[])(const char *name) = {
		[SUPPORTED] = looks_at_its_arguments,
		[LEFT_OUT] = says_that_it_is_left_out,
		[FAILS_IN_HIP] = fails_with_good_arguments,
	};
	char wrong[2048] = "";
	size_t checked = 0;

	/* Without a GPU, most calls would fail before they could do anything.
	 */
	ck_assert_int_eq(hipFree(NULL), hipSuccess);
	for (size_t i = 0; i < name_count; i++) {
		size_t used = strlen(wrong);

		if (names[i].list != (enum list)_i)
			continue;
		checked++;
		if (!checks[_i](names[i].text))
			snprintf(wrong + used, sizeof(wrong) - used, " %.127s",
				 names[i].text);
	}
	ck_assert_uint_gt(checked, 0);
	ck_assert_msg(!*wrong, "%s does not hold for:%s", headings[_i], wrong);
	ck_assert_int_eq(hipDeviceReset(), hipSuccess);
}
END_TEST

static Suite *make_suite(void)
{
	Suite *suite = suite_create("calls");
	TCase *tests = tcase_create("calls");

	tcase_add_checked_fixture(tests, read_page, NULL);
	tcase_add_test(tests, the_page_lists_exactly_the_exports);
	tcase_add_loop_test(tests, each_call_behaves_as_its_list_says,
			    SUPPORTED, FAILS_IN_HIP + 1);
	suite_add_tcase(suite, tests);
	return suite;
}

int main(int argc, char **argv)
{
	static const char *const machines[] = { "--board mi300a", NULL };

	(void)argc;
	return harness_main(argv, make_suite, machines);
}
