noinst_LTLIBRARIES += src/base/libbase.la
src_base_libbase_la_SOURCES = \
	src/base/barrier.h \
	src/base/clock.h \
	src/base/error.c src/base/error.h \
	src/base/fork.c src/base/fork.h \
	src/base/futex.h \
	src/base/lock.c src/base/lock.h \
	src/base/log.c src/base/log.h \
	src/base/options.c src/base/options.h \
	src/base/size.h \
	src/base/util.h
src_base_libbase_la_CPPFLAGS = $(lib_cppflags)
src_base_libbase_la_CFLAGS = $(lib_cflags)
