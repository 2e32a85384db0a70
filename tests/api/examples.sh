#!/bin/sh
# The examples check their own results, and the README shows the first one.
set -eu

run() {
	if "$KFDRT_COMMAND" info >/dev/null 2>&1; then
		"$TOP_BUILDDIR/examples/$2"
	else
		"$KFDRT_COMMAND" sim --board "$1" --gpus 4 --hostile 1 -- \
			"$TOP_BUILDDIR/examples/$2"
	fi
}

for board in mi300a mi300x; do
	[ "$(run $board first)" = "there and back" ]
	run $board kv_offload
	run $board halo
	run $board halo_ipc
	run $board graph
	if [ -e "$TOP_BUILDDIR/examples/kernel_copy" ]; then
		run $board kernel_copy
	else
		echo "skipped kernel_copy: it needs a clang that compiles HIP"
	fi
done

[ "$(wc -l <"$TOP_SRCDIR/examples/first.c")" -le 20 ]
# shellcheck disable=SC2016 # The backquotes are Markdown's.
sed -n '/^```c$/,/^```$/p' "$TOP_SRCDIR/README.md" | sed '1d;$d' |
	diff - "$TOP_SRCDIR/examples/first.c"
