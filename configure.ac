AC_PREREQ([2.69])
AC_INIT([kfdrt], [0.2.0])
AC_SUBST([RELEASE_DATE], [2026-12-25])
AC_CONFIG_SRCDIR([src/api/kfdrt.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_MACRO_DIRS([m4])
AM_INIT_AUTOMAKE([foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
AC_PROG_LN_S
LT_INIT
AM_CONDITIONAL([CROSS_COMPILING], [test "$cross_compiling" = yes])

PKG_CHECK_MODULES([DRM], [libdrm_amdgpu])
PKG_CHECK_MODULES([ELF], [libelf])
PKG_CHECK_EXISTS([zlib], [], [AC_MSG_ERROR([the command needs zlib])])
PKG_CHECK_MODULES([CHECK], [check], [have_check=yes], [have_check=no])
AM_CONDITIONAL([HAVE_CHECK], [test "$have_check" = yes])
PKG_INSTALLDIR

KFDRT_LIBDIR

AC_ARG_ENABLE([werror],
	[AS_HELP_STRING([--enable-werror], [turn compiler warnings into errors])])
WARN_CFLAGS="-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes"
AS_IF([test "$enable_werror" = yes], [WARN_CFLAGS="$WARN_CFLAGS -Werror"])
AC_SUBST([WARN_CFLAGS])

AC_ARG_ENABLE([debug],
	[AS_HELP_STRING([--enable-debug], [abort if locks are taken out of order])])
AS_IF([test "$enable_debug" = yes], [AC_DEFINE([KFDRT_DEBUG])])

KFDRT_SHADER_TOOLS
KFDRT_HIP_CC

AC_CONFIG_FILES([Makefile kfdrt.pc src/api/hip/kfdrt-hip.pc])
AC_OUTPUT
