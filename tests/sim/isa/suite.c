/* The interpreter of gfx942 machine code, without the rest of the simulator. */
#include "rig.h"

int main(void)
{
	Suite *suite = suite_create("isa");

	suite_add_tcase(suite, rule_tests());
	suite_add_tcase(suite, decode_tests());
	suite_add_tcase(suite, matrix_tests());
	suite_add_tcase(suite, small_float_tests());
#ifdef HAVE_GPU_CC
	suite_add_tcase(suite, function_tests());
	suite_add_tcase(suite, group_tests());
	suite_add_tcase(suite, instruction_tests());
#endif
	return harness_run(suite);
}
