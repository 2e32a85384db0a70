# Make a table of two outputs of tests/peers/costs: ROCm's, then kfdrt's. A cell
# is "kfdrt / ROCm", each the median of its rounds, and is bold if ours is above.

FNR == 1 { side = side == "" ? "rocm" : "kfdrt" }

!($1 in is_program) { is_program[$1]; programs[++program_count] = $1 }
!($2 in is_counter) { is_counter[$2]; counters[++counter_count] = $2 }

# Keep each cell's values in rising order.
{
	cell = side SUBSEP $1 SUBSEP $2
	for (i = ++rounds[cell]; i > 1 && values[cell, i - 1] > $3 + 0; i--)
		values[cell, i] = values[cell, i - 1]
	values[cell, i] = $3 + 0
	used[$2] += $3
}

function median(side, program, counter,    cell) {
	cell = side SUBSEP program SUBSEP counter
	return values[cell, int((rounds[cell] + 1) / 2)]
}

function print_row(program,    c, ours, theirs, mark) {
	printf "| %s |", program
	for (c = 1; c <= counter_count; c++) {
		if (!used[counters[c]])
			continue
		ours = median("kfdrt", program, counters[c])
		theirs = median("rocm", program, counters[c])
		mark = ours > theirs ? "**" : ""
		printf " %s%d / %d%s |", mark, ours, theirs, mark
	}
	print ""
}

END {
	printf "| %s: kfdrt / ROCm |", board
	for (c = 1; c <= counter_count; c++)
		if (used[counters[c]]) {
			printf " %s |", counters[c]
			rule = rule "-|"
		}
	print "\n|-|" rule
	for (p = 1; p <= program_count; p++)
		print_row(programs[p])
	print ""
}
