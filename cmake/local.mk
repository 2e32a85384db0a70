# What CMake's find_package(kfdrt) reads.
cmakedir = $(libdir)/cmake/kfdrt
cmake_DATA = cmake/kfdrt-config.cmake cmake/kfdrt-config-version.cmake
EXTRA_DIST += $(cmake_DATA:=.in)
CLEANFILES += $(cmake_DATA)

$(cmake_DATA): %: %.in config.status
	$(AM_V_GEN)$(MKDIR_P) $(@D) && sed -e 's|@libdir[@]|$(libdir)|' \
		-e 's|@includedir[@]|$(includedir)|' \
		-e 's|@PACKAGE_VERSION[@]|$(PACKAGE_VERSION)|' $< >$@
