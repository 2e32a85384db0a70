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

if HAVE_GPU_CC
check_PROGRAMS += tests/sdma/kernel_copies
TESTS += tests/sdma/kernel_copies
tests_sdma_kernel_copies_CPPFLAGS = $(api_test_cppflags)
tests_sdma_kernel_copies_LDFLAGS = $(suite_ldflags)
tests_sdma_kernel_copies_LDADD = $(api_test_libs)

check_DATA += tests/sdma/copy_kernels.hsaco
CLEANFILES += tests/sdma/copy_kernels.hsaco
tests/sdma/copy_kernels.hsaco: HSACO_FLAGS = -I$(srcdir)/src
tests/sdma/copy_kernels.hsaco: tests/sdma/copy_order.h src/api/kfdrt_sdma.h
endif
EXTRA_DIST += tests/sdma/copy_kernels.c tests/sdma/copy_order.h
