# Tests in the virtual machine. They are too slow for `make check`.
if HAVE_GPU_CC
EXTRA_PROGRAMS += tests/vm/suite
CLEANFILES += tests/vm/suite
tests_vm_suite_SOURCES = \
	tests/vm/device.c \
	tests/vm/faults.c \
	tests/vm/gpus.c \
	tests/vm/guest.c tests/vm/guest.h \
	tests/vm/managed.c \
	tests/vm/mappings.c \
	tests/vm/migration.c \
	tests/vm/pressure.c \
	tests/vm/processes.c \
	tests/vm/start_up.c \
	tests/vm/suite.c tests/vm/suites.h
tests_vm_suite_CPPFLAGS = $(api_test_cppflags) -I$(srcdir)/tools $(DRM_CFLAGS)
tests_vm_suite_LDFLAGS = $(api_test_ldflags)
tests_vm_suite_LDADD = $(api_test_libs) $(DRM_LIBS)

vm_quick_files = tests/memory/suite tests/api/suite tests/hip/abi tests/vm/suite \
	tests/pools/native tests/virtual/suite $(check_DATA)
vm_all_files = $(vm_quick_files) tests/api/model tests/hip/heap tests/kfd/layer \
	tests/plan/plain tests/queues/direct tests/queues/timeline \
	tests/hip/graph tests/kernels/guests tests/pools/hip \
	tests/queues/classes tests/virtual/hip tests/sdma/kernel_copies \
	tests/sim/kernel/test_kernel tests/peers/hip tests/peers/rocr

# `all` runs a make of its own, so nothing else may be built beside it.
check-vm: all
	$(MAKE) $(vm_all_files)
	$(srcdir)/tests/vm/check-vm all

check-vm-quick: all
	$(MAKE) $(vm_quick_files)
	$(srcdir)/tests/vm/check-vm quick
else
check-vm check-vm-quick:
	@echo '$@ needs clang, for the test kernels' >&2; exit 1
endif

.PHONY: check-vm check-vm-quick
EXTRA_DIST += tests/vm/check-vm tests/vm/run-suites

clean-local:
	rm -rf tests/vm/logs

include tests/device/local.mk
