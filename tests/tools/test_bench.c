#include "tools/command.h"

#define OWN_HIP TOP_BUILDDIR "/src/api/hip/.libs/libamdhip64.so.7"
#define CPU_HIP TOP_BUILDDIR "/tests/tools/.libs/cpu_hip.so"

/* Four entries of 4 KiB, twice. */
#define SMALL "bench --only kv-4k --direction h2d --scale 1024 --runs 2 "
#define SMALL_LOOP SMALL "--method loop --engine sdma "

static const struct example runs[] = {
	{ "on '' bench --quick --scale 1024 --runs 1 --json", 0,
	  .json = ".format == 'kfdrt-bench' and .version == 1 and .simulated and "
		  "(.notes[0] | test('Only host costs and counts')) and "
		  "all(.results[]; .verified and .enqueue_ns.p50 >= 0 and "
		  ".complete_ns == null and .gpu_ns == null and .gb_per_s == null)" },
	/* Every shape, on the engine that the simulator runs fastest. */
	{ "on '--board mi300x --gpus 2' bench --scale 4096 --runs 1 --engine sdma "
	  "--direction d2d,peer,registered-d2h,pageable-both --method batch,loop "
	  "--json",
	  0,
	  .json = "all(.results[]; .verified) and "
		  "([.results[].shape] | unique | length) == 17 and "
		  "any(.results[]; .direction == 'peer') and "
		  "any(.results[]; .shape == 'laghos' and .processes == 2) and "
		  "all(.results[] | select(.shape | test('halo')); "
		  ".entries == 26 and .bytes == (66 * 66 * 66 - 64 * 64 * 64) * 8)" },
	{ "on '' " SMALL
	  "--engine shader,sdma --method batch,loop,prepared --json",
	  0,
	  .json = "[.results[] | [.method, .engine, .dispatches, .sdma_packets]] == ["
		  "['batch', 'shader', 1, 0], ['batch', 'sdma', 0, 4], "
		  "['loop', 'shader', 4, 0], ['loop', 'sdma', 0, 4], "
		  "['prepared', 'shader', 1, 0], ['prepared', 'sdma', 0, 4]]" },
	/* The variable must not make a row lie about its engine. */
	{ "export KFDRT_ENGINE=shader; on '' " SMALL "--engine sdma --json", 0,
	  .json = ".results[0] | .dispatches == 0 and .sdma_packets == 4" },
	{ "on '' bench --only stalled --scale 4096 --runs 1 --engine shader --json",
	  0,
	  .json = "all(.results[]; .dispatches == 245 and (.blocked | not))" },
	{ "on '' " SMALL_LOOP "--runs 100 --force --raw --json", 0,
	  .json = "(.notes[0] | test('say nothing about any board')) and "
		  "(.results[0] | .gpu_ns.p50 > 0 and "
		  "(.gb_per_s * .complete_ns.p50 - 16384 | fabs) < 0.01 and "
		  "(.complete_ns | (.samples | sort) as $s | ($s | length) == 100 "
		  "and [.min, .p50, .p99, .max] == [$s[0], $s[49], $s[98], $s[99]]))" },
	{ "on '' " SMALL_LOOP "--csv", 0,
	  .says = "shape,direction,method,engine,entries,bytes,runs,enqueue_p50_ns,|"
		  "kv-4k,h2d,loop,sdma,4,16384,2," },
	{ "on '' " SMALL_LOOP "--csv --raw", 0,
	  .says = "bytes,run,enqueue_ns,|16384,0,|16384,1," },
	{ "on '' " SMALL_LOOP "--cpu $(taskset -pc $$ | sed 's/.*[ ,-]//')", 0,
	  .says = "a simulated AMD Instinct MI300A|does not predict time|doorbells" },
	{ "on '--inject dead-engine' " SMALL_LOOP "--timeout 1", 1,
	  .says = "it was still running after 1 s" },
	{ "export KFDRT_RESIDENT_IDLE_US=600000000 KFDRT_WAIT=spin; on '' bench "
	  "--only ping-resident --direction d2d --engine shader --runs 2 --json",
	  0,
	  .json = "all(.results[]; .verified) and [.results[] | "
		  "select(.dispatches > 0) | .bytes] == [32768]" },
	{ "kfdrt bench --list", 0, .says = "halo-in-place|ping-kernel" },
};

static const struct example comparisons[] = {
	{ "on '' bench --only kv-4k,halo-unpack,ping-kernel --direction d2d "
	  "--scale 1024 --runs 1 --engine sdma --force --json --against " OWN_HIP,
	  0,
	  .json = "[.results[] | select(.engine == 'against' and .verified and "
		  ".gpu_ns.p50 >= 0) | .method] == "
		  "['batch', 'loop', 'batch', 'loop', 'loop']" },
	{ "on '' bench --only kv-4k,halo-pack --direction d2d --scale 1024 "
	  "--runs 1 --engine sdma --json --against " CPU_HIP,
	  0,
	  .json = "any(.notes[]; test('no batch calls')) and "
		  "[.results[] | select(.engine == 'against') | .method] == "
		  "['loop', 'loop']" },
	{ "export MISBEHAVE=short; on '' " SMALL_LOOP
	  "--json --against " CPU_HIP,
	  1,
	  .json = ".results[0].verified and (.results[1] | (.verified | not) and "
		  ".enqueue_ns == null and (.error | test('byte 4095 of the dest')))" },
	{ "export MISBEHAVE=long; on '' " SMALL_LOOP
	  "--scale 4096 --against " CPU_HIP,
	  1, .says = "byte 4096 of the destination" },
	{ "export MISBEHAVE=crash; on '' " SMALL_LOOP "--against " CPU_HIP, 1,
	  .says = "died of signal 9" },
	{ "export MISBEHAVE=hang; on '' " SMALL_LOOP
	  "--timeout 1 --against " CPU_HIP,
	  1, .says = "still running after 1 s" },
	/* Text from outside stays text, and the page refers to nothing. */
	{ "export MISBEHAVE=refuse; cp " CPU_HIP " '<u>.so'; "
	  "on '' bench --only size,kv-4k --direction h2d --scale 1024 --runs 1 "
	  "--engine sdma --html page --against './<u>.so' >table; "
	  "! grep -E '<[iu]>|<script|src=|href=|url[(]|nan|inf' page && cat page",
	  0,
	  .says = "./&#60;u&#62;.so|hipMemcpyAsync: &#60;i&#62;no|"
		  "h2d: enqueue cost|kv-4k: enqueue cost|<circle|</html>" },
};

/* ThreadSanitizer starts a thread of its own along with the simulator's. */
#ifdef __SANITIZE_THREAD__
#define THREADS "1"
#define THREADS_VERDICT "misses"
#else
#define THREADS "0"
#define THREADS_VERDICT "holds"
#endif

static const struct example costs[] = {
	{ "on '' bench --host-cost --quick --engine sdma --json", 0,
	  .json = ".format == 'kfdrt-host-cost' and (.figures | "
		  "map({ (.name): .sdma }) | add | .copy.median > 0 and "
		  ".copy.verdict == null and .['batch-256'].median > 0 and "
		  ".launch.median > 0 and .['graph-128'].median > 0 and "
		  "all(.copy, .['hip-launch', 'hip-module-launch', 'hip-memset', "
		  "'hip-copy-2d', 'hip-graph-128', 'hip-malloc-free', 'batch-pages', "
		  "'batch-pageable']; .median > 0 and .first.median != null) and "
		  ".['start-threads'].median == " THREADS
		  " and .size.median > 100000 and "
		  "(.['prepared-4k'].target / .['native-copy'].median - 2 | fabs) < 1e-6)" },
	{ "on '' bench --host-cost --quick --only batch-256 --engine shader "
	  "--json --against " CPU_HIP,
	  0,
	  .json = "[.figures[].name] == ['copy', 'batch-256'] and "
		  ".figures[1].against == null and .figures[1].shader.verdict and "
		  "(.figures[0].against.median / .figures[1].shader.target - 100 "
		  "| fabs) < 1e-4" },
	{ "on '' bench --host-cost --quick --only copy,hip-launch --json "
	  "--against " CPU_HIP,
	  0,
	  .json = ".figures | .[0].entry_bytes == 4096 and "
		  "(.[0] | .sdma.share * .against.median / .sdma.median - 1 | fabs) "
		  "< 1e-4 and .[0].against.first.median != null and "
		  "(.[1] | .sdma == null and .shader.verdict == null and "
		  "(.against.skipped | test('has no __hipRegisterFatBinary')))" },
	{ "on '' bench --host-cost --only start-threads --runs 1 --csv", 0,
	  .says = "start-threads,shader," THREADS "," THREADS "," THREADS
		  ",0," THREADS_VERDICT ",count" },
	{ "on '--inject refuse-queues' bench --host-cost --quick --only copy "
	  "--engine sdma --json",
	  1, .says = "kfdrt bench: copy, sdma: ",
	  .json = ".figures[0].sdma | .error and .skipped == null" },
/* Sanitizers reserve more addresses than this limit leaves. */
#if !defined(__SANITIZE_THREAD__) && !defined(__SANITIZE_ADDRESS__)
	{ "ulimit -v 1000000000; on '' bench --host-cost --quick --only register-lazy "
	  "--engine sdma --json",
	  0,
	  .json = ".figures[0].sdma | .median == null and .verdict == null and "
		  ".error == null and (.skipped | test('1 TiB'))" },
#endif
};

/* The populations have 1 and 100 members. */
#define SCALING "bench --scaling --quick --scale 100 "

static const struct example scalings[] = {
	{ "on '' " SCALING "--only pending,graphs --json", 0,
	  .json = ".format == 'kfdrt-scaling' and .version == 1 and "
		  ".engine == 'shader' and (.rows | length == 25 and "
		  "all(.few.members == 1 and .many.members == 100) and "
		  "all(.[] | select(.unit == 'ns' and .target); .target == 2 and "
		  ".target_of == 'ratio' and .many.median != null) and "
		  "all(.[] | select(.target_of == 'ratio' and .verdict); "
		  "(.ratio * .few.median / .many.median - 1 | fabs) < 1e-6 and "
		  "(.verdict == 'holds') == (.ratio <= 2)) and "
		  "map(select(.target == null) | [.population, .figure, .verdict]) == "
		  "[['pending', 'device-wait', null], ['pending', 'hip-alloc', null], "
		  "['pending', 'hip-null-copy', null]])" },
	{ "on '--board mi300x' " SCALING
	  "--only hip-null-copy,pinned --engine sdma --json",
	  0,
	  .json = ".engine == 'sdma' and [.rows[] | .population + ' ' + .figure] == "
		  "['idle hip-null-copy', 'idle pinned', 'destroyed hip-null-copy', "
		  "'pending hip-null-copy', 'allocations hip-null-copy', "
		  "'batches pinned', 'graphs pinned']" },
	{ "on '' " SCALING "--only threads-peak,threads-left --json", 0,
	  .json = ".rows | .[0].many.median >= 1 and .[1].many.median == 0 and "
		  "all(.target_of == 'many' and .verdict)" },
	{ "on '' " SCALING "--only batches,replay --runs 2 --csv", 0,
	  .says = "population,figure,few_members,few_median,|batches,replay,1," },
	{ "on '' " SCALING "--only destroyed,stream", 0,
	  .says = "few (1) and many (100)|ratio target verdict|kfdrt_stream_create" },
	{ "on '--inject refuse-queues' " SCALING "--only idle,copy --json", 1,
	  .says = "kfdrt bench: copy among 100 idle: ",
	  .json = ".rows[0] | .many.error and .ratio == null and .verdict == null" },
};

static const struct example tunings[] = {
	{ "echo kept >profile; on '' bench --tune --output profile; cat profile",
	  0, .says = "--force|kept" },
	/* The library takes what was written, value for value. */
	{ "on '--board mi300x' bench --tune --force --quick --scale 4096 --runs 1 "
	  "--output profile --json >tuning && grep -q SIMULATED profile && "
	  "export KFDRT_PROFILE=profile && "
	  "on '--board mi300x' explain --show-profile --json | "
	  "jq --slurpfile t tuning '. + { tuning: $t[0] }'",
	  0,
	  .json = ".profile as $p | .tuning.settings | length == 13 and "
		  ".sdma_direction_engines.value >= 1 and "
		  "(.sdma_peer_min_bytes.skipped | test('no peer')) and "
		  "all(to_entries[] | select(.value.value); "
		  "'\\n\\(.key) = \\(.value.value)\\n' | inside($p))" },
	{ "echo kept >profile; on '--inject refuse-queues' bench --tune --force "
	  "--output profile; cat profile",
	  0, .says = "no profile was written|kept" },
};

static const struct example mistakes[] = {
	{ "kfdrt bench --only kv", 2, .says = "choose from size, kv-4k" },
	{ "kfdrt bench --host-cost --engine cpu", 2,
	  .says = "shader, sdma See" },
	{ "kfdrt bench --json --csv", 2, .says = "does not go with" },
	{ "kfdrt bench --tune --against x", 2, .says = "does not go with" },
	{ "kfdrt bench --scaling --against x", 2, .says = "does not go with" },
	{ "kfdrt bench --scaling --host-cost", 2, .says = "does not go with" },
	{ "kfdrt bench --scaling --engine shader,sdma", 2,
	  .says = "one engine" },
	{ "kfdrt bench --scaling --only x", 2,
	  .says = "from idle, |pinned-left" },
	{ "on '' bench --scaling --only graphs,hip-alloc", 1,
	  .says = "no chosen figure" },
	{ "kfdrt bench --output x", 2, .says = "--tune" },
	{ "kfdrt bench --runs 0", 2, .says = "from 1 to 1000000" },
	{ "kfdrt bench --cpu 1023", 2, .says = "may not run on CPU 1023" },
	{ "kfdrt bench --html none/page", 1,
	  .says = "none/page: No such file" },
	{ "on '' bench --gpu 3", 1, .says = "GPU 3" },
	{ "on '' bench --only tiny --direction h2d", 1,
	  .says = "no chosen shape" },
	{ "on '' bench --direction peer", 1, .says = "needs a second GPU" },
	{ "kfdrt bench --direction up", 2, .says = "pageable-both See" },
	{ "on '' bench --against ./absent.so", 1,
	  .says = "--against: ./absent.so" },
	{ "on '' bench --against libc.so.6", 1,
	  .says = "has no hipGetErrorString" },
	{ "on '--inject deny-kfd' bench", 1, .says = "/dev/kfd" },
};

EXAMPLE_TEST(run)
EXAMPLE_TEST(comparison)
EXAMPLE_TEST(cost)
EXAMPLE_TEST(scaling)
EXAMPLE_TEST(tuning)
EXAMPLE_TEST(mistake)

void add_bench_tests(Suite *suite)
{
	TCase *tcase = add_tcase(suite, "bench");

	ADD_EXAMPLES(tcase, run);
	ADD_EXAMPLES(tcase, comparison);
	ADD_EXAMPLES(tcase, cost);
	ADD_EXAMPLES(tcase, scaling);
	ADD_EXAMPLES(tcase, tuning);
	ADD_EXAMPLES(tcase, mistake);
}
