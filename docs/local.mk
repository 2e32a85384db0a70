EXTRA_DIST += docs/simulator.md
