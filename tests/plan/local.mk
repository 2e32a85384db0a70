profile_parser_sources = tests/plan/fuzz_profile.c src/api/device/profile_text.c

check_PROGRAMS += tests/plan/suite
TESTS += tests/plan/suite
tests_plan_suite_SOURCES = $(profile_parser_sources) \
	tests/plan/fuzz_profile.h tests/plan/profile.c
tests_plan_suite_CPPFLAGS = $(suite_cppflags) -I$(srcdir)/src
tests_plan_suite_LDFLAGS = $(suite_ldflags)
tests_plan_suite_LDADD = src/base/libbase.la $(suite_libs)
EXTRA_DIST += tests/plan/version-1.profile

check_PROGRAMS += tests/plan/plain
TESTS += tests/plan/plain
tests_plan_plain_SOURCES = tests/plan/plain.c
tests_plan_plain_CPPFLAGS = $(suite_cppflags) -I$(srcdir)/src/api
tests_plan_plain_LDFLAGS = $(suite_ldflags)
tests_plan_plain_LDADD = src/libkfdrt.la $(suite_libs)

# Fuzz the profile's parser. It needs clang's libFuzzer.
CLEANFILES += tests/plan/fuzz-profile
tests/plan/fuzz-profile: $(profile_parser_sources) \
		$(src_base_libbase_la_SOURCES)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(GPU_CC) -g -O1 $(AM_CPPFLAGS) \
		-I$(srcdir)/src -I$(srcdir)/tests \
		-fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all \
		$(filter %.c,$^) -o $@

.PHONY: fuzz-profile
fuzz-profile: tests/plan/fuzz-profile
	corpus=$$(mktemp -d) && \
	cp $(srcdir)/tests/plan/version-1.profile "$$corpus" && \
	$< -max_total_time=$${FUZZ_SECONDS:-60} -timeout=5 "$$corpus"; \
	status=$$?; rm -rf "$$corpus"; exit $$status
