check_PROGRAMS += tests/device/suite
TESTS += tests/device/suite
tests_device_suite_SOURCES = tests/device/suite.c
tests_device_suite_CPPFLAGS = $(suite_cppflags) -I$(srcdir)/tools \
	-I$(srcdir)/tools/sim
tests_device_suite_LDFLAGS = $(suite_ldflags)
tests_device_suite_LDADD = tools/vm/device/libdevice.la $(suite_libs)
