#include "report/topology.h"

#include "common/cli.h"
#include "common/files.h"
#include "common/system.h"
#include "kfd/abi.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define TOPOLOGY "/sys/devices/virtual/kfd/kfd/topology"
#define FIRST_RECORD "kfdrt-capture=version "
#define LAST_RECORD "kfdrt-capture-end"
#define FORMAT_VERSION 1
#define MAX_PATH 64
#define PATH_LETTERS "abcdefghijklmnopqrstuvwxyz0123456789_-/"

/* Return: whether the file exists. */
static bool print_record(const char *path)
{
	char text[8192] = "";

	/* A file that cannot be read is recorded as empty. */
	if (read_bytes("", path_of(TOPOLOGY "/%s", path).text, text,
		       sizeof(text) - 1) == -ENOENT)
		return false;
	/* A GPU lists hundreds of L1 caches, which the simulator makes up. */
	if (!strstr(text, "\nlevel 1\n")) {
		printf("%s=", path);
		for (const char *at = text; *at; at++)
			putchar(*at == '\n' ? ';'
				: isalnum((unsigned char)*at) ||
						strchr(" _,.-", *at)
					? *at
					: '?');
		putchar('\n');
	}
	return true;
}

static bool print_node_record(unsigned int node, const char *name)
{
	char path[MAX_PATH];

	snprintf(path, sizeof(path), "nodes/%u/%s", node, name);
	return print_record(path);
}

static void print_list(unsigned int node, const char *list)
{
	unsigned int index = 0;
	char name[40];

	do
		snprintf(name, sizeof(name), "%s/%u/properties", list, index++);
	while (print_node_record(node, name));
}

static void print_kfd(void)
{
	struct kfd_version version;
	struct kfd_xnack_mode mode = { .xnack_enabled = -1 };
	int fd = open("/dev/kfd", O_RDWR | O_CLOEXEC);

	if (fd < 0) {
		printf("kfd_errno %d;", errno);
		return;
	}
	if (!system_ioctl(fd, KFD_GET_VERSION, &version))
		printf("kfd_major %u;kfd_minor %u;", version.major_version,
		       version.minor_version);
	if (!system_ioctl(fd, KFD_SET_XNACK_MODE, &mode))
		printf("xnack %d;", mode.xnack_enabled > 0);
	close(fd);
}

static void print_ttm_limit(void)
{
	int64_t pages = read_number("", ttm_limit_path("").text, -1);

	if (pages >= 0)
		printf("ttm_pages_limit %" PRId64 ";", pages);
}

/* Bit N stands for the Nth GPU node, counting those that a cgroup hides. */
static void print_denied_render_nodes(void)
{
	uint64_t denied = 0, bit = 1;
	char text[8192];
	int error = 0;

	for (unsigned int node = 0;
	     read_text("", path_of(TOPOLOGY_NODES "/%u/properties", node).text,
		       text, sizeof(text)) != -ENOENT;
	     node++) {
		bool gpu = property(text, "simd_count") != 0;
		int result =
			gpu ? try_node("",
				       render_node(property(text,
							    "drm_render_minor"))
					       .text)
			    : 0;

		if (result) {
			error = -result;
			denied |= bit;
		}
		bit <<= gpu || !text[0];
	}
	if (denied)
		printf("render_errno %d;denied_render_nodes %" PRIu64 ";",
		       error, denied);
}

int topology_capture(void *unused)
{
	(void)unused;
	if (access(TOPOLOGY "/nodes/0", F_OK))
		return cli_fail("no topology to capture: " TOPOLOGY
				"/nodes/0: %s",
				strerror(errno));
	printf(FIRST_RECORD "%d;", FORMAT_VERSION);
	print_kfd();
	print_ttm_limit();
	print_denied_render_nodes();
	putchar('\n');
	print_record("generation_id");
	print_record("system_properties");
	for (unsigned int node = 0; print_node_record(node, "properties");
	     node++) {
		print_node_record(node, "gpu_id");
		print_node_record(node, "name");
		print_list(node, "mem_banks");
		print_list(node, "io_links");
		print_list(node, "p2p_links");
		print_list(node, "caches");
	}
	puts(LAST_RECORD);
	return EXIT_SUCCESS;
}

/* Return: the next record, with what JSON or an editor put around it cut. */
static char *next_record(char **text)
{
	char *record = *text + strspn(*text, "\",\r\n\t ");
	size_t length = strcspn(record, "\"\r\n");

	*text = record + length + (record[length] != '\0');
	while (length && isblank((unsigned char)record[length - 1]))
		length--;
	record[length] = '\0';
	return length ? record : NULL;
}

/* A path has no dot and is relative, so it cannot lead out of the folder. */
static bool is_whole(const char *record)
{
	size_t length = strspn(record, PATH_LETTERS);

	return length && length < MAX_PATH && record[0] != '/' &&
	       record[length] == '=' &&
	       strchr("=;", record[strlen(record) - 1]);
}

/* Return: 0, or an errno. */
static int make_empty_folder(const char *folder)
{
	const struct dirent *entry;
	int error = 0;
	DIR *listing;

	if (mkdir(folder, 0777) && errno != EEXIST)
		return errno;
	listing = opendir(folder);
	if (!listing)
		return errno;
	while ((entry = readdir(listing)))
		if (strcmp(entry->d_name, ".") != 0 &&
		    strcmp(entry->d_name, "..") != 0)
			error = ENOTEMPTY;
	closedir(listing);
	return error;
}

static int write_record(const char *folder, char *record)
{
	const char *name = strsep(&record, "=");
	char path[PATH_MAX + MAX_PATH];
	FILE *file;

	snprintf(path, sizeof(path), "%s/%s", folder, name);
	for (char *slash = path + strlen(folder);
	     (slash = strchr(slash + 1, '/')); *slash = '/') {
		*slash = '\0';
		mkdir(path, 0777);
	}
	file = fopen(path, "wxe");
	for (; file && *record; record++)
		fputc(*record == ';' ? '\n' : *record, file);
	if (!file || ferror(file) | fclose(file))
		return cli_fail("%s: %s", path, strerror(errno));
	return EXIT_SUCCESS;
}

/* Write the records under @folder, or only check them if it is NULL. */
static int take_records(char *text, const char *source, const char *folder)
{
	for (char *record; (record = next_record(&text));) {
		if (!strcmp(record, LAST_RECORD))
			return EXIT_SUCCESS;
		if (!is_whole(record))
			return cli_fail(
				"%s: the topology is damaged at \"%.*s\"; send the report as an attachment",
				source, (int)strspn(record, PATH_LETTERS " "),
				record);
		if (folder && write_record(folder, record))
			return EXIT_FAILURE;
	}
	return cli_fail("%s: the topology is cut short", source);
}

int topology_unpack(char *text, const char *source, const char *folder)
{
	char *first = strstr(text, FIRST_RECORD), *copy;
	unsigned long version;
	int error;

	if (!first)
		return cli_fail(
			"%s holds no topology: either it is not a report, or the report is unfinished, too old, or from a machine without KFD",
			source);
	version = strtoul(first + strlen(FIRST_RECORD), NULL, 10);
	if (version != FORMAT_VERSION)
		return cli_fail(
			"%s: the topology has version %lu, and this kfdrt reads version %d",
			source, version, FORMAT_VERSION);
	copy = cli_need(strdup(first));
	error = take_records(copy, source, NULL);
	free(copy);
	if (error)
		return error;
	error = make_empty_folder(folder);
	if (error)
		return cli_fail("%s: %s%s", folder, strerror(error),
				error == ENOTEMPTY
					? "; name a new or empty folder"
					: "");
	return take_records(first, source, folder);
}
