/* A libFuzzer target: parses a dump and prints it, whole or damaged. */
#include "tools/fuzz_dump.h"

#include "decode/verdict.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static FILE *sink;
	char *text = calloc(size + 1, 1);
	struct dump dump;

	if (!sink)
		sink = fopen("/dev/null", "we");
	if (!text || !sink)
		abort();
	memcpy(text, data, size);
	/* It is whole, or it says why not. */
	if (dump_parse(&dump, text, size) == (dump.error[0] != '\0'))
		abort();
	dump_print(&dump, size % 4 ? size % 4 : SIZE_MAX, sink);
	dump_write_json(&dump, sink);
	dump_free(&dump);
	return 0;
}
