#!/bin/sh
# Properties of the built-in shaders' machine code, as LLVM disassembles it.
set -eu

for objdump in llvm-objdump-19 llvm-objdump-20 llvm-objdump-18 llvm-objdump ""; do
	command -v "$objdump" >/dev/null && break
done
if [ -z "$objdump" ]; then
	echo "skipped: llvm-objdump is not installed"
	exit 77
fi

"$objdump" -d --mcpu=gfx942 "$TOP_BUILDDIR/shaders/builtin.hsaco" | awk '
function expect(kernel, holds, what) {
	print (holds ? "ok     " : "FAILED ") kernel ": " what
	if (!holds)
		failed = 1
}
function most(array, value) {
	if (value > array[k])
		array[k] = value
}

/^[0-9a-f]+ <kfdrt_/ { k = substr($2, 8, length($2) - 9); wide = bytes = 0; next }
{ count[k]++ }

$1 == "global_load_dwordx4" { most(wide_in_flight, ++wide) }
$1 == "global_load_ubyte" { most(bytes_in_flight, ++bytes) }
$1 == "s_waitcnt" && /vmcnt/ { wide = bytes = writing_back = 0 }
$1 == "global_store_dwordx4" { wide_stores[k]++ }
$1 ~ /^s_load_/ && $3 !~ /^s\[0:1\]/ { table_loads[k]++ }
$1 ~ /^(scratch_|flat_|buffer_(load|store)|s_swappc|s_barrier)/ { slow[k]++ }

# gfx942 cannot divide: a division always starts from a float reciprocal.
$1 ~ /^v_rcp/ { divisions[k]++ }

# In an atomic, sc1 alone is system scope, and sc0 asks for the old value.
$1 ~ /^global_/ && !($1 ~ /_atomic_/ ? / sc1/ : /sc0 sc1/) { cached[k]++ }
$1 == "buffer_wbl2" { write_backs[k]++; writing_back = 1 }
$1 ~ /^global_store/ && writing_back { early[k]++ }
$1 == "buffer_inv" && /sc0 sc1/ { acquires[k]++ }
$1 == "s_sleep" { sleeps[k]++ }

END {
	n = split("bytes copy batch mixed boxes blocks fill write wait resident", all)
	for (i = 1; i <= n; i++) {
		k = all[i]
		expect(k, count[k] && !slow[k], "no scratch, flat access, call or barrier")
		expect(k, !divisions[k], "no division")
		if (k ~ /copy|batch|mixed|boxes|blocks|resident/)
			expect(k, wide_in_flight[k] >= 4, "four 16-byte loads before a wait")
		if (k ~ /copy|batch|mixed|boxes|blocks|fill|resident/)
			expect(k, wide_stores[k] >= 4, "16-byte stores")
		if (k ~ /batch|mixed|boxes|blocks/) {
			expect(k, bytes_in_flight[k] >= 4, "four 1-byte loads before a wait")
			expect(k, table_loads[k] > 0, "scalar loads of shared records")
		}
		if (k ~ /write|wait/)
			expect(k, !cached[k], "every access at system scope")
	}
	expect("write", write_backs["write"] && !early["write"], "stores once the write-back is done")
	expect("resident", write_backs["resident"] && !early["resident"], "completes once the write-back is done")
	expect("resident", acquires["resident"] && !table_loads["resident"], "acquires at system scope, and has no use for the scalar cache")
	expect("wait", sleeps["wait"] > 0, "sleeps between polls")
	exit failed
}'
