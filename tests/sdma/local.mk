check_PROGRAMS += tests/sdma/packets
TESTS += tests/sdma/packets
tests_sdma_packets_CPPFLAGS = $(suite_cppflags) -I$(srcdir)/src
tests_sdma_packets_LDFLAGS = $(suite_ldflags)
tests_sdma_packets_LDADD = src/sdma/libsdma.la $(suite_libs)

check_PROGRAMS += tests/sdma/engines
TESTS += tests/sdma/engines
tests_sdma_engines_CPPFLAGS = $(kfd_test_cppflags)
tests_sdma_engines_LDFLAGS = $(suite_ldflags)
tests_sdma_engines_LDADD = src/sdma/libsdma.la tests/kfd/libmachine.la \
	$(kfd_test_libs)
