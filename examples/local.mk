noinst_PROGRAMS += examples/first examples/graph examples/halo \
	examples/halo_ipc examples/kv_offload
EXTRA_DIST += examples/check.h

examples_first_CPPFLAGS = -I$(srcdir)/src/api
examples_first_LDADD = src/libkfdrt.la
examples_first_LDFLAGS = -no-install

examples_graph_CPPFLAGS = -I$(srcdir)/src/api
examples_graph_LDADD = src/libkfdrt.la
examples_graph_LDFLAGS = -no-install

examples_halo_CPPFLAGS = -I$(srcdir)/src/api
examples_halo_LDADD = src/libkfdrt.la
examples_halo_LDFLAGS = -no-install

examples_halo_ipc_CPPFLAGS = -I$(srcdir)/src/api -D_GNU_SOURCE
examples_halo_ipc_LDADD = src/libkfdrt.la
examples_halo_ipc_LDFLAGS = -no-install -pthread

examples_kv_offload_CPPFLAGS = -I$(srcdir)/src/api
examples_kv_offload_LDADD = src/libkfdrt.la
examples_kv_offload_LDFLAGS = -no-install
