#include "tools/command.h"

static const struct example ladders[] = {
	{ "selftest '' --json", 0,
	  .json = "rungs('skip') == '' and rung('xcc').detail == '6 XCCs, "
		  "mask 0x3f' and (rung('kv-shader') | .dispatches == 2 and "
		  ".doorbells == 2) and (rung('kv-sdma') | .dispatches == 0 "
		  "and .sdma_packets > 8000)" },
	{ "selftest '--board mi300x-cpx --gpus 2 --hostile 1' --json "
	  "--small --gpu 1",
	  0,
	  .json = "rung('peer-0').status == 'pass' and all(.rungs[]; .gpu == "
		  "1)" },
	{ "selftest '--board mi300a-cpx --hostile 2' --json --small "
	  "--safe",
	  0,
	  .json = ".safe and (rung('barrier-value').detail | "
		  "test('fallback'))" },
	{ "selftest '--board mi300x-smallbar' --json --only "
	  "device-tables,batch",
	  0, .json = "rungs('skip') == 'device-tables'" },
	{ "export KFDRT_SDMA_EXCLUDE=3; selftest '--board "
	  "mi300a-cpx' --json --small",
	  0,
	  .json = "rung('kv-sdma').status == 'skip' and "
		  "rung('kv-shader').status == 'pass'" },
	{ "selftest '' --only kv-shader --blocks 8", 0,
	  .says = "ok kv-shader 8 x 4 KiB|out: 1 dispatch, 1 doorbell|1 "
		  "passed, 0 failed" },
};

EXAMPLE_TEST(ladder)

static const struct example choices[] = {
	{ "kfdrt selftest --list", 0, .says = "sdma-N|peer-N|kv-sdma" },
	/* Every switch of safe mode has a rung. */
	{ "kfdrt selftest --list --json | jq -r '.rungs[].fallback | "
	  "strings' | sort -u >tested; kfdrt info --options | sed -n "
	  "'s/KFDRT_\\([A-Z_]*\\) .* safe: .*/\\L\\1/p' | sort | "
	  "diff - tested && cat tested",
	  0, .says = "polling" },
	{ "kfdrt selftest --only sdam", 2,
	  .says = "no rung is called \"sdam\"" },
	{ "kfdrt selftest --timeout 0", 2, .says = "--timeout is \"0\"" },
	{ "kfdrt selftest --tap --json", 2, .says = "choose" },
	{ "selftest '' --gpu 1", 2, .says = "there is no GPU \"1\"" },
	{ "selftest '' --only peer", 1, .says = "none of the chosen rungs" },
	{ "export KFDRT_ENGINE=shader; selftest '' --json --only "
	  "'sdma-1?,map' --skip sdma-11",
	  0,
	  .json = "rungs('pass') == 'map sdma-10' and rungs('skip') == "
		  "'sdma-11'" },
	{ "selftest '--inject ioctl:name=set_event' --tap --only "
	  "open,map,event --skip map",
	  1,
	  .says = "TAP version 13|ok 1 - gpu0 open|ok 2 - gpu0 map # SKIP by "
		  "--skip|not ok 3 - gpu0 event ---|error: \"ioctl SET_EVENT|"
		  "... 1..3" },
	{ "selftest '' --json --only event --soak 1", 0,
	  .json = ".passed == .rounds and .seconds >= 1 and (.rungs | "
		  "length) == 1",
	  .says = "Round 1, seed 1" },
	{ "kfdrt sim -- kfdrt selftest --only event --soak 100 >out & "
	  "until grep -qs Round out; do sleep 0.05; done; "
	  "kill $!; wait $! && tail -1 out",
	  0, .says = "passed, 0 failed" },
	{ "selftest '--inject deny-kfd' --json --soak 1000", 1,
	  .json = ".rounds == 1" },
};

EXAMPLE_TEST(choice)

static const struct example faults[] = {
	/* An engine that never runs is named, and the rest pass without it. */
	{ "selftest '--inject dead-engine:engine=1' --timeout 1 "
	  "--only 'sdma-[012],kv-sdma' --small --json; kfdrt decode "
	  "*.dump >&2",
	  0,
	  .json = "rungs('fail') == 'sdma-1' and rungs('pass') == 'sdma-0 "
		  "sdma-2 kv-sdma' and .cure == 'KFDRT_SDMA_EXCLUDE=0x2' and "
		  "(rung('sdma-1') | (.cause | test('engine 1 is dead')) and "
		  "(.error | test('engine 1.*packet')))",
	  .says = "Reason timed out|SDMA engine 1) stopped at" },
	{ "export KFDRT_SDMA_EXCLUDE=0x2; selftest '--inject "
	  "dead-engine:engine=1' --only sdma-1,kv-sdma --small && [ "
	  "-z \"$(ls)\" ]",
	  0, .says = "skip sdma-1 left out|ok kv-sdma" },
	{ "selftest '--inject dead-engine --board mi300x-cpx' "
	  "--timeout 1 --only sdma,kv-sdma,batch",
	  1,
	  .says = "skip kv-sdma every sdma failed|ok batch|Every SDMA engine|"
		  "EXCLUDE=0x3" },
	{ "selftest '--inject dead-compute' --timeout 0.2 --json "
	  "--only barrier,dispatch,kv-shader",
	  1,
	  .json = "rungs('fail') == 'barrier' and rungs('skip') == 'dispatch "
		  "kv-shader' and (rung('barrier') | .retry == 'fails' and "
		  "(.error | test('AQL queue.*packet')))" },
	{ "selftest '--inject lost-fence' --timeout 1 --json --only "
	  "dispatch; kfdrt decode *.dump >&2",
	  0, .json = "rung('dispatch').error | test('completion')",
	  .says = "its completion was lost" },
	/* A call that hangs once spoils nothing else, and no switch gets the
	   credit. */
	{ "hang_one_open; selftest '' --timeout 0.1 --json --only open,map; kill $!",
	  0,
	  .json = "rungs('pass') == 'map' and .cure == null and (rung('open') | "
		  ".retry == 'passes' and (.error | test('still running.*kfdrt_open')))" },
	{ "selftest '--inject lost-interrupt:nth=2' --only interrupt",
	  .status = 0 },
	{ "selftest \"$(lose_interrupts 8)\" --json --only "
	  "interrupt,sdma-interrupt",
	  1,
	  .json = "rungs('fail') == 'interrupt' and .cure == "
		  "'KFDRT_POLLING=on'" },
	{ "selftest '--inject vm-fault' --json --only dispatch", 1,
	  .json = "rung('dispatch') | .errno == 14 and .dump and (.cause | "
		  "test('VM fault'))" },
	{ "selftest '--inject reset' --json --only sdma-0", 1,
	  .json = "rung('sdma-0') | .cure == null and (.error | "
		  "test('reset'))" },
	{ "selftest '--inject "
	  "ioctl:name=create_queue,every=1,errno=EINVAL' --json "
	  "--only barrier",
	  1, .json = "rung('barrier').error | test('CREATE_QUEUE')" },
	{ "selftest '--inject refuse-queues:type=sdma' --json --only "
	  "sdma,memory-device",
	  1,
	  .json = "rungs('pass') == 'memory-device' and "
		  "(rung('sdma-0').cause | test('queues'))" },
	{ "selftest '--inject gpu-memory:mib=2' --json --only "
	  "open,map,shader",
	  1,
	  .json = "rungs('fail') == 'map' and (rung('map').cause | "
		  "test('short of memory'))" },
	{ "selftest '--gpus 4 --inject deny-kfd' --only kv-sdma", 1,
	  .says = "FAIL open|/dev/kfd: Permission denied|group|kfdrt doctor|"
		  "1 failed" },
	{ "selftest '--inject kfd-version:minor=13'", 1,
	  .says = "FAIL open|1.13" },
	{ "selftest '--inject no-svm' --json --only "
	  "memory-managed,prefetch,map",
	  0, .json = "rungs('skip') == 'memory-managed prefetch'" },
};

EXAMPLE_TEST(fault)

static const struct example nuisances[] = {
	{ "survives '--inject eintr'", .status = 0 },
	{ "survives '--inject eagain'", .status = 0 },
	{ "survives '--inject eviction:nth=2,ms=10'", .status = 0 },
	{ "survives '--inject invalidate'", .status = 0 },
	{ "survives '--inject system-memory:mib=4096'", .status = 0 },
	{ "survives '--inject kfd-version:minor=14'", .status = 0 },
	{ "survives '--inject kfd-version:minor=19'", .status = 0 },
	{ "survives '--inject no-atomics --board mi300x'", .status = 0 },
	{ "survives '--inject deny-render:except=2 --gpus 4'", .status = 0 },
	{ "survives '--inject deny-cgroup:except=2 --gpus 4'", .status = 0 },
	{ "selftest '--xnack --gpus 4 --inject deny-render:except=2' --only xnack,memory-pageable",
	  0, .says = "1 passed" },
};

EXAMPLE_TEST(nuisance)

void add_selftest_tests(Suite *suite)
{
	TCase *tcase = add_tcase(suite, "selftest");

	ADD_EXAMPLES(tcase, ladder);
	ADD_EXAMPLES(tcase, choice);
	ADD_EXAMPLES(tcase, fault);
	ADD_EXAMPLES(tcase, nuisance);
}
