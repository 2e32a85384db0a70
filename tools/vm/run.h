/* One run: boot, pass on the command's input, output and signals, and judge. */
#ifndef KFDRT_VM_RUN_H
#define KFDRT_VM_RUN_H

#include "vm/cache.h"

/* Return: the status, as from waitpid(), with which the launcher must end. */
int run_machine(const struct vm_options *options, const struct parts *parts);

#endif
