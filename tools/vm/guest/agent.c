#include "vm/guest/agent.h"

#include "common/system.h"
#include "machine/board.h"
#include "vm/guest/command.h"
#include "vm/host.h"
#include "vm/layout.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

/* Linux's taints for a bad page, an oops and a warning. */
#define FAULT_TAINTS (1 << 5 | 1 << 7 | 1 << 9)

#define NAP_MS 10
#define PORT_WAIT_MS 30000
#define RELEASE_WAIT_MS 3000

struct agent {
	int channel;
	int children; /* A signalfd. */
	pid_t command; /* 0 before it starts. */
	int streams[3]; /* -1 when closed. */
	bool exited;
	int status;
	struct inbox inbox;
	struct message input;
	size_t unwritten; /* How much of that input is left. */
};

static void write_file(const char *path, const char *text)
{
	int fd = host_need(open(path, O_WRONLY | O_CLOEXEC), path);

	host_write(fd, text, strlen(text), path);
	close(fd);
}

/* The port appears a moment after its driver has loaded. */
static int open_channel(void)
{
	int fd = -1;

	for (int ms = 0; fd < 0 && ms < PORT_WAIT_MS; ms += NAP_MS) {
		glob_t ports;

		if (!glob("/dev/vport*", 0, NULL, &ports))
			fd = open(ports.gl_pathv[0], O_RDWR | O_CLOEXEC);
		globfree(&ports);
		/*
		 * The port reads as hung up until QEMU has said that the
		 * launcher is connected.
		 */
		while (fd >= 0 && poll(&(struct pollfd){ .fd = fd }, 1, 0))
			usleep(NAP_MS * 1000);
		if (fd < 0)
			usleep(NAP_MS * 1000);
	}
	return host_need(fd, "opening the port to the launcher");
}

static int watch_children(void)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGCHLD);
	sigprocmask(SIG_BLOCK, &set, NULL);
	return host_need(signalfd(-1, &set, SFD_CLOEXEC), "signalfd");
}

static void reap(struct agent *agent)
{
	struct signalfd_siginfo info;
	pid_t child;
	int status;

	host_need(read(agent->children, &info, sizeof(info)), "signalfd");
	while ((child = waitpid(-1, &status, WNOHANG)) > 0)
		if (child == agent->command) {
			agent->exited = true;
			agent->status = status;
		}
}

static void close_stream(struct agent *agent, int stream)
{
	close(agent->streams[stream]);
	agent->streams[stream] = -1;
}

static void pass_input(struct agent *agent)
{
	const struct message *input = &agent->input;
	ssize_t written = write(agent->streams[STDIN_FILENO],
				input->bytes + input->size - agent->unwritten,
				agent->unwritten);

	if (written < 0 && errno != EAGAIN)
		close_stream(agent, STDIN_FILENO);
	if (written > 0 && !(agent->unwritten -= written))
		channel_tell(agent->channel, MESSAGE_WANT_INPUT, 0);
}

/* Return: whether there was any. */
static bool pass_output(struct agent *agent, int stream)
{
	static struct message message = { .type = MESSAGE_OUTPUT };
	ssize_t got = read(agent->streams[stream], message.bytes,
			   sizeof(message.bytes));

	if (got > 0) {
		message.value = stream;
		message.size = got;
		channel_send(agent->channel, &message);
	} else if (!got) {
		close_stream(agent, stream);
	}
	return got > 0;
}

static void take_message(struct agent *agent)
{
	const struct message *message = &agent->inbox.message;

	if (channel_receive(agent->channel, &agent->inbox) != RECEIVED_MESSAGE)
		return;
	switch (message->type) {
	case MESSAGE_START:
		clock_settime(CLOCK_REALTIME, &message->start.time);
		agent->command = command_start(&message->start, agent->streams);
		channel_tell(agent->channel, MESSAGE_WANT_INPUT, 0);
		break;
	case MESSAGE_INPUT:
		agent->input = *message;
		agent->unwritten = message->size;
		if (!message->size)
			close_stream(agent, STDIN_FILENO);
		break;
	case MESSAGE_CLOSE:
		close_stream(agent, message->value);
		break;
	case MESSAGE_SIGNAL:
		/*
		 * A command that has only just started has no process group
		 * yet.
		 */
		if (kill(-agent->command, message->value))
			kill(agent->command, message->value);
		break;
	case MESSAGE_TIMEOUT:
		write_file("/proc/sys/kernel/printk", "7");
		write_file("/proc/sysrq-trigger", "w");
		kill(-1, SIGKILL);
		agent->exited = true;
		break;
	default:
		break;
	}
}

static void step(struct agent *agent)
{
	enum {
		CHANNEL = STDERR_FILENO + 1,
		CHILDREN
	};
	struct pollfd fds[] = {
		{ agent->unwritten ? agent->streams[STDIN_FILENO] : -1, POLLOUT,
		  0 },
		{ agent->streams[STDOUT_FILENO], POLLIN, 0 },
		{ agent->streams[STDERR_FILENO], POLLIN, 0 },
		[CHANNEL] = { agent->channel, POLLIN, 0 },
		[CHILDREN] = { agent->children, POLLIN, 0 },
	};

	poll(fds, COUNT_OF(fds), -1);
	if (fds[STDIN_FILENO].revents)
		pass_input(agent);
	for (int i = STDOUT_FILENO; i <= STDERR_FILENO; i++)
		if (fds[i].revents)
			pass_output(agent, i);
	if (fds[CHANNEL].revents)
		take_message(agent);
	if (fds[CHILDREN].revents)
		reap(agent);
}

/* KFD frees a process after it has gone, and may warn only then. */
static void await_release(void)
{
	bool held = true;

	for (int ms = 0; held && ms < RELEASE_WAIT_MS; ms += NAP_MS) {
		glob_t processes;

		while (waitpid(-1, NULL, WNOHANG) > 0)
			continue;
		held = !glob("/sys/class/kfd/kfd/proc/*", 0, NULL, &processes);
		globfree(&processes);
		if (held)
			usleep(NAP_MS * 1000);
	}
}

/* The taint shows a fault even if the command has silenced the console. */
static bool is_tainted(void)
{
	bool tainted;
	size_t size;
	char *text;

	if (system_read_file("/proc/sys/kernel/tainted", PAGE, &text, &size))
		return false;
	tainted = strtoul(text, NULL, 10) & FAULT_TAINTS;
	free(text);
	return tainted;
}

static void finish(struct agent *agent)
{
	kill(-1, SIGKILL);
	for (int i = STDOUT_FILENO; i <= STDERR_FILENO; i++)
		while (pass_output(agent, i))
			continue;
	await_release();
	sync();
	if (is_tainted())
		channel_tell(agent->channel, MESSAGE_TAINTED, 0);
	channel_tell(agent->channel, MESSAGE_EXIT, agent->status);
	write_file("/dev/kmsg", "<0>" CONSOLE_END "\n");
}

void agent_main(void)
{
	static struct agent agent = { .streams = { -1, -1, -1 } };

	signal(SIGPIPE, SIG_IGN);
	agent.children = watch_children();
	agent.channel = open_channel();
	channel_tell(agent.channel, MESSAGE_READY, 0);
	while (!agent.exited)
		step(&agent);
	finish(&agent);
	for (;;)
		pause();
}
