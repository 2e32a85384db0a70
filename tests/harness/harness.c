#include "harness/harness.h"

#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <pthread.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define MAX_WORDS 32
#define NODES "/sys/devices/virtual/kfd/kfd/topology/nodes"
#define GFX942 90402
#define CAPABILITY_SVM (1u << 27)

/* Each test is a child of the runner, and shares this count with it. */
static atomic_int *skipped;
static pid_t runner_pid;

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

char harness_thread_state(pid_t id)
{
	char path[64], state = 0;
	FILE *file;

	snprintf(path, sizeof(path), "/proc/self/task/%d/stat", (int)id);
	file = fopen(path, "r");
	if (!file)
		return 0;
	if (fscanf(file, "%*d (%*[^)]) %c", &state) != 1)
		state = 0;
	fclose(file);
	return state;
}

/* The calling thread is one of them. */
static int count_running_threads(void)
{
	int running = 0;
	glob_t threads;

	if (glob("/proc/self/task/*", 0, NULL, &threads))
		return 0;
	for (size_t i = 0; i < threads.gl_pathc; i++) {
		char state = harness_thread_state(
			(pid_t)strtol(basename(threads.gl_pathv[i]), NULL, 10));

		running += state && state != 'S';
	}
	globfree(&threads);
	return running;
}

/*
 * gcc 12's AddressSanitizer does not take its locks for a fork. A child hangs
 * in malloc() if another thread held one, as a thread does while it starts. So
 * the other threads get a while to fall asleep first.
 */
static void settle_before_fork(void)
{
	for (int i = 0; i < 200 && count_running_threads() > 1; i++)
		usleep(1000);
}

int harness_run(Suite *suite)
{
	SRunner *runner = srunner_create(suite);

	if (dlsym(RTLD_DEFAULT, "__asan_init"))
		pthread_atfork(settle_before_fork, NULL, NULL);
	skipped = mmap(NULL, sizeof(*skipped), PROT_READ | PROT_WRITE,
		       MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (skipped == MAP_FAILED) {
		perror("mmap");
		exit(EXIT_FAILURE);
	}
	runner_pid = getpid();
	srunner_run_all(runner, CK_ENV);

	int failed = srunner_ntests_failed(runner);
	int passed = srunner_ntests_run(runner) - failed - *skipped;

	srunner_free(runner);
	printf("%d passed, %d failed, %d skipped\n", passed, failed, *skipped);
	if (failed)
		return EXIT_FAILURE;
	return passed ? EXIT_SUCCESS : HARNESS_EXIT_SKIP;
}

/* Check has no skips. It takes a test that exits with 0 to have passed. */
void harness_skip(const char *format, ...)
{
	char reason[256];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(reason, sizeof(reason), format, arguments);
	va_end(arguments);
	/* A test has no name until its fixture has run. */
	dprintf(STDOUT_FILENO, "skipped %s: %s\n",
		tcase_name() ? tcase_name() : "a test", reason);
	++*skipped;
	/* With CK_FORK=no this ends the whole run, which has not passed. */
	_exit(getpid() == runner_pid ? HARNESS_EXIT_SKIP : EXIT_SUCCESS);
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

/* Return: the property, or 0 if the node hides it. */
static uint64_t node_property(const char *path, const char *name)
{
	FILE *file = fopen(path, "r");
	size_t length = strlen(name);
	uint64_t value = 0;
	char line[128];

	if (!file)
		return 0;
	while (fgets(line, sizeof(line), file))
		if (!strncmp(line, name, length) && line[length] == ' ')
			value = strtoull(line + length, NULL, 10);
	fclose(file);
	return value;
}

/* A property of the @nth gfx942 in KFD's topology, or 0 if there is none. */
static uint64_t gpu_property(int nth, const char *name)
{
	for (int node = 0;; node++) {
		char path[128];

		snprintf(path, sizeof(path), NODES "/%d/properties", node);
		if (access(path, F_OK))
			return 0;
		if (node_property(path, "gfx_target_version") == GFX942 &&
		    !nth--)
			return node_property(path, name);
	}
}

/* A workstation's AMD GPU brings /dev/kfd too, but cannot run the tests. */
static bool has_gfx942(void)
{
	return !access("/dev/kfd", F_OK) &&
	       gpu_property(0, "gfx_target_version");
}

bool harness_has_peers(void)
{
	return gpu_property(1, "gfx_target_version");
}

bool harness_has_svm(void)
{
	return gpu_property(0, "capability") & CAPABILITY_SVM;
}

void harness_need_svm(void)
{
	if (!harness_has_svm())
		harness_skip("the kernel has no SVM (CONFIG_HSA_AMD_SVM)");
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

		ran |= status != HARNESS_EXIT_SKIP;
		failed |= status != HARNESS_EXIT_SKIP && status != EXIT_SUCCESS;
	}
	if (failed)
		return EXIT_FAILURE;
	return ran ? EXIT_SUCCESS : HARNESS_EXIT_SKIP;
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

static inline uint64_t next_random(uint64_t *state)
{
	uint64_t z = *state += 0x9e3779b97f4a7c15;

	z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
	z = (z ^ z >> 27) * 0x94d049bb133111eb;
	return z ^ z >> 31;
}

uint64_t harness_random(uint64_t *state)
{
	return next_random(state);
}

/* The loop makes no call, as each is slow on an emulated CPU. */
void harness_fill(void *buffer, size_t size, uint64_t seed)
{
	uint64_t word = next_random(&seed);
	char *at = buffer;

	for (; size >= sizeof(word); at += sizeof(word), size -= sizeof(word)) {
		memcpy(at, &word, sizeof(word));
		word = next_random(&seed);
	}
	if (size)
		memcpy(at, &word, size);
}
