/* What only a real kernel shows. Run it with `kfdrt vm -- tests/vm/suite`. */
#include "vm/suites.h"

#include <stdio.h>

int main(void)
{
	Suite *suite;

	if (!guest_is_virtual()) {
		puts("This suite overwrites a disk and evicts every process's "
		     "memory, so it runs only under `kfdrt vm`.");
		return HARNESS_EXIT_SKIP;
	}
	suite = suite_create("vm");
	add_start_up_tests(suite);
	add_managed_tests(suite);
	add_migration_tests(suite);
	add_mapping_tests(suite);
	add_process_tests(suite);
	add_fault_tests(suite);
	add_pressure_tests(suite);
	add_gpu_tests(suite);
	add_device_tests(suite);
	return harness_run(suite);
}
