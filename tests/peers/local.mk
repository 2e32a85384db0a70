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

.PHONY: check-peers
check-peers: kfdrt tools/sim/libkfdsim.la src/api/hip/libamdhip64.la \
		tests/peers/rocr tests/peers/hip tests/loader/releases \
		src/api/hip/lib/libamdhip64.so.6
	$(AM_V_at)ROCM_PREFIX='$(ROCM_PREFIX)' \
		$(SHELL) $(srcdir)/tests/peers/check-peers .
