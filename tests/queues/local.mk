if HAVE_GPU_CC
check_PROGRAMS += tests/queues/timeline
TESTS += tests/queues/timeline
tests_queues_timeline_CPPFLAGS = $(api_test_cppflags) -I$(srcdir)/src
tests_queues_timeline_LDFLAGS = $(suite_ldflags) -static
tests_queues_timeline_LDADD = $(api_test_libs)

check_PROGRAMS += tests/queues/direct
TESTS += tests/queues/direct
tests_queues_direct_CPPFLAGS = $(tests_queues_timeline_CPPFLAGS)
tests_queues_direct_LDFLAGS = $(tests_queues_timeline_LDFLAGS)
tests_queues_direct_LDADD = $(api_test_libs)

check_PROGRAMS += tests/queues/classes
TESTS += tests/queues/classes
tests_queues_classes_CPPFLAGS = $(api_test_cppflags)
tests_queues_classes_LDFLAGS = $(suite_ldflags) -static
tests_queues_classes_LDADD = $(api_test_libs)
endif
