#!/bin/sh
# Count the calling thread's instructions in warm calls, with callgrind on the
# simulator: instructions.sh KFDRT PROGRAM [FUNCTION]...
# Each profile stays, as PROGRAM.FUNCTION.ENGINE.out. Read it with
# callgrind_annotate --threshold=100.
set -eu

kfdrt=$1 program=$2
shift 2
[ $# != 0 ] || set -- kfdrt_copy hipMemcpyAsync kfdrt_launch \
	hipLaunchKernel hipModuleLaunchKernel hipMemsetAsync hipMemcpy2DAsync \
	hipGraphLaunch hipMallocAsync kfdrt_copy_batch kfdrt_copy_arrays \
	hipMemcpyBatchAsync hipMemcpyBatchAsync:pages \
	hipMemcpyBatchAsync:pageable kfdrt_replay kfdrt_copy_blocks:one \
	kfdrt_copy_blocks:layer kfdrt_copy_blocks kfdrt_copy_blocks:apart

# hipLaunchKernel counts with the two calls that <<<...>>> makes before it, and
# hipMallocAsync with its hipFreeAsync.
count() {
	profile=$program.$1.$2.out
	units=$(KFDRT_ENGINE=$2 "$kfdrt" sim -- valgrind --quiet --tool=callgrind \
		--toggle-collect="${1%:*}" --toggle-collect=hipFreeAsync \
		--toggle-collect='__hip*CallConfiguration' --zero-before='run_round*' \
		--callgrind-out-file="$profile" "$program" "$1")
	awk -v units="$units" '$1 == "summary:" { printf "%9.1f", $2 / units }' \
		"$profile"
}

echo 'Instructions for a call, or for an entry of a batch of 4096'
printf '%-30s%9s%9s\n' function shader sdma
for function; do
	printf '%-30s' "$function"
	count "$function" shader
	case $function in
	*aunch* | *blocks* | hipMallocAsync) ;;
	*) count "$function" sdma ;;
	esac
	echo
done
