# Sourced before each example's script.

fixture=$HERE/dumps/version-1.dump

# on 'MACHINE OPTIONS' SUBCOMMAND...
on() {
	machine=$1
	shift
	kfdrt sim $machine -- kfdrt "$@"
}

# selftest 'MACHINE OPTIONS' OPTION...
selftest() {
	machine=$1
	shift
	on "$machine" selftest --timeout 60 "$@"
}

# lose_interrupts COUNT: prints a machine's options.
lose_interrupts() {
	seq -f '--inject lost-interrupt:nth=%g' "$1"
}

# Standard input must decode as the fixture does.
same_as_fixture() {
	kfdrt decode --json - >got && kfdrt decode --json "$fixture" | cmp - got
}

# decode_edited SED_SCRIPT OPTION...
decode_edited() {
	sed "$1" "$fixture" >d
	shift
	kfdrt decode "$@" d
}

# doctor_after SCRIPT: examines a healthy machine that SCRIPT has changed.
doctor_after() {
	. "$HERE/machine.sh"
	eval "$1"
	kfdrt doctor --root root --json
}

# health_after SCRIPT: examines a healthy MI300X that SCRIPT has changed.
health_after() {
	. "$HERE/machine.sh"
	. "$HERE/health.sh"
	eval "$1"
	kfdrt doctor --root root --json
}

# xnack_of 'MACHINE OPTIONS' [VARIABLE=VALUE]...: prints the mode, on or off,
# if info and doctor agree on it.
xnack_of() {
	machine=$1
	shift
	env "$@" kfdrt sim $machine -- \
		sh -c 'kfdrt info --json; kfdrt doctor --json' | jq -rs '
		(.[0].gpus[0].features | if index("xnack") then "on" else "off" end)
		as $info | [.[1].findings[] | select(.check == "xnack")][0].text |
		if test("^XNACK (is|stays) " + $info) then $info else "differ" end'
}

# survives 'MACHINE OPTIONS': rungs on each kind of queue pass all the same.
survives() {
	selftest "$1" --only sdma-0,barrier-value,memory-registered >out
	cat out
	grep -q '^3 passed' out
}

# The next kfdrt_open() never returns, as its profile is a pipe that stays
# empty. Later ones find a file. Kill $! afterwards.
hang_one_open() {
	export KFDRT_PROFILE=profile
	echo 'kfdrt-profile 1' >good
	mkfifo profile
	(exec 3>profile && mv good profile && exec sleep 100) &
}
