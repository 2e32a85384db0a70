noinst_LTLIBRARIES += src/api/memory/libmemory.la
src_api_memory_libmemory_la_SOURCES = \
	src/api/memory/alloc.c \
	src/api/memory/devices.c \
	src/api/memory/lazy.c src/api/memory/lazy.h \
	src/api/memory/lifetime.c \
	src/api/memory/managed.c src/api/memory/managed.h \
	src/api/memory/notes.c src/api/memory/notes.h \
	src/api/memory/peers.c src/api/memory/peers.h \
	src/api/memory/pieces.c src/api/memory/pieces.h \
	src/api/memory/prefetch.c \
	src/api/memory/query.c src/api/memory/query.h \
	src/api/memory/radix.c src/api/memory/radix.h \
	src/api/memory/record.c src/api/memory/record.h \
	src/api/memory/region.h \
	src/api/memory/register.c \
	src/api/memory/slab.c src/api/memory/slab.h \
	src/api/memory/slots.c src/api/memory/slots.h
src_api_memory_libmemory_la_CPPFLAGS = $(lib_cppflags)
src_api_memory_libmemory_la_CFLAGS = $(lib_cflags)
