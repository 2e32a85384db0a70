EXTRA_DIST += Containerfile .dockerignore tools/stage-image tests/install/check-image
EXTRA_PROGRAMS += tests/install/confine
CLEANFILES += tests/install/confine

.PHONY: check-image
# In a build that was configured as the Containerfile's is: --prefix=/usr.
check-image: all
	$(MAKE) tests/install/confine
	@test '$(libdir)' = /usr/lib || \
		{ echo 'check-image needs --prefix=/usr' >&2; exit 1; }
	rm -rf installed
	$(MAKE) $(AM_MAKEFLAGS) install DESTDIR='$(abs_builddir)/installed'
	$(install_tests)/check-image installed tests/install/confine
	rm -rf installed
