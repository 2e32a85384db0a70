#include "tools/command.h"

static const struct example listings[] = {
	{ "on '--gpus 4' info", 0,
	  .says = "on KFD 1.17, 4 GPUs|GPU 1: AMD Instinct MI300A (gfx942)|"
		  "228 CUs on 6 XCCs|peers 0,2-3|integrated" },
	{ "on '--board mi300x-cpx --gpus 64' info --json", 0,
	  .json = "(.gpus | length) == 64 and .gpus[63].xccs == 1 and "
		  "(.gpus[5].peers | length) == 63 and .error == null" },
	{ "on '' info --json", 0,
	  .json = ".gpus[0] | .l2_bytes == 25165824 and .asic_revision == 1" },
	{ "on '--board mi308x' info --json", 0,
	  .json = ".gpus[0].l2_bytes == 4194304" },
	{ "export CUDA_VISIBLE_DEVICES=; on '' info --json", 1,
	  .json = ".gpus == [] and (.error | test('CUDA_VISIBLE_DEVICES is empty'))" },
	{ "KFDRT_WAIT=spin kfdrt info --options", 0,
	  .says = "KFDRT_WAIT spin" },
	{ "export KFDRT_WAIT=nap; on '' info", 1,
	  .says = "KFDRT_WAIT is \"nap\"" },
	{ "export KFDRT_DUMP=\"$(printf 'a\"\\377')\"; on '' info "
	  "--json",
	  0, .json = ".options.dump | explode == [97, 34, 65533]" },
	{ "on '--board mi210' info --json", 1,
	  .json = ".gpus == [] and (.error | test('gfx90a'))" },
	/* Four GPUs are listed and one render node opens; then none does. */
	{ "on '--gpus 4 --inject deny-render:except=2' info --json", 0,
	  .json = "[.gpus[].render_minor] == [144]" },
	{ "on '--gpus 4 --inject deny-render' info", 1,
	  .says = "/dev/dri/renderD128|Permission denied|group|kfdrt doctor" },
	{ "on '--gpus 4 --inject deny-kfd' info", 1,
	  .says = "/dev/kfd|Permission denied|group" },
};

EXAMPLE_TEST(listing)

void add_info_tests(Suite *suite)
{
	TCase *tcase = add_tcase(suite, "info");

	ADD_EXAMPLES(tcase, listing);
}
