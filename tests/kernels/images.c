/* Loading each kind of file that clang writes. local.mk has the commands. */
#include "hip/support.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define IMAGE(name) TOP_BUILDDIR "/tests/kernels/answer-" name ".image"

static const char *const loadable[] = {
	IMAGE("bare"),
	IMAGE("bundle"),
	IMAGE("targets"),
#ifdef HAVE_HIP_COMPRESSION
	IMAGE("compressed"),
#endif
};

static const struct {
	const char *path;
	int error;
	const char *type, *advice;
} refused[] = {
	{ IMAGE("gfx90a-bundle"), -ENODATA, "has code for gfx90a;",
	  "--offload-arch=gfx942" },
	{ IMAGE("gfx90a"), -ENOEXEC, "is for gfx90a", "--offload-arch=gfx942" },
	{ IMAGE("host"), -ENOEXEC, "host object", "--cuda-device-only" },
	{ "/proc/self/exe", -ENOEXEC, "host executable", "--cuda-device-only" },
	{ IMAGE("bitcode"), -ENOEXEC, "the image is LLVM bitcode",
	  "-fgpu-rdc" },
	{ IMAGE("bitcode-bundle"), -ENOEXEC, "in the bundle is LLVM bitcode",
	  "-fgpu-rdc" },
	{ IMAGE("ir"), -ENOEXEC, "LLVM IR", "-emit-llvm" },
	{ IMAGE("assembly"), -ENOEXEC, "is assembly", "without -S" },
	{ IMAGE("unlinked"), -ENOEXEC, "not linked", "ld.lld -shared" },
};

static kfdrt_device *device;
static const void *image;
static size_t size;

static void set_up(void)
{
	ck_assert_int_eq(kfdrt_open(0, &device), 0);
}

static void tear_down(void)
{
	kfdrt_close(device);
}

static void map(const char *path)
{
	int fd = open(path, O_RDONLY);
	struct stat status = { 0 };

	ck_assert_msg(fd >= 0 && !fstat(fd, &status), "%s", path);
	size = status.st_size;
	image = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
	ck_assert_ptr_ne(image, MAP_FAILED);
	close(fd);
}

static int load(bool sized, kfdrt_module **module)
{
	return sized ? kfdrt_module_load(device, image, size, module)
		     : kfdrt_module_load_image(device, image,
					       KFDRT_UNKNOWN_SIZE, module);
}

static void expect_cause(const char *cause, const char *type,
			 const char *advice)
{
	ck_assert_msg(strstr(cause, type) && strstr(cause, advice), "%s",
		      cause);
}

static void expect_refusal(const char *path, int error, const char *type,
			   const char *advice)
{
	kfdrt_module *module;
	hipModule_t handle;

	map(path);
	for (int sized = 0; sized < 2; sized++) {
		ck_assert_int_eq(load(sized, &module),
				 sized ? -ENOEXEC : error);
		expect_cause(kfdrt_last_error(), type, advice);
	}
	EXPECT(hipModuleLoad(&handle, path), error == -ENODATA
						     ? hipErrorNoBinaryForGpu
						     : hipErrorInvalidImage);
	expect_cause(kfdrt_hip_last_error(), type, advice);
}

START_TEST(the_kernel_runs)
{
	kfdrt_module *module = NULL;
	kfdrt_kernel *kernel;
	kfdrt_stream *native;
	void *out;

	map(loadable[_i / 2]);
	ck_assert_msg(!load(_i % 2, &module), "%s", kfdrt_last_error());
	munmap((void *)image, size);

	struct kfdrt_launch launch = { .groups = { 1 },
				       .group_size = { 1 },
				       .arguments = (void *[]){ &out } };

	ck_assert_int_eq(kfdrt_module_kernel(module, "answer", &kernel), 0);
	ck_assert_int_eq(kfdrt_alloc_host(device, sizeof(int), 0, &out), 0);
	ck_assert_int_eq(kfdrt_stream_create(device, 0, &native), 0);
	ck_assert_int_eq(kfdrt_launch(native, kernel, &launch), 0);
	ck_assert_int_eq(kfdrt_stream_wait(native, KFDRT_FOREVER), 0);
	ck_assert_int_eq(*(int *)out, 42);
}
END_TEST

START_TEST(a_refusal_names_the_file_and_the_flag)
{
	expect_refusal(refused[_i].path, refused[_i].error, refused[_i].type,
		       refused[_i].advice);
}
END_TEST

START_TEST(code_for_one_xnack_mode_loads_only_in_it)
{
	struct kfdrt_device_info info;
	kfdrt_module *module;

	ck_assert_int_eq(kfdrt_device_info(0, &info, sizeof(info)), 0);
	if (info.flags & KFDRT_DEVICE_XNACK) {
		map(IMAGE("xnack"));
		ck_assert_int_eq(load(true, &module), 0);
	} else {
		expect_refusal(IMAGE("xnack"), -ENODATA, "gfx942:xnack+;",
			       "KFDRT_XNACK=on");
	}
}
END_TEST

START_TEST(a_wrong_size_is_refused)
{
	kfdrt_module *module;

	map(IMAGE("bundle"));
	size--;
	ck_assert_int_eq(load(true, &module), -ENOEXEC);
	size = (size_t)-1;
	ck_assert_int_eq(load(true, &module), -E2BIG);
	image = NULL;
	ck_assert_int_eq(load(false, &module), -EINVAL);
}
END_TEST

static Suite *make_suite(void)
{
	Suite *suite = suite_create("images");
	TCase *tests = tcase_create("images");

	tcase_add_checked_fixture(tests, set_up, tear_down);
	tcase_add_loop_test(tests, the_kernel_runs, 0, 2 * COUNT(loadable));
	tcase_add_loop_test(tests, a_refusal_names_the_file_and_the_flag, 0,
			    COUNT(refused));
	tcase_add_test(tests, code_for_one_xnack_mode_loads_only_in_it);
	tcase_add_test(tests, a_wrong_size_is_refused);
	suite_add_tcase(suite, tests);
	return suite;
}

int main(int argc, char **argv)
{
	static const char *const machines[] = { "--board mi300a --xnack",
						"--board mi300x", NULL };

	(void)argc;
	return harness_main(argv, make_suite, machines);
}
