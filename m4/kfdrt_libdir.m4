# KFDRT_LIBDIR
# Refuse a library folder that a linker's flags cannot name. Set PC_RPATH to the
# flag by which a program that was linked with pkg-config finds libkfdrt when it
# starts. The system's own folders need none. /usr/local/lib does, because the
# dynamic loader sees a new library there only after ldconfig has run.
AC_DEFUN([KFDRT_LIBDIR], [
kfdrt_libdir=$(
	test "$prefix" != NONE || prefix=$ac_default_prefix
	test "$exec_prefix" != NONE || exec_prefix=$prefix
	eval "exec_prefix=\"$exec_prefix\"; echo \"$libdir\"")
AS_CASE([$kfdrt_libdir],
	[*[[[:space:]:,]]*],
		[AC_MSG_ERROR([cannot install in '$kfdrt_libdir': choose a prefix with no space, colon or comma])],
	[/usr/lib|/usr/lib64|/usr/lib/*-linux-gnu], [PC_RPATH=],
	[PC_RPATH='-Wl,-rpath,${libdir} '])
AC_SUBST([PC_RPATH])
])
