/* What the parts of `kfdrt bench` share. */
#ifndef KFDRT_TOOLS_BENCH_BENCH_H
#define KFDRT_TOOLS_BENCH_BENCH_H

#include "common/cli.h"
#include "common/json.h"

#include <kfdrt.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)

/* A cause is the text that says why a measurement failed or was skipped. */
#define CAUSE_SIZE 320

enum output_format {
	OUTPUT_TABLE,
	OUTPUT_JSON,
	OUTPUT_CSV,
};

struct machine {
	struct kfdrt_device_info gpu;
	char cpu[64];
	int gpu_count;
	/* The index of a GPU that the chosen one can reach, or -1. */
	int peer;
	bool simulated;
};

/* What the command line asks for, and the machine that it runs on. */
struct settings {
	struct machine machine;
	enum output_format format;
	struct cli_list only, directions, engines, methods;
	const char *against; /* another libamdhip64, or NULL */
	const char *html; /* the HTML file, or NULL */
	uint64_t device, scale, runs, timeout;
	int cpu;
	bool quick, raw, force;
};

/* Whether a time that depends on the GPU is to be taken. */
static inline bool times_wanted(const struct settings *settings)
{
	return !settings->machine.simulated || settings->force;
}

/* Whether @list names @word, or is empty. */
bool is_selected(const struct cli_list *list, const char *word);

/* Fill in @settings->machine. A child process asks the library, so that this
 * one stays free to load any runtime. Return: false, with a @cause, if that
 * failed. */
bool machine_describe(struct settings *settings, char cause[CAUSE_SIZE]);

struct machine_summary {
	char text[256];
};

/* Name the GPU, the CPU and the version: as one line, or as members of an open
 * JSON object. */
struct machine_summary machine_summary(const struct settings *settings);
void machine_write(const struct settings *settings, struct json *json);

/* Both print the cause and return false if @path cannot be written.
 * can_write_file() changes nothing, so a long benchmark can ask before it
 * starts. */
bool can_write_file(const char *path);
bool write_file(const char *path, void (*write)(const void *context, FILE *out),
		const void *context);

/* The command's four modes. Each returns an exit status. */
int bench_copies(const struct settings *settings);
int bench_host_cost(const struct settings *settings);
int bench_scaling(const struct settings *settings);
int bench_tune(const struct settings *settings, const char *path);

#endif
