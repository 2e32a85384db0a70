/* The machine's packages, and the loop that serves them. */
#include "device.h"

#include "memory.h"
#include "pci.h"
#include "process.h"
#include "reset.h"
#include "ring.h"
#include "vfio_user.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

#define GFX942 90402
#define VRAM_GRANULE (16 * MIB)
#define RETRY_MILLISECONDS 1

const char *device_refusal(const struct device_options *options)
{
	const struct board *board = options->board;
	uint64_t vram = options->vram_size;

	if (board->gfx_version != GFX942)
		return "only gfx942 is emulated";
	if (board->virtual_function)
		return "a virtual function needs a host driver, which is not emulated";
	if (!options->packages || options->packages > board->max_packages ||
	    options->packages > DEVICE_MAX_PACKAGES)
		return "no machine has that many of these packages";
	if (options->hive && options->packages < 2)
		return "a hive needs two packages or more";
	if (vram && board->apu)
		return "an APU has no VRAM: it shares the machine's memory";
	if (vram && (vram < DEVICE_MIN_VRAM || vram > DEVICE_MAX_VRAM ||
		     vram % VRAM_GRANULE))
		return "VRAM must be a multiple of 16 MiB, from 1 GiB to 512 GiB";
	return NULL;
}

/* QEMU connects to each socket in turn, and waits for answers in between. */
static bool serve(struct package *package, struct pollfd *source)
{
	if (package->socket >= 0)
		return vfio_user_serve(package);
	source->fd = package->socket =
		accept4(source->fd, NULL, NULL, SOCK_CLOEXEC);
	if (package->socket < 0)
		package_complain(package, "cannot accept QEMU: %s",
				 strerror(errno));
	return package->socket >= 0;
}

static void serve_all(struct package *packages, struct pollfd *sources,
		      unsigned count)
{
	for (;;) {
		bool waiting = false;

		for (unsigned i = 0; i < count; i++)
			waiting |= ring_retry(&packages[i]);
		if (poll(sources, count, waiting ? RETRY_MILLISECONDS : -1) < 0)
			continue;
		for (unsigned i = 0; i < count; i++)
			if (sources[i].revents &&
			    !serve(&packages[i], &sources[i]))
				return;
	}
}

int device_serve(const struct device_options *options, const int *listeners)
{
	static struct package packages[DEVICE_MAX_PACKAGES];
	struct pollfd sources[DEVICE_MAX_PACKAGES];
	int status = EXIT_SUCCESS;

	process_start_model(options);
	for (unsigned i = 0; i < options->packages; i++) {
		struct package *package = &packages[i];

		if (!package_create(package, options, packages, i)) {
			package_complain(package, "cannot map its memory: %s",
					 strerror(errno));
			return EXIT_FAILURE;
		}
		package->socket = -1;
		pci_init(package);
		reset_package(package);
		sources[i] = (struct pollfd){ listeners[i], POLLIN, 0 };
	}
	serve_all(packages, sources, options->packages);
	for (unsigned i = 0; i < options->packages; i++)
		if (packages[i].complained)
			status = EXIT_FAILURE;
	return status;
}
