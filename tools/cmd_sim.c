/* kfdrt sim: runs a command with the simulator preloaded. */
#include "commands.h"

#include <stdio.h>
#include <stdlib.h>

int cmd_sim(int argc, char **argv)
{
	(void)argc;
	fprintf(stderr, "kfdrt %s: this build has no simulator\n", argv[0]);
	return EXIT_FAILURE;
}
