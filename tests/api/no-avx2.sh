#!/bin/sh
# Batches are validated with AVX2 where the CPU has it. Run their tests with
# AVX2 hidden from glibc, which is what the library asks.
set -eu

export GLIBC_TUNABLES=glibc.cpu.hwcaps=-AVX2

# The loader lists x86-64-v2 if it knows the levels, and v3 only with AVX2.
levels=$(/lib64/ld-linux-x86-64.so.2 --help 2>&1) || true
case $levels in
*'x86-64-v3 (supported'*) ;;
*x86-64-v2*)
	CK_RUN_CASE=batches TEST_MAX_MACHINES=1 \
		exec "$TOP_BUILDDIR/tests/api/suite"
	;;
esac
echo "skipped: this C library cannot hide AVX2"
exit 77
