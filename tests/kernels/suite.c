#include "suite.h"

int main(void)
{
	Suite *suite = suite_create("kernels");

	suite_add_tcase(suite, blit_tests());
	suite_add_tcase(suite, bundle_tests());
	suite_add_tcase(suite, huge_tests());
	suite_add_tcase(suite, property_tests());
	suite_add_tcase(suite, refusal_tests());
	suite_add_tcase(suite, resident_tests());
#ifdef HAVE_GPU_CC
	suite_add_tcase(suite, loader_tests());
#endif
	return harness_run(suite);
}
