#!/bin/sh
# Usage: build.sh PROGRAM
# Build the stand-in benchmark. It needs nvcc alone, so that it runs on a machine
# where the rest is not configured. NVCC and NVCC_ARCH choose compiler and GPU.
set -eu
here=$(dirname "$0")
top=$here/../../..
exec "${NVCC:-nvcc}" -O3 -arch="${NVCC_ARCH:-native}" -DKFDRT_WAVE=32 \
	-I"$here" -I"$top/src" -o "${1:?name the program to build}" \
	"$here/standin.cu" "$here/../shapes.c" \
	"$top/src/kernels/layout.c" "$top/src/kernels/table.c"
