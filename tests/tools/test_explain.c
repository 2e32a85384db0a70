#include "tools/command.h"

#define MI300X "on '--board mi300x --gpus 2' explain "
#define ENGINES "[.steps[].engine] == "

static const struct example plans[] = {
	{ MI300X "count=4096,size=4K", 0,
	  .says = "an idle stream|built-in profile|"
		  "copy GPU 0 shader 4096 16 MiB 1 the mean entry is below" },
	{ MI300X "--json count=512,size=1M,from=device,to=registered", 0,
	  .json = ".format == 'kfdrt-plan' and [.steps[] | "
		  "[.order, .sdma_engine, .packets]] == [[0, 0, 512]]" },
	{ MI300X "--json count=64,size=4K,adjacent", 0,
	  .json = "[.steps[] | [.entries, .bytes]] == [[1, 262144]]" },
	/* Far more than the GPU holds. */
	{ MI300X "--json count=1M,size=1M,from=device", 0,
	  .json = "[.steps[].bytes] == [1099511627776]" },
	{ MI300X "--json size=4K,to=device:0 size=8K,to=device:1", 0,
	  .json = "[.steps[] | [.device, .bytes]] == [[0, 4096], [1, 8192]]" },
	{ MI300X "--json count=26,box=8x64x64,pitch=528,from=device", 0,
	  .json = "[.steps[] | [.what, .packets, .bytes]] == [['boxes', 1, 851968]]" },
	{ MI300X "--json size=4K,swap,sdma,offset=8", 0,
	  .json = ENGINES "['shader'] and (.steps[0].why | test('64-byte'))" },
	{ MI300X "--json size=1M,indirect-src", 0,
	  .json = ENGINES "['shader']" },
	{ MI300X "--json count=3,size=1M,from=lazy", 0,
	  .json = "[.steps[] | select(.engine == 'sdma').bytes] | add == 3145728" },
	{ MI300X "count=256,size=1M,from=pageable", 0,
	  .says = "stage cpu|cannot reach pageable memory|more steps|sdma: 256 MiB" },
	{ "on '' explain --json size=64", 0, .json = ENGINES "['cpu']" },
	{ "on '' explain --json --busy size=64", 0,
	  .json = ENGINES "['shader']" },
	{ "printf 'KFDRT-Profile 1\\r\\nsdma_to_device_min_bytes: 1 KiB\\r\\n' >p; "
	  "export KFDRT_PROFILE=p; " MI300X "--json size=4K",
	  0, .json = ENGINES "['sdma'] and .profile_file == 'p'" },
	/* A plan runs nothing. */
	{ "on '--stats counts' explain count=8,size=1M >plan && cat counts", 0,
	  .json = ".dispatches == 0 and .sdma_copies == 0" },
};

static const struct example refusals[] = {
	{ "kfdrt explain", 2, .says = "describe a batch" },
	{ "kfdrt explain count=4 size=4K", 2,
	  .says = "each group needs size= or box=" },
	{ "kfdrt explain box=8x8,size=4K", 2, .says = "not both" },
	{ "kfdrt explain size=4K,box=8x8", 2, .says = "not both" },
	{ "kfdrt explain size", 2, .says = "size is \"\"; use a whole number" },
	{ "kfdrt explain size=1,from", 2, .says = "choose from device" },
	{ "kfdrt explain size=1,swap=1", 2, .says = "takes no value" },
	{ "kfdrt explain size=1,offset=4K", 2, .says = "from 0 to 4095 See" },
	{ "kfdrt explain size=4KB", 2,
	  .says = "size is \"4KB\"|such as 4096 or 4K" },
	{ "kfdrt explain size=1,to=gpu", 2,
	  .says = "choose from device, pinned" },
	{ "kfdrt explain size=1,colour=red", 2,
	  .says = "no setting \"colour\"" },
	{ "kfdrt explain size=1,quick", 2, .says = "no flag \"quick\"" },
	{ "kfdrt explain box=8", 2, .says = "the height" },
	{ "kfdrt explain box=8x2,pitch=4", 2, .says = "less than the width" },
	{ "kfdrt explain box=1Tx1Tx1T", 2, .says = "spans at most" },
	{ MI300X "count=16M,size=1 size=1", 2, .says = "16777216 entries" },
	{ MI300X "size=1,to=device:2", 1, .says = "GPU 2" },
	{ MI300X "box=8x8,swap", 1, .says = "flags 0x4 are not valid" },
	{ "printf 'kfdrt-profile 1\\n\\nstage_bytes = 1\\n' >p; "
	  "export KFDRT_PROFILE=p; " MI300X "size=1",
	  1, .says = "profile p: line 3: stage_bytes is 1" },
	{ "export KFDRT_PROFILE=absent; " MI300X "--show-profile", 1,
	  .says = "profile absent: No such file" },
};

EXAMPLE_TEST(plan)
EXAMPLE_TEST(refusal)

void add_explain_tests(Suite *suite)
{
	TCase *tcase = add_tcase(suite, "explain");

	ADD_EXAMPLES(tcase, plan);
	ADD_EXAMPLES(tcase, refusal);
}
