TESTS += tests/install/exports.sh tests/install/links.sh tests/install/manual.sh

EXTRA_DIST += \
	tests/install/abi \
	tests/install/baseline \
	tests/install/check-cmake \
	tests/install/check-prefix \
	tests/install/common.sh \
	tests/install/exports.sh \
	tests/install/from-clone \
	tests/install/from-tarball \
	tests/install/links.sh \
	tests/install/manual.sh \
	tests/install/project \
	tests/install/walk

install_tests = $(srcdir)/tests/install
.PHONY: check-abi renew-abi check-install

check-abi renew-abi: src/libkfdrt.la src/api/hip/libamdhip64.la
	$(install_tests)/abi $(@:-abi=) .

check-install: dist
	$(install_tests)/from-tarball $(distdir).tar.gz
	$(install_tests)/from-clone
