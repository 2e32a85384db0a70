# KFDRT_HIP_CC
# Find out whether GPU_CC can build a HIP program, as some tests need. Sets
# HIP_FLAGS and the conditionals HAVE_HIP_CC and HAVE_HIP_COMPRESSION.
AC_DEFUN([KFDRT_HIP_CC], [
AC_REQUIRE([KFDRT_SHADER_TOOLS])
AC_SUBST([HIP_FLAGS], ["-x hip --offload-arch=gfx942 -nogpuinc -nogpulib"])

AC_MSG_CHECKING([whether clang builds HIP programs, for the tests])
kfdrt_hip_cc=no
echo '__attribute__((device)) int probe;' >conftest.hip
AS_IF([test -n "$GPU_CC" &&
       AC_RUN_LOG([$GPU_CC $HIP_FLAGS -c conftest.hip -o conftest.o])],
	[kfdrt_hip_cc="plain ones"
	 AS_IF([AC_RUN_LOG([$GPU_CC $HIP_FLAGS --offload-compress \
			    -c conftest.hip -o conftest.o])],
		[kfdrt_hip_cc=yes])])
rm -f conftest.hip conftest.o
AC_MSG_RESULT([$kfdrt_hip_cc])
AM_CONDITIONAL([HAVE_HIP_CC], [test "$kfdrt_hip_cc" != no])
AM_CONDITIONAL([HAVE_HIP_COMPRESSION], [test "$kfdrt_hip_cc" = yes])
])
