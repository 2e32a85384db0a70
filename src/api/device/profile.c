#include "api/device/profile.h"

#include "base/error.h"
#include "base/options.h"
#include "base/util.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

/* None of these has been measured on a board. `kfdrt bench --tune` does
 * that. */
static const struct kfdrt_profile mi300x = {
	.sdma_min_bytes = {
		/* CLR, too, leaves copies within a GPU to a shader. */
		[LINK_HOST] = PROFILE_NEVER,
		[LINK_LOCAL] = PROFILE_NEVER,
		/* Estimate: PCIe 5 moves this in 5 us, which hides the cost of a
		 * packet. ROCr spreads larger entries over engines. */
		[LINK_TO_HOST] = 256 * KIB,
		[LINK_TO_DEVICE] = 256 * KIB,
		/* CLR's crossover for peer copies. */
		[LINK_PEER] = MIB,
	},
	/* One dispatch takes any boxes; sub-windows slow down on narrow rows. */
	.sdma_box_min_bytes = PROFILE_NEVER,
	/* ROCr fills a link between MI300As with two. */
	.sdma_engines = 2,
	/* As in ROCr, uploads and downloads each have one of the two engines
	 * for host copies, so that they do not wait for each other. */
	.sdma_direction_engines = 1,
	/* Estimate: 80 us of PCIe 5, far more than a second completion costs. */
	.sdma_share_bytes = 4 * MIB,
	/* Estimate: 3 us of memcpy(), below any GPU round trip. */
	.cpu_max_bytes = 32 * KIB,
	/* Estimate: 25 us of memcpy(), a few wake-ups of a thread. */
	.caller_max_bytes = 256 * KIB,
	/* Estimate: at 10 GB/s each, these come near PCIe 5. */
	.cpu_threads = 4,
	/* Estimate: from here on, staging takes longer than the ioctls of a
	 * pin. CLR pins from 64 KiB, but stages with one thread. */
	.pin_min_bytes = 4 * MIB,
	/* Estimate: 200 us of memcpy(), long beside a hand-over. */
	.stage_bytes = 2 * MIB,
	/* Estimate: some 170 entries, whose reads over PCIe outweigh a flush. */
	.device_table_bytes = 4 * KIB,
};

static const struct kfdrt_profile mi300a = {
	/* All memory is the same HBM, which shaders move far faster than
	 * SDMA. */
	.sdma_min_bytes = { [LINK_HOST] = PROFILE_NEVER,
			    [LINK_TO_HOST] = PROFILE_NEVER,
			    [LINK_TO_DEVICE] = PROFILE_NEVER,
			    [LINK_LOCAL] = PROFILE_NEVER,
			    [LINK_PEER] = MIB },
	/* The rest are as above, for the same reasons. */
	.sdma_box_min_bytes = PROFILE_NEVER,
	.sdma_engines = 2,
	.sdma_direction_engines = 1,
	.sdma_share_bytes = 4 * MIB,
	.cpu_max_bytes = 32 * KIB,
	.caller_max_bytes = 256 * KIB,
	.cpu_threads = 4,
	.stage_bytes = 2 * MIB,
	.device_table_bytes = 4 * KIB,
	/* Estimate: pinning has to beat threads that write device memory
	 * directly, with no staging. */
	.pin_min_bytes = 32 * MIB,
};

const struct kfdrt_profile *kfdrt_profile_builtin(bool integrated)
{
	return integrated ? &mi300a : &mi300x;
}

/* It reads one byte past the limit, for the parser to refuse. */
static int read_file(const char *path, char *text, size_t *size)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t got = fd < 0 ? -1 : 1;
	int error;

	for (*size = 0; got > 0 && *size <= PROFILE_MAX_FILE;) {
		got = TEMP_FAILURE_RETRY(
			read(fd, text + *size, PROFILE_MAX_FILE + 1 - *size));
		*size += got > 0 ? got : 0;
	}
	error = got < 0 ? kfdrt_fail(-errno, "%m") : 0;
	if (fd >= 0)
		close(fd);
	return error;
}

int kfdrt_profile_load(const struct kfdrt_gpu *gpu,
		       struct kfdrt_profile *profile)
{
	char path[PATH_MAX];
	size_t size;
	char *text;
	int error;

	*profile = *kfdrt_profile_builtin(gpu->integrated);
	if (!kfdrt_option_path(OPTION_PROFILE, path))
		return 0;
	text = malloc(PROFILE_MAX_FILE + 1);
	if (!text)
		return kfdrt_fail_memory();
	error = read_file(path, text, &size);
	if (!error)
		error = kfdrt_profile_parse(text, size, gpu->name, profile);
	if (error)
		kfdrt_set_error("profile %.256s: %s", path, kfdrt_error_text());
	free(text);
	return error;
}
