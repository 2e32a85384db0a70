# shellcheck shell=sh
# Sourced by the tests of `kfdrt vm`, which then run in an empty folder, $work.

work=$(cd "$(mktemp -d)" && pwd -P)
trap 'cd /; rm -rf "$work"' EXIT
trap 'exit 1' INT TERM
cd "$work" || exit
mkdir tmp
export LC_ALL=C TMPDIR="$work/tmp"

fail() {
	echo "FAIL: $*" >&2
	exit 1
}

# equal WHAT EXPECTED FOUND
equal() {
	[ "$2" = "$3" ] || fail "$1: expected \"$2\", found \"$3\""
	echo "ok: $1"
}

# expect STATUS PATTERN ARGUMENT...: `kfdrt vm` must end so, and print that, or
# nothing if the pattern is empty. What it printed stays in the file `out`.
expect() {
	wanted=$1 pattern=$2
	shift 2
	"$KFDRT_COMMAND" vm "$@" >out 2>&1 </dev/null && status=0 || status=$?
	if [ "$status" != "$wanted" ] || ! printed "$pattern"; then
		cat out >&2
		fail "vm $*: status $status; expected $wanted and \"$pattern\""
	fi
	echo "ok: status $wanted${pattern:+ and $pattern}"
}

printed() {
	if [ -n "$1" ]; then grep -qse "$1" out; else [ ! -s out ]; fi
}

# eventually WHAT COMMAND...: it must succeed within five minutes.
eventually() {
	what=$1 tries=3000
	shift
	until "$@"; do
		[ $((tries -= 1)) -gt 0 ] || fail "$what"
		sleep 0.1
	done
	echo "ok: $what"
}

children() {
	grep -ls "^PPid:.$1\$" /proc/[0-9]*/status | cut -d / -f 3
}

# ended PID...: in a container, nobody may collect an orphan that has ended.
ended() {
	for pid; do
		! grep -qs '^State:.[^Z]' "/proc/$pid/status" || return 1
	done
}
