check_PROGRAMS += tests/sdma/packets
TESTS += tests/sdma/packets
tests_sdma_packets_CPPFLAGS = $(suite_cppflags) -I$(srcdir)/src
tests_sdma_packets_LDFLAGS = $(suite_ldflags)
tests_sdma_packets_LDADD = src/sdma/libsdma.la $(suite_libs)
