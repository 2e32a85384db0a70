#include "vm/run.h"

#include "common/child.h"
#include "common/cli.h"
#include "vm/channel.h"
#include "vm/console.h"
#include "vm/host.h"
#include "vm/vm.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* How long the guest has to end, once it is told to. */
#define GRACE_SECONDS 10
#define TICK_MS 200

struct run {
	const struct vm_options *options;
	struct vm vm;
	struct console console;
	int signals;
	double deadline;

	struct inbox inbox;
	size_t unwritten; /* How much of the output in the inbox is left. */
	bool wants_input;

	bool started, exited, tainted, timed_out, lost_output;
	bool over; /* There is nothing more to wait for. */
	int interrupt; /* The signal that asked the launcher to end. */
	int status;
};

static int watch_signals(void)
{
	static const int watched[] = { SIGCHLD, SIGHUP,	 SIGINT, SIGQUIT,
				       SIGTERM, SIGUSR1, SIGUSR2 };
	struct sigaction action;
	sigset_t set;

	/* What our caller ignores, as nohup does SIGHUP, stays ignored. */
	sigemptyset(&set);
	for (size_t i = 0; i < COUNT_OF(watched); i++)
		if (!sigaction(watched[i], NULL, &action) &&
		    action.sa_handler != SIG_IGN)
			sigaddset(&set, watched[i]);
	sigprocmask(SIG_BLOCK, &set, NULL);
	signal(SIGPIPE, SIG_IGN);
	/* In the background, the terminal then reads as empty. */
	signal(SIGTTIN, SIG_IGN);
	return host_need(signalfd(-1, &set, SFD_CLOEXEC), "signalfd");
}

static void end_soon(struct run *run)
{
	double soon = clock_seconds() + GRACE_SECONDS;

	if (soon < run->deadline)
		run->deadline = soon;
}

static void take_signal(struct run *run)
{
	struct signalfd_siginfo info;
	int number;

	if (read(run->signals, &info, sizeof(info)) != sizeof(info))
		return;
	number = info.ssi_signo;
	if (number == SIGCHLD) {
		vm_take_exit(&run->vm);
		return;
	}
	if (run->started)
		channel_tell(run->vm.channel, MESSAGE_SIGNAL, number);
	if (!run->started || (number != SIGUSR1 && number != SIGUSR2)) {
		run->interrupt = number;
		run->over |= !run->started;
		end_soon(run);
	}
}

static void pass_deadline(struct run *run)
{
	run->over |= !run->started || run->exited || run->interrupt ||
		     run->timed_out;
	run->timed_out |= !run->exited && !run->interrupt;
	run->deadline = clock_seconds() + GRACE_SECONDS;
	if (!run->over)
		channel_tell(run->vm.channel, MESSAGE_TIMEOUT, 0);
}

static bool is_one_output(void)
{
	struct stat out, error;

	return !fstat(STDOUT_FILENO, &out) && !fstat(STDERR_FILENO, &error) &&
	       out.st_dev == error.st_dev && out.st_ino == error.st_ino;
}

static void start_command(struct run *run)
{
	struct message message = { .type = MESSAGE_START,
				   .size = sizeof(message.start) };
	struct message_start *start = &message.start;

	start->one_output = is_one_output();
	start->umask = umask(0);
	umask(start->umask);
	getrlimit(RLIMIT_NOFILE, &start->open_files);
	getrlimit(RLIMIT_STACK, &start->stack);
	clock_gettime(CLOCK_REALTIME, &start->time);
	channel_send(run->vm.channel, &message);
	run->started = true;
}

static void take_message(struct run *run)
{
	const struct message *message = &run->inbox.message;
	enum receipt receipt = channel_receive(run->vm.channel, &run->inbox);

	/* QEMU has ended, and all that the guest sent has been passed on. */
	run->over |= receipt == RECEIVED_END;
	if (receipt != RECEIVED_MESSAGE)
		return;
	switch (message->type) {
	case MESSAGE_READY:
		start_command(run);
		break;
	case MESSAGE_WANT_INPUT:
		run->wants_input = true;
		break;
	case MESSAGE_OUTPUT:
		run->unwritten = message->size;
		break;
	case MESSAGE_TAINTED:
		run->tainted = true;
		break;
	case MESSAGE_EXIT:
		run->exited = true;
		run->status = message->value;
		end_soon(run);
		break;
	default:
		break;
	}
}

static void pass_input(struct run *run)
{
	struct message message = { .type = MESSAGE_INPUT };
	ssize_t got = read(STDIN_FILENO, message.bytes, sizeof(message.bytes));

	if (got < 0 && errno == EAGAIN)
		return;
	message.size = got < 0 ? 0 : got;
	channel_send(run->vm.channel, &message);
	run->wants_input = false;
}

static int output_fd(const struct run *run)
{
	return run->inbox.message.value == STDERR_FILENO ? STDERR_FILENO
							 : STDOUT_FILENO;
}

/* Write no more than a pipe takes at once, so that signals are still heard. */
static void pass_output(struct run *run)
{
	const struct message *message = &run->inbox.message;
	ssize_t written = write(output_fd(run),
				message->bytes + message->size - run->unwritten,
				min_u64(run->unwritten, PIPE_BUF));

	if (written >= 0) {
		run->unwritten -= written;
	} else if (errno != EAGAIN) {
		if (errno != EPIPE && !run->lost_output) {
			cli_fail("cannot write the command's output: %m");
			run->lost_output = true;
		}
		run->unwritten = 0;
		channel_tell(run->vm.channel, MESSAGE_CLOSE, output_fd(run));
	}
}

static void step(struct run *run)
{
	enum {
		SIGNALS,
		CONSOLE,
		CHANNEL,
		INPUT,
		OUTPUT
	};
	struct pollfd fds[] = {
		[SIGNALS] = { run->signals, POLLIN, 0 },
		[CONSOLE] = { run->vm.console, POLLIN, 0 },
		[CHANNEL] = { run->unwritten ? -1 : run->vm.channel, POLLIN,
			      0 },
		[INPUT] = { run->wants_input ? STDIN_FILENO : -1, POLLIN, 0 },
		[OUTPUT] = { run->unwritten ? output_fd(run) : -1, POLLOUT, 0 },
	};

	poll(fds, COUNT_OF(fds), TICK_MS);
	if (fds[CONSOLE].revents &&
	    !console_read(&run->console, run->vm.console))
		run->vm.console = -1;
	if (fds[CHANNEL].revents)
		take_message(run);
	if (fds[INPUT].revents)
		pass_input(run);
	if (fds[OUTPUT].revents)
		pass_output(run);
	if (fds[SIGNALS].revents)
		take_signal(run);
	if (clock_seconds() > run->deadline)
		pass_deadline(run);
	/* The console may be ahead of the command's last output. */
	run->over |= run->console.ended && (run->exited || !run->started);
}

static int fail(const struct run *run, int status, const char *why)
{
	cli_fail("%s%s", why,
		 run->console.lines && !run->console.verbose ? ":" : "");
	console_show(&run->console);
	return W_EXITCODE(status, 0);
}

static int judge(struct run *run)
{
	const struct vm_options *options = run->options;
	bool sound = vm_stop(&run->vm, options);

	console_read(&run->console, run->vm.console);
	if (!console_close(&run->console))
		sound = !cli_fail("cannot write all of %s", options->console);
	if (run->timed_out)
		cli_fail("%s did not end within the --timeout of %" PRIu64 " s",
			 run->started ? "the command" : "the boot",
			 options->timeout);
	if (run->console.complained || run->tainted)
		return fail(run, EXIT_MACHINE,
			    "the guest's kernel reported a fault");
	if (run->timed_out && run->console.lines)
		return fail(run, EXIT_TIMEOUT, "the console's last lines");
	if (run->timed_out)
		return W_EXITCODE(EXIT_TIMEOUT, 0);
	if (!run->exited && run->interrupt)
		return W_EXITCODE(0, run->interrupt);
	if (!run->exited)
		return fail(run, EXIT_MACHINE,
			    run->started
				    ? "the machine stopped under the command"
				    : "the machine did not start");
	return sound && !run->lost_output ? run->status
					  : W_EXITCODE(EXIT_MACHINE, 0);
}

int run_machine(const struct vm_options *options, const struct parts *parts)
{
	static struct run run;

	run.options = options;
	run.signals = watch_signals();
	run.deadline = options->timeout ? clock_seconds() + options->timeout
					: INFINITY;
	console_open(&run.console, options);
	vm_start(&run.vm, options, parts);
	while (!run.over)
		step(&run);
	return judge(&run);
}
