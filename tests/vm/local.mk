# Tests in the virtual machine. They are too slow for `make check`.
if HAVE_GPU_CC
EXTRA_PROGRAMS += tests/vm/suite
CLEANFILES += tests/vm/suite
tests_vm_suite_SOURCES = \
	tests/vm/faults.c \
	tests/vm/gpus.c \
	tests/vm/guest.c tests/vm/guest.h \
	tests/vm/managed.c \
	tests/vm/mappings.c \
	tests/vm/migration.c \
	tests/vm/pressure.c \
	tests/vm/processes.c \
	tests/vm/suite.c tests/vm/suites.h
tests_vm_suite_CPPFLAGS = $(api_test_cppflags) -I$(srcdir)/tools $(DRM_CFLAGS)
tests_vm_suite_LDFLAGS = $(api_test_ldflags)
tests_vm_suite_LDADD = $(api_test_libs) $(DRM_LIBS)
endif
