EXTRA_PROGRAMS += tests/bench/shader_costs
tests_bench_shader_costs_SOURCES = \
	tests/bench/shader_costs.c \
	tests/bench/shapes.c \
	tests/bench/shapes.h \
	tests/kernels/rig.c
tests_bench_shader_costs_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/src \
	-I$(srcdir)/tools -I$(srcdir)/tests
tests_bench_shader_costs_LDFLAGS = $(suite_ldflags)
tests_bench_shader_costs_LDADD = src/kernels/libkernels.la \
	tools/sim/isa/libisa.la -lm

EXTRA_DIST += \
	tests/bench/standin/build.sh \
	tests/bench/standin/gpu.h \
	tests/bench/standin/standin.cu
CLEANFILES += tests/bench/shader_costs tests/bench/standin/standin

.PHONY: bench-shaders bench-standin
bench-shaders: tests/bench/shader_costs
	tests/bench/shader_costs

# Needs nvcc and an NVIDIA GPU.
bench-standin:
	$(MKDIR_P) tests/bench/standin
	$(srcdir)/tests/bench/standin/build.sh tests/bench/standin/standin
	tests/bench/standin/standin
