check_PROGRAMS += tests/sim/isa/suite
TESTS += tests/sim/isa/suite
tests_sim_isa_suite_SOURCES = \
	tests/sim/isa/decode_tests.c \
	tests/sim/isa/function_tests.c \
	tests/sim/isa/functions.def \
	tests/sim/isa/functions.h \
	tests/sim/isa/group_tests.c \
	tests/sim/isa/instruction_tests.c \
	tests/sim/isa/instructions.def \
	tests/sim/isa/matrix_tests.c \
	tests/sim/isa/rig.c \
	tests/sim/isa/rig.h \
	tests/sim/isa/rule_tests.c \
	tests/sim/isa/small_float_tests.c \
	tests/sim/isa/suite.c \
	tests/sim/isa/words.h
tests_sim_isa_suite_CPPFLAGS = $(suite_cppflags) -I$(srcdir)/tools
tests_sim_isa_suite_CFLAGS = $(AM_CFLAGS) -ffp-contract=off
tests_sim_isa_suite_LDFLAGS = $(suite_ldflags)
tests_sim_isa_suite_LDADD = tools/sim/isa/libisa.la $(suite_libs)
check_DATA += shaders/builtin.hsaco

EXTRA_DIST += tests/sim/isa/function_kernels.c tests/sim/isa/group_kernels.c \
	tests/sim/isa/instruction_kernels.c

if HAVE_GPU_CC
tests_sim_isa_suite_CPPFLAGS += -DHAVE_GPU_CC
isa_objects = \
	tests/sim/isa/function_kernels-O0.hsaco \
	tests/sim/isa/function_kernels-O1.hsaco \
	tests/sim/isa/function_kernels-O3.hsaco \
	tests/sim/isa/group_kernels-O0.hsaco \
	tests/sim/isa/group_kernels-O1.hsaco \
	tests/sim/isa/group_kernels-O3.hsaco \
	tests/sim/isa/instruction_kernels-O1.hsaco
check_DATA += $(isa_objects)
CLEANFILES += $(isa_objects)

isa_inputs = shaders/gpu.h tests/sim/isa/functions.h tests/sim/isa/functions.def
isa_compile = $(MKDIR_P) $(@D) && $(gpu_compile) -ffp-contract=off $< -o $@

tests/sim/isa/instruction_kernels-O1.hsaco: tests/sim/isa/instructions.def
tests/sim/isa/%-O0.hsaco: tests/sim/isa/%.c $(isa_inputs)
	$(AM_V_GEN)$(isa_compile) -O0
tests/sim/isa/%-O1.hsaco: tests/sim/isa/%.c $(isa_inputs)
	$(AM_V_GEN)$(isa_compile) -O1
tests/sim/isa/%-O3.hsaco: tests/sim/isa/%.c $(isa_inputs)
	$(AM_V_GEN)$(isa_compile) -O3
endif
