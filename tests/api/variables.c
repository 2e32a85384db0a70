/* Listing the variables of a module. */
#include "api/suites.h"

START_TEST(each_variable_is_named_once)
{
	kfdrt_module *module = rig_module(gpu);
	const char *name;
	int counters = 0, primes = 0, error;

	for (size_t i = 0;
	     !(error = kfdrt_module_variable_name(module, i, &name)); i++) {
		void *pointer;
		size_t size;

		OK(kfdrt_module_variable(module, name, &pointer, &size));
		if (!strcmp(name, "counter")) {
			counters++;
		} else {
			ck_assert_str_eq(name, "primes");
			SAME(pointer, ((uint64_t[]){ 2, 3, 5 }), size);
			primes++;
		}
	}
	FAILS(error, -ENOENT);
	ck_assert_int_eq(counters, 1);
	ck_assert_int_eq(primes, 1);
	FAILS(kfdrt_module_variable_name(module, SIZE_MAX, &name), -ENOENT);
	FAILS(kfdrt_module_variable_name(module, 0, NULL), -EINVAL);
	FAILS(kfdrt_module_variable_name(NULL, 0, &name), -EINVAL);
}

void add_variable_tests(Suite *suite)
{
	tcase_add_test(rig_case(suite, "variables"),
		       each_variable_is_named_once);
}
