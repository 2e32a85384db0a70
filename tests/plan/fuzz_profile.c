/* The profile parser under libFuzzer: `make fuzz-profile`. */
#include "plan/fuzz_profile.h"

#include "api/device/profile.h"
#include "base/error.h"
#include "base/util.h"

#include <stdlib.h>
#include <string.h>

static void require(bool promise)
{
	if (!promise)
		abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const struct kfdrt_profile start = { .sdma_engines = 1,
					     .sdma_direction_engines = 1,
					     .sdma_share_bytes = MIB,
					     .cpu_threads = 1,
					     .stage_bytes = MIB };
	struct kfdrt_profile read = start, again = { 0 };
	char text[1024];
	size_t length;

	if (kfdrt_profile_parse((const char *)data, size, TEST_GPU, &read)) {
		require(!memcmp(&read, &start, sizeof(read)));
		require(size > PROFILE_MAX_FILE ||
			!strncmp(kfdrt_error_text(), "line ", 5));
		return 0;
	}
	/* The planner divides by these. */
	require(read.sdma_engines && read.sdma_share_bytes && read.stage_bytes);
	length = kfdrt_profile_format(&read, TEST_GPU, text, sizeof(text));
	require(length < sizeof(text));
	require(!kfdrt_profile_parse(text, length, TEST_GPU, &again));
	require(!memcmp(&read, &again, sizeof(read)));
	return 0;
}
