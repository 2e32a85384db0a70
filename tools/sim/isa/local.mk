EXTRA_DIST += tools/sim/isa/isa.h
