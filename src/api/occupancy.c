/* How many workgroups of a kernel run at once. */
#include "api/launch.h"

/* What gfx942's compute unit shares among its waves, and in which steps. */
#define UNIT_SIMDS 4
#define SIMD_WAVES 8
#define SIMD_VGPRS 512
#define SIMD_SGPRS 800
#define VGPR_STEP 8
#define SGPR_STEP 16
#define LDS_STEP 512

uint32_t kfdrt_groups_per_unit(const struct kfdrt_kernel *kernel,
			       uint64_t group_size, uint64_t dynamic_lds)
{
	const struct kfdrt_co_kernel *code = kernel->code;
	uint64_t room = kernel->device->gpu->lds_bytes;
	uint64_t vgprs = align_up(max_u64(code->vgprs, 1), VGPR_STEP);
	uint64_t sgprs = align_up(max_u64(code->sgprs, 1), SGPR_STEP);
	uint64_t waves = min_u64(
		SIMD_WAVES, min_u64(SIMD_VGPRS / vgprs, SIMD_SGPRS / sgprs));
	uint64_t groups =
		waves * UNIT_SIMDS / divide_up(group_size, KFDRT_WAVE);
	uint64_t lds = align_up(code->lds_size + dynamic_lds, LDS_STEP);

	if (group_size > KFDRT_MAX_GROUP_SIZE || dynamic_lds > room)
		return 0;
	return lds ? min_u64(groups, room / lds) : groups;
}

int kfdrt_kernel_occupancy(const kfdrt_kernel *kernel, uint32_t group_size,
			   size_t lds_bytes, uint32_t *groups)
{
	int error = groups ? kfdrt_check_handle(kernel, "kernel")
			   : kfdrt_fail_null("groups");

	if (!error && !group_size)
		error = kfdrt_fail(-EINVAL, "the workgroup is empty");
	if (!error)
		*groups = kfdrt_groups_per_unit(kernel, group_size, lds_bytes);
	return error;
}
