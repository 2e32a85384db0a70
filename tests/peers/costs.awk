# Read costs.allowed and two outputs of tests/peers/costs: ROCm's, then kfdrt's.
#
# Print a table whose cells are "kfdrt / ROCm", each the median of its rounds.
# Some counts depend on timing, so kfdrt is taken to be above only if its lowest
# round exceeds ROCm's highest. Such a cell is bold, and has to be allowed.

FNR == 1 { side = ++file == 2 ? "rocm" : "kfdrt" }

file == 1 {
	for (i = 3; ($1 == board || $1 == "both") && i <= NF; i++)
		if (split($i, pair, "=") == 2)
			allowed[$2, pair[1]] = pair[2]
	next
}

# A fence at agent scope in place of one at system scope is a gain. So fences
# are compared in all, and at system scope. The system's line comes first.
$2 ~ /^system_/ { at_system_scope = $3 }
sub(/^agent_/, "all_", $2) { $3 += at_system_scope }

!($1 in is_program) { is_program[$1]; programs[++program_count] = $1 }
!($2 in used) { counters[++counter_count] = $2 }

# Keep each cell's values in rising order.
{
	cell = side SUBSEP $1 SUBSEP $2
	for (i = ++rounds[cell]; i > 1 && values[cell, i - 1] > $3 + 0; i--)
		values[cell, i] = values[cell, i - 1]
	values[cell, i] = $3 + 0
	used[$2] += $3
}

function print_cell(program, counter,    ours, theirs, count, least, most, mark) {
	ours = "kfdrt" SUBSEP program SUBSEP counter
	theirs = "rocm" SUBSEP program SUBSEP counter
	count = rounds[ours]
	least = values[ours, 1]
	most = values[theirs, count]
	mark = least > most ? "**" : ""
	printf " %s%d / %d%s |", mark, values[ours, int((count + 1) / 2)],
	       values[theirs, int((count + 1) / 2)], mark
	if (least > most && least > allowed[program, counter] + 0)
		complaints = complaints sprintf("%s %s %s: kfdrt has at least " \
			"%d, and ROCm at most %d\n", board, program, counter,
			least, most)
}

END {
	printf "| %s: kfdrt / ROCm |", board
	for (c = 1; c <= counter_count; c++)
		if (used[counters[c]]) {
			printf " %s |", counters[c]
			rule = rule "-|"
		}
	print "\n|-|" rule
	for (p = 1; p <= program_count; p++) {
		printf "| %s |", programs[p]
		for (c = 1; c <= counter_count; c++)
			if (used[counters[c]])
				print_cell(programs[p], counters[c])
		print ""
	}
	printf "\n%s", complaints
	exit complaints != "" || !used["aql_packets"]
}
