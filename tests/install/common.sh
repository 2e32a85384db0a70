# shellcheck shell=sh
# Sourced by this folder's scripts. $work is a folder outside the source tree.

here=$(cd "$(dirname "$0")" && pwd)
source=${here%/tests/*}
work=$(mktemp -d)
trap 'chmod -R u+w "$work"; rm -rf "$work"' EXIT
trap 'exit 1' INT TERM
export LC_ALL=C

fail() {
	echo "FAIL: $*" >&2
	exit 1
}

skip() {
	echo "SKIP: $*"
	exit 77
}

# same WHAT EXPECTED FOUND: two lists must hold the same lines.
same() {
	[ -n "$2" ] || fail "$1: nothing was expected"
	printf '%s\n' "$2" | sort -u >"$work/expected"
	printf '%s\n' "$3" | sort -u >"$work/found"
	diff -U 0 "$work/expected" "$work/found" >&2 || fail "$1"
	echo "ok: $1"
}

# declared HEADER PATTERN: the functions that it declares, whose names match.
declared() {
	${CC:-cc} -E -P "$1" | tr ';\n' '\n ' | grep -v typedef |
		sed -nE "s/^[^(]*[ *]($2)\\(.*/\\1/p"
}

public_functions() {
	declared "$source/src/api/kfdrt.h" 'kfdrt_[a-z0-9_]+'
}

# subcommands COMMAND
subcommands() {
	"$1" --help | sed -n 's/^  \([a-z][a-z-]*\) .*/\1/p'
}

# build_and_install SOURCE CONFIGURE_ARGUMENT...: DESTDIR is honoured.
build_and_install() (
	mkdir "$work/build" && cd "$work/build" || exit
	configure=$1/configure
	shift
	unset MAKEFLAGS MAKELEVEL
	{
		"$configure" "$@" && make -j"$(nproc)" && make install
	} >"$work/log" 2>&1 || {
		tail -n 40 "$work/log" >&2
		fail "cannot build and install"
	}
)

# on_a_gpu COMMAND...: run it on a GPU if the kfdrt in $prefix finds one, and
# otherwise on the simulator.
on_a_gpu() {
	"${prefix:?}/bin/kfdrt" info >/dev/null 2>&1 ||
		set -- "$prefix/bin/kfdrt" sim -- "$@"
	timeout 300 "$@"
}

# follow PAGE [WRAPPER]: run the `sh` blocks of a Markdown page in one shell. What
# they print is left in $work/transcript.
follow() {
	awk '/^```/ { on = $0 == "```sh"; next } on' "$1" >"$work/commands"
	[ -s "$work/commands" ] || fail "$1 has no commands"
	${2:-} sh -ex "$work/commands" </dev/null >"$work/transcript" 2>&1 || {
		tail -n 40 "$work/transcript" >&2
		fail "the commands of ${1##*/}"
	}
	echo "ok: the commands of ${1##*/} work as typed"
}
