/* What the readers of the topics share. */
#ifndef KFDRT_TOOLS_HEALTH_TOPICS_H
#define KFDRT_TOOLS_HEALTH_TOPICS_H

#include "common/text.h"
#include "health/health.h"

/* ---- assess.c ---- */

/* Return: the path of the file @name in the package's PCI folder. */
struct path package_file(const struct package *package, const char *name);

/* Open a folder there, or return NULL. @topic is told unless it is absent. */
DIR *open_folder(const struct package *package, struct assessment *topic,
		 const char *name);

/*
 * Read a file that holds one decimal number which is not negative. After a
 * failure *@value is UNKNOWN. Return: 0, -EBADMSG for other text, or -errno.
 */
int read_value(const char *root, const char *path, int64_t *value);

/* Add an item to the summary, after @separator unless it is the first. */
void add_summary(struct assessment *topic, const char *separator,
		 const char *format, ...) __attribute__((format(printf, 3, 4)));

void add_problem(struct assessment *topic, const char *advice,
		 const char *format, ...) __attribute__((format(printf, 3, 4)));

/*
 * Record that the file @name gave @error: -EBADMSG if its text is wrong, or
 * -EBUSY if the driver wrote that it cannot answer now.
 */
void add_read_failure(struct assessment *topic, const char *name, int error);

/*
 * Record that the kernel has no files for the topic. @advice is for a physical
 * function. This does nothing if a read has failed, as that is the reason then.
 */
void set_unpublished(const struct package *package, struct assessment *topic,
		     const char *advice);

void set_not_applicable(struct assessment *topic, const char *reason);

/* Write @value divided by @scale, or null if it is UNKNOWN. */
void write_value(struct json *json, const char *key, int64_t value, int scale);

#define NEEDS_POWER_MANAGEMENT \
	"amdgpu publishes this once its power management has started. Check that amdgpu.dpm is not 0, and look for SMU errors in `sudo dmesg`."

/* ---- metrics.c ---- */

void read_metrics(struct package *package);

/* Tell @topic if gpu_metrics exists but could not be used. */
void report_metrics(const struct package *package, struct assessment *topic);

/* ---- ras.c, sensors.c, pcie.c and xgmi.c ---- */

void read_errors(struct package *package);
void write_errors(const struct package *package, struct json *json);

/* This one needs the result of read_errors(). */
void read_pages(struct package *package);
void write_pages(const struct package *package, struct json *json);

void read_temperature(struct package *package);
void write_temperature(const struct package *package, struct json *json);

void read_clocks(struct package *package);
void write_clocks(const struct package *package, struct json *json);

void read_pcie(struct package *package);
void write_pcie(const struct package *package, struct json *json);

void read_xgmi(struct package *package);
void write_xgmi(const struct package *package, struct json *json);

/* Flag @package if another of its model in @health has better links. */
void compare_xgmi(struct package *package, const struct health *health);

#endif
