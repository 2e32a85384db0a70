/* dumps/version-1.dump stands for the dumps in users' hands: never edit it. */
#include "tools/command.h"

#include "common/system.h"
#include "decode/dump.h"
#include "tools/fuzz_dump.h"

#include <stdlib.h>
#include <string.h>

static const struct example readings[] = {
	{ "kfdrt decode --json \"$fixture\"", 0,
	  .json = "[.queues[].state] == ['waiting', 'stopped', 'waiting', "
		  "'unfinished', 'idle', 'stopped'] and "
		  "[.queues[].packets[] | select(.stop) | .at] == [131200, "
		  "0, 21474836508, 28, 76]" },
	{ "kfdrt decode --json \"$fixture\"", 0,
	  .json = ".queues[0].packets | map(.type) == ['PM4', 'DISPATCH', "
		  "'BARRIER_AND', 'BARRIER_VALUE', 'DISPATCH', "
		  "'BARRIER_AND'] and map(.wait) == [null, null, null, "
		  "'unmet', null, 'unmet'] and .[1].header == 'erased' and "
		  "(.[4] | .grid == '65536x1x1' and .group == '256x1x1' and "
		  ".lds == 512 and .release == 'agent' and .kernel.name == "
		  "'built-in shaders of GPU 0 +0x6c0' and .completion.name "
		  "== 'signal of stream 1')" },
	{ "kfdrt decode --json \"$fixture\"", 0,
	  .json = ".queues[1].packets | (map(.type) | join(' ')) == 'POLL "
		  "HDP_FLUSH COPY BROADCAST SWAP SUB_WINDOW FILL FILL "
		  "TIMESTAMP NOP NOP WRITE ATOMIC FENCE TRAP' and "
		  "[.[].bytes | numbers] == [4096, 64, 128, 256, 3, 8] and "
		  ".[0].wait == 'met' and .[2].dst.name == 'device memory of "
		  "GPU 0' and (.[4].b.name | test('pool.*past its end')) and "
		  ".[12].add == '-1' and (.[5] | .element == 4 and .box == "
		  "'16x8x4' and .src_origin == '1,2,3' and .src_pitch == 100 "
		  "and .dst_slice == 512)" },
	{ "kfdrt decode \"$fixture\"", 0,
	  .says = "0x7e0000201000: not in the address map|Queue 0 (GPU 0, "
		  "AQL) waits in the BARRIER_VALUE at byte 131200 for "
		  "0x7f0000010008 (signal of stream 1) < 2147483645; it is "
		  "2147483645, so not yet|(GPU 0, SDMA engine 1) stopped at "
		  "the POLL at byte 0|engine is dead|=> 76 UNKNOWN 00000066" },
	{ "kfdrt decode --context 1 \"$fixture\"", 0,
	  .says = "(2 earlier packets;|(13 later packets;|(5 more ranges;" },
	/* Queue 0 then ends in a dispatch of a run that is still open. */
	{ "decode_edited '5s/read=.*/read=131136 write=131136/; "
	  "7s/00010000 00007f00$/00000000 00000000/; 8,11d' --force",
	  1, .says = "DISPATCH at byte 131072. That has no completion signal" },
};

EXAMPLE_TEST(reading)

static const struct example mailings[] = {
	{ "sed 's/$/\\r/' <\"$fixture\" | same_as_fixture", .status = 0 },
	{ "sed 's/$/\\r\\r/' <\"$fixture\" | same_as_fixture", .status = 0 },
	{ "tr '\\n' '\\r' <\"$fixture\" | same_as_fixture", .status = 0 },
	{ "sed 's/ /\\xc2\\xa0/g' <\"$fixture\" | same_as_fixture",
	  .status = 0 },
	{ "head -c -1 <\"$fixture\" | same_as_fixture", .status = 0 },
	{ "(printf '\\357\\273\\277'; cat) <\"$fixture\" | "
	  "same_as_fixture",
	  .status = 0 },
	{ "iconv -t UTF-16 <\"$fixture\" | same_as_fixture", .status = 0 },
	{ "(echo 'It hung:'; sed 's/.*/> & /'; echo Thanks) "
	  "<\"$fixture\" | same_as_fixture",
	  .status = 0 },
};

EXAMPLE_TEST(mailing)

static const struct example damages[] = {
	{ "decode_edited '1s/1/2/'", 1,
	  .says = "d, line 1: this dump is version 2" },
	{ "decode_edited '1d'", 1, .says = "d: this is no dump" },
	{ "decode_edited '21,$d'", 1,
	  .says = "line 20: the dump is cut short|--force" },
	{ "decode_edited '7d'", 1,
	  .says = "line 7: at=131136 should be 131072" },
	{ "decode_edited '5d'", 1,
	  .says = "line 5: data comes before any queue" },
	{ "decode_edited '5s/ read=[0-9]*//'", 1,
	  .says = "line 5: this queue record has no read=" },
	{ "decode_edited '5s/size=/size=-/'", 1,
	  .says = "line 5: size is \"-65536\"" },
	{ "decode_edited '5s/id=0/id=99999999999999999999/'", 1,
	  .says = "line 5: id is" },
	{ "decode_edited '6s/c0023f00/c0023f0/'", 1,
	  .says = "line 6: \"c0023f0\" is not 8 hex digits" },
	{ "decode_edited '6s/c0023f00/c0023f01/'", 1,
	  .says = "the checksum is" },
	{ "decode_edited '3s/AMD/A\\x00D/'", 1,
	  .says = "line 3: this line holds a NUL" },
	{ "decode_edited '21,$d' --force --json", 1,
	  .json = ".error_line == 20 and .queues[0].state == 'waiting'" },
	{ "decode_edited 5s/read=1/read=9/ --force --json", 1,
	  .json = ".queues[0].state == 'corrupt'" },
	/* A halt overrules the verdict that the packets alone would give. */
	{ "decode_edited '5a halt queue=0 inactive=0x100 exceptions=0 cause=no such packet' --force",
	  1,
	  .says = "Queue 0 (GPU 0, AQL) halted at or near the BARRIER_VALUE at byte 131200: no such packet (queue_inactive_signal 0x100, error bits 0x0)" },
	{ "decode_edited '5a halt queue=4 inactive=0 exceptions=1 cause=abort' --force --json",
	  1,
	  .json = ".queues[0].state == 'waiting' and (.queues[4] | .state == 'stopped' and .packets[0].stop and .halt.exceptions == '0x1')" },
	{ "decode_edited '2s/timed/\\x1b[2J\\xff/' --force", 1,
	  .says = "Reason ?[2J? out" },
	{ "kfdrt decode absent", 1, .says = "absent: No such file" },
	{ "kfdrt decode .", 1, .says = "Is a directory" },
	{ "truncate -s 257M d; kfdrt decode d", 1, .says = "limit of 256 MiB" },
	{ "(echo kfdrt-dump 1; printf '%70000s\\n' x) | kfdrt decode "
	  "-",
	  1, .says = "line 2: a line may have 65536 bytes" },
};

EXAMPLE_TEST(damage)

/* Each change of one byte is refused, and prints without harm when forced. */
START_TEST(no_changed_byte_goes_unseen)
{
	static const char digits[] = "0123456789abcdef";
	uint64_t seed = 1;
	size_t size;
	char *text;

	ck_assert_int_eq(system_read_file(TOP_SRCDIR
					  "/tests/tools/dumps/version-1.dump",
					  DUMP_MAX_BYTES, &text, &size),
			 0);
	for (int i = 0; i < 500; i++) {
		size_t at = harness_random(&seed) % size;
		char *copy = strdup(text);
		struct dump dump;

		ck_assert_ptr_nonnull(copy);
		while (copy[at] == text[at])
			copy[at] = digits[harness_random(&seed) % 16];
		LLVMFuzzerTestOneInput((const uint8_t *)copy, size);
		ck_assert_msg(!dump_parse(&dump, copy, size), "byte %zu", at);
		dump_free(&dump);
	}
	free(text);
}
END_TEST

void add_decode_tests(Suite *suite)
{
	TCase *tcase = add_tcase(suite, "decode");

	ADD_EXAMPLES(tcase, reading);
	ADD_EXAMPLES(tcase, mailing);
	ADD_EXAMPLES(tcase, damage);
	tcase_add_test(tcase, no_changed_byte_goes_unseen);
}
