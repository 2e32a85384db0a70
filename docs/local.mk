EXTRA_DIST += $(wildcard $(srcdir)/docs/*.md $(srcdir)/docs/*.svg) \
	docs/man/api.awk docs/man/kfdrt.3.in \
	docs/man/command.awk docs/man/kfdrt.1.in

# The manual is made from the header and from the command's help. Each section's
# overview stands for all of the pages that are written with it.
man_awk = rm -rf $(@D) && $(MKDIR_P) $(@D) && $(AWK) -v folder=$(@D) \
	-v footer='$(RELEASE_DATE) "$(PACKAGE_STRING)" "kfdrt manual"'
man_sections = 3

docs/man3/kfdrt.3: docs/man/api.awk src/api/kfdrt.h docs/man/kfdrt.3.in \
		examples/first.c
	$(AM_V_GEN)$(man_awk) -v program=$(srcdir)/examples/first.c \
		-f $(wordlist 1,3,$^)

if !CROSS_COMPILING
man_sections += 1
docs/man1/kfdrt.1: docs/man/command.awk docs/man/kfdrt.1.in kfdrt$(EXEEXT)
	$(AM_V_GEN)$(man_awk) -v kfdrt=./kfdrt -f $(wordlist 1,2,$^)
endif

noinst_DATA = $(foreach n,$(man_sections),docs/man$(n)/kfdrt.$(n))
CLEANFILES += docs/man1/*.1 docs/man3/*.3

install-data-local: $(noinst_DATA)
	for n in $(man_sections); do \
		$(MKDIR_P) "$(DESTDIR)$(mandir)/man$$n" && \
		$(INSTALL_DATA) docs/man$$n/*.$$n "$(DESTDIR)$(mandir)/man$$n" || \
		exit; \
	done

.PHONY: uninstall-manual
uninstall-manual: $(noinst_DATA)
	for page in docs/man[13]/*.[13]; do \
		rm -f "$(DESTDIR)$(mandir)/$${page#docs/}"; \
	done
