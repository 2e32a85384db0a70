# KFDRT_SHADER_TOOLS
# Find a clang that compiles and links for gfx942. Sets GPU_CC and the
# conditional HAVE_GPU_CC.
AC_DEFUN([KFDRT_SHADER_TOOLS], [
AC_ARG_VAR([GPU_CC], [clang 17 or later, with lld, to compile the shaders])
AC_CHECK_PROGS([GPU_CC], [clang-19 clang-20 clang-21 clang-18 clang-17 clang])
AM_CONDITIONAL([HAVE_GPU_CC], [test -n "$GPU_CC"])
])
