/* kfdrt vm: finds the private program that does the rest. */
#include "commands.h"

#include "common/locate.h"

#include <unistd.h>

#define PROGRAM "kfdrt-vm"

int cmd_vm(int argc, char **argv)
{
	char program[PATH_MAX];

	(void)argc;
	if (!locate_private_file("tools/vm", PROGRAM, program))
		return cli_fail("found no " PROGRAM " in %s", PKGLIBDIR);
	argv[0] = program;
	execv(program, argv);
	return cli_fail("%s: %m", program);
}
