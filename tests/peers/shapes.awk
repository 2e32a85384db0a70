# Reduce a `kfdrt sim --trace` file to the fields in which AMD's runtime and
# kfdrt must agree: those that hold no address and do not depend on timing.
# docs/rocr-differences.md explains the fields in which they differ.

function dwords(wanted,    count, at, i, line) {
	count = split(wanted, at, " ")
	line = $7
	for (i = 1; i <= count; i++)
		line = line " " $(8 + at[i])
	print line
}

function fields(pattern,    i, line) {
	line = $2
	for (i = 3; i <= NF; i++)
		if ($i ~ "^(" pattern ")=")
			line = line " " $i
	print line
}

$2 == "runtime_enable" && /mode_mask=0x1/ { fields("mode_mask") }
$2 == "set_xnack_mode" { fields("xnack_enabled") }
$2 == "create_queue" && /queue_type=0x2/ {
	fields("queue_(type|percentage|priority)|eop_buffer_(address|size)|" \
	       "ctx_save_restore_size|ctl_stack_size|pad")
}
$2 == "create_queue" && !/queue_type=0x2/ {
	fields("queue_(type|percentage)|sdma_engine_id|pad")
}

$7 == "pm4:" { dwords("1 4 5 6 7 8 9 10 11 12 13") }
$7 == "pm4-acquire-mem:" { dwords("0 1 2 3 4 5 6") }
$7 == "hdp-flush:" { dwords("0 1 2 3 4 5") }
$7 == "copy:" { dwords("0 1 2") }
$7 == "sub-window:" { dwords("0 3 4 5 8 9 10 11 12") }
$7 == "atomic:" { dwords("0 3 4 5 6 7") }
