EXTRA_DIST += tools/sim/gpu/gpu.h
