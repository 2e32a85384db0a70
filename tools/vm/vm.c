#include "vm/vm.h"

#include "common/cli.h"
#include "vm/host.h"
#include "vm/initramfs.h"
#include "vm/qemu.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <unistd.h>

/* How long the device has to end, once QEMU has hung up. */
#define DEVICE_GRACE_MS 10000

/* The address of @name in the folder @fd, or with "" of the socket @fd. */
static struct sockaddr_un address_at(int fd, const char *name)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };

	snprintf(address.sun_path, sizeof(address.sun_path), "%s%s",
		 host_path(fd), name);
	return address;
}

/*
 * Listen on a socket whose file is deleted at once. Return: a descriptor of
 * that file, which is then the only way to connect.
 */
static int listen_privately(int *listener)
{
	char *path = host_temporary_pattern();
	int folder = host_need(mkdtemp(path) ? open(path, O_PATH) : -1, path);
	struct sockaddr_un address = address_at(folder, "/socket");
	int file;

	*listener = host_need(socket(AF_UNIX, SOCK_STREAM, 0), "socket");
	host_need(bind(*listener, (struct sockaddr *)&address, sizeof(address)),
		  path);
	file = host_need(open(address.sun_path, O_PATH), path);
	unlink(address.sun_path);
	rmdir(path);
	close(folder);
	host_need(listen(*listener, 1), "listen");
	return file;
}

/*
 * Connect to the device and hang up. QEMU may have ended before it connected,
 * and the device would then wait for ever.
 */
static void hang_up(int file)
{
	struct sockaddr_un address = address_at(file, "");
	int client = socket(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0);

	/* This fails only if the device has ended, or has a client already. */
	if (client >= 0 &&
	    !connect(client, (struct sockaddr *)&address, sizeof(address)))
		close(client);
}

static pid_t start_device(const struct vm_options *options, int *sockets)
{
	const unsigned packages = options->device.packages;
	int listeners[DEVICE_MAX_PACKAGES];
	int log = STDERR_FILENO;
	pid_t child;

	if (options->trace)
		log = host_need(open(options->trace,
				     O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC,
				     0666),
				options->trace);
	for (unsigned i = 0; i < packages; i++)
		sockets[i] = listen_privately(&listeners[i]);
	child = host_fork(SIGKILL);
	for (unsigned i = 0; i < packages; i++)
		close(child ? listeners[i] : sockets[i]);
	if (!child) {
		int status;

		dup2(log, STDERR_FILENO);
		dup2(log, STDOUT_FILENO);
		status = device_serve(&options->device, listeners);
		fflush(NULL);
		_exit(status);
	}
	return child;
}

/* Return: the launcher's end. */
static int connect_qemu(int *qemu_end)
{
	int ends[2];

	host_need(socketpair(AF_UNIX, SOCK_STREAM, 0, ends), "socketpair");
	fcntl(ends[0], F_SETFD, FD_CLOEXEC);
	fcntl(ends[0], F_SETFL, O_NONBLOCK);
	*qemu_end = ends[1];
	return ends[0];
}

void vm_start(struct vm *vm, const struct vm_options *options,
	      const struct parts *parts)
{
	struct qemu_files files;

	vm->device.pid = start_device(options, vm->packages);
	files.packages = vm->packages;
	vm->channel = connect_qemu(&files.channel);
	vm->console = connect_qemu(&files.console);
	vm->qemu.pid = host_fork(SIGKILL);
	if (!vm->qemu.pid) {
		dup2(STDERR_FILENO, STDOUT_FILENO);
		files.initramfs = initramfs_build(options, parts);
		qemu_exec(options, parts, &files);
	}
	close(files.channel);
	close(files.console);
}

static bool is_running(struct vm_process *process, int flags)
{
	if (process->pid && waitpid(process->pid, &process->status, flags))
		process->pid = 0;
	return process->pid;
}

static void stop(struct vm_process *process)
{
	if (!is_running(process, WNOHANG))
		return;
	kill(process->pid, SIGKILL);
	is_running(process, 0);
	process->killed = process->status == W_EXITCODE(0, SIGKILL);
}

void vm_take_exit(struct vm *vm)
{
	if (!is_running(&vm->device, WNOHANG))
		stop(&vm->qemu);
}

static bool succeeded(const struct vm_process *process, const char *name)
{
	if (WIFSIGNALED(process->status))
		cli_fail("%s died: %s", name,
			 strsignal(WTERMSIG(process->status)));
	else if (process->status)
		cli_fail("%s failed, with exit status %d", name,
			 WEXITSTATUS(process->status));
	return !process->status;
}

bool vm_stop(struct vm *vm, const struct vm_options *options)
{
	bool sound;

	stop(&vm->qemu);
	sound = vm->qemu.killed || succeeded(&vm->qemu, "QEMU");
	for (unsigned i = 0; i < options->device.packages; i++)
		hang_up(vm->packages[i]);
	for (int ms = 0;
	     ms < DEVICE_GRACE_MS && is_running(&vm->device, WNOHANG); ms++)
		usleep(1000);
	stop(&vm->device);
	if (vm->device.killed)
		cli_fail("the emulated GPU hangs");
	else if (succeeded(&vm->device, "the emulated GPU"))
		return sound;
	if (options->trace)
		cli_fail("its messages are in %s", options->trace);
	return false;
}
