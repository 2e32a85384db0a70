/* Process 1 of the guest: runs the command, and speaks for it to the launcher.
 */
#ifndef KFDRT_VM_GUEST_AGENT_H
#define KFDRT_VM_GUEST_AGENT_H

/* How init.sh starts it. */
#define AGENT_OPTION "--guest-agent"

_Noreturn void agent_main(void);

#endif
