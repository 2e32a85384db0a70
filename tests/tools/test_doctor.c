#include "tools/command.h"

static const struct example copied_machines[] = {
	{ "doctor_after 'true'", 0, .json = "problems == ''",
	  .says = "Linux 6.12.0|mode SPX|firmware 138" },
	{ "doctor_after 'rm -r root/*'", 1,
	  .json = "problems == 'driver:error kfd-node:error'",
	  .says = "Mount sysfs" },
	{ "doctor_after 'unload_driver; rm -r root$slot'", 1,
	  .json = "problems == 'driver:error kfd-node:error'",
	  .says = "no AMD GPU|kfdrt sim" },
	{ "doctor_after 'unload_driver; put /proc/cmdline "
	  "modprobe.blacklist=amdgpu'",
	  1, .json = "problems == 'pci:error kfd-node:error'",
	  .says = "blacklists amdgpu" },
	{ "doctor_after 'unload_driver; ln -s ../vfio-pci "
	  "root$slot/driver'",
	  1, .json = "problems == 'pci:error kfd-node:error'",
	  .says = "0000:01:00.0|vfio-pci" },
	{ "doctor_after 'rm -r root$nodes'", 1,
	  .json = "problems == 'driver:error'", .says = "CONFIG_HSA_AMD" },
	{ "doctor_after 'rm -r root$nodes/1'", 1,
	  .json = "problems == 'gpu:error'", .says = "lists no GPU" },
	{ "doctor_after 'rm -r root/dev; put /.dockerenv'", 1,
	  .json = "problems == 'kfd-node:error render-node:error'",
	  .says = "--device /dev/kfd" },
	{ "doctor_after 'gpu 2 136 138; rm root/dev/dri/renderD128'", 0,
	  .json = "problems == 'render-node:warning xnack:note'",
	  .says = "/dev/dri/renderD128" },
	{ "doctor_after 'gpu 2 136 177'", 0,
	  .json = "problems == 'firmware:warning'", .says = "177" },
	{ "doctor_after 'gpu 1 128 138 1; gpu 2 129 138 1; put "
	  "$partition CPX'",
	  0, .json = "problems == 'partition:note'", .says = "mode CPX" },
	{ "doctor_after 'put "
	  "/sys/module/amdgpu/parameters/cwsr_enable 0'",
	  0, .json = "problems == 'module-parameter:warning'",
	  .says = "cwsr_enable" },
	{ "doctor_after 'put "
	  "/sys/devices/virtual/kfd/kfd/proc/7/queues/0/type 1'",
	  0, .json = "problems == 'other-users:note'" },
	{ "doctor_after 'put /sys/fs/cgroup/job/memory.max "
	  "8589934592; put /sys/fs/cgroup/job/step/memory.max max'",
	  0, .json = "problems == 'memory-cgroup:note'",
	  .says = "8 GiB|KFDRT_MEMORY_LIMIT" },
	{ "doctor_after 'put /proc/self/cgroup 4:memory:/job; put "
	  "/sys/fs/cgroup/memory/memory.limit_in_bytes 134217728'",
	  0, .json = "problems == 'memory-cgroup:warning'", .says = "128 MiB" },
	{ "doctor_after 'put "
	  "/sys/module/amdttm/parameters/pages_limit 16777216'",
	  0, .json = "problems == 'ttm-limit:note'",
	  .says = "amdttm.pages_limit lets|64 GiB of the 128 GiB|amdttm.pages_limit=33554432" },
	{ "doctor_after \"put /proc/self/limits 'Max address space "
	  "4294967296 0'; put /proc/sys/vm/max_map_count 1000; put "
	  "/proc/sys/vm/overcommit_memory 2\"",
	  0,
	  .json = "problems == 'address-space:warning map-count:warning "
		  "overcommit:note'",
	  .says = "4 GiB" },
	{ "doctor_after \"put "
	  "/sys/kernel/mm/transparent_hugepage/enabled 'always "
	  "[never]'; put /proc/sys/kernel/numa_balancing 1; put "
	  "/proc/sys/vm/compaction_proactiveness 0; put "
	  "/sys/kernel/iommu_groups/0/type identity\"",
	  0,
	  .json = "problems == 'huge-pages:warning numa-balancing:warning "
		  "compaction:warning iommu:warning'",
	  .says = "never|numa_balancing=0|amd_iommu=off" },
	{ "doctor_after 'echo SwapTotal: 1024 kB >>root/proc/meminfo'", 0,
	  .json = "problems == 'swap:warning'", .says = "swapoff" },
	{ "doctor_after 'sed -i s/29856/29857/ "
	  "root$nodes/1/properties; put "
	  "/sys/kernel/iommu_groups/0/type DMA-FQ'",
	  0, .json = "problems == 'iommu:warning'", .says = "iommu=pt" },
	{ "doctor_after 'unload_driver; put /proc/cmdline \"modprobe.blacklist=nouveau amdgpu.dpm=1\"'",
	  1, .json = ".findings[1].advice == 'Run `sudo modprobe amdgpu`.'" },
	{ "doctor_after 'unload_driver; put /proc/cmdline module_blacklist=amdgpu'",
	  1, .says = "out of module_blacklist" },
	{ "doctor_after 'gpu 2 136 177; sed -i s/29856/29857/ root$nodes/2/properties'",
	  0, .json = "levels('firmware') == 'ok ok'" },
	{ "doctor_after 'sed -i s/29856/29877/ root$nodes/1/properties; put $partition CPX; put /proc/sys/vm/compaction_proactiveness 0; "
	  "put /sys/kernel/mm/transparent_hugepage/enabled [never]'",
	  0, .json = "problems == 'partition:note'",
	  .says = "The host chooses the mode" },
	{ "echo some text >f; kfdrt doctor f", 1,
	  .says = "--offload-arch=gfx942|Build it again" },
	{ "printf CCOB >f; kfdrt doctor f", 1,
	  .says = "Check that this is the right file" },
	{ "kfdrt doctor --root nowhere", 2, .says = "nowhere: No such file" },
};

EXAMPLE_TEST(copied_machine)

static const struct example simulated_machines[] = {
	/* The host's own settings vary, so each looks at one check. */
	{ "on '' doctor", 0,
	  .says = "KFD is version 1.17|XNACK is off|opens the first|0 errors" },
	{ "on '--xnack' doctor --json", 0, .json = "levels('xnack') == 'ok'" },
	{ "on '--inject eintr' doctor --json", 0,
	  .json = "levels('kfd-version') == 'ok'" },
	{ "on '--inject kfd-version:minor=13' doctor --json", 1,
	  .json = "levels('kfd-version') == 'error'", .says = "1.13" },
	{ "on '--inject kfd-version:minor=14' doctor --json", 0,
	  .json = "levels('kfd-version') == 'note'" },
	{ "on '--board mi210' doctor --json", 1,
	  .json = "levels('gpu') == 'error'", .says = "gfx90a" },
	{ "on '--board mi300a-tpx --gpus 3' doctor --json", 0,
	  .json = "levels('partition') == 'note'", .says = "2 XCCs" },
	{ "on '--inject ioctl:name=acquire_vm,errno=EBUSY' doctor "
	  "--json",
	  1, .json = "levels('library') == 'error'", .says = "ACQUIRE_VM" },
	{ "on '--gpus 4 --inject deny-render:except=2' doctor --json", 0,
	  .json = "levels('render-node') == 'warning warning warning'",
	  .says = "/dev/dri/renderD128: Permission denied|group" },
	{ "on '--xnack --gpus 4 --inject deny-render:gpu=1' doctor --json", 0,
	  .json = "levels('xnack') == 'note'",
	  .says = "XNACK stays off|renderD136" },
	{ "on '--gpus 4 --inject deny-kfd' doctor --json", 1,
	  .json = "levels('kfd-node') == 'error'",
	  .says = "/dev/kfd: Permission denied|group" },
	{ "on '--inject deny-kfd:errno=EPERM' doctor --json", 1,
	  .json = "levels('kfd-node') == 'error'", .says = "device cgroup" },
	{ "on '--gpus 4 --inject deny-cgroup:except=1' doctor --json", 0,
	  .json = "levels('cgroup') == 'note'", .says = "hides 3 GPUs" },
	{ "on '--inject deny-cgroup' doctor --json", 1,
	  .json = "levels('cgroup') == 'error'" },
	{ "export KFDRT_SAVE=on KFDRT_WAIT=nap; on '' doctor", 1,
	  .says = "KFDRT_SAVE is not one of|KFDRT_WAIT is \"nap\"" },
	{ "export CUDA_VISIBLE_DEVICES= GPU_DEVICE_ORDINAL=0; on '' doctor", 1,
	  .says = "CUDA_VISIBLE_DEVICES= is empty|ask the scheduler for a GPU|"
		  "GPU_DEVICE_ORDINAL=0 is for OpenCL" },
	{ "export KFDRT_PROFILE=absent; on '' doctor", 1,
	  .says = "unset KFDRT_PROFILE" },
	{ "export KFDRT_XNACK=on; on '--inject no-svm' doctor", 1,
	  .says = "Unset KFDRT_XNACK" },
	{ "export HIP_VISIBLE_DEVICES=9; on '' doctor --json", 1,
	  .json = "any(.findings[]; .advice == 'Correct that variable, or unset it.')" },
	{ "export CUDA_VISIBLE_DEVICES= HIP_VISIBLE_DEVICES=0; on '' doctor", 0,
	  .says = "yields to HIP_VISIBLE_DEVICES|sees 1 GPU" },
};

EXAMPLE_TEST(simulated_machine)

/* Info and doctor agree with each value of each variable, on each board. */
static const struct example xnack_modes[] = {
	{ "for board in $(kfdrt sim --board list | grep -o '^mi3[^ ]*'); do "
	  "for set in A=1 HSA_XNACK=0 HSA_XNACK=1 KFDRT_XNACK=off "
	  "KFDRT_XNACK=on; do xnack_of \"--board $board\" $set; done | xargs; "
	  "done | uniq -c",
	  0, .says = "10 off off on off on" },
	{ "for set in A=1 HSA_XNACK=0 HSA_XNACK=1 HSA_XNACK= HSA_XNACK=no "
	  "KFDRT_XNACK=off; do xnack_of --xnack $set; done",
	  0, .says = "on off on on on off" },
	{ "xnack_of '' HSA_XNACK=1 KFDRT_XNACK=off; xnack_of '' HSA_XNACK=0 "
	  "KFDRT_XNACK=on; xnack_of '' HSA_XNACK=yes",
	  0, .says = "off on off" },
	{ "xnack_of '--gpus 2 --inject deny-render:gpu=1' HSA_XNACK=1", 0,
	  .says = "off" },
	{ "export HSA_XNACK=1; on '' doctor", 0,
	  .says = "XNACK is on, with HSA_XNACK=1" },
	{ "on '--inject no-svm' doctor", 0,
	  .says = "XNACK is off|CONFIG_HSA_AMD_SVM" },
	/* The first ioctl asks for the mode, and the second tries to set it. */
	{ "export HSA_XNACK=1; on '--inject ioctl:name=set_xnack_mode,nth=2,errno=EPERM' doctor --json",
	  0, .json = "levels('xnack') == 'ok warning'",
	  .says = "so XNACK is off" },
	/* The variable is only a wish, so the process starts without XNACK. */
	{ "export HSA_XNACK=1; on '--inject no-svm' doctor", 0,
	  .says = "XNACK is off|CONFIG_HSA_AMD_SVM" },
};

EXAMPLE_TEST(xnack_mode)

void add_doctor_tests(Suite *suite)
{
	TCase *tcase = add_tcase(suite, "doctor");

	ADD_EXAMPLES(tcase, copied_machine);
	ADD_EXAMPLES(tcase, simulated_machine);
	ADD_EXAMPLES(tcase, xnack_mode);
}
