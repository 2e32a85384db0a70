kfdrt_SOURCES += \
	tools/bench/bench.h \
	tools/bench/command.c \
	tools/bench/cpu.c tools/bench/cpu.h \
	tools/bench/host_cost.c tools/bench/host_cost.h \
	tools/bench/host_cost_output.c \
	tools/bench/machine.c \
	tools/bench/probes.h \
	tools/bench/probes_calls.c \
	tools/bench/probes_process.c \
	tools/bench/runtime.h \
	tools/bench/runtime_hip.c \
	tools/bench/runtime_native.c \
	tools/bench/stall.c tools/bench/stall.h \
	tools/bench/statistics.c tools/bench/statistics.h \
	tools/bench/threads.c tools/bench/threads.h \
	tools/bench/trial.c tools/bench/trial.h

# Automake wants another name for pkglibdir before it puts a program there.
privateexecdir = $(pkglibdir)
privateexec_PROGRAMS = tools/bench/first-copy
tools_bench_first_copy_SOURCES = tools/bench/first_copy.c tools/bench/threads.c
tools_bench_first_copy_CPPFLAGS = $(tools_cppflags)
