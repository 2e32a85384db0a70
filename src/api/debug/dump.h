/* Dumps of the driver's state. docs/bring-up.md has the format. */
#ifndef KFDRT_API_DEBUG_DUMP_H
#define KFDRT_API_DEBUG_DUMP_H

/* If the option "dump" names a file, dump with this thread's last cause as the
 * reason, and add to the cause where the dump is. Hold no queue's lock. */
void kfdrt_dump_on_failure(void);

#endif
