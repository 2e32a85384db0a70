#!/bin/sh
# `kfdrt vm`, as far as it goes without a boot: its options, its cache, kernels
# given by path, and a QEMU that fails or hangs. Scripts stand in for QEMU and
# apt, and nothing reaches the network. tests/vm/launcher.sh boots.
set -eu
. "$(dirname "$0")/vm_prelude.sh"

export XDG_CACHE_HOME="$work/cache"
cache=$XDG_CACHE_HOME/kfdrt/vm-1

# program NAME: a shell script, from stdin, at the front of the PATH.
program() {
	{ echo '#!/bin/sh' && cat; } >"$work/bin/$1"
	chmod +x "$work/bin/$1"
}

# qemu COMMANDS: a system QEMU with vfio-user, which runs these for a machine.
qemu() {
	program qemu-system-x86_64 <<-END
		[ "\$2" != help ] || exec echo 'name "vfio-user-pci", bus PCI'
		printf '%s\n' "\$@" >"$work/arguments"
		$1
	END
}

# module TREE/PATH.ko DEPENDENCIES
module() {
	mkdir -p "${1%/*}"
	printf '%s\0depends=%s\0' "$1" "${2-}" >"$1"
}

# modules TREE: amdgpu needs ttm, which needs drm. The rest is built in.
modules() {
	module "$1/gpu/amdgpu.ko" ttm,i2c-algo-bit,drm
	module "$1/gpu/ttm.ko" drm
	module "$1/gpu/drm.ko"
	module "$1/i2c/i2c-algo-bit.ko"
	module "$1/sound/unneeded.ko"
	printf 'kernel/%s.ko\n' virtio_pci virtio_console virtio_blk \
		9pnet_virtio 9p overlay >"$1/modules.builtin"
}

# kept ENTRY: its modules, in the order in which they load.
kept() {
	# shellcheck disable=SC2231 # The entry may be a pattern.
	for file in "$cache"/$1/modules/*; do
		printf '%s ' "${file##*/[0-9][0-9][0-9]-}"
	done
}

mkdir "$work/bin"
PATH=$work/bin:$PATH
qemu 'exit 1'
program apt-get <<-END
	echo "E: no network" >&2
	exit 100
END

# --- Options

expect 0 '^usage: kfdrt vm' --help
expect 0 '^mi300x ' --board list
! grep -q mi210 out || fail "a board that cannot be emulated is listed"
expect 2 'usage: kfdrt vm'
expect 2 'no option --bored' --bored mi300x -- true
expect 2 'no board "mi9"' --board mi9 -- true
expect 2 'cannot emulate this mi210' --board mi210 -- true
expect 2 'mi300a takes 1 to 4 GPUs' --gpus 5 -- true
expect 2 '--gpus is "0"' --gpus 0 -- true
expect 2 '--hostile is "x"' --hostile x -- true
expect 2 'no VRAM of its own' --vram 8G -- true
expect 2 'from 1 GiB to 512 GiB' --board mi300x --vram 1025M -- true
expect 2 '"512M".* to \(549755813888\|512G\)' --board mi300x --vram 512M -- true
expect 2 'no space or quote in a value' --module-options 'a="b"' -- true
expect 2 '--memory is "4096"' --memory 4096 -- true
expect 2 'need --cpus 2' --gpus 2 --cpus 1 -- true
expect 2 'needs --memory 2G' --gpus 2 --memory 1G -- true
expect 2 'two packages or more' --hive -- true
expect 2 'choose one' --gpus 2 --hive --no-hive -- true
expect 2 '6.12 oopses' --gpus 2 --hive --kernel 6.12 -- true
expect 2 'no path: 7.x' --kernel 7.x -- true
expect 2 'use NAME=VALUE' --module-options 'a=1 b' -- true
expect 2 'at most 500' --kernel-options "$(printf %0501d 0)" -- true
expect 2 'no URL' --mirror 'file:/a b' -- true
expect 2 'runs no command' --fetch -- true
(cd /proc && "$KFDRT_COMMAND" vm -- true 2>&1) | grep -q 'start elsewhere' ||
	fail "/proc was taken as the current folder"
[ ! -e "$XDG_CACHE_HOME" ] || fail "a mistake made the cache"

# --- Fetching

expect 125 'apt reaches no Debian archive' --fetch
expect 125 'first run needs the network' --fetch --mirror "file:$work/none"
[ "$(ls "$cache")" = lock ] || fail "a failed fetch left $(ls "$cache")"

mkdir no-apt
for name in cat flock grep mkdir rm; do
	ln -s "$(command -v $name)" no-apt
done
PATH=$work/no-apt "$KFDRT_COMMAND" vm --fetch 2>&1 | grep -q 'has no apt' ||
	fail "a machine without apt was not told"

program apt-get <<-END
	echo \$\$ >"$work/pid"
	exec sleep 600
END
"$KFDRT_COMMAND" vm --fetch 2>/dev/null &
eventually "apt starts" test -s pid
kill -KILL $!
eventually "apt ends with the launcher" ended "$(cat pid)"
only_lock() { [ "$(ls "$cache")" = lock ]; }
eventually "an interrupted fetch leaves nothing" only_lock

# An archive whose "packages" are the folders in packages/.
mkdir -p packages/busybox-static/usr/bin packages/linux-image-6.12.10+deb13-amd64/boot
program busybox <<-'END'
	exec "$@"
END
mv bin/busybox packages/busybox-static/usr/bin
root=packages/linux-image-6.12.10+deb13-amd64
echo newest >$root/boot/vmlinuz-6.12.10
modules $root/usr/lib/modules/6.12.10
program apt-get <<-END
	case " \$* " in
	*" indextargets "*) echo file:/archive ;;
	*" download "*)
		for word; do
			[ ! -d "$work/packages/\$word" ] || echo "\$word" >"\$word.deb"
		done
		cat ./*.deb >>"$work/downloads"
		sleep 1
		;;
	esac
END
program apt-cache <<-'END'
	case " $* " in
	*" pkgnames "*) printf 'linux-image-%s-amd64\n' 6.12.9+deb13 6.12.10+deb13 \
		6.12.11+deb13-rt 6.120.1+deb13 6.16.3+deb13 ;;
	*) exit 100 ;;
	esac
END
program dpkg-deb <<-END
	cp -R "$work/packages/\$(cat "\$2")/." "\$3"
END
mkdir "$cache/iasl"
program run <<-'END'
	cp "$3" "$2.aml"
END
mv bin/run "$cache/iasl"

"$KFDRT_COMMAND" vm --fetch --kernel 6.12 2>/dev/null &
expect 0 'Linux 6.12\|waiting for another' --fetch --kernel 6.12
wait $! || fail "one of two first runs failed"
equal "two first runs fetch each package once" 2 "$(wc -l <downloads)"
equal "the newest of the series" newest "$(cat "$cache/linux-6.12/image")"
order='drm.ko ttm.ko i2c_algo_bit.ko amdgpu.ko '
equal "modules follow what they need" "$order" "$(kept linux-6.12)"
expect 125 'has no Linux 5.1' --fetch --kernel 5.1
rm bin/apt-*
program apt-get <<-END
	echo used >"$work/downloads"
END
expect 0 '' --fetch --kernel 6.12
equal "a full cache needs no apt" 2 "$(wc -l <downloads)"

# --- Kernels by path

tree="$work/my linux, v2"
mkdir -p "$tree/arch/x86/boot"
expect 125 'has no arch/x86/boot/bzImage' --fetch --kernel "$tree"
echo first >"$tree/arch/x86/boot/bzImage"
expect 125 'found no modules' --fetch --kernel "$tree"
modules "$tree"
gzip "$tree/gpu/ttm.ko"
expect 0 '' --fetch --kernel "$tree"
equal "a build tree's modules" "$order" "$(kept 'own-*')"
grep -q depends=drm "$cache"/own-*/modules/*-ttm.ko || fail "ttm is compressed"

module "$tree/updates/dkms/amdgpu.ko" drm
echo second >"$tree/arch/x86/boot/bzImage"
expect 0 '' --fetch --kernel "$tree/arch/x86/boot/bzImage"
equal "a rebuilt kernel replaces its entry" second "$(cat "$cache"/own-*/image)"
equal "updates/ comes first" 'drm.ko amdgpu.ko ' "$(kept 'own-*')"
rm "$tree/gpu/drm.ko"
expect 125 'has drm neither built in nor as a module' --fetch --kernel "$tree"

expect 0 '' --fetch --kernel $root
expect 0 '' --fetch --kernel $root/boot/vmlinuz-6.12.10
: >$root/boot/vmlinuz-other
expect 125 'has several kernels' --fetch --kernel $root

# --- QEMU

expect 125 'QEMU failed, with exit status 1' --kernel 6.12 --xnack \
	--module-options ' a=1  b=2,3' --kernel-options 'c d=4' true --help
grep -q ' amdgpu.noretry=0 amdgpu.a=1 amdgpu.b=2,3 c d=4$' arguments ||
	fail "the options are not on the kernel's command line"

# machine ARGUMENT...: how many packages, and whether they are a hive.
machine() {
	"$KFDRT_COMMAND" vm --kernel 6.12 "$@" -- true 2>/dev/null || :
	echo "$(grep -c vfio-user-pci arguments) $(grep -c fw_load_type=0 arguments)"
}
equal "9 partitions are a hive of 2" '2 1' "$(machine --board mi300x-cpx --gpus 9)"
grep -q user_partt_mode=4 arguments || fail "amdgpu is not told of CPX"
equal "--no-hive" '8 0' "$(machine --board mi300x --gpus 8 --no-hive)"
equal "MI300A is no hive on 6.12" '4 0' "$(machine --gpus 4)"
expect 125 'none/log: No such file' --kernel 6.12 --console none/log -- true
expect 125 'none/log: No such file' --kernel 6.12 --trace none/log -- true

qemu "echo \$\$ >'$work/pid'; exec sleep 600"
expect 124 'boot did not end within the --timeout of 1 s' \
	--kernel 6.12 --timeout 1 -- true
ended "$(cat pid)" || fail "QEMU outlived the timeout"

rm pid
"$KFDRT_COMMAND" vm --kernel 6.12 -- true 2>out &
eventually "QEMU starts" test -s pid
kill -KILL "$(children $! | grep -vx "$(cat pid)")"
wait $! && status=0 || status=$?
equal "the device's death ends the run" 125 "$status"
printed 'the emulated GPU died: Killed' || fail "it is not named: $(cat out)"

for signal in 15 9; do
	rm pid
	"$KFDRT_COMMAND" vm --kernel 6.12 -- true &
	eventually "QEMU starts" test -s pid
	family=$(children $!)
	equal "a machine is two processes" 2 "$(echo "$family" | wc -l)"
	kill -$signal $!
	wait $! && status=0 || status=$?
	equal "the launcher dies by signal $signal" $((128 + signal)) "$status"
	# shellcheck disable=SC2086 # A list of words.
	eventually "its processes end" ended $family
done
equal "nothing is left in TMPDIR" '' "$(ls -A "$TMPDIR")"
