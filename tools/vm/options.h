/* The command line of `kfdrt vm`, checked and with its defaults filled in. */
#ifndef KFDRT_VM_OPTIONS_H
#define KFDRT_VM_OPTIONS_H

#include "vm/device/device.h"

/* These follow timeout(1), so that they stand apart from a command's own. */
#define EXIT_TIMEOUT 124
#define EXIT_MACHINE 125
#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127

struct vm_options {
	struct device_options device;
	const char *kernel; /* A series, or an absolute path. */
	const char *kernel_options;
	const char *module_options;
	const char *mirror;
	const char *console; /* A file, or NULL. */
	const char *trace; /* Likewise. */
	uint64_t memory;
	uint64_t cpus;
	uint64_t timeout; /* In seconds; 0 for none. */
	unsigned numa_nodes;
	bool xnack;
	bool ftrace;
	bool verbose;
	bool fetch_only;
	char *folder; /* The current one. */
	char **command;
};

/* A mistake, --help and `--board list` print their message and exit. */
void options_parse(struct vm_options *options, int argc, char **argv);

#endif
