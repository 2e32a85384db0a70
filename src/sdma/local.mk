noinst_LTLIBRARIES += src/sdma/libsdma.la
src_sdma_libsdma_la_SOURCES = \
	src/sdma/engines.c src/sdma/engines.h \
	src/sdma/packets.h \
	src/sdma/ring.c src/sdma/ring.h \
	src/sdma/split.c src/sdma/split.h
src_sdma_libsdma_la_CPPFLAGS = $(lib_cppflags)
src_sdma_libsdma_la_CFLAGS = $(lib_cflags)
