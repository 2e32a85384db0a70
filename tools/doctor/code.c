/* Whether the library's own parsers take a program's code objects. */
#include "doctor/program.h"

#include "common/text.h"
#include "kernels/bundle.h"
#include "kernels/code_object.h"

#include <string.h>

/* clang aligns the bundle of each source file to this many bytes. */
#define BUNDLE_ALIGNMENT 4096
#define CAUSE_BYTES 640

struct tally {
	size_t bundles, kernels;
	size_t refused[2]; /* with XNACK off, and on */
	size_t unusable; /* refused either way */
	char cause[CAUSE_BYTES]; /* of the first of those */
};

/* Return: the parsed object, or NULL with the reason in @cause. */
static struct kfdrt_co *parse(const char *bytes, size_t size, bool xnack,
			      char *cause)
{
	const struct kfdrt_co_target target = { .xnack = xnack,
						.sramecc = true };
	struct kfdrt_co *object;

	return kfdrt_co_parse(bytes, size, target, &object, cause, CAUSE_BYTES)
		       ? NULL
		       : object;
}

static void count_bundle(struct tally *tally, const char *bytes, size_t size)
{
	char cause[CAUSE_BYTES];
	struct kfdrt_co *on = parse(bytes, size, true, cause);
	struct kfdrt_co *off = parse(bytes, size, false, cause);

	tally->bundles++;
	tally->refused[false] += on && !off;
	tally->refused[true] += off && !on;
	if (on || off)
		tally->kernels += kfdrt_co_kernel_count(off ? off : on);
	else if (!tally->unusable++)
		snprintf(tally->cause, sizeof(tally->cause), "%s", cause);
	kfdrt_co_free(on);
	kfdrt_co_free(off);
}

/* The parser's cause names a compiler flag whenever one would help. */
static const char *advice_for(const char *cause)
{
	if (strstr(cause, "; compile ") || strstr(cause, "; link "))
		return "Build it again in that way.";
	return "Check that this is the right file, and that it is whole. kfdrt loads gfx942 code objects of version 4 to 6, alone or in clang's bundles.";
}

static void report(struct doctor *doctor, const char *path,
		   const struct tally *tally)
{
	static const char *const modes[] = { "off", "on" };

	if (tally->unusable)
		finding(doctor, "code", LEVEL_ERROR, advice_for(tally->cause),
			"%s: %zu of %zu code objects cannot be loaded; the first: %s",
			path, tally->unusable, tally->bundles, tally->cause);
	for (int xnack = 0; xnack < 2; xnack++)
		if (tally->refused[xnack])
			finding(doctor, "code", LEVEL_NOTE,
				xnack ? "Run it with KFDRT_XNACK=off or HSA_XNACK=0."
				      : "Run it with KFDRT_XNACK=on or HSA_XNACK=1.",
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

	for (size_t at = 0; at < size; at += BUNDLE_ALIGNMENT)
		if (!at || kfdrt_is_bundle(bytes + at, size - at))
			count_bundle(&tally, bytes + at, size - at);
	report(doctor, path, &tally);
}
