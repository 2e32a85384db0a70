/* Starting the user's command in the guest. */
#ifndef KFDRT_VM_GUEST_COMMAND_H
#define KFDRT_VM_GUEST_COMMAND_H

#include "vm/channel.h"

/*
 * Run the job in a session of its own. @streams gets the other ends of its
 * stdin, stdout and stderr, which never block.
 */
pid_t command_start(const struct message_start *start, int streams[3]);

#endif
