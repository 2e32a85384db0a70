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

EXTRA_DIST += examples/kernel_copy.hip
CLEANFILES += examples/kernel_copy examples/kernel_copy.o
if HAVE_HIP_CC
check_DATA += examples/kernel_copy
endif
examples/kernel_copy.o: $(srcdir)/examples/kernel_copy.hip $(include_HEADERS) \
		$(pkginclude_HEADERS) examples/check.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(GPU_CC) $(HIP_FLAGS) -O2 -fPIC \
		-fno-exceptions $(WARN_CFLAGS) -Wno-missing-prototypes \
		$(hip_include) -I$(srcdir)/src/api -c $< -o $@
examples/kernel_copy: examples/kernel_copy.o src/api/hip/libamdhip64.la
	$(AM_V_GEN)$(hip_link) -Lsrc/.libs -Wl,-rpath,$(abs_builddir)/src/.libs \
		-lkfdrt
