#!/bin/sh
# Capturing a topology and replaying it. The trees come from simulated boards.
# A machine's options are split into words, and scripts are quoted, on purpose.
# shellcheck disable=SC2016,SC2086
set -u
work=$(mktemp -d) || exit 1
trap 'rm -rf "$work"' EXIT
cd "$work" || exit 1
topology=/sys/class/kfd/kfd/topology
failures=0

fail() {
	echo "FAIL: $*"
	failures=$((failures + 1))
}

kfdrt() {
	"$KFDRT_COMMAND" "$@"
}

# on 'MACHINE OPTIONS' SUBCOMMAND...
on() {
	options=$1
	shift
	kfdrt sim $options -- "$KFDRT_COMMAND" "$@"
}

# expect STATUS TEXT COMMAND...: TEXT is in what COMMAND prints.
expect() {
	status=$1 text=$2
	shift 2
	"$@" >out 2>&1
	got=$?
	[ $got = "$status" ] || fail "$*: status $got, not $status"
	grep -q -e "$text" out || fail "$*: no '$text' in: $(head -n 5 out)"
}

# describe 'MACHINE OPTIONS': what info and doctor say of it.
describe() {
	on "$1" info --json
	on "$1" doctor --json
}

# capture 'MACHINE OPTIONS': make the folder "clean" and the file "wanted".
capture() {
	rm -rf clean
	on "$1" report --topology clean || fail "capturing $1"
	describe "$1" >wanted
}

# replays FOLDER: it is the machine that was captured.
replays() {
	describe "--topology $1" 2>notes | diff wanted - ||
		fail "$1 differs from what was captured"
}

# edit SCRIPT: make the folder "tree", by running SCRIPT in a copy's nodes.
edit() {
	rm -rf tree
	cp -r clean tree
	(cd tree/nodes && eval "$1") || fail "editing with $1"
}

# refused SCRIPT TEXT
refused() {
	edit "$1"
	expect 2 "$2" on '--topology tree' info
}

# works 'MACHINE OPTIONS' GPU
works() {
	expect 0 '^2 passed' on "$1" selftest --small --gpu "$2" \
		--only dispatch,sdma-1
}

for machine in '--gpus 4' '--gpus 2 --inject ttm-limit --xnack' \
	'--board mi300a-tpx --gpus 5 --inject partition-ids' \
	'--board mi300x-cpx --gpus 64' '--board mi308x-cpx --gpus 8' \
	'--board mi325x --inject no-svm --inject no-atomics' \
	'--board mi300x-vf --gpus 2 --inject kfd-version:minor=14' \
	'--board mi300x-smallbar --gpus 2' '--board mi210' \
	'--board mi300x --gpus 8 --inject deny-cgroup:except=5' \
	'--gpus 3 --inject deny-render:gpu=1,errno=ENOENT'; do
	capture "$machine"
	replays clean
	! grep -v 'a cgroup hides' notes || fail "$machine: something is assumed"
done

# A program of the host cannot load a library built with a static sanitizer.
if kfdrt sim -- true 2>out; then
	# files 'MACHINE OPTIONS': each line of each file, after its path.
	files() {
		kfdrt sim $1 -- grep -r '' $topology 2>out | sort
	}
	capture '--board mi308x-cpx --gpus 5 --inject deny-cgroup:gpu=1'
	files '--board mi308x-cpx --gpus 5 --inject deny-cgroup:gpu=1' >lines
	echo "$topology/nodes/2/properties:future_property 7" >>lines
	grep -q 'nodes/6/caches/45/properties:level 3' lines || fail "no L3"
	echo 'future_property 7' >>clean/nodes/2/properties
	files '--topology clean' >got
	sort lines | diff - got || fail "the files are not those captured"
fi

capture '--gpus 4'
expect 0 'take 376.3 GiB of' on '--topology clean' doctor --json

echo 'Reports hold the same tree.'
capture '--inject deny-kfd'
replays clean
on '--inject deny-kfd' report --output text 2>out
on '--inject deny-kfd' report --output json --json 2>out
sed 's/$/\r/' text >crlf
iconv -t UTF-16 crlf >utf16
tr -d '\n' <json >compact
for report in text json crlf utf16 compact; do
	kfdrt report --unpack $report --topology $report.tree
	diff -r clean $report.tree || fail "the report $report unpacks wrongly"
done
expect 2 'text: is no folder.*--unpack' on '--topology text' info
expect 1 'clean: Directory not empty' kfdrt report --unpack text --topology clean
expect 2 'needs --topology' kfdrt report --unpack text
expect 2 'writes no report' kfdrt report --topology new --json

# damaged SED_SCRIPT TEXT
damaged() {
	sed "$1" text >bad
	expect 1 "bad.*$2" kfdrt report --unpack bad --topology new
	[ ! -e new ] || fail "$1 leaves files"
}
damaged '$d' 'cut short'
damaged '/^kfdrt-capture=/d' 'holds no topology'
damaged 's/capture=version 1/capture=version 2/' 'version 2'
damaged 's/;simd_count /;simd_count\n/' damaged
damaged 's,^nodes/0/name,../name,' damaged

echo 'A tree is taken however it was copied.'
capture '--board mi300x --gpus 3'
replays clean/nodes
mkdir parent && cp -r clean parent/topology
replays parent
for change in 'sed -i "s/\$/\r/"' 'truncate -s 4096' 'truncate -s -1' \
	'sed -i "s/ /\t/; s/\$/ \n/"' 'sed -i "1s/^/\xef\xbb\xbf/"'; do
	edit "find .. -type f -exec $change {} +"
	replays tree
done

echo 'What is missing is assumed, and said.'
edit 'rm -r */gpu_id */mem_banks */*_links */caches 1 ../kfdrt-capture
	sed -i "s/render_minor 128/render_minor 0/" 2/properties'
expect 0 '"memory_bytes": 206141652992' on '--topology tree' info --json
for note in 'node 1: missing' 'nodes 2-4: no gpu_id' 'nodes 0-4: no mem_banks' \
	'nodes 0, 2-4: no io_links' 'nodes 2-4: no caches' \
	'node 2: no drm_render_minor' 'they are 1.17 and off'; do
	grep -q "$note" out || fail "no note '$note'"
done
works '--topology tree' 2
edit 'rm ../kfdrt-capture; find . -name properties -exec sed -i "/cwsr\|engine_id_mask/d" {} +'
expect 0 '"kfd_minor": 16' on '--topology tree' info --json
expect 0 '"kfd_minor": 15' on '--topology tree --inject kfd-version:minor=15' info --json
for hide in 'rm -r 3' 'rm -r 3/*' ': >3/properties'; do
	edit "$hide"
	expect 0 'node 3: .* a cgroup hides' on '--topology tree' info --json
	[ "$(grep '"node"' out | tr -dc 0-9)" = 24 ] || fail "$hide: wrong GPUs"
done

echo 'GPUs may differ.'
edit 'sed -i "s/simd_count 1216/simd_count 608/; s/num_xcc 8/num_xcc 4/
	s/xgmi_engines 14/xgmi_engines 6/" 3/properties
	sed -i "s/target_version 90402/target_version 100306/" 2/properties'
expect 0 'partition mode DPX' on '--topology tree' doctor
works '--topology tree' 0
works '--topology tree' 1

echo 'Bad input is refused.'
expect 2 'absent: No such file' on '--topology absent' info
expect 2 'holds no KFD topology' on '--topology .' info
expect 2 '--board conflicts' on '--topology clean --board mi300x' info
expect 2 '--gpus conflicts' on '--gpus 1 --topology clean' info
expect 2 'no-svm conflicts' on '--topology clean --inject no-svm' info
refused ': >0/properties' 'nodes/0/properties: is empty'
refused 'rm -r 2 3 4' 'has 0 GPUs'
refused 'mkdir 66' 'has 65 GPUs, and the simulator takes 1 to 64'
refused 'mkdir 256' 'nodes/256: .* 0 to 255'
refused 'cp 0/properties 3' 'nodes/3/properties: has no SIMDs'
refused 'sed -i "/num_xcc/,\$d" 3/properties' '3/properties: has no num_xcc'
refused 'sed -i "s/num_xcc 8/num_xcc 9/" 3/properties' 'num_xcc is 9.* 1 to 8'
refused 'sed -i "2s/ / -/" 3/properties' '3/properties: line 2: simd_count'
refused 'cat 2/properties >>3/properties' '3/properties: line .* repeats'
refused 'cp 2/properties 3' '3/properties: drm_render_minor 128'
refused 'cp 2/gpu_id 3' "3/gpu_id: is an earlier node's"
refused 'echo none >3/gpu_id' '3/gpu_id: is not a number'
refused 'echo "cat: no such file" >4/io_links/2/properties' \
	'4/io_links/2/properties: line 1'
refused 'seq 5000 >4/name' '4/name: is longer'
refused 'echo version 2 >../kfdrt-capture' 'kfdrt-capture: version is 2'

[ $failures = 0 ]
