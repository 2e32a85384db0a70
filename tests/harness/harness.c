#include "harness/harness.h"

#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXIT_SKIP 77
#define MAX_WORDS 32

/* A guard against hangs, not a speed target. tcase_create() reads it. */
__attribute__((constructor)) static void lengthen_timeout(void)
{
	setenv("CK_DEFAULT_TIMEOUT", "120", 0);
}

/* Children of threaded tests start threads, and each test is a process. */
const char *__tsan_default_options(void);
const char *__tsan_default_options(void)
{
	return "die_after_fork=0:atexit_sleep_ms=0";
}

int harness_run(Suite *suite)
{
	SRunner *runner = srunner_create(suite);

	srunner_run_all(runner, CK_ENV);

	int ran = srunner_ntests_run(runner);
	int failed = srunner_ntests_failed(runner);

	srunner_free(runner);
	if (failed)
		return EXIT_FAILURE;
	return ran ? EXIT_SUCCESS : EXIT_SKIP;
}

static int run_simulated(char *program, const char *machine)
{
	char *words[MAX_WORDS] = { TOP_BUILDDIR "/kfdrt", "sim" };
	char options[256];
	char *rest = options;
	size_t count = 2;
	int status;
	pid_t child;

	snprintf(options, sizeof(options), "%s", machine);
	while (count < MAX_WORDS - 3 &&
	       (words[count] = strtok_r(rest, " ", &rest)))
		count++;
	words[count++] = "--";
	words[count] = program;

	printf("kfdrt sim %s\n", machine);
	fflush(stdout);
	if (posix_spawn(&child, words[0], NULL, NULL, words, environ) ||
	    waitpid(child, &status, 0) != child || !WIFEXITED(status))
		return EXIT_FAILURE;
	return WEXITSTATUS(status);
}

static bool is_gfx942(const char *properties)
{
	FILE *file = fopen(properties, "r");
	bool found = false;
	char line[128];

	if (!file)
		return false;
	while (!found && fgets(line, sizeof(line), file))
		found = !strcmp(line, "gfx_target_version 90402\n");
	fclose(file);
	return found;
}

/* A workstation's AMD GPU brings /dev/kfd too, but cannot run the tests. */
static bool has_gfx942(void)
{
	bool found = false;
	glob_t nodes;

	if (access("/dev/kfd", F_OK) ||
	    glob("/sys/devices/virtual/kfd/kfd/topology/nodes/*/properties", 0,
		 NULL, &nodes))
		return false;
	for (size_t i = 0; !found && i < nodes.gl_pathc; i++)
		found = is_gfx942(nodes.gl_pathv[i]);
	globfree(&nodes);
	return found;
}

int harness_main(char **argv, Suite *(*make)(void), const char *const *machines)
{
	const char *const chosen[] = { getenv("TEST_MACHINE"), NULL };
	const char *limit = getenv("TEST_MAX_MACHINES");
	unsigned long left = limit ? strtoul(limit, NULL, 10) : ULONG_MAX;
	bool failed = false;
	bool ran = false;

	if (harness_simulated() || (!chosen[0] && has_gfx942()))
		return harness_run(make());

	for (machines = chosen[0] ? chosen : machines; *machines && left;
	     machines++, left--) {
		int status = run_simulated(argv[0], *machines);

		ran |= status != EXIT_SKIP;
		failed |= status != EXIT_SKIP && status != EXIT_SUCCESS;
	}
	if (failed)
		return EXIT_FAILURE;
	return ran ? EXIT_SUCCESS : EXIT_SKIP;
}

bool harness_simulated(void)
{
	return dlsym(RTLD_DEFAULT, "kfdsim_stat") != NULL;
}

uint64_t harness_stat(const char *name, int gpu)
{
	int (*stat)(const char *, int, uint64_t *) =
		dlsym(RTLD_DEFAULT, "kfdsim_stat");
	uint64_t value = 0;

	if (!stat || stat(name, gpu, &value))
		ck_abort_msg("the simulator has no counter %s", name);
	return value;
}

void harness_inject(const char *fault)
{
	int (*inject)(const char *) = dlsym(RTLD_DEFAULT, "kfdsim_inject");

	if (!inject || inject(fault))
		ck_abort_msg("the simulator cannot inject %s", fault);
}

uint64_t harness_random(uint64_t *state)
{
	uint64_t z = *state += 0x9e3779b97f4a7c15;

	z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
	z = (z ^ z >> 27) * 0x94d049bb133111eb;
	return z ^ z >> 31;
}

void harness_fill(void *buffer, size_t size, uint64_t seed)
{
	for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
		uint64_t word = harness_random(&seed);
		size_t left = size - at;

		memcpy((char *)buffer + at, &word,
		       left < sizeof(word) ? left : sizeof(word));
	}
}
