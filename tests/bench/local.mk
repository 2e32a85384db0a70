EXTRA_PROGRAMS += tests/bench/shader_costs
tests_bench_shader_costs_SOURCES = \
	src/api/blocks.c \
	src/api/cmdbuf/arena.c \
	src/api/cmdbuf/cmdbuf.c \
	src/api/cmdbuf/dispatch.c \
	src/api/copy/batch.c \
	src/api/copy/linear.c \
	src/api/copy/operand.c \
	src/api/copy/resolve.c \
	src/api/copy/validate.c \
	src/api/copy/validate_vector.c \
	src/api/device/profile.c \
	src/api/memory/allocation.c \
	src/api/memory/peers.c \
	src/api/memory/radix.c \
	src/api/memory/uses.c \
	src/kfd/space.c \
	tests/bench/planner.c \
	tests/bench/planner.h \
	tests/bench/shader_costs.c \
	tests/bench/shapes.c \
	tests/bench/shapes.h \
	tests/kernels/rig.c
tests_bench_shader_costs_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/src \
	-I$(srcdir)/tools -I$(srcdir)/tests
# The planner provides only what the functions that it reaches need. Only the
# stand-in records block copies, but linking that here shows when it breaks.
tests_bench_shader_costs_CFLAGS = $(AM_CFLAGS) -ffunction-sections
tests_bench_shader_costs_LDFLAGS = $(suite_ldflags) -Wl,--gc-sections \
	-Wl,--undefined=planner_record_blocks
tests_bench_shader_costs_LDADD = src/base/libbase.la src/kernels/libkernels.la \
	tools/sim/isa/libisa.la -lm

EXTRA_PROGRAMS += tests/bench/instructions
tests_bench_instructions_SOURCES = tests/bench/instructions.c
tests_bench_instructions_CPPFLAGS = $(tools_cppflags) \
	-DSELFTEST_HSACO='"$(abs_builddir)/tools/selftest/kernels.hsaco"'
tests_bench_instructions_LDFLAGS = $(suite_ldflags)
tests_bench_instructions_LDADD = tools/bench/libpure.la \
	tools/common/libcommon.la src/api/hip/libamdhip64.la src/libkfdrt.la

EXTRA_DIST += \
	tests/bench/instructions.sh \
	tests/bench/standin/blocks.cu \
	tests/bench/standin/build.sh \
	tests/bench/standin/gpu.h \
	tests/bench/standin/resident.cu \
	tests/bench/standin/standin.cu \
	tests/bench/standin/standin.h
CLEANFILES += tests/bench/shader_costs tests/bench/standin/*.run \
	tests/bench/instructions tests/bench/instructions.*.out

.PHONY: bench-instructions bench-shaders bench-standin

# Needs valgrind. FUNCTIONS chooses among the rows.
bench-instructions: tests/bench/instructions kfdrt tools/sim/libkfdsim.la \
		tools/selftest/kernels.hsaco
	$(srcdir)/tests/bench/instructions.sh ./kfdrt $< $(FUNCTIONS)

bench-shaders: tests/bench/shader_costs
	tests/bench/shader_costs

# Needs nvcc and an NVIDIA GPU. STANDINS chooses among standin/*.cu, by name.
bench-standin:
	$(MKDIR_P) tests/bench/standin
	rm -f tests/bench/standin/*.run
	$(srcdir)/tests/bench/standin/build.sh tests/bench/standin $(STANDINS)
	status=0; for program in tests/bench/standin/*.run; do \
		$$program || status=1; echo; \
	done; exit $$status
