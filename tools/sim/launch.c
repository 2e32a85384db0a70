/* `kfdrt sim`: checks its options, puts them in the environment, and runs. */
#include "exit_status.h"
#include "kfdsim.h"
#include "machine/capture.h"
#include "machine/faults.h"
#include "machine/machine.h"
#include "machine/replay.h"
#include "machine/shared.h"
#include "machine/stats.h"

#include <errno.h>
#include <getopt.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127
#define CONTINUE (-1)
#define MAX_FAULTS 64

struct request {
	const char *board;
	const char *gpus;
	const char *topology;
	const char *seed;
	const char *stats;
	const char *trace;
	const char *faults[MAX_FAULTS];
	unsigned fault_count;
	bool xnack;
};

static const char usage[] =
	"usage: kfdrt sim [OPTION]... -- COMMAND [ARGUMENT]...\n"
	"Run COMMAND on simulated GPUs, and exit with its status. No GPU, kernel driver\n"
	"or privilege is needed. COMMAND must be dynamically linked.\n\n"
	"  --board NAME    simulate this board (mi300a); `list` lists the boards\n"
	"  --gpus N        simulate this many GPUs, counting each partition (1)\n"
	"  --topology DIR  reproduce a captured machine instead of a board\n"
	"  --xnack         start processes with XNACK on\n"
	"  --hostile SEED  delay and reorder work, and keep caches stale if allowed\n"
	"  --inject FAULT  inject a fault (repeatable); `list` lists the faults\n"
	"  --stats FILE    write counters as JSON, and count every doorbell\n"
	"  --trace FILE    write each ioctl and packet as a line of text\n"
	"  --explain       say on stderr why a call is refused\n";

static int list_boards(void)
{
	for (const struct board *board = boards; board->name; board++)
		printf("%-16s up to %2u GPUs  %s\n", board->name,
		       board->max_packages * board->partitions, board->summary);
	return EXIT_SUCCESS;
}

static int add_fault(struct request *request, const char *fault)
{
	if (!strcmp(fault, "list")) {
		faults_list(stdout);
		return EXIT_SUCCESS;
	}
	if (request->fault_count == MAX_FAULTS) {
		fprintf(stderr, "kfdsim: more than %d faults\n", MAX_FAULTS);
		return EXIT_USAGE;
	}
	request->faults[request->fault_count++] = fault;
	return CONTINUE;
}

static int take_option(struct request *request, int option)
{
	switch (option) {
	case 'b':
		request->board = optarg;
		return strcmp(optarg, "list") ? CONTINUE : list_boards();
	case 'g':
		request->gpus = optarg;
		return CONTINUE;
	case 'T':
		request->topology = optarg;
		return CONTINUE;
	case 'x':
		request->xnack = true;
		return CONTINUE;
	case 'H':
		request->seed = optarg;
		return CONTINUE;
	case 'i':
		return add_fault(request, optarg);
	case 's':
		request->stats = optarg;
		return CONTINUE;
	case 't':
		request->trace = optarg;
		return CONTINUE;
	case 'e':
		setenv(ENV_EXPLAIN, "1", 1);
		return CONTINUE;
	case 'h':
		fputs(usage, stdout);
		return EXIT_SUCCESS;
	default:
		fputs(usage, stderr);
		return EXIT_USAGE;
	}
}

static int parse(int argc, char **argv, struct request *request)
{
	static const struct option options[] = {
		{ "board", required_argument, NULL, 'b' },
		{ "gpus", required_argument, NULL, 'g' },
		{ "topology", required_argument, NULL, 'T' },
		{ "xnack", no_argument, NULL, 'x' },
		{ "hostile", required_argument, NULL, 'H' },
		{ "inject", required_argument, NULL, 'i' },
		{ "stats", required_argument, NULL, 's' },
		{ "trace", required_argument, NULL, 't' },
		{ "explain", no_argument, NULL, 'e' },
		{ "help", no_argument, NULL, 'h' },
		{ 0 },
	};
	int status = CONTINUE;
	int option;

	optind = 0;
	while (status == CONTINUE &&
	       (option = getopt_long(argc, argv, "+h", options, NULL)) != -1)
		status = take_option(request, option);
	if (status == CONTINUE && optind == argc) {
		fputs(usage, stderr);
		return EXIT_USAGE;
	}
	return status;
}

/* This makes the topology's path absolute, so that every process finds it. */
static bool choose_machine(struct request *request)
{
	machine.xnack = request->xnack;
	if (!request->topology)
		return machine_choose(request->board, request->gpus);
	if (request->board || request->gpus) {
		fprintf(stderr,
			"kfdsim: --%s conflicts with --topology, which gives the whole machine\n",
			request->board ? "board" : "gpus");
		return false;
	}
	request->topology = capture_find(request->topology);
	replay_load(request->topology);
	return true;
}

static bool is_valid(struct request *request)
{
	uint64_t seed;

	if (!choose_machine(request))
		return false;
	if (request->seed && !parse_number(request->seed, &seed)) {
		fprintf(stderr,
			"kfdsim: the seed '%s' is no number; use one such as 1\n",
			request->seed);
		return false;
	}
	for (unsigned i = 0; i < request->fault_count; i++)
		if (faults_arm(request->faults[i]))
			return false;
	if (request->topology)
		replay_review();
	return true;
}

static void set_or_unset(const char *variable, const char *value)
{
	if (value)
		setenv(variable, value, 1);
	else
		unsetenv(variable);
}

static bool prepend(const char *variable, const char *word, char separator)
{
	const char *old = getenv(variable);
	char *value;

	if (!old || !*old)
		return !setenv(variable, word, 1);
	if (asprintf(&value, "%s%c%s", word, separator, old) < 0)
		return false;
	setenv(variable, value, 1);
	free(value);
	return true;
}

static bool export_request(const struct request *request, const char *preload)
{
	set_or_unset(ENV_BOARD, request->board);
	set_or_unset(ENV_GPUS, request->gpus);
	set_or_unset(ENV_TOPOLOGY, request->topology);
	set_or_unset(ENV_HOSTILE, request->seed);
	set_or_unset(ENV_XNACK, request->xnack ? "1" : NULL);
	set_or_unset(ENV_STATS, request->stats ? "1" : NULL);
	unsetenv(ENV_INJECT);
	for (unsigned i = request->fault_count; i--;)
		if (!prepend(ENV_INJECT, request->faults[i], ' '))
			return false;

	/* ASan otherwise refuses to start behind another preloaded library. */
	return prepend("ASAN_OPTIONS", "verify_asan_link_order=0", ':') &&
	       prepend("LD_PRELOAD", preload, ':');
}

/* Every process appends to the trace, so its path has to be absolute. */
static bool start_trace(const char *name)
{
	char path[PATH_MAX];
	FILE *file;

	unsetenv(ENV_TRACE);
	if (!name)
		return true;
	file = fopen(name, "we");
	if (!file || fclose(file) || (*name != '/' && !realpath(name, path)))
		return false;
	return !setenv(ENV_TRACE, *name == '/' ? name : path, 1);
}

static int become(char **command)
{
	execvp(command[0], command);

	int error = errno;

	fprintf(stderr, "kfdsim: %s: %s\n", command[0], strerror(error));
	return error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

/* Wait for @child, and forward the signals that other processes send us. */
static int supervise(pid_t child, const sigset_t *signals)
{
	siginfo_t info;
	int status = 0;

	while (!waitpid(child, &status, WNOHANG))
		if (sigwaitinfo(signals, &info) > 0 &&
		    info.si_signo != SIGCHLD && info.si_code <= 0)
			kill(child, info.si_signo);
	return status;
}

static int fail(const char *what)
{
	fprintf(stderr, "kfdsim: %s: %m\n", what);
	return EXIT_FAILURE;
}

static int run_counted(char **command, int shared_fd, const char *path)
{
	static const int watched[] = { SIGCHLD, SIGHUP,	 SIGINT, SIGQUIT,
				       SIGTERM, SIGUSR1, SIGUSR2 };
	FILE *out = fopen(path, "we");
	sigset_t signals, before;

	if (!out)
		return fail(path);
	sigemptyset(&signals);
	for (size_t i = 0; i < COUNT_OF(watched); i++)
		sigaddset(&signals, watched[i]);
	signal(SIGCHLD, SIG_DFL);
	sigprocmask(SIG_BLOCK, &signals, &before);

	pid_t child = fork();

	if (!child) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		sigprocmask(SIG_SETMASK, &before, NULL);
		_exit(become(command));
	}

	int status = child < 0 ? W_EXITCODE(fail("fork"), 0)
			       : supervise(child, &signals);
	int error = stats_report(shared_fd, out);

	if (fclose(out) || (errno = -error))
		return fail(path);
	return exit_status_like(status);
}

int kfdsim_launch(int argc, char **argv, const char *preload)
{
	struct request request = { 0 };
	int status = parse(argc, argv, &request);
	int shared_fd;

	if (status != CONTINUE)
		return status;
	if (!is_valid(&request))
		return EXIT_USAGE;
	if (!start_trace(request.trace))
		return fail(request.trace);
	if (!export_request(&request, preload))
		return fail("setting the environment");
	shared_fd = shared_create();
	if (shared_fd < 0)
		return fail("creating the machine's shared memory");
	if (request.stats)
		return run_counted(argv + optind, shared_fd, request.stats);
	return become(argv + optind);
}
