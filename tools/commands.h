/* The subcommands of kfdrt. argv[0] is the subcommand's name. */
#ifndef KFDRT_TOOLS_COMMANDS_H
#define KFDRT_TOOLS_COMMANDS_H

#include "common/cli.h"

int cmd_sim(int argc, char **argv);

#endif
