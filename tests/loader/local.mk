check_PROGRAMS += tests/loader/calls tests/loader/names tests/loader/releases
TESTS += tests/loader/calls tests/loader/names tests/loader/programs.sh
EXTRA_DIST += tests/loader/decoy.c tests/loader/programs.sh \
	tests/loader/rocm6.expected tests/loader/version.c

tests_loader_calls_SOURCES = tests/loader/calls.c
tests_loader_calls_CPPFLAGS = $(hip_suite_cppflags) $(ELF_CFLAGS)
tests_loader_calls_LDADD = $(tests_loader_names_LDADD) $(ELF_LIBS)
tests_loader_calls_LDFLAGS = $(suite_ldflags)

tests_loader_names_SOURCES = tests/loader/names.c
tests_loader_names_CPPFLAGS = $(hip_suite_cppflags)
tests_loader_names_LDADD = src/api/hip/libamdhip64.la $(suite_libs) -ldl
tests_loader_names_LDFLAGS = $(suite_ldflags)

tests_loader_releases_SOURCES = tests/loader/releases.c
tests_loader_releases_CPPFLAGS = $(AM_CPPFLAGS) $(hip_include)
tests_loader_releases_LDADD = -ldl

decoys = $(addprefix tests/loader/rocm/,libamdhip64.so libamdhip64.so.5 \
	libamdhip64.so.6 libamdhip64.so.7 libhiprtc.so.7)
check_DATA += $(decoys)
CLEANFILES += $(decoys) $(decoys:=.map)
$(decoys): tests/loader/decoy.c
	$(AM_V_GEN)$(MKDIR_P) $(@D) && echo 'hip_4.2 { *; };' >$@.map && \
	$(CC) $(AM_CFLAGS) -fPIC -shared $< -o $@ -Wl,-soname,$(@F) \
		-Wl,--version-script=$@.map
