#!/bin/sh
# kfdrt sim itself: statuses, options, and the files that it writes.
set -u
work=$(mktemp -d) || exit 1
trap 'rm -rf "$work"' EXIT
suite=$TOP_BUILDDIR/tests/sim/kernel/test_kernel
failures=0

fail() {
	echo "FAIL: $*"
	failures=$((failures + 1))
}

# expect STATUS TEXT ARGUMENT...: TEXT is in what kfdrt sim prints.
expect() {
	status=$1 text=$2
	shift 2
	(echo; "$KFDRT_COMMAND" sim "$@") >"$work/out" 2>&1
	got=$?
	[ $got = "$status" ] || fail "sim $*: status $got, not $status"
	grep -q -e "$text" "$work/out" || fail "sim $*: no '$text'"
}

expect 0 mi300x-cpx --board list
expect 0 lost-interrupt --inject list
expect 2 usage --board mi300x
expect 2 "no board 'mi999'" --board mi999 -- true
expect 2 '1 to 4 GPUs' --gpus 5 -- true
expect 2 'no number' --hostile -1 -- true
expect 2 "no fault 'gremlin'" --inject gremlin -- true
expect 2 "no key 'engine'" --inject reset:engine=1 -- true
expect 2 'no valid gpu' --inject reset:gpu=1 -- true
expect 2 'no valid name' --inject ioctl:name=frobnicate -- true
expect 1 "$work/no/file" --stats "$work/no/file" -- true

# A shell cannot load a library that needs a sanitizer's static runtime.
if "$KFDRT_COMMAND" sim -- true 2>/dev/null; then
	expect 127 'No such file' -- "$work/absent"
	expect 7 '' -- sh -c 'exit 7'
	expect 7 '' --stats "$work/stats" -- sh -c 'exit 7'
	expect 143 '' --stats "$work/stats" -- sh -c 'kill $$'
	expect 0 'simd_count 1216' --board mi300x -- \
		cat /sys/class/kfd/kfd/topology/nodes/2/properties
fi

# Each test is a process, and the totals span them all.
export CK_RUN_CASE=mi300x-cpx
expect 0 'create_queue: ENOMEM: this GPU has no xGMI engines' \
	--board mi300x-cpx --gpus 64 --explain --trace "$work/trace" -- "$suite"
grep -q '^ioctl create_queue .* queue_type=0x3 .* = ENOMEM$' "$work/trace" ||
	fail "the trace lacks the refused ioctl"
export CK_RUN_CASE='trapped doorbells'
expect 0 '100%' --board mi300x --stats "$work/stats" -- "$suite"
grep -q '^  "doorbells": 4012,$' "$work/stats" || fail "the total is wrong"
grep -q '"gpu_id": .* "doorbells": 4012,' "$work/stats" ||
	fail "the GPU's count is wrong"

[ $failures = 0 ]
