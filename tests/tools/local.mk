check_PROGRAMS += tests/tools/suite
TESTS += tests/tools/suite
tests_tools_suite_SOURCES = \
	tests/tools/command.c tests/tools/command.h \
	tests/tools/fuzz_dump.c tests/tools/fuzz_dump.h \
	tests/tools/test_bench.c \
	tests/tools/test_bench_parts.c \
	tests/tools/test_common.c \
	tests/tools/test_decode.c \
	tests/tools/test_doctor.c \
	tests/tools/test_explain.c \
	tests/tools/test_health.c \
	tests/tools/test_info.c \
	tests/tools/test_report.c \
	tests/tools/test_selftest.c
tests_tools_suite_CPPFLAGS = $(tools_cppflags) $(suite_cppflags)
tests_tools_suite_LDFLAGS = $(suite_ldflags)
tests_tools_suite_LDADD = tools/bench/libpure.la \
	tools/decode/libdecode.la tools/common/libcommon.la \
	$(suite_libs) -lm
EXTRA_DIST += \
	tests/tools/checks.jq \
	tests/tools/dumps \
	tests/tools/health.sh \
	tests/tools/machine.sh \
	tests/tools/prelude.sh

# -rpath makes libtool build a shared library that it will not install.
check_LTLIBRARIES += tests/tools/cpu_hip.la
tests_tools_cpu_hip_la_SOURCES = tests/tools/cpu_hip.c
tests_tools_cpu_hip_la_CPPFLAGS = $(tools_cppflags)
tests_tools_cpu_hip_la_LDFLAGS = -module -shared -avoid-version -rpath /nowhere

# Fuzz the dump's parser and printers. It needs clang's libFuzzer.
dump_fuzz_sources = tests/tools/fuzz_dump.c \
	$(filter %.c,$(tools_decode_libdecode_la_SOURCES) \
		     $(tools_common_libcommon_la_SOURCES))
CLEANFILES += tests/tools/fuzz-dump

tests/tools/fuzz-dump: $(dump_fuzz_sources)
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(GPU_CC) -g -O1 $(tools_cppflags) \
		-I$(srcdir)/tests -fsanitize=fuzzer,address,undefined \
		-fno-sanitize-recover=all $^ -lz -o $@

.PHONY: fuzz-dump
fuzz-dump: tests/tools/fuzz-dump
	$(MKDIR_P) tests/tools/corpus
	$< -max_total_time=$${FUZZ_SECONDS:-60} -timeout=10 tests/tools/corpus \
		$(srcdir)/tests/tools/dumps
