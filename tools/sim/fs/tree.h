/* The simulated part of /dev and /sys, as a table of path patterns. */
#ifndef KFDSIM_FS_TREE_H
#define KFDSIM_FS_TREE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define NODE_NUMBERS 2
#define NODE_NUMBER_LIMIT 1024
#define DRM_MAJOR 226
#define KFD_MAJOR 235

enum entry_type {
	ENTRY_FOLDER,
	ENTRY_FILE,
	ENTRY_LINK,
	ENTRY_KFD,
	ENTRY_RENDER,
};

/* A file's content or a link's target: at most a page, as in sysfs. */
struct text {
	char bytes[4096];
	size_t length;
};

struct entry {
	/*
	 * A path with placeholders, whose values are the entry's numbers.
	 *   #  A number.
	 *   @  A package's PCI address. The value is the index of its first
	 * GPU. &  The same package's folder beneath /sys/devices. ^  The folder
	 * of a bridge above a package. It gives two numbers: the package's
	 * first GPU, and an enum pci_level.
	 */
	const char *pattern;
	enum entry_type type;
	/* Whether it exists with these numbers; NULL for always. */
	bool (*exists)(const unsigned *numbers);
	/* Return: false if reading gives EPERM. */
	bool (*show)(struct text *text, const unsigned *numbers);
	const char *constant; /* What to show if there is no function. */
};

#define PLACEHOLDERS "#@&^"
#define PCI_DEVICE "/sys/devices/&"
#define PCI_BRIDGE "/sys/devices/^"

#define FOLDER(path, test) { path, ENTRY_FOLDER, .exists = (test) }
#define SHOWN(path, test, function) \
	{ path, ENTRY_FILE, .exists = (test), .show = (function) }

/* A table has fewer entries than this, and ends with one without a pattern. */
#define TABLE_ENTRIES 64

extern const struct entry topology_entries[];
extern const struct entry device_entries[];
extern const struct entry health_entries[];

void text_print(struct text *text, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

#endif
