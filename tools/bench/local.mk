# The parts that need no GPU, which the tests link too.
noinst_LTLIBRARIES += tools/bench/libpure.la
tools_bench_libpure_la_SOURCES = \
	tools/bench/compiled.c tools/bench/compiled.h \
	tools/bench/crossover.c tools/bench/crossover.h \
	tools/bench/plot.c tools/bench/plot.h \
	tools/bench/shapes.c tools/bench/shapes.h \
	tools/bench/statistics.c tools/bench/statistics.h
tools_bench_libpure_la_CPPFLAGS = $(tools_cppflags)
tools_bench_libpure_la_LIBADD = -lm

kfdrt_LDADD += tools/bench/libpure.la
kfdrt_SOURCES += \
	tools/bench/bench.h \
	tools/bench/buffers.c tools/bench/buffers.h \
	tools/bench/caller.c tools/bench/caller.h \
	tools/bench/command.c \
	tools/bench/copies.c \
	tools/bench/cpu.c tools/bench/cpu.h \
	tools/bench/files.c \
	tools/bench/footprint.c tools/bench/footprint.h \
	tools/bench/host_cost.c tools/bench/host_cost.h \
	tools/bench/host_cost_output.c \
	tools/bench/job.c tools/bench/job.h \
	tools/bench/machine.c \
	tools/bench/measurement.c tools/bench/measurement.h \
	tools/bench/population.c tools/bench/population.h \
	tools/bench/probes.h \
	tools/bench/probes_calls.c \
	tools/bench/probes_process.c \
	tools/bench/probes_threads.c \
	tools/bench/results.c tools/bench/results.h \
	tools/bench/results_html.c \
	tools/bench/runtime.c tools/bench/runtime.h \
	tools/bench/runtime_hip.c \
	tools/bench/runtime_native.c \
	tools/bench/scaling.c tools/bench/scaling.h \
	tools/bench/scaling_figures.c \
	tools/bench/scaling_output.c \
	tools/bench/scaling_probes.c \
	tools/bench/simulator.c tools/bench/simulator.h \
	tools/bench/stall.c tools/bench/stall.h \
	tools/bench/threads.c tools/bench/threads.h \
	tools/bench/trial.c tools/bench/trial.h \
	tools/bench/tune.c tools/bench/tune.h \
	tools/bench/tune_output.c

# Automake wants another name for pkglibdir before it puts a program there.
privateexecdir = $(pkglibdir)
privateexec_PROGRAMS = tools/bench/first-copy
tools_bench_first_copy_SOURCES = tools/bench/first_copy.c tools/bench/threads.c
tools_bench_first_copy_CPPFLAGS = $(tools_cppflags)

# Every shape at full size: on this machine's GPU, or else on the simulator.
.PHONY: bench-full
bench-full: all
	if test -e /dev/kfd; then run=; else run='./kfdrt sim --'; fi; \
	$$run ./kfdrt bench --scale 1 --timeout 3600 --html bench.html $(BENCH_FLAGS)
CLEANFILES += bench.html
