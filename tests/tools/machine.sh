# Builds a healthy MI300A machine in ./root, for the doctor's tests to break.

# put PATH LINE...
put() {
	file=root$1
	shift
	mkdir -p "${file%/*}" && printf '%s\n' "$@" >"$file"
}

nodes=/sys/devices/virtual/kfd/kfd/topology/nodes
slot=/sys/bus/pci/devices/0000:01:00.0
partition=/sys/class/drm/renderD128/device/current_compute_partition

# gpu NODE MINOR FIRMWARE [XCCS]
gpu() {
	put "$nodes/$1/properties" 'simd_count 912' 'gfx_target_version 90402' \
		'device_id 29856' "drm_render_minor $2" 'num_sdma_engines 2' \
		"fw_version $3" 'sdma_fw_version 19' "num_xcc ${4:-6}"
	put "/dev/dri/renderD$2"
}

unload_driver() {
	rm -r root/dev root/sys/devices/virtual root/sys/module "root$slot/driver"
}

put "$nodes/0/properties" 'cpu_cores_count 48' 'simd_count 0'
gpu 1 128 138
put /dev/kfd
put "$slot/vendor" 0x1002
put "$slot/class" 0x120000
ln -s ../../drivers/amdgpu "root$slot/driver"
put "$partition" SPX
put /sys/module/amdgpu/parameters/cwsr_enable 1
put /sys/module/ttm/parameters/pages_limit 33554432
put /sys/kernel/mm/transparent_hugepage/enabled '[always] madvise never'
put /proc/meminfo 'MemTotal:       134217728 kB'
put /proc/self/cgroup 0::/job/step
put /proc/self/limits 'Max address space   unlimited   unlimited   bytes'
put /proc/sys/kernel/osrelease 6.12.0
put /proc/sys/kernel/numa_balancing 0
