noinst_LTLIBRARIES += tools/sim/isa/libisa.la
# The lane loops need the vectoriser, which older compilers leave off at -O2.
# Kernels choose the direction in which the host rounds.
tools_sim_isa_libisa_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden \
	-ftree-vectorize -ffp-contract=off -fno-math-errno -frounding-math
tools_sim_isa_libisa_la_LIBADD = -lm
tools_sim_isa_libisa_la_SOURCES = \
	tools/sim/isa/access.c \
	tools/sim/isa/access.h \
	tools/sim/isa/atomic.c \
	tools/sim/isa/bits.h \
	tools/sim/isa/buffer.c \
	tools/sim/isa/buffer.h \
	tools/sim/isa/code.c \
	tools/sim/isa/code.h \
	tools/sim/isa/compare.c \
	tools/sim/isa/control.c \
	tools/sim/isa/crosslane.c \
	tools/sim/isa/decode.c \
	tools/sim/isa/decode.h \
	tools/sim/isa/decode_memory.c \
	tools/sim/isa/decode_vector.c \
	tools/sim/isa/dispatch.c \
	tools/sim/isa/floating.c \
	tools/sim/isa/floating.def \
	tools/sim/isa/floats.c \
	tools/sim/isa/floats.h \
	tools/sim/isa/formats.c \
	tools/sim/isa/insn.h \
	tools/sim/isa/integer.c \
	tools/sim/isa/integer.def \
	tools/sim/isa/isa.h \
	tools/sim/isa/lanes.h \
	tools/sim/isa/lds.c \
	tools/sim/isa/left_out.c \
	tools/sim/isa/matrix.c \
	tools/sim/isa/run.c \
	tools/sim/isa/scalar.c \
	tools/sim/isa/scalar.def \
	tools/sim/isa/smem.c \
	tools/sim/isa/trap.c \
	tools/sim/isa/trap.h \
	tools/sim/isa/vector.c \
	tools/sim/isa/vmem.c \
	tools/sim/isa/waitcnt.c \
	tools/sim/isa/wave.h
