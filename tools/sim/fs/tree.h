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
	 * In a pattern # stands for a number, and @ for the PCI address of a
	 * package, whose number is then the index of its first GPU.
	 */
	const char *pattern;
	enum entry_type type;
	/* Whether it exists with these numbers; NULL for always. */
	bool (*exists)(const unsigned *numbers);
	/* Return: false if reading gives EPERM. */
	bool (*show)(struct text *text, const unsigned *numbers);
	const char *constant; /* What to show if there is no function. */
};

/* Each ends with an entry that has no pattern. */
extern const struct entry topology_entries[];
extern const struct entry device_entries[];

struct pci_address {
	char text[24];
};

/** The PCI address of @gpu's package, as in "0000:e1:00.0". */
struct pci_address pci_address(unsigned gpu);

void text_print(struct text *text, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

#endif
