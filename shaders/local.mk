shader_sources = \
	shaders/batch.c \
	shaders/blocks.c \
	shaders/boxes.c \
	shaders/copy.c \
	shaders/fill.c \
	shaders/resident.c \
	shaders/trap.c \
	shaders/value.c
shader_headers = \
	shaders/gpu.h \
	shaders/move.h \
	shaders/rows.h \
	shaders/search.h
EXTRA_DIST += $(shader_sources) $(shader_headers)
CLEANFILES += shaders/builtin.hsaco

if HAVE_GPU_CC
gpu_compile = $(GPU_CC) $(GPU_CFLAGS) -std=c11 $(WARN_CFLAGS) \
	-Wno-missing-prototypes -I$(srcdir)/shaders

# Any folder's DIR/NAME.c, which may include <gpu.h>, becomes DIR/NAME.hsaco.
# Under HAVE_GPU_CC, list that in check_DATA and CLEANFILES.
%.hsaco: %.c shaders/gpu.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(gpu_compile) $(HSACO_FLAGS) $< -o $@

shaders/builtin.hsaco: $(shader_sources) $(shader_headers) src/kernels/abi.h \
		src/kernels/resident.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(gpu_compile) -I$(srcdir)/src \
		-Wl,--strip-all $(filter %.c,$^) -o $@
else
shaders/builtin.hsaco: $(srcdir)/shaders/prebuilt.hsaco
	$(AM_V_GEN)$(MKDIR_P) $(@D) && cat $< >$@
endif

# The tarball carries the compiled shaders, under a name that no rule makes.
dist-hook: dist-shaders
.PHONY: dist-shaders
dist-shaders: shaders/builtin.hsaco
	cp shaders/builtin.hsaco $(distdir)/shaders/prebuilt.hsaco
