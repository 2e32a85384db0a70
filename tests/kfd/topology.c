/* The pure parts: topology text, save-area sizes and lists of visible GPUs. */
#include "kfd/topology.h"
#include "base/error.h"
#include "base/util.h"
#include "harness/harness.h"
#include "kfd/fuzz_topology.h"
#include "kfd/sysfs.h"
#include "kfd/visible.h"

#include <stdio.h>

static char sample[1024];

static void read_sample(void)
{
	ck_assert_int_gt(kfdrt_read_text(TOP_SRCDIR
					 "/tests/kfd/mi300a.properties",
					 sample, sizeof(sample)),
			 0);
}

/* The sample, with the lines of @changes overriding its own. */
static struct kfdrt_node changed(const char *changes)
{
	struct kfdrt_node node;
	char text[2048];
	int length = snprintf(text, sizeof(text), "%s%s", sample, changes);

	ck_assert_int_eq(kfdrt_parse_node(text, length, &node), 0);
	return node;
}

START_TEST(reads_a_node)
{
	struct kfdrt_node node = changed(
		"a_future_key x\r\n\nfw_version \t138 \r\nsimd_count_2 1");
	char arch[16];

	ck_assert_int_eq(kfdrt_node_check(&node), 0);
	ck_assert_uint_eq(node.simd_count, 912);
	ck_assert_uint_eq(node.hive_id, UINT64_MAX);
	ck_assert_uint_eq(node.fw_version, 138);
	ck_assert_uint_eq(node.cwsr_size, 0);
	ck_assert_str_eq(kfdrt_node_name(&node), "AMD Instinct MI300A");
	kfdrt_node_arch(&node, arch);
	ck_assert_str_eq(arch, "gfx942");
}
END_TEST

static const char *const bad_lines[] = {
	"num_xcc",     "num_xcc -1",  "num_xcc 4294967296",
	"num_xcc 1 2", "num_xcc 0x6", "hive_id 18446744073709551616",
};

START_TEST(names_a_bad_value)
{
	struct kfdrt_node node;

	ck_assert_int_eq(
		kfdrt_parse_node(bad_lines[_i], strlen(bad_lines[_i]), &node),
		-EINVAL);
	ck_assert_mem_eq(kfdrt_error_text(), bad_lines[_i], 7);
}
END_TEST

static const char *const refusals[][2] = {
	{ "gfx_target_version 90010", "gfx90a" },
	{ "gfx_target_version 110000", "gfx1100" },
	{ "num_xcc 0", "num_xcc 0" },
	{ "simd_per_cu 0", "simd_per_cu 0" },
	{ "simd_count 4000000000", "simd_count" },
	{ "cwsr_size 8\nctl_stack_size 8", "cwsr_size" },
};

START_TEST(refuses_another_gpu)
{
	struct kfdrt_node node = changed(refusals[_i][0]);

	ck_assert_int_eq(kfdrt_node_check(&node), -ENOTSUP);
	ck_assert_ptr_nonnull(strstr(kfdrt_error_text(), refusals[_i][1]));
}
END_TEST

static const struct {
	const char *changes;
	uint32_t control_stack, context;
	uint64_t total;
} areas[] = {
	{ "", 0x3000, 0x1621000, 0x850e000 },
	{ "num_xcc 8\nsimd_count 1216\narray_count 32", 0x3000, 0x1621000,
	  0xb167000 },
	{ "num_xcc 1\nsimd_count 152\narray_count 4", 0x3000, 0x1621000,
	  0x162d000 },
	/* array_count is that of one XCC. */
	{ "array_count 4", 0x3000, 0x1621000, 0x850e000 },
	/* The kernel's own figures win. */
	{ "cwsr_size 33554432\nctl_stack_size 16384", 0x4000, 0x2000000,
	  0xc048000 },
};

START_TEST(sizes_the_save_area)
{
	struct kfdrt_node node = changed(areas[_i].changes);
	struct kfdrt_save_sizes sizes = kfdrt_node_save_sizes(&node);

	ck_assert_uint_eq(sizes.control_stack, areas[_i].control_stack);
	ck_assert_uint_eq(sizes.context, areas[_i].context);
	ck_assert_uint_eq(sizes.debug, 0xbe00);
	ck_assert_uint_eq(sizes.total, areas[_i].total);
}
END_TEST

static const struct {
	const char *list, *rocr, *hip;
} lists[] = {
	/* Not unique. */
	/* What ROCr calls a GPU with no id. */
	/* 0 is no id. */
	{ "", "", "" },
	{ "2,0", "20", "20" },
	{ "1,3,", "13", "13" },
	{ " 1 , 3", "13", "" },
	{ "1, 3", "13", "1" },
	{ "2,01,0x3,+0", "2130", "2" },
	{ "\"2,0\"", "", "20" },
	{ " \"2\" ", "", "2" },
	{ "\"2", "", "" },
	{ "4294967296", "", "" },
	{ "1,1,2", "1", "12" },
	{ "0,4,1", "0", "0" },
	{ "0,-1,1", "0", "0" },
	{ "0,,1", "0", "0" },
	{ "99999999999999999999", "", "" },
	{ "GPU-abcd000000000001,1", "01", "01" },
	{ "GPU-abce,GPU-0", "23", "23" },
	{ "gpu-ABCE", "2", "" },
	{ "GPU-abc", "", "0" },
	{ "GPU-XX", "", "1" },
	{ "GPU-abcd0000000000011", "", "" },
	{ "GPU-0000000000000000", "", "" },
};

static void expect_choice(const char *list, enum kfdrt_list_rules rules,
			  const char *expected)
{
	static const uint64_t unique_ids[] = { 0xabcd000000000001, 0,
					       0xabce000000000000, 7 };
	size_t chosen[4];
	size_t count = kfdrt_visible_choose(list, rules, unique_ids, 4, chosen);

	ck_assert_uint_eq(count, strlen(expected));
	for (size_t i = 0; i < count; i++)
		ck_assert_uint_eq(chosen[i], expected[i] - '0');
}

START_TEST(chooses_visible_gpus)
{
	expect_choice(lists[_i].list, LIST_ROCR, lists[_i].rocr);
	expect_choice(lists[_i].list, LIST_HIP, lists[_i].hip);
}
END_TEST

START_TEST(names_every_product)
{
	static const uint16_t ids[] = { 0x74a0, 0x74a1, 0x74a2, 0x74a5,
					0x74a8, 0x74a9, 0x74b4, 0x74b5,
					0x74b6, 0x74b9, 0x74bd };

	for (size_t i = 0; i < ARRAY_SIZE(ids); i++) {
		struct kfdrt_node node = { .device_id = ids[i] };

		ck_assert_mem_eq(kfdrt_node_name(&node), "AMD Instinct MI3",
				 16);
	}
}
END_TEST

static const struct {
	const char *a, *b;
	bool same;
} packages[] = {
	{ "num_xcc 2\nunique_id 1", "num_xcc 2\nunique_id 2\nlocation_id 2",
	  true },
	{ "num_xcc 2", "num_xcc 2\ndomain 1", false },
	{ "num_xcc 2", "num_xcc 2\nlocation_id 8", false },
	{ "", "", true },
	/* Whole GPUs that a virtual machine has as functions of one device. */
	{ "", "location_id 1", false },
};

START_TEST(finds_the_partitions_of_a_gpu)
{
	struct kfdrt_node a = changed(packages[_i].a),
			  b = changed(packages[_i].b);

	ck_assert_int_eq(kfdrt_nodes_same_gpu(&a, &b), packages[_i].same);
}
END_TEST

START_TEST(survives_damage)
{
	static const char alphabet[] = "0123456789 \n,_\0x";
	size_t length = strlen(sample);
	uint64_t seed = 1;
	int failures = 0;

	for (int round = 0; round < 5000; round++) {
		uint8_t text[sizeof(sample)];

		memcpy(text, sample, sizeof(text));
		for (int i = 0; i <= round % 4; i++)
			text[harness_random(&seed) % length] =
				alphabet[harness_random(&seed) %
					 sizeof(alphabet)];
		failures += LLVMFuzzerTestOneInput(text, length - round % 3);
	}
	ck_assert_int_eq(failures, 0);
}
END_TEST

int main(void)
{
	Suite *suite = suite_create("topology");
	TCase *tests = tcase_create("text");

	tcase_add_checked_fixture(tests, read_sample, NULL);
	tcase_add_test(tests, reads_a_node);
	tcase_add_loop_test(tests, names_a_bad_value, 0, ARRAY_SIZE(bad_lines));
	tcase_add_loop_test(tests, refuses_another_gpu, 0,
			    ARRAY_SIZE(refusals));
	tcase_add_loop_test(tests, sizes_the_save_area, 0, ARRAY_SIZE(areas));
	tcase_add_loop_test(tests, chooses_visible_gpus, 0, ARRAY_SIZE(lists));
	tcase_add_test(tests, names_every_product);
	tcase_add_loop_test(tests, finds_the_partitions_of_a_gpu, 0,
			    ARRAY_SIZE(packages));
	tcase_add_test(tests, survives_damage);
	suite_add_tcase(suite, tests);
	return harness_run(suite);
}
