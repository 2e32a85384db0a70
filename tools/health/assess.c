/* Builds a topic's assessment: its summary, its problems and its state. */
#include "health/topics.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define DEVICE_MI300A 0x74a0
#define DEVICE_MI300A_VIRTUAL 0x74b4

/* The virtual functions of the MI300 series have ids from 0x74b0 to 0x74bf. */
#define DEVICE_FIRST_VIRTUAL 0x74b0

bool is_mi300a(uint32_t device_id)
{
	return device_id == DEVICE_MI300A || device_id == DEVICE_MI300A_VIRTUAL;
}

bool is_virtual_function(uint32_t device_id)
{
	return (device_id & ~0xfu) == DEVICE_FIRST_VIRTUAL;
}

struct path package_file(const struct package *package, const char *name)
{
	return path_of(PCI_DEVICES "/%s/%s", package->address, name);
}

DIR *open_folder(const struct package *package, struct assessment *topic,
		 const char *name)
{
	struct path path = package_file(package, name);
	DIR *folder = opendir(rooted(package->root, path.text).text);

	if (!folder && errno != ENOENT)
		add_read_failure(topic, name, -errno);
	return folder;
}

int read_value(const char *root, const char *path, int64_t *value)
{
	char text[32], *end;
	int error = read_text(root, path, text, sizeof(text));

	*value = strtoll(text, &end, 10);
	if (!error &&
	    (!isdigit((unsigned char)*text) || *end || *value == INT64_MAX))
		error = -EBADMSG;
	if (error)
		*value = UNKNOWN;
	return error;
}

void add_summary(struct assessment *topic, const char *separator,
		 const char *format, ...)
{
	char item[sizeof(topic->summary)];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(item, sizeof(item), format, arguments);
	va_end(arguments);
	text_append(topic->summary, sizeof(topic->summary), "%s%s",
		    topic->summary[0] ? separator : "", item);
}

/* When the list is full the last is replaced, so a late problem still shows. */
void add_problem(struct assessment *topic, const char *advice,
		 const char *format, ...)
{
	struct problem *problem;
	va_list arguments;

	topic->problem_count += topic->problem_count < MAX_PROBLEMS;
	problem = &topic->problems[topic->problem_count - 1];
	va_start(arguments, format);
	vsnprintf(problem->text, sizeof(problem->text), format, arguments);
	va_end(arguments);
	problem->advice = advice;
	topic->state = HEALTH_WARNING;
}

static const char *read_advice(int error)
{
	switch (-error) {
	case EPERM:
	case EBUSY:
		return "amdgpu does not answer while the GPU is suspended, is being reset, or has met a fatal error. Try again, and read `sudo dmesg | grep amdgpu`.";
	case EACCES:
		return "The kernel lets every user read it, so a changed mode or a security policy is in the way. Try as root, or outside the container.";
	case EBADMSG:
		return "If it is the kernel's own file, its format is new to kfdrt. Send the file with a bug report.";
	default:
		return "The driver could not get it from the GPU. Read `sudo dmesg | grep amdgpu`.";
	}
}

/* One cause often fails many files, so only the first of them is reported. */
void add_read_failure(struct assessment *topic, const char *name, int error)
{
	bool warned = topic->state == HEALTH_WARNING;

	for (unsigned int i = 0; i < topic->problem_count; i++)
		if (topic->problems[i].advice == read_advice(error))
			return;
	add_problem(topic, read_advice(error), "cannot read %s: %s", name,
		    error == -EBADMSG ? "its contents are not as expected"
		    : error == -EBUSY ? "the driver has no value now"
				      : strerror(-error));
	if (!warned)
		topic->state = HEALTH_UNREADABLE;
}

void set_unpublished(const struct package *package, struct assessment *topic,
		     const char *advice)
{
	if (topic->problem_count)
		return;
	topic->state = HEALTH_UNPUBLISHED;
	topic->advice = advice;
	add_summary(topic, "; ", "%snot published by the kernel",
		    topic->summary[0] ? "the state is " : "");
	if (!is_virtual_function(package->device_id))
		return;
	add_summary(topic, " ", "for this virtual function");
	topic->advice = "Look on the host, whose driver has the physical GPU.";
}

void set_not_applicable(struct assessment *topic, const char *reason)
{
	topic->state = HEALTH_NOT_APPLICABLE;
	add_summary(topic, "", "%s", reason);
}

void write_value(struct json *json, const char *key, int64_t value, int scale)
{
	if (value == UNKNOWN)
		json_string(json, key, NULL);
	else if (scale == 1)
		json_int(json, key, value);
	else
		json_double(json, key, (double)value / scale);
}
