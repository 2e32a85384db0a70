#!/bin/busybox sh
# shellcheck shell=dash
# The guest's first process. It loads the modules, mounts the host's files, and
# makes way for the agent. The launcher has put this run's facts in $job.

job=/run/kfdrt-vm
share=trans=virtio,version=9p2000.L,msize=512000,cache=loose

# stty waits until the terminal has sent everything. CONSOLE_END follows, at
# which the launcher stops the machine.
fail() {
	echo "$*"
	stty onlcr
	echo "<0>kfdrt-vm: end" >/dev/kmsg
	sleep 1000000
}

must() {
	"$@" || fail "This failed in the guest: $*"
}

# Set $text to all of one of the job's files.
# shellcheck disable=SC3045 # BusyBox has -d.
read_job() {
	IFS='' read -rd '' text <"$job/$1"
}

load_modules() {
	local module options word
	read -r words </proc/cmdline
	for word in $words; do
		case $word in
		amdgpu.*) options="$options ${word#amdgpu.}" ;;
		esac
	done
	for module in /modules/*.ko; do
		case $module in
		*-amdgpu.ko) insmod "$module" "$options" ;;
		*) [ ! -e "$module" ] || must insmod "$module" ;;
		esac
	done
}

# Real firmware gives each package a PCI bus of its own, near its memory.
place_packages() {
	local address node
	while read -r address node; do
		echo "$node" >"/sys/bus/pci/devices/$address/numa_node"
	done <$job/nodes
}

# amdgpu refuses this method as an option while it loads, but takes it later.
choose_reset() {
	local parameter=/sys/module/amdgpu/parameters/reset_method method
	read -r method <$parameter
	[ "$method" != -1 ] || [ ! -e $job/reset_method ] ||
		cat $job/reset_method >$parameter
}

check_gpus() {
	local file id found=0
	for file in /sys/class/kfd/kfd/topology/nodes/*/gpu_id; do
		[ -e "$file" ] && read -r id <"$file" && [ "$id" != 0 ] &&
			found=$((found + 1))
	done
	read_job gpus
	[ $found -lt "$text" ] || return 0
	fail "amdgpu brought up $found of $text GPUs. --verbose shows all that it said."
}

# shadow FOLDER [SOURCE]: the host's files, under writes that stay in memory.
shadow() {
	local source="${2-/host$1}" layer="/layers/$((layers += 1))"
	[ -d "$source" ] && [ ! -L "$source" ] || return 0
	mkdir -m 1777 "$layer" "$layer/lower" "$layer/upper" "$layer/work"
	must mount -o bind "$source" "$layer/lower"
	must mount -t overlay overlay "/host$1" \
		-o "lowerdir=$layer/lower,upperdir=$layer/upper,workdir=$layer/work"
}

mount_host() {
	must mount -t 9p -o ro,$share host /host
	must mount -t tmpfs -o size=90% layers /layers
	shadow /tmp
	shadow /var/tmp
	shadow /run
	read_job temporary
	case $text/ in
	// | /tmp/* | /var/tmp/* | /run/* | /dev/*) ;;
	*) shadow "$text" ;;
	esac
	[ ! -d /host/dev/shm ] || mount -o bind /host/dev/shm /shm
	mkdir /dev/shm /dev/pts
	ln -s /proc/self/fd /dev/fd
	ln -s fd/0 /dev/stdin
	ln -s fd/1 /dev/stdout
	ln -s fd/2 /dev/stderr
	must mount -t devtmpfs dev /host/dev
	shadow /dev/shm /shm
	must mount -t devpts -o ptmxmode=666 devpts /host/dev/pts
	must mount -t proc proc /host/proc
	must mount -t sysfs sysfs /host/sys
	mount -t debugfs debugfs /host/sys/kernel/debug
	mount -t tracefs tracefs /host/sys/kernel/tracing
	mount -t cgroup2 cgroup2 /host/sys/fs/cgroup
	must cp -a $job /host/run
	read_job folder
	[ "$text" = / ] || must mount -t 9p -o $share folder "/host$text"
}

/bin/busybox --install -s /bin
mkdir -p /proc /sys /host /layers /shm
mount -t devtmpfs dev /dev
must mount -t proc proc /proc
must mount -t sysfs sysfs /sys
place_packages
load_modules
check_gpus
choose_reset
chmod 666 /dev/kfd /dev/dri/renderD*
mount_host
ip link set lo up
read_job agent
exec switch_root /host "$text" --guest-agent
