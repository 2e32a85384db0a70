#!/bin/sh
# The libraries export what their headers declare and no more, under versions.
set -eu
. "$(dirname "$0")/common.sh"

native=$TOP_BUILDDIR/src/.libs/libkfdrt
hip=$TOP_BUILDDIR/src/api/hip/.libs/libamdhip64.so

# exported LIBRARY: NAME@@VERSION, or NAME alone for one without a version.
exported() {
	nm -D --defined-only "$1" | awk '$2 != "A" { print $3 }'
}

# mapped MAP: likewise.
mapped() {
	awk '/^[A-Za-z][^ ]* [{]/ { version = $1 }
	     /^\t[A-Za-z_0-9]+;/ { sub(/;/, ""); print $1 "@@" version }' "$1"
}

same "libkfdrt's map lists the functions of kfdrt.h" "$(public_functions)" \
	"$(mapped "$source/src/libkfdrt.map" | sed 's/@.*//')"
same "libkfdrt exports what its map lists" \
	"$(mapped "$source/src/libkfdrt.map")" "$(exported "$native.so")"
same "the HIP library exports what its map lists" \
	"$(mapped "$source/src/api/hip/libamdhip64.map")" "$(exported "$hip")"

exported "$hip" | sed 's/@.*//' >"$work/hip"
functions=$(declared "$source/src/api/hip/include/kfdrt/hip.h" \
	'(kfdrt_)?hip[A-Za-z0-9_]+')
same "the HIP library exports the functions of hip.h" "$functions" \
	"$(printf '%s\n' "$functions" | grep -Fxf "$work/hip")"

# An archive hides nothing, so its inner names must keep out of a program's way.
if [ -f "$native.a" ]; then
	same "every global name in libkfdrt.a has the prefix" kfdrt_ \
		"$(nm -g --defined-only "$native.a" | awk 'NF == 3 && $3 !~ /^__/ {
			print $3 ~ /^kfdrt_/ ? "kfdrt_" : $3 }')"
fi
