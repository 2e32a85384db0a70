# KFDRT_SHADER_TOOLS
# Find a clang that compiles and links for gfx942. Sets GPU_CC, GPU_CFLAGS and
# the conditional HAVE_GPU_CC. A release tarball builds without one, as it
# carries the compiled shaders; GPU_CC=no asks for that.
AC_DEFUN([KFDRT_SHADER_TOOLS], [
AC_ARG_VAR([GPU_CC], [clang 17 or later, with lld, to compile the shaders])
GPU_CFLAGS="--target=amdgcn-amd-amdhsa -mcpu=gfx942 -mcode-object-version=5"
GPU_CFLAGS="$GPU_CFLAGS -nogpulib -nostdlib -ffreestanding -O2"
AC_SUBST([GPU_CFLAGS])

AC_MSG_CHECKING([for a clang that compiles and links for gfx942])
kfdrt_asked=$GPU_CC
echo '__attribute__((amdgpu_kernel)) void probe(void) {}' >conftest.c
for GPU_CC in "${kfdrt_asked:-clang-19}" \
	clang-20 clang-21 clang-22 clang-18 clang-17 clang; do
	AS_IF([test "$GPU_CC" != no &&
	       AC_RUN_LOG([$GPU_CC $GPU_CFLAGS conftest.c -o conftest.hsaco])],
		[break])
	GPU_CC=
	test -z "$kfdrt_asked" || break
done
rm -f conftest.c conftest.hsaco
AC_MSG_RESULT([${GPU_CC:-none}])

AS_IF([test -n "$GPU_CC"], [],
	[test "${kfdrt_asked:-no}" != no],
	[AC_MSG_ERROR([$kfdrt_asked cannot compile and link for gfx942; it takes
clang 17 or later and the lld of the same version (see config.log)])],
	[test ! -f "$srcdir/shaders/prebuilt.hsaco"],
	[AC_MSG_ERROR([the shaders need clang 17 or later and its lld (Debian:
clang-19 lld-19); a release tarball needs neither])])
AM_CONDITIONAL([HAVE_GPU_CC], [test -n "$GPU_CC"])
])
