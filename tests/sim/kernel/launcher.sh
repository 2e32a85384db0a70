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

	# shows FILE LINE OPTION...: that file of the topology has the line.
	shows() {
		file=/sys/class/kfd/kfd/topology/nodes/$1 line=$2
		shift 2
		expect 0 "^$line\$" "$@" -- cat "$file"
	}
	# These are the figures of real machines.
	shows 7/properties 'domain 3' --gpus 4
	shows 7/properties 'location_id 512' --gpus 4
	shows 1/properties 'caches_count 470'
	shows 1/caches/468/properties 'size 24576'
	shows 1/mem_banks/0/properties 'size_in_bytes 101015613440'
	shows 1/mem_banks/0/properties 'size_in_bytes 137438953472' --inject ttm-limit
	shows 2/caches/624/properties 'size 4096' --board mi300x
	shows 2/mem_banks/0/properties 'size_in_bytes 206141652992' --board mi300x
	shows 2/properties 'caches_count 80' --board mi300x-cpx
	set -- --board mi308x-cpx --gpus 5
	shows 2/caches/45/properties 'size 65536' "$@"
	shows 4/mem_banks/0/properties 'size_in_bytes 51539607552' "$@"
	shows 5/mem_banks/0/properties 'size_in_bytes 51522830336' "$@"
	shows 6/properties 'drm_render_minor 136' "$@"

	# These follow from Linux's source.
	mask=recommended_sdma_engine_id_mask
	shows 4/io_links/1/properties "$mask 4092" --gpus 4
	shows 2/io_links/1/properties "$mask 128" --board mi308x --gpus 8 \
		--inject kfd-version:minor=23
	shows 3/properties "unique_id $((0x51d0c0de00000001))" "$@"
	shows 3/properties "unique_id $((0x51d0c0de00020001))" "$@" --inject partition-ids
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
