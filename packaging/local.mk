# Shell completion. The two shells' files find the script by a relative path.
bashcompletiondir = $(datadir)/bash-completion/completions
zshcompletiondir = $(datadir)/zsh/site-functions
dist_bashcompletion_DATA = packaging/share/bash-completion/completions/kfdrt
dist_zshcompletion_DATA = packaging/share/zsh/site-functions/_kfdrt
dist_pkgdata_SCRIPTS = packaging/share/kfdrt/complete
TESTS += tests/packaging/completion.sh

EXTRA_DIST += Containerfile .dockerignore tools/stage-image \
	debian/changelog debian/control debian/copyright debian/rules \
	debian/source/format \
	$(wildcard $(addprefix $(srcdir)/debian/*,.install .symbols)) \
	packaging/build-debs \
	tests/install/check-image \
	tests/packaging/check-container \
	tests/packaging/check-debs \
	tests/packaging/completion.sh \
	tests/packaging/make-root
EXTRA_PROGRAMS += tests/install/confine
CLEANFILES += tests/install/confine

.PHONY: deb check-deb check-image check-image-files check-container

deb: dist
	$(srcdir)/packaging/build-debs $(distdir).tar.gz

check-deb: deb
	$(srcdir)/tests/packaging/check-debs debs

check-image:
	$(MAKE) check-image-files
	$(MAKE) check-container

check-container: dist
	$(srcdir)/tests/packaging/check-container $(distdir).tar.gz

# In a build that was configured as the Containerfile's is: --prefix=/usr.
check-image-files: all
	$(MAKE) tests/install/confine
	@test '$(libdir)' = /usr/lib || \
		{ echo 'check-image needs --prefix=/usr' >&2; exit 1; }
	rm -rf installed
	$(MAKE) $(AM_MAKEFLAGS) install DESTDIR='$(abs_builddir)/installed'
	$(install_tests)/check-image installed tests/install/confine
	rm -rf installed
