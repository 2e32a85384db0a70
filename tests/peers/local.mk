# AMD's runtimes on the simulator. They are large and not in Debian at the
# version needed, so this is a target of its own, apart from `make check`.
EXTRA_PROGRAMS += tests/peers/rocr tests/peers/hip
CLEANFILES += tests/peers/rocr tests/peers/hip
EXTRA_DIST += tests/peers/check-peers tests/peers/install-rocm \
	tests/peers/on-board tests/peers/shapes.awk

peer_sources = tests/peers/peer.c tests/peers/peer.h
tests_peers_rocr_SOURCES = tests/peers/rocr.c tests/peers/rocr_api.h \
	$(peer_sources)
tests_peers_rocr_LDADD = -ldl
tests_peers_hip_SOURCES = tests/peers/hip.c $(peer_sources)
tests_peers_hip_LDADD = -ldl

# It names libamdhip64.so.6 and no path, so LD_LIBRARY_PATH chooses whose.
EXTRA_DIST += tests/peers/costs.hip tests/peers/costs.awk \
	tests/peers/costs.allowed tests/peers/compare-costs
CLEANFILES += tests/peers/costs tests/peers/costs.o
tests/peers/costs.o: $(srcdir)/tests/peers/costs.hip $(pkginclude_HEADERS)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(GPU_CC) $(HIP_FLAGS) -O2 -fPIC \
		-fno-exceptions $(WARN_CFLAGS) -Wno-missing-prototypes \
		$(hip_include) -c $(srcdir)/tests/peers/costs.hip -o $@
tests/peers/costs: tests/peers/costs.o src/api/hip/lib/libamdhip64.so.6
	$(AM_V_GEN)$(CC) $(CFLAGS) $(LDFLAGS) -o $@ $@.o \
		src/api/hip/lib/libamdhip64.so.6 \
		-Wl,--allow-shlib-undefined -ldl

.PHONY: compare-costs
compare-costs: kfdrt tools/sim/libkfdsim.la tests/peers/costs
	$(AM_V_at)ROCM_PREFIX='$(ROCM_PREFIX)' \
		$(SHELL) $(srcdir)/tests/peers/compare-costs .

.PHONY: check-peers
check-peers: kfdrt tools/sim/libkfdsim.la src/api/hip/libamdhip64.la \
		tests/peers/rocr tests/peers/hip tests/loader/releases \
		src/api/hip/lib/libamdhip64.so.6 tests/peers/costs
	$(AM_V_at)ROCM_PREFIX='$(ROCM_PREFIX)' \
		$(SHELL) $(srcdir)/tests/peers/check-peers .
