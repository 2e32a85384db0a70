#!/bin/sh
# Fill the cache with what a virtual machine needs, and say where it all is:
#
#     prepare.sh KERNEL MIRROR ASL
#
# KERNEL is a series of Debian's, such as 6.12, or an absolute path. MIRROR may
# be empty. ASL is the source of an ACPI table.
#
# The output is five paths, each ended by a NUL: QEMU, BusyBox, the compiled
# table, the kernel's image, and a folder of modules that load in name order.
#
# Each entry of the cache is made under another name and then renamed, so one
# that exists is whole.
set -eu
export LC_ALL=C

kernel=$1 mirror=$2 asl=$3

# QEMU has had vfio-user since 10.1, which is in this release's backports.
release=trixie
keyring=/usr/share/keyrings/debian-archive-keyring.gpg
modules="virtio_pci virtio_console virtio_blk 9pnet_virtio 9p overlay amdgpu"

say() {
	printf 'kfdrt vm: %s\n' "$*" >&2
}

die() {
	say "$@"
	exit 1
}

case ${XDG_CACHE_HOME-} in
/*) cache=$XDG_CACHE_HOME ;;
*)
	[ -n "${HOME-}" ] ||
		die "the cache needs HOME, or an absolute path in XDG_CACHE_HOME"
	cache=$HOME/.cache
	;;
esac
cache=$cache/kfdrt/vm-1
work=$cache/partial-$$

# Take the cache for writing, and remove what an interrupted run left.
lock() {
	[ ! -d "$work" ] || return 0
	if ! mkdir -p "$cache" || [ ! -w "$cache" ]; then
		die "cannot write to $cache; point XDG_CACHE_HOME at a writable folder"
	fi
	exec 9>"$cache/lock"
	if ! flock -n 9; then
		say "waiting for another run to fill $cache"
		flock 9
	fi
	rm -rf "$cache"/partial-*
	mkdir "$work"
}

# provide ENTRY COMMAND...: unless it is there, have COMMAND make it in $new.
provide() {
	entry=$cache/$1 new=$work/new
	shift
	[ ! -e "$entry" ] || return 0
	lock
	[ ! -e "$entry" ] || return 0
	mkdir "$new"
	"$@"
	mv "$new" "$entry"
}

# --- Debian's packages, by the machine's apt settings and a state of our own.

# own_apt get|cache ARGUMENT...
own_apt() {
	tool=apt-$1
	shift
	"$tool" -q -c "$work/apt.conf" -o Dir::Cache="$work/apt" \
		-o Dir::State::lists="$work/apt/lists" \
		-o Dir::State::status="$work/apt/status" "$@"
}

debian_apt() {
	own_apt "$@" -o Dir::Etc::SourceList="$work/apt/sources.list" \
		-o Dir::Etc::SourceParts="$work/apt/none" \
		-o Dir::Etc::Preferences="$work/apt/none/none" \
		-o Dir::Etc::PreferencesParts="$work/apt/none"
}

# archive LABEL APT...: the address of the machine's source with that label.
archive() {
	label=$1
	shift
	# shellcheck disable=SC2016 # apt expands it.
	"$@" indextargets --format '$(REPO_URI)' "Label: $label" | head -n 1
}

find_mirror() {
	set -- apt-get
	if [ -z "$(archive Debian "$@")" ]; then
		# The machine has no package lists, as in a new container.
		set -- own_apt get
		"$@" update >&2 || :
	fi
	mirror=$(archive Debian "$@")
	security=$(archive Debian-Security "$@")
	[ -n "$mirror" ] || die "apt reaches no Debian archive." \
		"Check the network, or name one with --mirror."
}

# read_lists ["URL SUITE"]...: of the release, its backports, and these.
read_lists() {
	for suite in "$mirror $release" "$mirror $release-backports" "$@"; do
		echo "deb $signed $suite main"
	done >"$work/apt/sources.list"
	debian_apt get update --error-on=any >&2
}

# start_apt WHAT
start_apt() {
	[ ! -d "$work/apt" ] || return 0
	command -v apt-get >/dev/null ||
		die "this machine has no apt, with which to fetch $1." \
			"Copy $cache from one that has."
	mkdir -p "$work/apt/lists/partial" "$work/apt/archives/partial" \
		"$work/apt/none"
	: >"$work/apt/status"
	cat >"$work/apt.conf" <<-END
		#clear APT::Update;
		#clear APT::Architectures;
		#clear APT::Default-Release;
		APT::Sandbox::User "root";
		Acquire::Languages "none";
		Acquire::GzipIndexes "false";
		Acquire::IndexTargets::deb::DEP-11::DefaultEnabled "false";
		Acquire::IndexTargets::deb::Contents-deb::DefaultEnabled "false";
		Dir::Cache::pkgcache "pkgcache.bin";
		Debug::NoLocking "true";
	END
	security='' signed=''
	[ -n "$mirror" ] || find_mirror
	[ ! -e $keyring ] || signed="[signed-by=$keyring]"
	# A private mirror may have the security updates of only its own release.
	{ [ -n "$security" ] && read_lists "$security $release-security"; } ||
		read_lists ||
		die "cannot read the package lists of Debian $release." \
			"A first run needs the network, Debian's keyring, and" \
			"a Debian archive in apt's sources or in --mirror."
}

# unpack PACKAGE...: into an empty $root.
unpack() {
	root=$work/root
	rm -rf "$root"
	mkdir "$root"
	(cd "$root" && debian_apt get download "$@" >&2) ||
		die "cannot download $*"
	for package in "$root"/*.deb; do
		dpkg-deb -x "$package" "$root"
	done
}

# unpack_program PACKAGE: from the backports, with all that it depends on.
unpack_program() {
	# shellcheck disable=SC2046 # A list of words.
	unpack $(debian_apt get install --simulate --no-install-recommends \
		-t $release-backports "$1" |
		sed -n 's/^Inst \([^ ]*\) (\([^ ]*\).*/\1=\2/p')
}

# keep_program NAME [ARGUMENTS]: with its libraries and their loader, which may
# be newer than the machine's, and a script `run` that starts it.
keep_program() {
	libraries=$root/usr/lib/x86_64-linux-gnu loader=ld-linux-x86-64.so.2
	cp "$root/usr/bin/$1" "$libraries/$loader" "$new"
	(cd "$libraries" && ./$loader --library-path . --list "$new/$1") |
		awk '$2 == "=>" && $1 !~ /\// { print $1 }' |
		while read -r library; do
			cp "$libraries/$library" "$new"
		done
	cat >"$new/run" <<-END
		#!/bin/sh
		here=\${0%/*}
		unset LD_PRELOAD
		exec "\$here/$loader" --library-path "\$here" "\$here/$1" ${2-} "\$@"
	END
	chmod +x "$new/run"
}

has_vfio_user() {
	"$1" -device help 2>/dev/null | grep -q '"vfio-user-pci"'
}

fetch_qemu() {
	say "fetching QEMU into $cache"
	start_apt QEMU
	unpack_program qemu-system-x86
	# shellcheck disable=SC2016 # The script expands it.
	keep_program qemu-system-x86_64 '-L "$here"'
	for rom in seabios/bios-256k qemu/kvmvapic qemu/linuxboot_dma qemu/pvh; do
		cp "$root/usr/share/$rom.bin" "$new"
	done
	has_vfio_user "$new/run" ||
		die "the QEMU of $release-backports does not run, or lacks vfio-user"
}

fetch_busybox() {
	say "fetching BusyBox into $cache"
	start_apt BusyBox
	unpack busybox-static
	cp "$root/usr/bin/busybox" "$new"
}

fetch_iasl() {
	say "fetching the ACPI compiler into $cache"
	start_apt "the ACPI compiler"
	unpack_program acpica-tools
	keep_program iasl
}

compile_table() {
	cp "$asl" "$work/table.asl"
	"$cache/iasl/run" -p "$new/table" "$work/table.asl" >"$work/log" 2>&1 ||
		die "cannot compile the ACPI table: $(cat "$work/log")"
}

# --- Kernels

# Set $image, and $tree to the folder that has its modules.
locate_kernel() {
	image=$1
	if [ -d "$1" ]; then
		image=
		for file in "$1"/arch/x86/boot/bzImage "$1"/boot/vmlinuz-* \
			"$1"/vmlinuz* "$1"/usr/lib/modules/*/vmlinuz; do
			[ -f "$file" ] || continue
			[ -z "$image" ] ||
				die "$1 has several kernels; name $image or $file"
			image=$file
		done
		[ -n "$image" ] ||
			die "$1 has no arch/x86/boot/bzImage and no vmlinuz"
	fi
	[ -r "$image" ] || die "cannot read $image"
	beside=${image%/*} version=${image##*/vmlinuz-}
	for tree in "$beside/../lib/modules/$version" \
		"$beside/../usr/lib/modules/$version" \
		"${beside%/arch/x86/boot}"; do
		[ ! -f "$tree/modules.builtin" ] || return 0
	done
	die "found no modules for $image: there is no modules.builtin" \
		"beside it, or in ../lib/modules/VERSION for a vmlinuz-VERSION"
}

# The modules below $tree. Those in updates/, as from DKMS, come first.
list_modules() {
	find "$tree/" -type f -regex '.*\.ko\(\.gz\|\.xz\|\.zst\)?' \
		-printf '%P\t%s %T@\n' | sed 's|^updates/|0 &|; t; s|^|1 |' |
		sort | cut -c 3-
}

decompress() {
	case $1 in
	*.gz) "$cache/busybox/busybox" zcat "$1" ;;
	*.xz) "$cache/busybox/busybox" xzcat "$1" ;;
	*.zst) zstd -dcq "$1" ;;
	*) cat "$1" ;;
	esac
}

# keep_module NAME: after the modules that it depends on.
keep_module() (
	name=$(echo "$1" | tr - _)
	pattern="\(^\|/\)$(echo "$name" | sed 's/_/[-_]/g')\.ko[.a-z]*\$"
	[ ! -e "$work/seen/$name" ] || return 0
	: >"$work/seen/$name"
	file=$(cut -f 1 "$work/modules" | grep -m 1 "$pattern") || {
		grep -q "$pattern" "$tree/modules.builtin" ||
			die "$image has $name neither built in nor as a module"
		return 0
	}
	copy=$work/seen/$name
	decompress "$tree/$file" >"$copy" || die "cannot unpack $tree/$file"
	# With its debugging information, amdgpu would fill the guest's memory.
	if grep -qF .debug_info "$copy" && command -v strip >/dev/null; then
		strip --strip-debug "$copy"
	fi
	for other in $(grep -azm 1 '^depends=' "$copy" | tr ',\0' '  ' | cut -c 9-); do
		keep_module "$other"
	done
	number=$(find "$new/modules" | wc -l)
	ln "$copy" "$new/modules/$(printf %03d "$number")-$name.ko"
)

keep_kernel() {
	list_modules >"$work/modules"
	mkdir "$work/seen" "$new/modules"
	for module in $modules; do
		keep_module "$module"
	done
	cp "$image" "$new/image"
}

fetch_kernel() {
	say "fetching Linux $kernel into $cache"
	start_apt Linux
	version=$(debian_apt cache pkgnames linux-image- |
		sed -n "s/^linux-image-\(${kernel%.*}\.${kernel#*.}\.[0-9]*+deb[0-9+]*-amd64\)\$/\1/p" |
		sort -V | tail -n 1)
	[ -n "$version" ] || die "Debian $release has no Linux $kernel"
	# Later series come in parts.
	if debian_apt cache show "linux-modules-$version" >/dev/null 2>&1; then
		unpack "linux-base-$version" "linux-binary-$version" \
			"linux-modules-$version"
	else
		unpack "linux-image-$version"
	fi
	locate_kernel "$root"
	keep_kernel
}

checksum() {
	cksum | tr ' ' -
}

# A kernel of the user's has one entry, which is replaced when it is rebuilt.
renew_kernel() {
	rm -rf "$cache/$place"-*
	keep_kernel
}

main() {
	case $kernel in
	/*) locate_kernel "$kernel" ;;
	esac

	qemu=$(command -v qemu-system-x86_64) || :
	if ! has_vfio_user "$qemu"; then
		provide qemu fetch_qemu
		qemu=$cache/qemu/run
	fi
	provide busybox fetch_busybox
	provide iasl fetch_iasl
	table=acpi-$(checksum <"$asl")
	provide "$table" compile_table

	case $kernel in
	/*)
		place=own-$(echo "$image" | checksum)
		linux=$place-$({ stat -Lc '%s %y' "$image" && list_modules; } | checksum)
		provide "$linux" renew_kernel
		;;
	*)
		linux=linux-$kernel
		provide "$linux" fetch_kernel
		;;
	esac
	printf '%s\0' "$qemu" "$cache/busybox/busybox" "$cache/$table/table.aml" \
		"$cache/$linux/image" "$cache/$linux/modules"
}

# The launcher makes this script lead a process group, and sends it SIGTERM on
# dying. A shell acts on a signal at once only while it is in `wait`.
trap 'rm -rf "$work"' EXIT
trap 'trap "" TERM; kill -TERM -$$; wait; sleep 1; exit 1' TERM
main &
wait $!
