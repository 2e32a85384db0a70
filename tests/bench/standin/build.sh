#!/bin/sh
# Usage: build.sh FOLDER [NAME]...
# Build the stand-in's programs, by default all: NAME.cu becomes FOLDER/NAME.run.
# A program names the C files that it needs on comment lines that start with
# "Links:". This needs nvcc alone, so that it runs on a machine where the rest is
# not configured. NVCC and NVCC_ARCH choose compiler and GPU.
set -eu
here=$(dirname "$0")
top=$here/../../..
folder=${1:?name the folder to build in}
shift
[ $# != 0 ] || set -- "$here"/*.cu

for name; do
	name=$(basename "$name" .cu)
	set --
	links=$(sed -n 's/^ \* Links://p' "$here/$name.cu")
	for source in $links; do
		set -- "$@" "$top/$source"
	done
	"${NVCC:-nvcc}" -O2 -arch="${NVCC_ARCH:-native}" -DKFDRT_WAVE=32 \
		-Xcompiler -D_GNU_SOURCE=1,-ffunction-sections -Xlinker --gc-sections \
		-I"$here" -I"$top/src" -o "$folder/$name.run" "$here/$name.cu" "$@"
done
