/* Which engines a GPU takes towards its peers, on machines of each kind. */
#include "sdma/engines.h"
#include "base/options.h"
#include "kfd/inventory.h"
#include "kfd/machine.h"

#include <stdio.h>

static const char *const machines[] = {
	"--board mi300a --gpus 4",
	"--board mi300x --gpus 8",
	"--board mi300x --gpus 4",
	"--board mi300x-vf --gpus 8",
	"--board mi308x --gpus 8 --inject kfd-version:minor=23",
	"--board mi300x-cpx --gpus 3",
	NULL,
};

/* For each of those, the engines of GPU 0 towards GPU 1, GPU 2 and so on. */
static const uint32_t expected[][7] = {
	{ 0x0c, 0x30, 0xc0 },
	/* KFD dedicates an engine to each link. */
	{ 1 << 14, 1 << 12, 1 << 2, 1 << 4, 1 << 8, 1 << 10, 1 << 6 },
	{ 1 << 2, 1 << 3, 1 << 4 },
	{ 1 << 2, 1 << 3, 1 << 4, 1 << 5, 1 << 6, 1 << 7, 1 << 8 },
	/* Six xGMI engines are one too few. */
	{ 1 << 7, 1 << 6, 1 << 1, 1 << 2, 1 << 4, 1 << 5, 1 << 3 },
	/* A partition of one XCC has only host engines. */
	{ 1 << 0, 1 << 1 },
};

static const uint32_t *expected_here(void)
{
	for (size_t i = 0; machines[i]; i++)
		if (machine_is(machines[i]))
			return expected[i];
	harness_skip("it needs one of its own simulated machines");
}

static uint32_t suited_engines(int peer_index)
{
	struct kfdrt_sdma_choice choice;
	struct kfdrt_gpu *gpu, *peer;
	uint32_t engines = 0;

	ck_ok(kfdrt_gpu_open(0, &gpu));
	ck_ok(kfdrt_gpu_open(peer_index, &peer));
	kfdrt_sdma_choose(gpu, peer, false, &choice);
	ck_assert_uint_ge(choice.count, choice.suited);
	for (unsigned int i = 0; i < choice.suited; i++)
		engines |= 1u << choice.engines[i];
	return engines;
}

START_TEST(each_peer_has_engines_of_its_own)
{
	const uint32_t *engines = expected_here();
	int count;

	ck_ok(kfdrt_inventory_count(&count));
	for (int peer = 1; peer < count; peer++)
		ck_assert_uint_eq(suited_engines(peer), engines[peer - 1]);
}
END_TEST

START_TEST(another_stands_in_for_an_excluded_engine)
{
	uint32_t own = expected_here()[0];
	char mask[16];

	snprintf(mask, sizeof(mask), "%#x", own);
	ck_ok(kfdrt_options_set("sdma_exclude", mask));
	ck_assert_uint_eq(suited_engines(1) & own, 0);
}
END_TEST

static Suite *make_suite(void)
{
	Suite *suite = suite_create("SDMA engines");
	TCase *tests = tcase_create("peers");

	tcase_add_test(tests, each_peer_has_engines_of_its_own);
	tcase_add_test(tests, another_stands_in_for_an_excluded_engine);
	suite_add_tcase(suite, tests);
	return suite;
}

int main(int argc, char **argv)
{
	(void)argc;
	return machine_main(argv, make_suite, machines);
}
