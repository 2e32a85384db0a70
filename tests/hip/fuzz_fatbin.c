/* A libFuzzer target for the fat-binary parser: `make fuzz-fatbin`. */
#include "hip/module/fatbin.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct fatbin_target target = { "gfx942", true, false };
	struct fatbin_code code;

	if (fatbin_find(data, size, &target, &code)) {
		if (code.buffer || !strlen(code.cause))
			abort();
		return 0;
	}

	/* The sanitizer checks that both ends of the code can be read. */
	const volatile char *bytes = code.start;

	(void)bytes[0];
	(void)bytes[code.size - 1];
	free(code.buffer);
	return 0;
}
