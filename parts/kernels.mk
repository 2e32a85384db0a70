# Sources and tests for kernels.
src_kfd_libkfd_la_SOURCES += src/kfd/wakeup.c src/kfd/wakeup.h
src_kernels_libkernels_la_SOURCES += src/kernels/needs.c

src_api_libapi_la_SOURCES += \
	src/api/kfdrt_kernels.h \
	src/api/launch.h \
	src/api/launch_grids.c \
	src/api/occupancy.c \
	src/api/services/grid.c src/api/services/grid.h \
	src/api/services/heap.c src/api/services/heap.h \
	src/api/services/hostcall.c src/api/services/hostcall.h \
	src/api/services/messages.c src/api/services/messages.h \
	src/api/services/printf.c src/api/services/printf.h \
	src/api/services/upload.c src/api/services/upload.h

src_api_hip_libamdhip64_la_SOURCES += \
	src/api/hip/module/attribute.c \
	src/api/hip/module/attribute.h \
	src/api/hip/module/configure.c \
	src/api/hip/module/function.c \
	src/api/hip/module/function.h \
	src/api/hip/module/half.c \
	src/api/hip/module/launch.h \
	src/api/hip/module/launch_ext.c \
	src/api/hip/module/launch_multi.c \
	src/api/hip/module/library.c \
	src/api/hip/module/limit.c \
	src/api/hip/module/occupancy.c

if HAVE_HIP_CC
check_PROGRAMS += tests/kernels/guests
TESTS += tests/kernels/guests
check_DATA += $(guest_images)
endif
tests_kernels_guests_SOURCES = \
	tests/hip/support.c \
	tests/kernels/function_tests.c \
	tests/kernels/guests.c tests/kernels/guests.h \
	tests/kernels/launch_tests.c \
	tests/kernels/service_tests.c
tests_kernels_guests_CPPFLAGS = $(hip_suite_cppflags)
tests_kernels_guests_LDADD = $(tests_hip_abi_LDADD) -lm
tests_kernels_guests_LDFLAGS = $(suite_ldflags)

# There is a build for each kind of printf. One also takes partial workgroups.
guest_sources = tests/kernels/guests.hip tests/kernels/ockl.h
guest_images = tests/kernels/guests-hostcall.hsaco \
	tests/kernels/guests-buffered.hsaco
guest_compile = $(MKDIR_P) $(@D) && $(GPU_CC) -O2 --cuda-device-only \
	--no-gpu-bundle-output -mprintf-kind=$* \
	$(if $(filter buffered,$*),-fno-offload-uniform-block) \
	$(hip_include) -o $@

tests/kernels/guests-%.hsaco: $(guest_sources) $(pkginclude_HEADERS)
	$(AM_V_GEN)$(guest_compile) $(HIP_FLAGS) $<

# The same tests, with the device libraries whose bitcode is in DEVICE_LIBS.
tests/kernels/ockl-%.hsaco: $(guest_sources) $(pkginclude_HEADERS)
	$(AM_V_GEN)$(guest_compile) $(filter-out -nogpulib,$(HIP_FLAGS)) \
		--rocm-device-lib-path='$(DEVICE_LIBS)' -DWITH_OCKL $<

ockl_images = $(subst guests-,ockl-,$(guest_images))
.PHONY: check-device-libs
check-device-libs: kfdrt tools/sim/libkfdsim.la tests/kernels/guests \
		$(ockl_images)
	GUESTS=tests/kernels/ockl tests/kernels/guests

EXTRA_DIST += $(guest_sources)
CLEANFILES += $(guest_images) $(ockl_images)
