#!/bin/sh
# The check of includes passes a sound tree, and finds each kind of fault.
set -eu

check=$(cd "$(dirname "$0")" && pwd)/includes
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# put FILE [INCLUDED]...
put() {
	file=$work/src/$1
	shift
	mkdir -p "${file%/*}"
	: >>"$file"
	for included; do
		echo "#include $included" >>"$file"
	done
}

sound_tree() {
	rm -rf "$work/src"
	put base/a.h '<stdio.h>' '"api/kfdrt.h"'
	put base/b.h '"a.h"'
	put api/kfdrt.h
	put api/top.h '"api/stream/stream.h"'
	put api/stream/stream.h '"base/b.h"'
	put api/stream/private.h
	put api/stream/stream.c '"api/stream/private.h"'
	put api/hip/include/kfdrt/hip.h
	put api/hip/core/core.h '<kfdrt.h>' '<kfdrt/hip.h>'
	put api/hip/memory/memory.h '"hip/core/core.h"'
}

# finds WORDS FILE INCLUDED: that one more include fails, with those words.
finds() {
	sound_tree
	put "$2" "$3"
	if "$check" "$work" 2>"$work/said" || ! grep -q "$1" "$work/said"; then
		echo "missed: $2 includes $3"
		exit 1
	fi
}

sound_tree
"$check" "$work"
finds 'the files' base/a.h '"base/b.h"'
finds 'the folders' base/a.c '"api/stream/stream.h"'
finds 'the folders' api/stream/stream.c '"api/top.h"'
finds 'the folders' api/hip/core/core.c '"hip/memory/memory.h"'
finds 'the folders' api/hip/core/core.c '"../memory/memory.h"'
finds 'the files' api/hip/include/kfdrt/hip.h '"hip/core/core.h"'
finds 'is private' api/top.c '"api/stream/private.h"'
finds 'is private' api/top.c '"stream/private.h"'
