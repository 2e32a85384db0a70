#ifndef KFDRT_TESTS_VM_SUITES_H
#define KFDRT_TESTS_VM_SUITES_H

#include "vm/guest.h"

void add_device_tests(Suite *suite);
void add_fault_tests(Suite *suite);
void add_gpu_tests(Suite *suite);
void add_managed_tests(Suite *suite);
void add_mapping_tests(Suite *suite);
void add_migration_tests(Suite *suite);
void add_pressure_tests(Suite *suite);
void add_process_tests(Suite *suite);
void add_start_up_tests(Suite *suite);

#endif
