/* Whether the library's own parsers take a program's code objects. */
#include "doctor/program.h"

#include "common/text.h"
#include "hip/module/fatbin.h"
#include "kernels/code_object.h"

#include <stdlib.h>
#include <string.h>

/* clang aligns the bundle of each source file so. */
#define BUNDLE_ALIGNMENT 4096

struct tally {
	size_t bundles, kernels;
	size_t refused[2]; /* with XNACK off, and on */
	size_t unusable; /* refused either way */
	char cause[512]; /* of the first of those */
};

/* Return: the parsed object, or NULL with the reason in @code. */
static struct kfdrt_co *parse(const char *bytes, size_t size, bool xnack,
			      struct fatbin_code *code)
{
	const struct fatbin_target target = { "gfx942", .sramecc = true,
					      .xnack = xnack };
	struct kfdrt_co *object;

	if (fatbin_find(bytes, size, &target, code))
		return NULL;

	int result = kfdrt_co_parse(
		code->start, code->size,
		(struct kfdrt_co_target){ .xnack = xnack, .sramecc = true },
		&object, code->cause, sizeof(code->cause));

	free(code->buffer);
	return result ? NULL : object;
}

static void count_bundle(struct tally *tally, const char *bytes, size_t size)
{
	struct fatbin_code code;
	struct kfdrt_co *on = parse(bytes, size, true, &code);
	struct kfdrt_co *off = parse(bytes, size, false, &code);

	tally->bundles++;
	tally->refused[false] += on && !off;
	tally->refused[true] += off && !on;
	if (on || off)
		tally->kernels += kfdrt_co_kernel_count(off ? off : on);
	else if (!tally->unusable++)
		snprintf(tally->cause, sizeof(tally->cause), "%s", code.cause);
	kfdrt_co_free(on);
	kfdrt_co_free(off);
}

static bool starts_with(const char *bytes, size_t size, const char *magic)
{
	return size >= strlen(magic) && !memcmp(bytes, magic, strlen(magic));
}

static void report(struct doctor *doctor, const char *path,
		   const struct tally *tally)
{
	static const char *const modes[] = { "off", "on" };

	if (tally->unusable)
		finding(doctor, "code", LEVEL_ERROR,
			"Build it with --offload-arch=gfx942, as a code object of version 4 to 6.",
			"%s: %zu of %zu code objects cannot be loaded; the first: %s",
			path, tally->unusable, tally->bundles, tally->cause);
	for (int xnack = 0; xnack < 2; xnack++)
		if (tally->refused[xnack])
			finding(doctor, "code", LEVEL_NOTE,
				xnack ? "Run it with HSA_XNACK=0."
				      : "Run it with HSA_XNACK=1.",
				"%s: %zu of %zu code objects load only with XNACK %s",
				path, tally->refused[xnack], tally->bundles,
				modes[!xnack]);
	if (!tally->unusable)
		finding(doctor, "code", LEVEL_OK, NULL,
			"%s: %zu code object%s for gfx942, with %zu kernel%s",
			path, tally->bundles, text_plural(tally->bundles),
			tally->kernels, text_plural(tally->kernels));
}

void check_code(struct doctor *doctor, const char *path, const char *bytes,
		size_t size)
{
	struct tally tally = { 0 };

	for (size_t at = 0; at < size; at += BUNDLE_ALIGNMENT) {
		size_t left = size - at;

		if (left > FATBIN_MAX_BYTES)
			left = FATBIN_MAX_BYTES;
		if (!at || starts_with(bytes + at, left, "CCOB") ||
		    starts_with(bytes + at, left, "__CLANG_OFFLOAD_BUNDLE__"))
			count_bundle(&tally, bytes + at, left);
	}
	report(doctor, path, &tally);
}
