EXTRA_DIST += docs/simulator.md
EXTRA_DIST += docs/hip.md
