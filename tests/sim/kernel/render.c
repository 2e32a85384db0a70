/* What a render node answers. */
#include "raw.h"

#include <amdgpu.h>
#include <amdgpu_drm.h>

static int query(struct drm_amdgpu_info args, void *answer, uint32_t size)
{
	args.return_pointer = (uint64_t)answer;
	args.return_size = size;
	return raw_drm(raw_gpu.render, DRM_IOCTL_AMDGPU_INFO, &args);
}

static int ask(uint32_t what, void *answer, uint32_t size)
{
	return query((struct drm_amdgpu_info){ .query = what }, answer, size);
}

START_TEST(the_driver_names_itself)
{
	struct drm_get_cap prime = { .capability = DRM_CAP_PRIME };
	char name[8] = "";
	struct drm_version version = { .name = name, .name_len = 3 };

	ck_assert_int_eq(raw_drm(raw_gpu.render, DRM_IOCTL_VERSION, &version),
			 0);
	ck_assert_str_eq(name, "amd");
	ck_assert_uint_eq(version.name_len, strlen("amdgpu"));
	ck_assert_int_eq(version.version_major, 3);
	if (raw_kfd_minor() >= RAW_LINUX_6_12)
		ck_assert_int_ge(version.version_minor,
				 raw_kfd_minor() >= RAW_LINUX_7_2 ? 64 : 61);
	ck_assert_int_eq(raw_drm(raw_gpu.render, DRM_IOCTL_GET_CAP, &prime), 0);
	ck_assert(prime.value & DRM_PRIME_CAP_IMPORT);
}
END_TEST

START_TEST(the_device_is_the_one_in_the_topology)
{
	struct drm_amdgpu_info mec = { .query = AMDGPU_INFO_FW_VERSION,
				       .query_fw.fw_type =
					       AMDGPU_INFO_FW_GFX_MEC };
	struct drm_amdgpu_info_firmware firmware;
	struct drm_amdgpu_info_device device;

	ck_assert_int_eq(ask(AMDGPU_INFO_DEV_INFO, &device, sizeof(device)), 0);
	ck_assert_uint_eq(device.device_id, raw_get("device_id"));
	ck_assert_uint_eq(device.family, AMDGPU_FAMILY_AI);
	ck_assert_uint_eq(device.num_shader_engines * raw_get("num_xcc"),
			  raw_get("array_count"));
	ck_assert_uint_eq(device.num_cu_per_sh, raw_get("cu_per_simd_array"));
	ck_assert_uint_eq(device.cu_active_number * 4 % raw_get("simd_count"),
			  0);
	ck_assert_uint_eq(device.wave_front_size, 64);
	ck_assert_uint_gt(device.gpu_counter_freq, 0);
	ck_assert_uint_eq(device.virtual_address_offset, 0x10000);
	ck_assert_uint_eq(device.virtual_address_max, UINT64_C(1) << 47);
	ck_assert_uint_eq(device.virtual_address_alignment, PAGE);
	ck_assert_uint_eq(device.pte_fragment_size, 2 * MIB);
	ck_assert_uint_eq(device.high_va_offset, -(UINT64_C(1) << 47));
	ck_assert_uint_eq(device.high_va_max, -(4 * MIB + 0x10000));
	ck_assert_int_eq(query(mec, &firmware, sizeof(firmware)), 0);
	ck_assert_uint_eq(firmware.ver, raw_get("fw_version"));
}
END_TEST

START_TEST(an_answer_is_cut_to_its_room)
{
	uint32_t words[2] = { 9, 9 };

	ck_assert_int_eq(ask(AMDGPU_INFO_DEV_INFO, words, sizeof(words[0])), 0);
	ck_assert_uint_eq(words[0], raw_get("device_id"));
	ck_assert_uint_eq(words[1], 9);
	ck_assert_int_eq(ask(AMDGPU_INFO_DEV_INFO, words, 0), EINVAL);
	ck_assert_int_eq(ask(AMDGPU_INFO_DEV_INFO, (void *)8, 4), EFAULT);
	ck_assert_int_eq(ask(0xffff, words, sizeof(words)), EINVAL);
}
END_TEST

START_TEST(libdrm_starts_on_it)
{
	amdgpu_device_handle device;
	struct amdgpu_gpu_info info;
	uint32_t major, minor;

	ck_assert_int_eq(amdgpu_device_initialize(raw_open_render(&raw_gpu),
						  &major, &minor, &device),
			 0);
	ck_assert_int_eq(amdgpu_query_gpu_info(device, &info), 0);
	ck_assert_uint_eq(info.asic_id, raw_get("device_id"));
	amdgpu_device_deinitialize(device);
}
END_TEST

START_TEST(a_gem_buffer_is_mapped_in_whole_pages_and_closed_once)
{
	int render = raw_open_render(&raw_gpu);
	uint32_t handle;

	ck_assert_int_eq(raw_gem_create(render, UINT64_C(1) << 46, &handle),
			 ENOMEM);
	ck_assert_int_eq(raw_gem_create(render, 1, &handle), 0);
	ck_assert_int_eq(raw_gem_map(render, handle, PAGE, PAGE), EINVAL);
	ck_assert_int_eq(raw_gem_map(render, handle, GIB + 8, PAGE), EINVAL);
	ck_assert_int_eq(raw_gem_map(render, handle, GIB, 0), EINVAL);
	ck_assert_int_eq(raw_gem_map(render, handle, GIB, 2 * PAGE), EINVAL);
	ck_assert_int_eq(raw_gem_map(render, handle + 1, GIB, PAGE), ENOENT);
	ck_assert_int_eq(raw_gem_map(render, handle, GIB, PAGE), 0);
	ck_assert_int_eq(raw_gem_close(render, handle), 0);
	ck_assert_int_eq(raw_gem_close(render, handle), EINVAL);
}
END_TEST

void add_render_tests(Suite *suite)
{
	TCase *tests = tcase_create("render");

	tcase_add_checked_fixture(tests, raw_start, NULL);
	tcase_add_test(tests, the_driver_names_itself);
	tcase_add_test(tests, the_device_is_the_one_in_the_topology);
	tcase_add_test(tests, an_answer_is_cut_to_its_room);
	tcase_add_test(tests, libdrm_starts_on_it);
	tcase_add_test(tests,
		       a_gem_buffer_is_mapped_in_whole_pages_and_closed_once);
	suite_add_tcase(suite, tests);
}
