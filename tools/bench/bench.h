/* What the parts of `kfdrt bench` share. */
#ifndef KFDRT_TOOLS_BENCH_BENCH_H
#define KFDRT_TOOLS_BENCH_BENCH_H

#include "common/cli.h"
#include "common/json.h"

#include <kfdrt.h>

#define KIB ((size_t)1 << 10)
#define MIB ((size_t)1 << 20)
#define GIB ((size_t)1 << 30)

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
	int peer; /* a GPU within the chosen one's reach, or -1 */
	bool simulated;
};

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

/* Ask in a child, so that this process stays free to load any runtime. */
bool machine_describe(struct settings *settings, char cause[CAUSE_SIZE]);

struct machine_summary {
	char text[256];
};

/* The run's place in words, and the same facts as members of an object. */
struct machine_summary machine_summary(const struct settings *settings);
void machine_write(const struct settings *settings, struct json *json);

/* These two print the cause of a failure. The first changes nothing, so that a
 * long run can ask before it starts. */
bool can_write_file(const char *path);
bool write_file(const char *path, void (*write)(const void *context, FILE *out),
		const void *context);

/* The four things that the command does. Each returns an exit status. */
int bench_copies(const struct settings *settings);
int bench_host_cost(const struct settings *settings);
int bench_scaling(const struct settings *settings);
int bench_tune(const struct settings *settings, const char *path);

#endif
