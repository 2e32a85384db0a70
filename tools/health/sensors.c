/* Temperatures and clocks. Linux: amdgpu_pm.c and smu_v13_0_6_ppt.c. */
#include "health/topics.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define MILLI 1000

static const struct {
	const char *file, *name;
} clock_files[] = {
	{ "pp_dpm_sclk", "shader" },
	{ "pp_dpm_mclk", "memory" },
	{ "pp_dpm_fclk", "fabric" },
};

/*
 * amdgpu shows 0 for what it does not know: a limit on a virtual function or
 * with old firmware, and a temperature after a fatal error. Those are -EBUSY.
 */
static int read_celsius(const struct package *package, const char *name,
			int64_t *value)
{
	int error = read_value(package->root, package_file(package, name).text,
			       value);

	if (error || *value)
		return error;
	*value = UNKNOWN;
	return -EBUSY;
}

static int64_t read_limit(struct package *package, const char *stem,
			  const char *limit)
{
	struct path name = path_of("%s_%s", stem, limit);
	int64_t value;
	int error = read_celsius(package, name.text, &value);

	if (error && error != -ENOENT && error != -EBUSY)
		add_read_failure(&package->topics[TOPIC_TEMPERATURE], name.text,
				 error);
	return value;
}

static void assess_sensor(struct assessment *topic, const struct sensor *sensor)
{
	bool emergency = sensor->emergency != UNKNOWN &&
			 (sensor->critical == UNKNOWN ||
			  sensor->now >= sensor->emergency);
	int64_t limit = emergency ? sensor->emergency : sensor->critical;

	add_summary(topic, ", ", "%s %" PRId64 " C", sensor->label,
		    sensor->now / MILLI);
	if (limit == UNKNOWN) {
		add_summary(topic, " ", "(limit not published)");
		return;
	}
	add_summary(topic, " ", "(limit %" PRId64 ")", limit / MILLI);
	if (sensor->now >= limit)
		add_problem(
			topic,
			emergency
				? "The machine may shut down to protect the GPU. Stop its work now, and check the cooling."
				: "The GPU lowers its clocks at this limit, so timings will be off. Check the cooling.",
			"the %s temperature is %" PRId64
			" C, and its %s limit is %" PRId64 " C",
			sensor->label, sensor->now / MILLI,
			emergency ? "emergency" : "critical", limit / MILLI);
}

/* @stem is as "hwmon/hwmon3/temp2". gfx942 has temp2 and temp3, but no temp1.
 */
static void read_sensor(struct package *package, const char *stem)
{
	struct assessment *topic = &package->topics[TOPIC_TEMPERATURE];
	struct sensor *sensor = &package->sensors[package->sensor_count];
	struct path name = path_of("%s_input", stem);
	int error;

	if (package->sensor_count == COUNT_OF(package->sensors))
		return;
	error = read_celsius(package, name.text, &sensor->now);
	if (error == -ENOENT)
		return;
	package->sensor_count++;
	read_text(package->root,
		  package_file(package, path_of("%s_label", stem).text).text,
		  sensor->label, sizeof(sensor->label));
	if (!sensor->label[0])
		snprintf(sensor->label, sizeof(sensor->label), "%s",
			 basename(stem));
	sensor->critical = read_limit(package, stem, "crit");
	sensor->emergency = read_limit(package, stem, "emergency");
	if (error)
		add_read_failure(topic, name.text, error);
	else
		assess_sensor(topic, sensor);
}

void read_temperature(struct package *package)
{
	struct assessment *topic = &package->topics[TOPIC_TEMPERATURE];
	DIR *folder = open_folder(package, topic, "hwmon");

	for (const char *hwmon; (hwmon = next_entry(folder));)
		for (size_t i = 1; i <= COUNT_OF(package->sensors); i++)
			read_sensor(package,
				    path_of("hwmon/%s/temp%zu", hwmon, i).text);
	if (!package->sensor_count)
		set_unpublished(package, topic, NEEDS_POWER_MANAGEMENT);
}

void write_temperature(const struct package *package, struct json *json)
{
	json_object(json, "sensors");
	for (unsigned int i = 0; i < package->sensor_count; i++) {
		const struct sensor *sensor = &package->sensors[i];

		json_object(json, sensor->label);
		write_value(json, "celsius", sensor->now, MILLI);
		write_value(json, "critical_celsius", sensor->critical, MILLI);
		write_value(json, "emergency_celsius", sensor->emergency,
			    MILLI);
		json_end(json);
	}
	json_end(json);
}

/*
 * Each line is a level, as "1: 2100Mhz", and a star marks the one in use. The
 * level "S" is deep sleep. Old firmware gives 0 MHz for the shader's clock.
 */
static int parse_levels(char *text, struct clock *clock)
{
	if (!*text || !strcmp(text, "unavailable"))
		return -EBUSY;
	for (char *line; (line = strsep(&text, "\n"));) {
		char digits[7];
		int length = 0;
		int64_t mhz;

		if (sscanf(line, "%*[0-9S]: %6[0-9]M%*[hH]z%n", digits,
			   &length) != 1 ||
		    !length)
			return -EBADMSG;
		mhz = strtol(digits, NULL, 10);
		if (mhz > clock->max_mhz)
			clock->max_mhz = mhz;
		if (mhz && strchr(line + length, '*')) {
			clock->mhz = mhz;
			clock->asleep = *line == 'S';
		}
	}
	return 0;
}

void read_clocks(struct package *package)
{
	struct assessment *topic = &package->topics[TOPIC_CLOCKS];

	for (size_t i = 0; i < COUNT_OF(clock_files); i++) {
		const char *file = clock_files[i].file,
			   *name = clock_files[i].name;
		struct clock clock = { UNKNOWN, UNKNOWN, false };
		char text[1024];
		int error = read_text(package->root,
				      package_file(package, file).text, text,
				      sizeof(text));

		package->clocks[i] = clock;
		if (!error)
			error = parse_levels(text, &clock);
		if (error && error != -ENOENT)
			add_read_failure(topic, file, error);
		if (error)
			continue;
		package->clocks[i] = clock;
		if (clock.mhz == UNKNOWN)
			add_summary(topic, ", ", "%s unknown", name);
		else
			add_summary(topic, ", ", "%s %s%" PRId64, name,
				    clock.asleep ? "asleep at " : "",
				    clock.mhz);
		add_summary(topic, " ", "of %" PRId64 " MHz", clock.max_mhz);
	}
	if (!topic->summary[0])
		set_unpublished(package, topic, NEEDS_POWER_MANAGEMENT);
}

void write_clocks(const struct package *package, struct json *json)
{
	for (size_t i = 0; i < COUNT_OF(clock_files); i++) {
		json_object(json, clock_files[i].name);
		write_value(json, "mhz", package->clocks[i].mhz, 1);
		write_value(json, "max_mhz", package->clocks[i].max_mhz, 1);
		json_end(json);
	}
}
