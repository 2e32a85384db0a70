/* kfdrt doctor: runs the checks and prints their findings. */
#include "commands.h"

#include "common/text.h"
#include "doctor/doctor.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#define TEXT_COLUMN 9

static const char *const level_names[LEVELS] = { "ok", "note", "warning",
						 "error" };

void finding(struct doctor *doctor, const char *check, enum level level,
	     const char *advice, const char *format, ...)
{
	char text[1024];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	doctor->counts[level]++;
	if (doctor->json) {
		json_object(doctor->json, NULL);
		json_string(doctor->json, "check", check);
		json_string(doctor->json, "level", level_names[level]);
		json_string(doctor->json, "text", text);
		json_string(doctor->json, "advice", advice);
		json_end(doctor->json);
	} else {
		text_print_labelled(stdout, level_names[level], TEXT_COLUMN,
				    text);
		if (advice)
			text_print_labelled(stdout, "         ->",
					    TEXT_COLUMN + 3, advice);
	}
	/* If the next check hangs in the kernel, this much has been seen. */
	fflush(stdout);
}

static void run_checks(struct doctor *doctor)
{
	if (doctor->program) {
		check_program(doctor);
		return;
	}
	check_driver(doctor);
	check_kfd(doctor);
	check_gpus(doctor);
	check_xnack(doctor);
	check_health(doctor);
	check_environment(doctor);
	check_memory(doctor);
	check_host(doctor);
}

static void write_findings(struct doctor *doctor)
{
	struct json json = { .out = stdout };

	json_document(&json, "kfdrt-doctor", 1);
	json_array(&json, "findings");
	doctor->json = &json;
	run_checks(doctor);
	doctor->json = NULL;
	json_end(&json);
	json_array(&json, "health");
	for (unsigned int i = 0; i < doctor->health.count; i++)
		health_write(&json, NULL, doctor->health.packages[i]);
	json_end(&json);
	json_uint(&json, "usable_gpus", doctor->usable_gpus);
	json_uint(&json, "errors", doctor->counts[LEVEL_ERROR]);
	json_uint(&json, "warnings", doctor->counts[LEVEL_WARNING]);
	json_end(&json);
}

static void print_findings(struct doctor *doctor)
{
	unsigned int errors, warnings;

	run_checks(doctor);
	errors = doctor->counts[LEVEL_ERROR];
	warnings = doctor->counts[LEVEL_WARNING];
	printf("\n%u error%s, %u warning%s. %s\n", errors, text_plural(errors),
	       warnings, text_plural(warnings),
	       errors		 ? "Start with the first error."
	       : doctor->program ? "Next: kfdrt run -- PROGRAM"
	       : doctor->root[0] ? "Next: kfdrt selftest, on that machine"
				 : "Next: kfdrt selftest");
}

int cmd_doctor(int argc, char **argv)
{
	struct doctor doctor = { .root = "" };
	bool json = false;
	const struct cli_option options[] = {
		{ "root", "DIR",
		  "examine a copy of /dev, /sys and /proc in DIR",
		  .text = &doctor.root },
		{ "json", NULL, "print the findings as JSON", .flag = &json },
		{ 0 },
	};
	const struct cli_command command = {
		.usage = "[OPTION]... [PROGRAM]",
		.about =
			"Check this machine or container, and say what to do about each problem. The checks cover the driver, the device nodes, each GPU's health, the environment and the host's settings. They need no GPU and no root, and change no setting.\n\nGiven a PROGRAM, a library or a code object, examine that instead, without running it. The findings then name the HIP calls and code objects that kfdrt cannot serve, in the file and in the libraries that it links.",
		.notes =
			"A warning, such as a degraded link, does not change the exit status.\nExit status: 0, or 1 if a finding is an error.",
		.options = options,
		.max_operands = 1,
	};

	doctor.program = argv[cli_parse(&command, argc, argv)];
	if (doctor.program && *doctor.root)
		cli_misuse("--root is for a machine, not for a program");
	if (!exists(doctor.root, "/"))
		cli_misuse("--root %s: %s", doctor.root, strerror(errno));
	if (json)
		write_findings(&doctor);
	else
		print_findings(&doctor);
	health_free(&doctor.health);
	return doctor.counts[LEVEL_ERROR] ? EXIT_FAILURE : EXIT_SUCCESS;
}
