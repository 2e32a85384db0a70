EXTRA_DIST += docs/simulator.md
EXTRA_DIST += docs/memory.md
EXTRA_DIST += docs/hip.md
EXTRA_DIST += docs/bring-up.md
EXTRA_DIST += docs/verification.md
