/* The subcommands of kfdrt. argv[0] is the subcommand's name. */
#ifndef KFDRT_TOOLS_COMMANDS_H
#define KFDRT_TOOLS_COMMANDS_H

#define EXIT_USAGE 2

int cmd_sim(int argc, char **argv);

#endif
