if HAVE_GPU_CC
check_PROGRAMS += tests/queues/timeline
TESTS += tests/queues/timeline
tests_queues_timeline_CPPFLAGS = $(api_test_cppflags) -I$(srcdir)/src
tests_queues_timeline_LDFLAGS = $(suite_ldflags) -static
tests_queues_timeline_LDADD = $(api_test_libs)
endif
