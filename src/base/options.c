#include "base/options.h"

#include "base/error.h"
#include "base/fork.h"
#include "base/lock.h"
#include "base/log.h"
#include "base/size.h"
#include "base/util.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#define FIRST_PATH OPTION_LOG

struct option {
	char name[20];
	const char *help;
	const char *words; /* the choices, the default first */
	uint64_t initial, min, max; /* for a number */
	/* A valid value that shows a notation other than plain decimal. */
	char example[4];
	bool safe; /* a switch that safe mode turns on */
};

#define SWITCH "off|on"
#define SAFE_SWITCH(name, help) { name, help, SWITCH, .safe = true }

static const struct option options[OPTION_COUNT] = {
	[OPTION_SAFE] = { "safe", "turn on every cautious switch",
			  .words = SWITCH },
	[OPTION_ENGINE] = { "engine", "the engine for every copy it can do",
			    .words = "auto|shader|sdma|cpu" },
	[OPTION_WAIT] = { "wait", "how the host waits",
			  .words = "auto|spin|sleep" },
	[OPTION_PENDING_CAP] = { "pending_cap",
				 "bytes that a stream's pending work may hold",
				 .initial = GIB, .min = MIB,
				 .max = UINT64_MAX / 4, .example = "64M" },
	[OPTION_MEMORY_LIMIT] = { "memory_limit",
				  "bytes of device and pinned memory; 0: any",
				  .max = UINT64_MAX, .example = "16G" },
	[OPTION_GUARD] = { "guard", "end each allocation at a page that faults",
			   .words = SWITCH },
	[OPTION_WATCHDOG_MS] = { "watchdog_ms",
				 "fail a wait after this long with no progress",
				 .max = UINT32_MAX },
	[OPTION_AQL_QUEUES] = { "aql_queues", "shared AQL queues on each GPU",
				.initial = 4, .min = 1, .max = 16 },
	[OPTION_SDMA_QUEUES] = { "sdma_queues",
				 "shared queues on each SDMA engine",
				 .initial = 2, .min = 1, .max = 8 },
	[OPTION_SDMA_EXCLUDE] = { "sdma_exclude",
				  "mask of SDMA engines to leave out",
				  .max = UINT32_MAX, .example = "0x2" },
	[OPTION_XNACK] = { "xnack", "the page-fault mode to ask KFD for",
			   .words = "keep|off|on" },
	[OPTION_STACK_BYTES] = { "stack_bytes",
				 "a work-item's stack, where a kernel recurses",
				 .initial = KIB, .min = 16, .max = 131008,
				 .example = "4K" },
	[OPTION_SCRATCH_BYTES] = { "scratch_bytes",
				   "a queue's scratch; less runs fewer waves",
				   .initial = 32 * GIB, .max = 32 * GIB,
				   .example = "2G" },
	[OPTION_HEAP_BYTES] = { "heap_bytes",
				"what kernels' malloc has on a GPU at first",
				.initial = 8 * MIB, .max = UINT64_MAX / 4,
				.example = "64M" },
	[OPTION_RESIDENT_IDLE_US] = { "resident_idle_us",
				      "how long an idle resident kernel stays",
				      .initial = 1000, .max = UINT32_MAX },
	/* On an H200, a packet is as fast for twice this much from host
	 * memory. */
	[OPTION_RESIDENT_MAX_BYTES] = { "resident_max_bytes",
					"a resident kernel's largest request",
					.initial = 8 * KIB, .max = MIB,
					.example = "4K" },
	[OPTION_EARLY_RETURN] = { "early_return",
				  "hipMemset and device copies do not wait",
				  .words = SWITCH },
	[OPTION_SIGNAL_SPAN] = { "signal_span",
				 "completions that one signal counts",
				 .initial = INT32_MAX, .min = 1,
				 .max = INT32_MAX },
	[OPTION_SYSTEM_FENCES] = SAFE_SWITCH(
		"system_fences", "system-scope fences on every packet"),
	[OPTION_HOST_KERNARGS] = SAFE_SWITCH(
		"host_kernargs", "arguments and tables in host memory"),
	[OPTION_HOST_WAITS] = SAFE_SWITCH(
		"host_waits", "the host orders queues; no packet waits"),
	[OPTION_POLLING] = SAFE_SWITCH("polling", "ask for no interrupts"),
	[OPTION_ONE_ENGINE] = SAFE_SWITCH(
		"one_engine", "one SDMA engine, and one step at a time"),
	[OPTION_LINEAR_SDMA] = SAFE_SWITCH(
		"linear_sdma", "only linear SDMA copies, of at most 4 MiB"),
	[OPTION_NO_CPU_ACCESS] = SAFE_SWITCH(
		"no_cpu_access", "the CPU never copies device memory"),
	[OPTION_STAGE_PAGEABLE] = SAFE_SWITCH(
		"stage_pageable", "never pin pageable memory, nor fault on it"),
	[OPTION_NO_TRAP_HANDLER] =
		SAFE_SWITCH("no_trap_handler",
			    "leave kernels' traps and errors unreported"),
	[OPTION_NO_RESIDENT] =
		SAFE_SWITCH("no_resident", "no kernel stays on the GPU"),
	[OPTION_LOG] = { "log",
			 .help = "file for ioctls and packets; -: stderr" },
	[OPTION_TRACE] = { "trace", .help = "file for a Perfetto timeline" },
	[OPTION_DUMP] = { "dump",
			  .help = "file for a dump at a hang or fault" },
	[OPTION_PROFILE] = { "profile", .help = "tuning profile to load" },
};

_Atomic uint64_t kfdrt_option_values[OPTION_COUNT];

static KFDRT_PER_PROCESS pthread_mutex_t lock;

/* A forked child inherits the values. */
static uint64_t chosen[OPTION_COUNT];
static char paths[OPTION_COUNT - FIRST_PATH][PATH_MAX];
static bool loaded;

/* Word number @index of "a|b|c", or NULL. */
static const char *nth_word(const char *words, uint64_t index, size_t *length)
{
	for (; words && index; index--) {
		words = strchr(words, '|');
		words = words ? words + 1 : NULL;
	}
	*length = words ? strcspn(words, "|") : 0;
	return words;
}

static bool parse_word(const char *words, const char *text, uint64_t *value)
{
	const char *word;
	size_t length;

	if (!strcmp(text, "0") || !strcmp(text, "1")) {
		if (!strstr(words, SWITCH))
			return false;
		text = text[0] == '1' ? "on" : "off";
	}
	for (*value = 0; (word = nth_word(words, *value, &length)); ++*value)
		if (strlen(text) == length && !strncasecmp(word, text, length))
			return true;
	return false;
}

static void expand_path(const char *text, char path[PATH_MAX])
{
	const char *mark = strstr(text, "%p");

	if (mark)
		snprintf(path, PATH_MAX, "%.*s%d%s", (int)(mark - text), text,
			 (int)getpid(), mark + 2);
	else
		memcpy(path, text, strlen(text) + 1);
}

static int check_path(size_t index, const char *label, const char *text)
{
	char path[PATH_MAX];

	if (strlen(text) >= PATH_MAX)
		return kfdrt_fail(-EINVAL, "%s is a path of over %d bytes",
				  label, PATH_MAX - 1);
	if (index != OPTION_LOG || !text[0])
		return 0;
	expand_path(text, path);
	return kfdrt_log_prepare(label, path);
}

/* @label is how the user spelled the option's name. */
static int choose(size_t index, const char *label, const char *text)
{
	const struct option *option = &options[index];
	uint64_t value = option->initial;

	if (index >= FIRST_PATH) {
		int error = check_path(index, label, text);

		if (error)
			return error;
		memcpy(paths[index - FIRST_PATH], text, strlen(text) + 1);
		value = text[0] != '\0';
	} else if (text[0] && option->words) {
		if (!parse_word(option->words, text, &value))
			return kfdrt_fail(-EINVAL, "%s is \"%s\"; use %s",
					  label, text, option->words);
	} else if (text[0] && (!kfdrt_parse_size(text, &value) ||
			       value < option->min || value > option->max)) {
		return kfdrt_fail(
			-EINVAL,
			"%s is \"%s\"; use a whole number from %" PRIu64
			" to %" PRIu64 "%s%s",
			label, text, option->min, option->max,
			option->example[0] ? ", such as " : "",
			option->example);
	}
	chosen[index] = value;
	return 0;
}

static void publish(void)
{
	for (size_t i = 0; i < OPTION_COUNT; i++)
		kfdrt_option_values[i] =
			options[i].safe && chosen[OPTION_SAFE] ? 1 : chosen[i];
}

static int load_locked(void)
{
	if (loaded)
		return 0;
	for (size_t i = 0; i < OPTION_COUNT; i++) {
		char variable[32];
		const char *text;
		int error;

		snprintf(variable, sizeof(variable), "KFDRT_%.19s",
			 options[i].name);
		for (char *c = variable; *c; c++)
			*c = (char)toupper((unsigned char)*c);
		text = secure_getenv(variable);
		error = choose(i, variable, text ? text : "");
		if (error)
			return error;
	}
	publish();
	loaded = true;
	return 0;
}

int kfdrt_options_load(void)
{
	int error = kfdrt_watch_forks();

	if (error)
		return error;
	kfdrt_lock(&lock, LOCK_OPTIONS);
	error = load_locked();
	kfdrt_unlock(&lock);
	return error;
}

/* Return: the option's index, or an error. */
static int find(const char *name)
{
	int error = kfdrt_options_load();

	if (error)
		return error;
	for (int i = 0; i < OPTION_COUNT; i++)
		if (!strcasecmp(name, options[i].name))
			return i;
	return kfdrt_fail(-ENOENT, "there is no option \"%s\"", name);
}

int kfdrt_options_set(const char *name, const char *value)
{
	int result = find(name);

	if (result < 0)
		return result;
	kfdrt_lock(&lock, LOCK_OPTIONS);
	result = choose(result, name, value);
	if (!result)
		publish();
	kfdrt_unlock(&lock);
	return result;
}

static size_t format_value(size_t index, char *text, size_t size)
{
	const char *word;
	size_t length;

	if (index >= FIRST_PATH)
		return snprintf(text, size, "%s", paths[index - FIRST_PATH]);
	word = nth_word(options[index].words, kfdrt_option(index), &length);
	if (word)
		return snprintf(text, size, "%.*s", (int)length, word);
	return snprintf(text, size, "%" PRIu64, kfdrt_option(index));
}

int kfdrt_options_get(const char *name, char *value, size_t size)
{
	int result = find(name);

	if (result < 0)
		return result;
	kfdrt_lock(&lock, LOCK_OPTIONS);
	if (format_value(result, value, size) >= size)
		result = kfdrt_fail(-ERANGE, "%s does not fit %zu bytes", name,
				    size);
	kfdrt_unlock(&lock);
	return result < 0 ? result : 0;
}

bool kfdrt_option_path(enum kfdrt_option option, char path[PATH_MAX])
{
	kfdrt_lock(&lock, LOCK_OPTIONS);
	expand_path(paths[option - FIRST_PATH], path);
	kfdrt_unlock(&lock);
	return path[0] != '\0';
}

void kfdrt_options_describe(enum kfdrt_option option, const char **name,
			    const char **help, const char **safe_value)
{
	*name = options[option].name;
	*help = options[option].help;
	*safe_value = options[option].safe ? "on" : NULL;
}
