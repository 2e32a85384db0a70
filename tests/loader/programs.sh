#!/bin/sh
# kfdrt run and kfdrt doctor PROGRAM, on programs that were linked against
# another HIP library, and what ROCm 6's programs see.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
tests=$TOP_BUILDDIR/tests
rocm=$tests/loader/rocm
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

kfdrt() {
	"$KFDRT_COMMAND" "$@"
}

# A sanitizer's runtime needs more static TLS than `kfdrt run` leaves.
if readelf -d "$KFDRT_COMMAND" | grep -q 'NEEDED.*san\.so'; then
	export GLIBC_TUNABLES=glibc.rtld.optional_static_tls=1048576
fi

# prints TEXT COMMAND...
prints() {
	expected=$1
	shift
	found=$("$@")
	[ "$found" = "$expected" ] && return
	echo "FAIL: $*: expected '$expected', found '$found'" >&2
	exit 1
}

# exits STATUS COMMAND...
exits() {
	expected=$1 status=0
	shift
	"$@" >out || status=$?
	prints "$expected" echo $status
}

run() {
	kfdrt sim -- "$KFDRT_COMMAND" run -- "$@"
}

# link OUTPUT LIBRARY OPTION...: with DT_RPATH, which beats LD_LIBRARY_PATH.
link() {
	output=$1 library=$2
	shift 2
	${CC:-cc} "$here/version.c" "$library" -o "$output" -ldl "$@" \
		-Wl,--disable-new-dtags -Wl,-rpath,"$rocm"
}

# finds STATUS FILE LEVEL TEXT: the doctor has a finding that matches.
finds() {
	exits "$1" kfdrt doctor --json "$2"
	jq -e --arg level "$3" --arg text "$4" 'any(.findings[];
		.level == $level and (.text | test($text)))' out >/dev/null && return
	echo "FAIL: no $3 about '$4' in:" >&2
	cat out >&2
	exit 1
}

link seven "$rocm/libamdhip64.so.7"
link six "$rocm/libamdhip64.so.6"
link five "$rocm/libamdhip64.so.5"
link plain.so "$rocm/libamdhip64.so" -shared -fPIC

prints "1 1" ./seven "$rocm/libamdhip64.so.6"
prints 7 run ./seven
prints 6 run ./six
prints 1 run ./five
prints 7 run sh -c ./seven
prints 7 kfdrt run -- "$KFDRT_COMMAND" sim -- ./seven
prints "7 7 7 6 6 7" run ./seven libamdhip64.so "$rocm/libamdhip64.so" \
	"$rocm/libamdhip64.so.6" /nowhere/libamdhip64-1a2b.so.6.4 ./plain.so
prints on kfdrt run -- printenv KFDRT_EARLY_RETURN
prints off env KFDRT_EARLY_RETURN=off "$KFDRT_COMMAND" run printenv \
	KFDRT_EARLY_RETURN
exits 3 kfdrt run -- sh -c 'exit 3'
exits 127 kfdrt run -- ./absent
exits 2 kfdrt run

prints "$(cat "$here/rocm6.expected")" run "$tests/loader/releases" \
	libamdhip64.so.6
prints "release 7
after a failure: 101
after a success: 101
a query during a capture: 900" run "$tests/loader/releases" libamdhip64.so.7

finds 0 seven ok 'serves 1 of its 1 HIP'
finds 1 five error 'needs libamdhip64.so.5'

# The calls may be in a library, which is found through $ORIGIN.
mkdir lib
link lib/libtextures.so "$rocm/libamdhip64.so.7" -shared -fPIC \
	-Wl,-u,hipDestroyTextureObject,-soname,libtextures.so
# shellcheck disable=SC2016 # The loader expands it.
link indirect "$rocm/libamdhip64.so.7" -Wl,--no-as-needed lib/libtextures.so \
	-Wl,-rpath,'$ORIGIN/lib'
finds 0 indirect warning 'libtextures.so imports hipDestroyTextureObject.*textures'
rm lib/libtextures.so
finds 1 indirect error 'libtextures.so, which was not found'
link future.so "$rocm/libamdhip64.so.7" -shared -fPIC -Wl,-u,hipFromTheFuture
finds 1 future.so error 'hipFromTheFuture of hip_4.2, which kfdrt lacks'

finds 0 sh note 'import no HIP call'
finds 1 absent error 'No such file'
finds 1 "$work" error 'not a plain file'
finds 1 "$here/programs.sh" error script
finds 1 "$here/version.c" error 'neither a code object nor'
head -c 2000 seven >short
finds 1 short error damaged

if [ ! -f "$tests/hip/program.bundle" ]; then
	echo "SKIP: the checks of code objects need a HIP compiler"
	exit 77
fi
for file in plain program.bundle program.hsaco; do
	finds 0 "$tests/hip/$file" ok '1 code object for gfx942'
done
sed 's/gfx942/gfx90a/g' "$tests/hip/plain" >other-gpu
finds 1 other-gpu error '1 of 1 code objects cannot be loaded.*gfx90a'
