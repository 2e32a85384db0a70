# What `kfdrt sim` shares with the simulator.
sim_launcher_sources =
sim_launcher_cppflags = -DBINDIR='"$(bindir)"' -DPKGLIBDIR='"$(pkglibdir)"'
