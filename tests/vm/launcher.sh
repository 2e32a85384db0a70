#!/bin/sh
# What `kfdrt vm` promises of a command, in as few boots as will show it:
#
#     KFDRT_COMMAND=$PWD/kfdrt launcher.sh [CASE]...
#
# shellcheck disable=SC2016 # The guest's shell expands these.
set -eu
. "$(dirname "$0")/../tools/vm_prelude.sh"

# One boot, as a user who is not root, in a folder whose name needs care.
case_command() {
	folder="$work/a folder, \$(with) \"odd\" na'mes" outside=$work/outside
	mkdir -m 777 "$folder" "$outside"
	echo host >"$outside/file"
	head -c 3000000 /dev/urandom >input
	odd=$(printf 'a  b\n"$(c)" \\ * \377\t.')
	long=$(printf %0100000d 7)
	cat >guest.sh <<-'END'
		exec 3>facts
		fact() { echo "$1 $2" >&3; }
		printf '%s\0' "$@" >arguments
		cp /proc/$$/environ environment
		tee copy
		cat copy >/dev/stderr
		fact user "$(id -u) $(umask)"
		fact session "$(cut -d ' ' -f 6 /proc/$$/stat | grep -cx $$)"
		fact clock "$(date +%s)"
		fact network "$(ls /sys/class/net) $(cat /sys/class/net/lo/flags)"
		fact gpu "$(test -c /dev/kfd && ls /sys/kernel/debug/kfd/hqds)"
		fact reset "$(cat /sys/module/amdgpu/parameters/reset_method)"
		fact seen "$(cat "$OUTSIDE/file")"
		for place in "$OUTSIDE/file" /var/tmp/$MARK /run/$MARK /dev/shm/$MARK; do
			echo guest >"$place" && fact shadowed "$(cat "$place")"
		done
		dd if=copy of=/dev/vda bs=1M count=2 oflag=direct status=none
		cmp -n 2097152 copy /dev/vda && fact scratch whole
		# Even if the guest's own mount allows writes, QEMU does not.
		mkdir /run/host
		mount -o remount,rw / && mount --bind / /run/host
		fact root "$(touch "/run/host$OUTSIDE/new" 2>&1 | sed 's/.*: //')"
		sleep 1000 &
		exit 42
	END
	as_user=
	if [ "$(id -u)" = 0 ]; then
		as_user="setpriv --reuid 65534 --regid 65534 --clear-groups"
		"$KFDRT_COMMAND" vm --fetch
		mkdir -p cache bin/tools/vm
		cp -R "${XDG_CACHE_HOME:-$HOME/.cache}/kfdrt" cache
		cp "$KFDRT_COMMAND" bin
		cp "${KFDRT_COMMAND%/*}/tools/vm/kfdrt-vm" bin/tools/vm
		chmod -R a+rX "$work"
		chmod 777 tmp
		KFDRT_COMMAND=$work/bin/kfdrt XDG_CACHE_HOME=$work/cache
	fi
	set -- PATH="$PATH" TMPDIR="$TMPDIR" OUTSIDE="$outside" MARK="${work##*/}" \
		XDG_CACHE_HOME="${XDG_CACHE_HOME:-$HOME/.cache}" LC_ALL=C \
		"an odd-name=$odd" EMPTY=
	before=$(date +%s)
	# shellcheck disable=SC2086 # A list of words.
	(cd "$folder" && umask 027 && $as_user env -i "$@" "$KFDRT_COMMAND" vm -- \
		sh "$work/guest.sh" '' "$odd" --help "$long") \
		<input >stdout 2>stderr && status=0 || status=$?
	[ "$status" = 42 ] || fail "status $status: $(tail -c 4000 stderr)"

	cmp input stdout || fail "stdin did not come back whole on stdout"
	cmp input stderr || fail "stderr is not whole"
	cmp input "$folder/copy" || fail "a file in the current folder is not whole"
	printf '%s\0' '' "$odd" --help "$long" | cmp - "$folder/arguments" ||
		fail "the arguments changed"
	printf '%s\0' "$@" | cmp - "$folder/environment" ||
		fail "the environment changed"
	fact() { sed -n "s/^$1 //p" "$folder/facts" | paste -sd ' '; }
	equal "the command is root, with our umask" '0 0027' "$(fact user)"
	equal "it leads a session" 1 "$(fact session)"
	equal "its clock is ours" 1 \
		$(($(fact clock) >= before && $(fact clock) <= $(date +%s)))
	equal "only loopback is there, and up" 'lo 0x9' "$(fact network)"
	equal "KFD and debugfs are there" /sys/kernel/debug/kfd/hqds "$(fact gpu)"
	equal "Linux 7.2 resets the PCI function" 6 "$(fact reset)"
	equal "it sees our temporary files" host "$(fact seen)"
	equal "it may write over them" 'guest guest guest guest' "$(fact shadowed)"
	equal "the scratch disk serves O_DIRECT" whole "$(fact scratch)"
	equal "QEMU refuses other writes" 'Read-only file system' "$(fact root)"
	equal "none of them reached us" 'file host' \
		"$(ls "$outside") $(cat "$outside/file")"
	for place in /var/tmp /run /dev/shm; do
		[ ! -e "$place/${work##*/}" ] || fail "a write to $place reached us"
	done
}

case_missing() {
	expect 127 'no-such-command: No such file' --kernel 6.12 -- no-such-command
}

# SIGUSR1 reaches the command. Its reader has gone, so it then dies of SIGPIPE.
case_signals() {
	mkfifo pipe
	"$KFDRT_COMMAND" vm --board mi300x -- sh -c \
		'trap "echo got >&2; exec yes" USR1; echo up; sleep 600 & wait' \
		</dev/null >pipe 2>out &
	read -r line <pipe
	equal "output arrives while the command runs" up "$line"
	kill -USR1 $!
	wait $! && status=0 || status=$?
	equal "a signal reaches the command" got "$(tail -n 1 out)"
	equal "the launcher dies as the command did" $((128 + 13)) "$status"
}

# No stock kernel warns on demand, so the guest logs a warning's first line.
case_warning() {
	expect 125 'WARNING: CPU: 0 PID: 1 at a_test' --console log -- \
		sh -c 'echo "<4>WARNING: CPU: 0 PID: 1 at a_test" >/dev/kmsg'
	grep -q 'added device' log || fail "--console lacks amdgpu's lines"
}

case_panic() {
	expect 125 'Kernel panic' -- sh -c 'echo c >/proc/sysrq-trigger'
}

case_no_gpu() {
	expect 125 'amdgpu brought up 0 of 1 GPUs' \
		--module-options ip_block_mask=0xff -- true
	printed 'firmware' || fail "the reason is not shown: $(cat out)"
}

# Twice the time of a whole run leaves the boot enough.
case_timeout() {
	before=$(date +%s)
	expect 125 'kernel reported a fault' -- \
		sh -c 'dmesg -n 1; echo 512 >/proc/sys/kernel/tainted'
	expect 124 'the command did not end' \
		--timeout $((2 * ($(date +%s) - before) + 5)) -- \
		sh -c 'echo saved >file; echo "<3>last words" >/dev/kmsg; sleep 9999'
	printed 'last words' || fail "the console's tail is not shown: $(cat out)"
	equal "what the command wrote is kept" saved "$(cat file)"
}

case_killed() {
	"$KFDRT_COMMAND" vm -- sh -c 'echo up; sleep 600' </dev/null >out 2>&1 &
	eventually "the command starts" printed '^up$'
	family=$(children $!)
	equal "a machine is two processes" 2 "$(echo "$family" | wc -l)"
	kill -KILL $!
	# shellcheck disable=SC2086 # A list of words.
	eventually "they end with the launcher" ended $family
}

[ $# != 0 ] || set -- command missing signals warning panic no_gpu timeout killed
for name; do
	echo "--- $name"
	("case_$name")
	equal "nothing is left in TMPDIR" '' "$(ls -A "$TMPDIR")"
done
