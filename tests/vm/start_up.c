/* A process's first moments, while the kernel's own SDMA jobs are late. */
#include "vm/suites.h"

#include <unistd.h>

/*
 * Linux 7.2 lets KFD write a root page directory that an SDMA job has yet to
 * clear: see docs/kernel-notes.md. Run this with `--sdma-delay 300`. The sleep
 * lets that job wipe the rig's mappings, unless opening has waited for it.
 */
START_TEST(the_first_mappings_outlast_a_late_clear)
{
	sleep(1);
	guest_exercise(_i);
}

void add_start_up_tests(Suite *suite)
{
	tcase_add_loop_test(rig_case(suite, "start-up"),
			    the_first_mappings_outlast_a_late_clear, 0, 3);
}
