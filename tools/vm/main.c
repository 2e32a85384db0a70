/* The program behind `kfdrt vm`. In the guest, it runs again as the agent. */
#include "common/cli.h"
#include "exit_status.h"
#include "vm/guest/agent.h"
#include "vm/run.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifdef __x86_64__
#define HOST_IS_X86_64 true
#else
#define HOST_IS_X86_64 false
#endif

/*
 * Open /dev/null for any standard stream that is closed, or one of our sockets
 * would take its number.
 */
static void fill_standard_streams(void)
{
	int fd;

	do
		fd = open("/dev/null", O_RDWR);
	while (fd >= 0 && fd <= STDERR_FILENO);
	close(fd);
}

int main(int argc, char **argv)
{
	static char name[] = "vm";
	static struct vm_options options;
	struct parts parts;

	if (getpid() == 1 && argc == 2 && !strcmp(argv[1], AGENT_OPTION))
		agent_main();
	fill_standard_streams();
	signal(SIGCHLD, SIG_DFL);
	argv[0] = name;
	options_parse(&options, argc, argv);
	if (!HOST_IS_X86_64) {
		cli_fail(
			"the guest is x86-64, and cannot run this machine's programs");
		_exit(EXIT_MACHINE);
	}
	if (!cache_prepare(&options, &parts))
		_exit(EXIT_MACHINE);
	_exit(exit_status_like(
		options.fetch_only ? 0 : run_machine(&options, &parts)));
}
