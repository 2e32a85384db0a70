TESTS += tests/install/exports.sh tests/install/manual.sh

EXTRA_PROGRAMS += tests/install/confine
CLEANFILES += tests/install/confine
EXTRA_DIST += \
	tests/install/abi \
	tests/install/baseline \
	tests/install/check-image \
	tests/install/check-prefix \
	tests/install/common.sh \
	tests/install/exports.sh \
	tests/install/from-clone \
	tests/install/from-tarball \
	tests/install/hip.c \
	tests/install/manual.sh

install_tests = $(srcdir)/tests/install
.PHONY: check-abi renew-abi check-install check-image

check-abi renew-abi: src/libkfdrt.la src/api/hip/libamdhip64.la
	$(install_tests)/abi $(@:-abi=) .

check-install: dist
	$(install_tests)/from-tarball $(distdir).tar.gz
	$(install_tests)/from-clone

# In a build that was configured as the Containerfile's is: --prefix=/usr.
check-image: all
	$(MAKE) tests/install/confine
	@test '$(libdir)' = /usr/lib || \
		{ echo 'check-image needs --prefix=/usr' >&2; exit 1; }
	rm -rf installed
	$(MAKE) $(AM_MAKEFLAGS) install DESTDIR='$(abs_builddir)/installed'
	$(install_tests)/check-image installed tests/install/confine
	rm -rf installed
