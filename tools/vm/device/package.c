/* A package's memory, and its messages. */
#include "package.h"

#include <stdarg.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#define SMALL_BAR_SIZE (256 * MIB)

static uint64_t power_of_two_from(uint64_t size)
{
	uint64_t power = 1;

	while (power < size)
		power *= 2;
	return power;
}

uint64_t package_bar_size(const struct package *package)
{
	if (!package->vram_size)
		return 0;
	if (package->options->board->small_bar)
		return SMALL_BAR_SIZE;
	return power_of_two_from(package->vram_size);
}

static bool create_vram(struct package *package)
{
	uint64_t size = power_of_two_from(package->vram_size);

	package->vram_file = memfd_create("vram", MFD_CLOEXEC);
	if (package->vram_file < 0 ||
	    ftruncate(package->vram_file, (off_t)size))
		return false;
	package->vram = mmap(NULL, size, PROT_READ | PROT_WRITE,
			     MAP_SHARED | MAP_NORESERVE, package->vram_file, 0);
	return package->vram != MAP_FAILED;
}

static void *map_sparse(uint64_t size)
{
	return mmap(NULL, size, PROT_READ | PROT_WRITE,
		    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

bool package_create(struct package *package,
		    const struct device_options *options,
		    struct package *siblings, unsigned index)
{
	void *registers = map_sparse(REGISTER_SPACE);

	package->options = options;
	package->siblings = siblings;
	package->index = index;
	package->registers = registers;
	package->doorbells = map_sparse(DOORBELL_BAR_SIZE);
	package->vram_file = package->ih.msi = -1;
	pthread_mutex_init(&package->ih.lock, NULL);
	if (registers == MAP_FAILED || package->doorbells == MAP_FAILED)
		return false;
	if (options->board->apu)
		return true;
	package->vram_size = options->vram_size
				     ? options->vram_size
				     : options->board->package_memory;
	return create_vram(package);
}

__attribute__((format(printf, 2, 0))) static void
say(const struct package *package, const char *format, va_list arguments)
{
	char line[256];

	vsnprintf(line, sizeof(line), format, arguments);
	fprintf(stderr, "kfdrt vm: device %u: %s\n", package->index, line);
}

void package_complain(struct package *package, const char *format, ...)
{
	va_list arguments;

	/*
	 * Report only the first complaint, since later ones mostly follow from
	 * it.
	 */
	if (atomic_exchange(&package->complained, true) &&
	    !package->options->trace)
		return;
	va_start(arguments, format);
	say(package, format, arguments);
	va_end(arguments);
}

void package_trace(const struct package *package, const char *format, ...)
{
	va_list arguments;

	if (!package->options->trace)
		return;
	va_start(arguments, format);
	say(package, format, arguments);
	va_end(arguments);
}
