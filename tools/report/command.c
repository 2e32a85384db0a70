/* kfdrt report: what the other commands say of a machine, in one file. */
#include "commands.h"

#include "common/child.h"
#include "common/json.h"
#include "common/system.h"
#include "common/text.h"
#include "decode/dump.h"
#include "report/topology.h"

#include <errno.h>
#include <glob.h>
#include <kfdrt.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>

#define MAX_WORDS 12
#define MAX_DUMPS 8
#define BENCH_WATCHDOG_MS "10000"

struct report {
	const char *path;
	const char *gpus, *skip, *timeout; /* passed to the self-test */
	const char *topology, *unpack;
	uint64_t limit; /* seconds for each part */
	bool json, small;

	FILE *out;
	struct json writer;
	char dumps[PATH_MAX]; /* a folder for the self-test's dumps, or "" */
	char cure[512]; /* the variables that the self-test advises */
	unsigned int failures;
};

struct part {
	char *words[MAX_WORDS + 1];
	int count;
};

static void add_word(struct part *part, const char *word)
{
	part->words[part->count++] = cli_need(strdup(word));
}

static void add_option(struct part *part, const char *name, const char *value)
{
	if (!value || !value[0])
		return;
	add_word(part, name);
	add_word(part, value);
}

/* Call the subcommand, since exec may not find this program in a container. */
static int run_part(void *context)
{
	struct part part = *(struct part *)context;

	return run_command(part.count, part.words);
}

/* A command's output is whole if it ends with the brace at the left margin. */
static bool is_document(const char *text)
{
	size_t length = strlen(text);

	return text[0] == '{' && length > 3 &&
	       !strcmp(text + length - 3, "\n}\n");
}

static void write_part(struct json *json, const char *name, struct child *child)
{
	json_object(json, name);
	json_bool(json, "passed", !child->status);
	json_string(json, "fate", child->fate);
	json_double(json, "seconds", child->seconds);
	if (is_document(child->output)) {
		child->output[strlen(child->output) - 1] = '\0';
		json_raw(json, "result", child->output);
	} else {
		json_string(json, "result", NULL);
		json_string(json, "stdout", child->output);
	}
	json_string(json, "stderr", child->errors);
	json_end(json);
}

static void print_part(FILE *out, const struct part *part,
		       const struct child *child)
{
	fputs("\n==== kfdrt", out);
	for (int i = 0; i < part->count; i++)
		fprintf(out, " %s", part->words[i]);
	fprintf(out, "\n==== It %s.\n\n%s", child->fate, child->output);
	if (child->errors[0])
		fprintf(out, "\n---- standard error\n%s", child->errors);
}

/* Find the cure in the self-test's summary. A rung's own is indented more. */
static void note_cure(struct report *report, const char *output)
{
	const char *mark = report->json ? "\n  \"cure\": \"" : "\n  export ";
	const char *cure = strstr(output, mark);

	if (!cure)
		return;
	cure += strlen(mark);
	snprintf(report->cure, sizeof(report->cure), "%.*s",
		 (int)strcspn(cure, "\"\n"), cure);
}

/* Without the cure, each case on a dead engine would wait for the watchdog. */
static void apply_cure(struct report *report)
{
	char *rest = report->cure;

	if (report->json)
		json_string(&report->writer, "bench_cure",
			    rest[0] ? rest : NULL);
	else if (rest[0])
		fprintf(report->out, "\n==== The benchmark runs with %s\n",
			rest);
	while (rest) {
		char *value = strsep(&rest, " ");
		const char *name = strsep(&value, "=");

		if (value)
			setenv(name, value, 1);
	}
}

static void gather(struct report *report, struct part *part)
{
	struct child child = { .run = run_part,
			       .context = part,
			       .timeout = (double)report->limit,
			       .capture = true };

	fprintf(stderr, "%-10s", part->words[0]);
	child_run(&child);
	fprintf(stderr, "%s\n", child.status ? child.fate : "ok");
	report->failures += child.status != 0;
	note_cure(report, child.output);
	if (report->json)
		write_part(&report->writer, part->words[0], &child);
	else
		print_part(report->out, part, &child);
	/* Whatever the next part does to the machine, this one is on disk. */
	fflush(report->out);
	fsync(fileno(report->out));
	free(child.output);
	free(child.errors);
	while (part->count)
		free(part->words[--part->count]);
}

static struct part start_part(const char *name, bool json)
{
	struct part part = { .count = 0 };

	add_word(&part, name);
	if (json)
		add_word(&part, "--json");
	return part;
}

static void attach_dump(struct report *report, const char *path)
{
	size_t size;
	char *text;

	if (system_read_file(path, DUMP_MAX_BYTES, &text, &size))
		return;
	if (size && report->json)
		json_string(&report->writer, basename(path), text);
	else if (size)
		fprintf(report->out, "\n==== %s\n\n%s", basename(path), text);
	free(text);
}

static void attach_dumps(struct report *report)
{
	char pattern[PATH_MAX + sizeof("/*")];
	glob_t found;

	snprintf(pattern, sizeof(pattern), "%s/*", report->dumps);
	if (report->json)
		json_object(&report->writer, "dumps");
	if (report->dumps[0] && !glob(pattern, 0, NULL, &found)) {
		for (size_t i = 0; i < found.gl_pathc; i++) {
			if (i < MAX_DUMPS)
				attach_dump(report, found.gl_pathv[i]);
			unlink(found.gl_pathv[i]);
		}
		globfree(&found);
	}
	rmdir(report->dumps);
	if (report->json)
		json_end(&report->writer);
}

static void gather_selftest(struct report *report)
{
	struct part part = start_part("selftest", report->json);

	snprintf(report->dumps, sizeof(report->dumps), "%s/kfdrt-XXXXXX",
		 system_temporary_folder());
	if (!mkdtemp(report->dumps))
		report->dumps[0] = '\0';
	add_option(&part, "--dumps", report->dumps);
	add_option(&part, "--gpu", report->gpus);
	add_option(&part, "--skip", report->skip);
	add_option(&part, "--timeout", report->timeout);
	if (report->small)
		add_word(&part, "--small");
	gather(report, &part);
	attach_dumps(report);
}

/* Only the first of the chosen GPUs is benchmarked. */
static void gather_bench(struct report *report)
{
	struct part part = start_part("bench", true);
	char *gpus = cli_need(strdup(report->gpus ? report->gpus : "")), *rest;

	apply_cure(report);
	/* With a watchdog, a hang fails with its cause before --limit does. */
	setenv("KFDRT_WATCHDOG_MS", BENCH_WATCHDOG_MS, 0);
	add_word(&part, "--quick");
	add_option(&part, "--gpu", strtok_r(gpus, ", ", &rest));
	free(gpus);
	gather(report, &part);
}

/* Return: the topology's records, or "" on failure. The caller frees them. */
static char *capture_topology(const struct report *report)
{
	struct child child = { .run = topology_capture,
			       .timeout = (double)report->limit,
			       .capture = true };

	child_run(&child);
	fputs(child.errors, stderr);
	if (child.status && !child.errors[0])
		cli_fail("the capture of the topology %s", child.fate);
	if (child.status)
		child.output[0] = '\0';
	free(child.errors);
	return child.output;
}

/* The topology comes last, as it is long and is not for people to read. */
static void attach_topology(struct report *report)
{
	char *records = capture_topology(report), *rest;

	if (report->json) {
		json_array(&report->writer, "topology");
		for (char *record = strtok_r(records, "\n", &rest); record;
		     record = strtok_r(NULL, "\n", &rest))
			json_string(&report->writer, NULL, record);
		json_end(&report->writer);
	} else if (records[0]) {
		fprintf(report->out,
			"\n==== The topology, for kfdrt report --unpack FILE --topology DIR\n\n%s",
			records);
	}
	free(records);
}

/* Return: the report, or NULL. Dropping its NULs turns UTF-16 into ASCII. */
static char *read_report(const char *path)
{
	size_t size, length = 0;
	char *text;
	int error = system_read_file(path, DUMP_MAX_BYTES, &text, &size);

	if (error) {
		cli_fail("%s: %s", path, strerror(-error));
		return NULL;
	}
	for (size_t i = 0; i < size; i++)
		if (text[i])
			text[length++] = text[i];
	text[length] = '\0';
	return text;
}

static int write_topology(const struct report *report)
{
	char *text = report->unpack ? read_report(report->unpack)
				    : capture_topology(report);
	int status = EXIT_FAILURE;

	if (text && (text[0] || report->unpack))
		status = topology_unpack(
			text, report->unpack ? report->unpack : "this machine",
			report->topology);
	free(text);
	return status;
}

static void start_report(struct report *report)
{
	time_t now = time(NULL);
	struct utsname system;
	char date[32];

	uname(&system);
	strftime(date, sizeof(date), "%Y-%m-%dT%H:%M:%SZ", gmtime(&now));
	if (!report->json) {
		fprintf(report->out,
			"kfdrt-report 1\nkfdrt %s on Linux %s, %s, at %s\n",
			kfdrt_version(), system.release, system.machine, date);
		return;
	}
	report->writer.out = report->out;
	json_document(&report->writer, "kfdrt-report", 1);
	json_string(&report->writer, "library", kfdrt_version());
	json_string(&report->writer, "kernel", system.release);
	json_string(&report->writer, "machine", system.machine);
	json_string(&report->writer, "time", date);
}

static void make_report(struct report *report)
{
	struct part part;

	start_report(report);
	part = start_part("info", report->json);
	gather(report, &part);
	part = start_part("doctor", report->json);
	gather(report, &part);
	gather_selftest(report);
	gather_bench(report);
	attach_topology(report);
	if (report->json) {
		json_bool(&report->writer, "passed", !report->failures);
		json_end(&report->writer);
	}
}

int cmd_report(int argc, char **argv)
{
	static struct report report = { .limit = 1800 };
	const struct cli_option options[] = {
		{ "output", "FILE",
		  "write to this file instead of standard output",
		  .text = &report.path },
		{ "json", NULL, "write JSON", .flag = &report.json },
		{ "limit", "SECONDS",
		  "give up on a part after this long (1800)",
		  .number = &report.limit, .min = 1, .max = 1000000 },
		{ "gpu", "N,...",
		  "test only these GPUs, and benchmark the first",
		  .text = &report.gpus },
		{ "skip", "RUNG,...", "leave these rungs out of the self-test",
		  .text = &report.skip },
		{ "timeout", "SECONDS",
		  "let the self-test wait this long for the GPU (10)",
		  .text = &report.timeout },
		{ "small", NULL, "move little data in the self-test",
		  .flag = &report.small },
		{ "topology", "DIR",
		  "write only the KFD topology, to a new folder for sim",
		  .text = &report.topology },
		{ "unpack", "FILE",
		  "take that topology from a report, not from this machine",
		  .text = &report.unpack },
		{ 0 },
	};
	const struct cli_command command = {
		.usage = "[OPTION]...",
		.about =
			"Gather info, doctor, selftest with its dumps, a short benchmark and the KFD topology into one file to send with a bug report. A part that fails, crashes or hangs is recorded, and the rest still run.",
		.notes =
			"Exit status: 0 if the report was written, whatever it says; otherwise 1.",
		.options = options,
	};

	cli_parse(&command, argc, argv);
	if (report.unpack && !report.topology)
		cli_misuse("--unpack needs --topology DIR to write to");
	if (report.topology && (report.path || report.json || report.gpus ||
				report.skip || report.timeout || report.small))
		cli_misuse(
			"--topology writes no report, so it takes only --unpack and --limit");
	if (report.topology)
		return write_topology(&report);
	if (report.path && !strcmp(report.path, "-"))
		report.path = NULL;
	report.out = report.path ? fopen(report.path, "we") : stdout;
	if (!report.out)
		return cli_fail("%s: %s", report.path, strerror(errno));
	make_report(&report);
	if (!report.path)
		return EXIT_SUCCESS;
	if (ferror(report.out) | fclose(report.out))
		return cli_fail("cannot write all of %s", report.path);
	fprintf(stderr, "Wrote %s; %u part%s failed.\n", report.path,
		report.failures, text_plural(report.failures));
	return EXIT_SUCCESS;
}
