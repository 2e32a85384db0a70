check_PROGRAMS += tests/kernels/suite
TESTS += tests/kernels/suite tests/kernels/code.sh
tests_kernels_suite_SOURCES = \
	tests/kernels/blit_tests.c \
	tests/kernels/bundle_tests.c \
	tests/kernels/fuzz_code_object.c \
	tests/kernels/fuzz_code_object.h \
	tests/kernels/huge_tests.c \
	tests/kernels/loader_tests.c \
	tests/kernels/property_tests.c \
	tests/kernels/refusal_tests.c \
	tests/kernels/resident_tests.c \
	tests/kernels/rig.c \
	tests/kernels/rig.h \
	tests/kernels/suite.c \
	tests/kernels/suite.h
tests_kernels_suite_CPPFLAGS = $(suite_cppflags) -I$(srcdir)/src \
	-I$(srcdir)/tools $(ELF_CFLAGS)
tests_kernels_suite_LDFLAGS = $(suite_ldflags)
tests_kernels_suite_LDADD = src/kernels/libkernels.la tools/sim/isa/libisa.la \
	$(suite_libs)

EXTRA_DIST += tests/kernels/code.sh tests/kernels/sample_kernels.c
.PHONY: fuzz-code-object fuzz-fatbin

if HAVE_GPU_CC
tests_kernels_suite_CPPFLAGS += -DHAVE_GPU_CC
sample_objects = tests/kernels/sample-v4.hsaco tests/kernels/sample-v5.hsaco
check_DATA += $(sample_objects)
CLEANFILES += $(sample_objects) tests/kernels/fuzz_code_object

tests/kernels/sample-v%.hsaco: tests/kernels/sample_kernels.c shaders/gpu.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
		$(gpu_compile) -mcode-object-version=$* $< -o $@

# Needs clang's sanitizer runtimes (Debian: libclang-rt-19-dev).
FUZZ_SECONDS = 60
tests/kernels/fuzz_code_object: tests/kernels/fuzz_code_object.c \
		$(src_kernels_libkernels_la_SOURCES) shaders/builtin.hsaco
	$(AM_V_CCLD)$(MKDIR_P) $(@D) && $(GPU_CC) -g -O1 \
		-fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
		$(src_kernels_libkernels_la_CPPFLAGS) $(filter %.c,$^) \
		$(ELF_LIBS) -o $@

# The two targets run one fuzzer, and differ in the files that it starts from.
fuzz-code-object: tests/kernels/fuzz_code_object $(sample_objects)
fuzz-fatbin: tests/kernels/fuzz_code_object \
	tests/kernels/answer-bundle.image tests/kernels/answer-compressed.image
fuzz-code-object fuzz-fatbin:
	corpus=$$(mktemp -d) && cp $(filter %.hsaco %.image,$^) "$$corpus" && \
	tests/kernels/fuzz_code_object -max_total_time=$(FUZZ_SECONDS) \
		-timeout=5 "$$corpus"; \
	status=$$?; rm -rf "$$corpus"; exit $$status
endif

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

# One kernel, in each kind of file that a user may pass to kfdrt_module_load().
answer_kinds = assembly bare bitcode bitcode-bundle bundle gfx90a \
	gfx90a-bundle host ir targets unlinked xnack
answer_bundle = --offload-arch=gfx942 --cuda-device-only
answer_bare = $(answer_bundle) --no-gpu-bundle-output
answer_targets = --cuda-device-only --offload-arch=gfx90a \
	$(foreach sramecc,+ -,$(foreach xnack,+ -, \
		--offload-arch=gfx942:sramecc$(sramecc):xnack$(xnack)))
answer_compressed = $(answer_targets) --offload-compress
answer_xnack = --offload-arch=gfx942:xnack+ --cuda-device-only
answer_gfx90a_bundle = --offload-arch=gfx90a --cuda-device-only
answer_gfx90a = $(answer_gfx90a_bundle) --no-gpu-bundle-output
answer_host = --offload-arch=gfx942 -c -include kfdrt/hip.h $(hip_include)
answer_bitcode = $(answer_bare) -c -fgpu-rdc
answer_bitcode_bundle = $(answer_bundle) -c -fgpu-rdc --gpu-bundle-output
answer_ir = $(answer_bare) -S -emit-llvm
answer_assembly = $(answer_bare) -S
answer_unlinked = $(answer_bare) -c -fhip-emit-relocatable

tests/kernels/answer-%.image: tests/kernels/answer.hip
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(GPU_CC) -O2 \
		$(filter-out --offload-arch=%,$(HIP_FLAGS)) \
		$(answer_$(subst -,_,$*)) $< -o $@

tests_kernels_images_SOURCES = tests/hip/support.c tests/kernels/images.c
tests_kernels_images_CPPFLAGS = $(hip_suite_cppflags)
tests_kernels_images_LDADD = $(tests_hip_abi_LDADD)
tests_kernels_images_LDFLAGS = $(suite_ldflags)

if HAVE_HIP_CC
check_PROGRAMS += tests/kernels/images
TESTS += tests/kernels/images
check_DATA += $(answer_kinds:%=tests/kernels/answer-%.image)
endif
if HAVE_HIP_COMPRESSION
tests_kernels_images_CPPFLAGS += -DHAVE_HIP_COMPRESSION
check_DATA += tests/kernels/answer-compressed.image
endif

EXTRA_DIST += tests/kernels/answer.hip
CLEANFILES += tests/kernels/answer-*.image
