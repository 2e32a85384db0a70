#include "vm/initramfs.h"

#include "common/cli.h"
#include "common/system.h"
#include "vm/embedded.h"
#include "vm/firmware.h"
#include "vm/host.h"
#include "vm/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define WHAT "writing the initramfs"

static void write_padded(int archive, const void *bytes, size_t size)
{
	host_write(archive, bytes, size, WHAT);
	host_write(archive, "\0\0", -lseek(archive, 0, SEEK_CUR) & 3, WHAT);
}

/* One member of a cpio archive in the "newc" format. @path starts with '/'. */
static void add(int archive, const char *path, mode_t mode, const void *bytes,
		size_t size)
{
	host_need(dprintf(archive,
			  "070701%08x%08x%016x%08x%08x%08zx%032x%08zx%08x", 0,
			  mode, 0, 1, 0, size, 0, strlen(path), 0),
		  WHAT);
	write_padded(archive, path + 1, strlen(path));
	write_padded(archive, bytes, size);
}

static void add_folder(int archive, const char *path)
{
	add(archive, path, S_IFDIR | 0755, NULL, 0);
}

static void add_text(int archive, const char *path, const char *text)
{
	add(archive, path, S_IFREG | 0755, text, strlen(text));
}

static void add_real_path(int archive, const char *path, const char *link)
{
	char real[PATH_MAX];

	host_need(realpath(link, real) ? 0 : -1, link);
	add_text(archive, path, real);
}

static char *read_file(const char *path, size_t *size)
{
	char *bytes;

	errno = -system_read_file(path, INT_MAX, &bytes, size);
	host_need(-errno, path);
	return bytes;
}

static void add_copy(int archive, const char *path, const char *source)
{
	size_t size;
	char *bytes = read_file(source, &size);

	add(archive, path, S_IFREG | 0755, bytes, size);
	free(bytes);
}

/* Each string keeps its NUL. */
static void add_strings(int archive, const char *path, char *const *strings)
{
	size_t size;
	char *bytes;
	FILE *out = cli_need(open_memstream(&bytes, &size));

	for (; *strings; strings++)
		fwrite(*strings, 1, strlen(*strings) + 1, out);
	host_need(fclose(out), WHAT);
	add(archive, path, S_IFREG | 0600, bytes, size);
	free(bytes);
}

/*
 * For each function that a module lists for ftrace, Linux searches all of the
 * module's symbols. For amdgpu that is two thirds of the boot. So rename the
 * section that holds the list, and spoil the mark of the signature, which no
 * longer fits. No code changes.
 */
static void hide_from_ftrace(char *module, size_t size)
{
	static const char section[] = ".rela__mcount_loc";
	static const char mark[] = "~Module signature appended~\n";
	char *name = memmem(module, size, section, sizeof(section));

	if (!name)
		return;
	name[strlen(section) - 1] = '_';
	if (size > strlen(mark) && !strcmp(module + size - strlen(mark), mark))
		module[size - 1] = '\0';
}

/*
 * Only a reset of the PCI function works without the power controller. Its
 * number in enum amd_reset_method grew by one when link resets were added.
 */
static const char *pci_reset_method(const char *module, size_t size)
{
	static const char symbol[] = "amdgpu_device_link_reset";

	return memmem(module, size, symbol, sizeof(symbol)) ? "6" : "5";
}

static void add_modules(int archive, const char *folder, bool ftrace)
{
	glob_t modules = { 0 };

	add_folder(archive, "/modules");
	folder = host_path(host_need(open(folder, O_PATH | O_CLOEXEC), folder));
	glob(host_format("%s/*.ko", folder), 0, NULL, &modules);
	for (size_t i = 0; i < modules.gl_pathc; i++) {
		const char *name = strrchr(modules.gl_pathv[i], '/');
		size_t size;
		char *module = read_file(modules.gl_pathv[i], &size);

		if (strstr(name, "-amdgpu.ko")) {
			add_text(archive, JOB_FOLDER "/reset_method",
				 pci_reset_method(module, size));
			if (!ftrace)
				hide_from_ftrace(module, size);
		}
		add(archive, host_format("/modules%s", name), S_IFREG | 0644,
		    module, size);
		free(module);
	}
	globfree(&modules);
}

static void add_firmware(int archive, const struct board *board)
{
	struct firmware files[FIRMWARE_FILES];

	firmware_build(board, files);
	add_folder(archive, JOB_FOLDER "/amdgpu");
	for (unsigned i = 0; i < FIRMWARE_FILES; i++)
		add(archive,
		    host_format(JOB_FOLDER "/amdgpu/%s", files[i].name),
		    S_IFREG | 0644, &files[i].image, sizeof(files[i].image));
}

/* A line for each package that has a NUMA node to itself. */
static const char *numa_lines(const struct vm_options *options)
{
	const char *lines = "";

	for (unsigned i = 0; options->numa_nodes > 1 && i < options->numa_nodes;
	     i++)
		lines = host_format("%s0000:00:%02x.0 %u\n", lines,
				    FIRST_SLOT + i, i);
	return lines;
}

static void add_job(int archive, const struct vm_options *options)
{
	const struct device_options *device = &options->device;

	add_folder(archive, "/run");
	add_folder(archive, JOB_FOLDER);
	add_real_path(archive, JOB_FOLDER "/agent", "/proc/self/exe");
	add_real_path(archive, JOB_FOLDER "/temporary",
		      system_temporary_folder());
	add_text(archive, JOB_FOLDER "/folder", options->folder);
	add_text(archive, JOB_FOLDER "/nodes", numa_lines(options));
	add_text(archive, JOB_FOLDER "/gpus",
		 host_format("%u",
			     device->packages * device->board->partitions));
	add_strings(archive, JOB_FOLDER "/arguments", options->command);
	add_strings(archive, JOB_FOLDER "/environment", environ);
	add_firmware(archive, device->board);
}

int initramfs_build(const struct vm_options *options, const struct parts *parts)
{
	int archive = host_memory_file(NULL, 0);

	if (options->device.board->apu) {
		add_folder(archive, "/kernel");
		add_folder(archive, "/kernel/firmware");
		add_folder(archive, "/kernel/firmware/acpi");
		add_copy(archive, "/kernel/firmware/acpi/dsdt.aml",
			 parts->dsdt);
	}
	add_folder(archive, "/bin");
	add_copy(archive, "/bin/busybox", parts->busybox);
	add_text(archive, "/init", embedded_init);
	add_job(archive, options);
	add_modules(archive, parts->modules, options->ftrace);
	add(archive, "/TRAILER!!!", 0, NULL, 0);
	return archive;
}
