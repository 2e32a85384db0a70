/* Programs built by `clang -x hip`, the compiler's hooks, and modules. */
#include "support.h"

#include "hip/module/hooks.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <spawn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define HERE TOP_BUILDDIR "/tests/hip/"
#define ITEMS 64

static const char *const programs[] = {
	HERE "plain",
	HERE "per-thread",
#ifdef HAVE_HIP_COMPRESSION
	HERE "compressed",
#endif
};

static const char *const images[] = { HERE "program.hsaco",
				      HERE "program.bundle" };

static int exit_status(const char *program, char *setting)
{
	char *words[] = { (char *)program, CHILD_CAN_USE_GPU ? "fork" : NULL,
			  NULL };
	pid_t child;
	int status;

	if (setting)
		putenv(setting);
	ck_assert_int_eq(
		posix_spawn(&child, program, NULL, NULL, words, environ), 0);
	ck_assert_int_eq(waitpid(child, &status, 0), child);
	ck_assert(WIFEXITED(status));
	return WEXITSTATUS(status);
}

static const void *map_file(const char *path)
{
	int fd = open(path, O_RDONLY);
	struct stat status = { 0 };

	ck_assert(fd >= 0 && !fstat(fd, &status));

	void *image = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);

	close(fd);
	ck_assert_ptr_ne(image, MAP_FAILED);
	return image;
}

START_TEST(a_compiled_program_runs)
{
	ck_assert_int_eq(exit_status(programs[_i], NULL), 0);
}
END_TEST

START_TEST(a_compiled_program_starts_without_a_gpu)
{
	static char hide[] = "HIP_VISIBLE_DEVICES=-1";
	static char empty[] = "CUDA_VISIBLE_DEVICES=";

	ck_assert_int_eq(exit_status(programs[0], hide), 2);
	unsetenv("HIP_VISIBLE_DEVICES");
	ck_assert_int_eq(exit_status(programs[0], empty), 2);
	unsetenv("CUDA_VISIBLE_DEVICES");
}
END_TEST

/* As the kernel `scale` takes them. */
struct arguments {
	int *out;
	char tag;
	const int *in;
	int factor;
};

static struct arguments make_arguments(void)
{
	int *in = (int *)buffer(PINNED, ITEMS * sizeof(int), 0);

	for (int i = 0; i < ITEMS; i++)
		in[i] = i;
	return (struct arguments){
		(int *)buffer(PINNED, ITEMS * sizeof(int), 0), 7, in, 2
	};
}

static void expect_scaled(const struct arguments *arguments, int offset)
{
	OK(hipStreamSynchronize(stream));
	for (int i = 0; i < ITEMS; i++)
		ck_assert_int_eq(arguments->out[i], i * arguments->factor +
							    arguments->tag +
							    offset);
}

START_TEST(a_module_takes_arguments_in_both_forms)
{
	struct arguments a = make_arguments();
	size_t size = sizeof(a);
	void *each[] = { &a.out, &a.tag, &a.in, &a.factor };
	void *extra[] = { HIP_LAUNCH_PARAM_BUFFER_POINTER, &a,
			  HIP_LAUNCH_PARAM_BUFFER_SIZE, &size,
			  HIP_LAUNCH_PARAM_END };
	hipModule_t module;
	hipFunction_t scale;
	void *offset;

	if (_i / 2)
		OK(hipModuleLoad(&module, images[_i % 2]));
	else
		OK(hipModuleLoadData(&module, map_file(images[_i % 2])));
	OK(hipModuleGetFunction(&scale, module, "scale"));
	OK(hipModuleLaunchKernel(scale, 2, 1, 1, ITEMS / 2, 1, 1, 0, stream,
				 each, NULL));
	expect_scaled(&a, 1000);

	OK(hipModuleGetGlobal(&offset, NULL, module, "offset"));
	OK(hipMemsetD32Async(offset, 5, 1, stream));
	a.factor = 9;
	OK(hipModuleLaunchKernel(scale, 1, 1, 1, ITEMS, 1, 1, 0, stream, NULL,
				 extra));
	expect_scaled(&a, 5);

	INVALID(hipModuleLaunchKernel(scale, 1, 1, 1, 1, 1, 1, 0, stream, each,
				      extra));
	INVALID(hipModuleLaunchKernel(scale, 1, 1, 1, 1, 1, 1, 0, stream, NULL,
				      NULL));
	INVALID(hipModuleLaunchKernel(scale, 1, 0, 1, 1, 1, 1, 0, stream, each,
				      NULL));
	INVALID(hipModuleLaunchKernel(scale, 1 << 30, 1, 1, 4, 1, 1, 0, stream,
				      each, NULL));
	EXPECT(hipModuleGetFunction(&scale, module, "absent"),
	       hipErrorNotFound);
	OK(hipModuleUnload(module));
	EXPECT(hipModuleUnload(module), hipErrorNotFound);
}
END_TEST

START_TEST(each_loaded_module_has_its_own_managed_variable)
{
	hipModule_t modules[2];
	hipFunction_t visit;
	void *visits[2];
	size_t size;

	for (int i = 0; i < 2; i++) {
		OK(hipModuleLoad(&modules[i], images[i]));
		OK(hipModuleGetGlobal(&visits[i], &size, modules[i], "visits"));
		ck_assert_uint_eq(size, sizeof(int));
	}
	OK(hipModuleGetFunction(&visit, modules[1], "visit"));
	OK(hipModuleLaunchKernel(visit, 1, 1, 1, ITEMS, 1, 1, 0, stream, NULL,
				 NULL));
	OK(hipStreamSynchronize(stream));
	ck_assert_int_eq(*(int *)visits[0], 5);
	ck_assert_int_eq(*(int *)visits[1], 5 + ITEMS);
}
END_TEST

START_TEST(a_bad_module_is_refused)
{
	hipModule_t module;

	EXPECT(hipModuleLoad(&module, HERE "absent"), hipErrorFileNotFound);
	EXPECT(hipModuleLoad(&module, HERE), hipErrorInvalidImage);
	EXPECT(hipModuleLoad(&module, programs[0]), hipErrorInvalidImage);
	EXPECT(hipModuleLoadData(&module, ""), hipErrorInvalidImage);
	INVALID(hipModuleLoadData(&module, NULL));
}
END_TEST

static const char stub;

static hipError_t launch(struct arguments *a)
{
	void *each[] = { &a->out, &a->tag, &a->in, &a->factor };

	return hipLaunchKernel(&stub, (dim3){ 1, 1, 1 }, (dim3){ ITEMS, 1, 1 },
			       each, 0, stream);
}

static struct hip_binary *register_scale(uint32_t magic, const void *image)
{
	struct hip_fat_wrapper wrapper = { magic, HIP_FAT_VERSION, image,
					   NULL };
	struct hip_binary *binary = __hipRegisterFatBinary(&wrapper);

	__hipRegisterFunction(binary, &stub, "scale", "scale");
	return binary;
}

START_TEST(a_binary_is_read_on_first_use_and_forgotten_when_unregistered)
{
	struct arguments a = make_arguments();
	uint64_t ioctls = counters().ioctls;
	struct hip_binary *binary = register_scale(HIP_FAT_MAGIC, (void *)8);

	__hipUnregisterFatBinary(binary);
	ck_assert_uint_eq(counters().ioctls, ioctls);

	binary = register_scale(0x4b504948, map_file(images[1]));
	EXPECT(launch(&a), hipErrorInvalidImage);
	__hipUnregisterFatBinary(binary);

	binary = register_scale(HIP_FAT_MAGIC, map_file(images[1]));
	OK(launch(&a));
	expect_scaled(&a, 1000);
	__hipUnregisterFatBinary(binary);
	EXPECT(launch(&a), hipErrorInvalidDeviceFunction);
}
END_TEST

START_TEST(a_fault_is_an_illegal_address_with_its_cause)
{
	struct hip_binary *binary =
		register_scale(HIP_FAT_MAGIC, map_file(images[0]));
	struct arguments a = make_arguments();

	a.out = (int *)0x12345000;
	OK(launch(&a));
	EXPECT(hipStreamSynchronize(stream), hipErrorIllegalAddress);
	ck_assert_ptr_nonnull(strstr(kfdrt_hip_last_error(), "12345000"));

	/* A free reports the fault again, and frees all the same. */
	EXPECT(hipFree((void *)a.in), hipErrorIllegalAddress);
	INVALID(hipFree((void *)a.in));
	__hipUnregisterFatBinary(binary);
}
END_TEST

START_TEST(unregistering_does_not_wait_for_kernels)
{
	struct hip_binary *binary =
		register_scale(HIP_FAT_MAGIC, map_file(images[0]));
	struct arguments a = make_arguments();
	struct kfdrt_kernel_info kernel;
	struct kfdrt_pointer_info code;
	hipFunction_t function;

	OK(hipGetFuncBySymbol(&function, &stub));
	ck_assert_int_eq(kfdrt_kernel_info((kfdrt_kernel *)function, &kernel,
					   sizeof(kernel)),
			 0);
	stall(stream);
	OK(launch(&a));
	__hipUnregisterFatBinary(binary);
	release();
	expect_scaled(&a, 1000);

	/* The code is unloaded once the kernel has run. */
	OK(hipDeviceSynchronize());
	ck_assert_int_eq(kfdrt_pointer_info((void *)kernel.descriptor, &code,
					    sizeof(code)),
			 0);
	ck_assert_int_eq(code.kind, KFDRT_MEMORY_PAGEABLE);
}
END_TEST

START_TEST(unregistering_keeps_a_late_error)
{
	struct hip_binary *binary =
		register_scale(HIP_FAT_MAGIC, map_file(images[0]));
	struct arguments a = make_arguments();

	OK(launch(&a));
	fail_late(stream);
	__hipUnregisterFatBinary(binary);
	EXPECT(hipStreamSynchronize(stream), LATE_ERROR);
}
END_TEST

static hipError_t find_stub(void)
{
	hipFunction_t function;

	return hipGetFuncBySymbol(&function, &stub);
}

static hipError_t load_module(void)
{
	hipModule_t module;

	return hipModuleLoad(&module, images[1]);
}

START_TEST(loading_is_not_a_cancellation_point)
{
	struct hip_binary *binary =
		register_scale(HIP_FAT_MAGIC, map_file(images[1]));
	struct arguments a = make_arguments();
	hipError_t error;

	ck_assert(call_while_cancelled(_i ? find_stub : load_module, &error));
	OK(error);
	OK(launch(&a));
	expect_scaled(&a, 1000);
	__hipUnregisterFatBinary(binary);
}
END_TEST

static const char slow_stub;
static _Atomic bool image_wanted, image_written;

/* A read of a mapped file that is still empty comes here. */
static void await_image(int number)
{
	(void)number;
	image_wanted = true;
	while (!image_written)
		sleep(0);
}

static void *find_slow_stub(void *function)
{
	OK(hipGetFuncBySymbol(function, &slow_stub));
	return NULL;
}

START_TEST(a_load_holds_up_only_the_threads_that_need_it)
{
	int source = open(images[1], O_RDONLY), slow = memfd_create("slow", 0);
	struct stat status = { 0 };

	ck_assert(source >= 0 && slow >= 0 && !fstat(source, &status));

	struct hip_fat_wrapper wrapper = {
		HIP_FAT_MAGIC, HIP_FAT_VERSION,
		mmap(NULL, status.st_size, PROT_READ, MAP_SHARED, slow, 0), NULL
	};
	struct hip_binary *binary = __hipRegisterFatBinary(&wrapper);
	struct sigaction action = { .sa_handler = await_image }, old;
	struct arguments a = make_arguments();
	hipFunction_t found[2];
	pthread_t threads[2];

	__hipRegisterFunction(binary, &slow_stub, "scale", "scale");
	sigaction(SIGBUS, &action, &old);
	for (int i = 0; i < 2; i++)
		ck_assert_int_eq(pthread_create(&threads[i], NULL,
						find_slow_stub, &found[i]),
				 0);
	while (!image_wanted)
		usleep(1000);

	struct hip_binary *other =
		register_scale(HIP_FAT_MAGIC, map_file(images[0]));

	OK(launch(&a));
	expect_scaled(&a, 1000);
	__hipUnregisterFatBinary(other);

	ck_assert_int_eq(sendfile(slow, source, NULL, status.st_size),
			 status.st_size);
	image_written = true;
	for (int i = 0; i < 2; i++)
		pthread_join(threads[i], NULL);
	ck_assert_ptr_eq(found[0], found[1]);
	sigaction(SIGBUS, &old, NULL);
	__hipUnregisterFatBinary(binary);
	close(slow);
	close(source);
}
END_TEST

void add_kernel_tests(Suite *suite)
{
	TCase *group = add_group(suite, "kernel");

	tcase_add_loop_test(group, a_compiled_program_runs, 0, COUNT(programs));
	tcase_add_test(group, a_compiled_program_starts_without_a_gpu);
	tcase_add_loop_test(group, a_module_takes_arguments_in_both_forms, 0,
			    4);
	tcase_add_test(group, each_loaded_module_has_its_own_managed_variable);
	tcase_add_test(group, a_bad_module_is_refused);
	tcase_add_test(
		group,
		a_binary_is_read_on_first_use_and_forgotten_when_unregistered);
	tcase_add_test(group, a_fault_is_an_illegal_address_with_its_cause);
	tcase_add_test(group, unregistering_does_not_wait_for_kernels);
	tcase_add_loop_test(group, loading_is_not_a_cancellation_point, 0, 2);
	tcase_add_test(group, a_load_holds_up_only_the_threads_that_need_it);
	if (harness_simulated())
		tcase_add_test(group, unregistering_keeps_a_late_error);
}
