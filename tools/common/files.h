/*
 * Reads sysfs and procfs. A path is given as it is on the examined machine.
 * @root is the folder that holds a copy of that machine, or "" for this one.
 */
#ifndef KFDRT_TOOLS_FILES_H
#define KFDRT_TOOLS_FILES_H

#include <dirent.h>
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define TOPOLOGY_NODES "/sys/devices/virtual/kfd/kfd/topology/nodes"
#define PCI_DEVICES "/sys/bus/pci/devices"
#define PCI_VENDOR_ATI 0x1002 /* the vendor ID of AMD's GPUs */

struct path {
	char text[PATH_MAX];
};

struct path path_of(const char *format, ...)
	__attribute__((format(printf, 1, 2)));
struct path rooted(const char *root, const char *path);

bool exists(const char *root, const char *path);

/* Read the start of a file. Return: how many bytes were read, or -errno. */
int read_bytes(const char *root, const char *path, void *bytes, size_t size);

/*
 * Read the start of a file as a string without its last line end. The string
 * is empty after a failure. Return: 0 or -errno.
 */
int read_text(const char *root, const char *path, char *text, size_t size);

/* Return: the number that a file starts with, or @otherwise. */
int64_t read_number(const char *root, const char *path, int64_t otherwise);

/* Return: the number after @key at the start of a line of @text, or 0. */
uint64_t property(const char *text, const char *key);

/*
 * Return: the next name in @folder that does not start with a dot. At the end
 * the folder is closed and the result is NULL. @folder may be NULL.
 */
const char *next_entry(DIR *folder);

/* Return: 0 if a device node opens for reading and writing, or -errno. */
int try_node(const char *root, const char *path);

struct path render_node(unsigned int minor);

/* AMD's packaged driver has a TTM module of its own, called amdttm. */
const char *ttm_module(const char *root);
struct path ttm_limit_path(const char *root);

#endif
