noinst_LTLIBRARIES += src/kernels/libkernels.la
src_kernels_libkernels_la_SOURCES = \
	src/kernels/abi.h \
	src/kernels/blocks.c src/kernels/blocks.h \
	src/kernels/builtin.c src/kernels/builtin.h \
	src/kernels/builtin_image.c \
	src/kernels/bundle.c src/kernels/bundle.h \
	src/kernels/code_object.c src/kernels/code_object.h \
	src/kernels/copy.h \
	src/kernels/decompress.c src/kernels/decompress.h \
	src/kernels/descriptor.c \
	src/kernels/elf_size.c \
	src/kernels/file_type.c \
	src/kernels/fill.h \
	src/kernels/kernargs.c src/kernels/kernargs.h \
	src/kernels/layout.c src/kernels/layout.h \
	src/kernels/metadata.c \
	src/kernels/msgpack.c src/kernels/msgpack.h \
	src/kernels/needs.c \
	src/kernels/pairs.c \
	src/kernels/pairs.h \
	src/kernels/parser.h \
	src/kernels/resident.c src/kernels/resident.h \
	src/kernels/segments.c \
	src/kernels/symbols.c \
	src/kernels/table.c src/kernels/table.h \
	src/kernels/target.c
src_kernels_libkernels_la_CPPFLAGS = $(AM_CPPFLAGS) -I$(srcdir)/src \
	$(ELF_CFLAGS) -DBUILTIN_HSACO='"shaders/builtin.hsaco"'
src_kernels_libkernels_la_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden
src_kernels_libkernels_la_LIBADD = $(ELF_LIBS)

# The assembler reads this file, so the compiler's dependencies miss it.
$(src_kernels_libkernels_la_OBJECTS): shaders/builtin.hsaco
