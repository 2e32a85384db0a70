#include "tools/command.h"

static const struct example reports[] = {
	{ "on '--inject deny-kfd' report --json", 0,
	  .json = ".format == 'kfdrt-report' and (.passed | not) and "
		  "(.info.result.error | test('/dev/kfd')) and "
		  ".doctor.result.errors == 1 and "
		  ".selftest.result.rungs[0].status == 'fail' and "
		  "(.bench.passed | not)" },
	/* A dump travels in the report, and no file is left over. */
	{ "on '--inject vm-fault' report --output r --skip "
	  "'[sbkl]*,engines' && kfdrt decode r && cat r && [ "
	  "\"$(ls)\" = r ]",
	  0,
	  .says = "Wrote r|Fault on GPU 0|kfdrt-report 1|==== kfdrt doctor|"
		  "FAIL dispatch|==== kfdrt bench" },
	{ "on '--inject vm-fault' report --json --skip "
	  "'[sbkl]*,engines' | jq -r '.dumps[]' | kfdrt decode "
	  "--json -",
	  0, .json = "(.faults | length) == 1" },
	{ "on '--inject dead-compute --inject dead-engine' report "
	  "--json --limit 1",
	  0,
	  .json = ".dumps == {} and (.selftest | .result == null and .fate "
		  "== 'was still running after 1 s')" },
	{ "on '--inject dead-engine:engine=1' report --json --small "
	  "--timeout 2",
	  0,
	  .json = ".bench_cure == 'KFDRT_SDMA_EXCLUDE=0x2' and .bench.passed "
		  "and .bench.result.format == 'kfdrt-bench'" },
	{ "on '--gpus 3' report --json --small --gpu 2,1 --skip '[a-n]*,[p-z]*'",
	  0, .json = ".bench.passed and .bench.result.device == 2" },
	{ "on '--board mi300x --inject pcie-link' report --json --small --skip '[a-n]*,[p-z]*'",
	  0,
	  .json = ".info.result.gpus[0].health.pcie.link.width == 8 and "
		  "(.doctor.result | health_problems) == 'pcie:warning'" },
	{ "kfdrt report --output absent/r", 1,
	  .says = "absent/r: No such file" },
	{ "on '--inject deny-kfd' report --output /dev/full", 1,
	  .says = "cannot write all of /dev/full" },
};

EXAMPLE_TEST(report)

void add_report_tests(Suite *suite)
{
	TCase *tcase = add_tcase(suite, "report");

	ADD_EXAMPLES(tcase, report);
}
