/* The subcommands of kfdrt. argv[0] is the subcommand's name. */
#ifndef KFDRT_TOOLS_COMMANDS_H
#define KFDRT_TOOLS_COMMANDS_H

#include "common/cli.h"

int cmd_info(int argc, char **argv);
int cmd_doctor(int argc, char **argv);
int cmd_selftest(int argc, char **argv);
int cmd_bench(int argc, char **argv);
int cmd_explain(int argc, char **argv);
int cmd_decode(int argc, char **argv);
int cmd_report(int argc, char **argv);
int cmd_run(int argc, char **argv);
int cmd_sim(int argc, char **argv);
int cmd_vm(int argc, char **argv);

/* Run the subcommand that argv[0] names. Return: its exit status. */
int run_command(int argc, char **argv);

#endif
