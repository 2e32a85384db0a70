example_cppflags = -I$(srcdir)/src/api

noinst_PROGRAMS += examples/first
examples_first_CPPFLAGS = $(example_cppflags)
examples_first_LDADD = src/libkfdrt.la
examples_first_LDFLAGS = -no-install
