# Triton's AMD backend on the simulator. It is large and not in Debian, so this
# is a target of its own, apart from `make check`.
EXTRA_DIST += tests/triton/check-triton tests/triton/gpu.py \
	tests/triton/install-triton tests/triton/ruff.toml \
	tests/triton/test_kernels.py

.PHONY: check-triton
check-triton: kfdrt tools/sim/libkfdsim.la $(hipexec_SCRIPTS)
	$(AM_V_at)TRITON_PREFIX='$(TRITON_PREFIX)' \
		$(SHELL) $(srcdir)/tests/triton/check-triton .
