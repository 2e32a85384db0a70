#include "raw.h"

#include <amdgpu_drm.h>
#include <sys/ioctl.h>
#include <sys/wait.h>

#define SDMA_COPY 0x1
#define SDMA_FENCE 0x5
#define SDMA_TRAP 0x6

int raw_kfd;
struct raw_gpu raw_gpu;

int raw_ioctl(unsigned long request, void *args)
{
	return ioctl(raw_kfd, request, args) ? errno : 0;
}

/* With no @name, the file is one number. */
uint64_t raw_property(unsigned node, const char *file, const char *name)
{
	uint64_t value = RAW_ABSENT;
	size_t length = name ? strlen(name) : 0;
	char line[128];
	FILE *in;

	snprintf(line, sizeof(line), RAW_NODES "/%u/%s", node, file);
	in = fopen(line, "re");
	if (!in)
		return value;
	while (fgets(line, sizeof(line), in))
		if (!name ||
		    (!strncmp(line, name, length) && line[length] == ' '))
			value = strtoull(line + length, NULL, 10);
	fclose(in);
	return value;
}

uint64_t raw_get(const char *name)
{
	return raw_property(raw_gpu.node, "properties", name);
}

bool raw_is_apu(void)
{
	struct drm_amdgpu_info_device device = { 0 };
	struct drm_amdgpu_info args = { .return_pointer = (uint64_t)&device,
					.return_size = sizeof(device),
					.query = AMDGPU_INFO_DEV_INFO };

	ck_assert_int_eq(raw_drm(raw_gpu.render, DRM_IOCTL_AMDGPU_INFO, &args),
			 0);
	return device.ids_flags & AMDGPU_IDS_FLAGS_FUSION;
}

unsigned raw_count_nodes(void)
{
	char path[64];

	for (unsigned count = 0;; count++) {
		snprintf(path, sizeof(path), RAW_NODES "/%u", count);
		if (access(path, F_OK))
			return count;
	}
}

/* Return: 0 for a CPU, and for a GPU that a cgroup hides. */
static uint32_t gpu_id_of(unsigned node)
{
	uint64_t id = raw_property(node, "gpu_id", NULL);

	return id == RAW_ABSENT ? 0 : id;
}

unsigned raw_count_gpus(void)
{
	unsigned count = 0;

	for (unsigned node = raw_count_nodes(); node--;)
		count += gpu_id_of(node) != 0;
	return count;
}

struct raw_gpu raw_find_gpu(unsigned index)
{
	unsigned nodes = raw_count_nodes(), before = index;

	for (unsigned node = 0; node < nodes; node++)
		if (gpu_id_of(node) && !before--)
			return (struct raw_gpu){ node, gpu_id_of(node), -1 };
	harness_skip("it needs %u GPUs", index + 1);
}

unsigned raw_kfd_minor(void)
{
	struct kfd_ioctl_get_version_args version;

	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_GET_VERSION, &version), 0);
	return version.minor_version;
}

void raw_need_kfd(unsigned minor)
{
	if (raw_kfd_minor() < minor)
		harness_skip("it needs KFD 1.%u", minor);
}

void raw_need_simulator(const char *reason)
{
	if (!harness_simulated())
		harness_skip("%s", reason);
}

void raw_left_out(const char *counter)
{
	printf("%s: left out: only the simulator counts %s\n", tcase_name(),
	       counter);
	fflush(stdout);
}

void raw_inject(const char *fault)
{
	if (!harness_simulated())
		harness_skip("only the simulator injects %s", fault);
	harness_inject(fault);
}

int raw_drm(int render, unsigned long request, void *args)
{
	return ioctl(render, request, args) ? errno : 0;
}

int raw_gem_create(int render, uint64_t size, uint32_t *handle)
{
	union drm_amdgpu_gem_create args = { 0 };
	int error;

	args.in.bo_size = size;
	args.in.domains = AMDGPU_GEM_DOMAIN_GTT;
	args.in.domain_flags = AMDGPU_GEM_CREATE_VM_ALWAYS_VALID;
	error = raw_drm(render, DRM_IOCTL_AMDGPU_GEM_CREATE, &args);
	*handle = args.out.handle;
	return error;
}

int raw_gem_map(int render, uint32_t handle, uint64_t address, uint64_t size)
{
	struct drm_amdgpu_gem_va args = { .handle = handle,
					  .operation = AMDGPU_VA_OP_MAP,
					  .flags = AMDGPU_VM_PAGE_READABLE,
					  .va_address = address,
					  .map_size = size };

	return raw_drm(render, DRM_IOCTL_AMDGPU_GEM_VA, &args);
}

int raw_gem_close(int render, uint32_t handle)
{
	return raw_drm(render, DRM_IOCTL_GEM_CLOSE,
		       &(struct drm_gem_close){ .handle = handle });
}

int raw_mmap_error(int fd, uint64_t size, int flags, uint64_t offset)
{
	void *bytes = mmap(NULL, size, PROT_READ, flags, fd, (off_t)offset);

	return bytes == MAP_FAILED ? errno : 0;
}

/* Return: a descriptor, or -1. */
int raw_open_render(const struct raw_gpu *gpu)
{
	char path[64];

	snprintf(path, sizeof(path), "/dev/dri/renderD%u",
		 (unsigned)raw_property(gpu->node, "properties",
					"drm_render_minor"));
	return open(path, O_RDWR | O_CLOEXEC);
}

int raw_acquire(const struct raw_gpu *gpu, int render)
{
	struct kfd_ioctl_acquire_vm_args args = { render, gpu->id };

	return raw_ioctl(AMDKFD_IOC_ACQUIRE_VM, &args);
}

/* Without this Linux 7.2 may lose the first mappings: docs/kernel-notes.md. */
static void fence_page_tables(int render)
{
	uint32_t handle;

	ck_assert_int_eq(raw_gem_create(render, PAGE, &handle), 0);
	ck_assert_int_eq(raw_gem_map(render, handle, 2 * MIB, PAGE), 0);
	ck_assert_int_eq(raw_gem_close(render, handle), 0);
}

struct raw_gpu raw_open_gpu(unsigned index)
{
	struct raw_gpu gpu = raw_find_gpu(index);

	gpu.render = raw_open_render(&gpu);
	if (raw_kfd_minor() >= RAW_LINUX_6_12)
		fence_page_tables(gpu.render);
	ck_assert_int_eq(raw_acquire(&gpu, gpu.render), 0);
	return gpu;
}

void raw_open(void)
{
	raw_kfd = open("/dev/kfd", O_RDWR | O_CLOEXEC);
	ck_assert_int_ge(raw_kfd, 0);
	raw_gpu = raw_open_gpu(0);
}

int raw_set_xnack(int on)
{
	return raw_ioctl(AMDKFD_IOC_SET_XNACK_MODE,
			 &(struct kfd_ioctl_set_xnack_mode_args){ on });
}

void raw_start(void)
{
	raw_open();
	if (harness_has_svm())
		ck_assert_int_eq(raw_set_xnack(0), 0);
}

char *raw_pages(uint64_t size)
{
	char *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE,
			   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	ck_assert_ptr_ne(bytes, MAP_FAILED);
	return bytes;
}

int raw_alloc(struct raw_buffer *buffer, uint32_t flags)
{
	struct kfd_ioctl_alloc_memory_of_gpu_args args = {
		.va_addr = (uint64_t)buffer->bytes,
		.size = buffer->size,
		.mmap_offset =
			flags & ABI_ALLOC_USERPTR ? (uint64_t)buffer->bytes : 0,
		.gpu_id = raw_gpu.id,
		.flags = flags,
	};
	int error = raw_ioctl(AMDKFD_IOC_ALLOC_MEMORY_OF_GPU, &args);

	buffer->handle = args.handle;
	buffer->offset = args.mmap_offset;
	return error;
}

static int change_mapping(unsigned long request, uint64_t handle,
			  uint32_t gpu_id)
{
	struct kfd_ioctl_map_memory_to_gpu_args args = { handle,
							 (uint64_t)&gpu_id, 1,
							 0 };

	return raw_ioctl(request, &args);
}

int raw_map(const struct raw_buffer *buffer, uint32_t gpu_id)
{
	return change_mapping(AMDKFD_IOC_MAP_MEMORY_TO_GPU, buffer->handle,
			      gpu_id);
}

int raw_unmap(const struct raw_buffer *buffer, uint32_t gpu_id)
{
	return change_mapping(AMDKFD_IOC_UNMAP_MEMORY_FROM_GPU, buffer->handle,
			      gpu_id);
}

int raw_free(const struct raw_buffer *buffer)
{
	struct kfd_ioctl_free_memory_of_gpu_args args = { buffer->handle };

	return raw_ioctl(AMDKFD_IOC_FREE_MEMORY_OF_GPU, &args);
}

int raw_export(const struct raw_buffer *buffer, int *fd)
{
	struct abi_export_dmabuf args = { buffer->handle, O_CLOEXEC | O_RDWR,
					  0 };
	int error = raw_ioctl(ABI_IOC_EXPORT_DMABUF, &args);

	*fd = (int)args.dmabuf_fd;
	return error;
}

struct raw_buffer raw_buffer(uint64_t size, uint32_t flags)
{
	struct raw_buffer buffer = { raw_pages(size), .size = size };

	ck_assert_int_eq(raw_alloc(&buffer, flags), 0);
	ck_assert_int_eq(raw_map(&buffer, raw_gpu.id), 0);
	ck_assert_ptr_eq(mmap(buffer.bytes, size, PROT_READ | PROT_WRITE,
			      MAP_SHARED | MAP_FIXED, raw_gpu.render,
			      (off_t)buffer.offset),
			 buffer.bytes);
	return buffer;
}

struct raw_buffer raw_userptr(char *bytes, uint64_t size)
{
	struct raw_buffer buffer = { bytes, .size = size };

	ck_assert_int_eq(raw_alloc(&buffer, RAW_USERPTR), 0);
	ck_assert_int_eq(raw_map(&buffer, raw_gpu.id), 0);
	return buffer;
}

int raw_svm(uint32_t op, const void *start, uint64_t size, uint32_t count,
	    uint32_t *attributes)
{
	size_t extra = count * sizeof(struct kfd_ioctl_svm_attribute);
	struct kfd_ioctl_svm_args *args = malloc(sizeof(*args) + extra);
	int error;

	if (!args)
		return ENOMEM;
	*args = (struct kfd_ioctl_svm_args){ (uint64_t)start, size, op, count };
	memcpy(args->attrs, attributes, extra);
	error = raw_ioctl(AMDKFD_IOC_SVM + (extra << _IOC_SIZESHIFT), args);
	memcpy(attributes, args->attrs, extra);
	free(args);
	return error;
}

int raw_svm_set(const void *start, uint64_t size, uint32_t type, uint32_t value)
{
	return raw_svm(KFD_IOCTL_SVM_OP_SET_ATTR, start, size, 1,
		       (uint32_t[]){ type, value });
}

uint32_t raw_event(uint32_t type)
{
	struct kfd_ioctl_create_event_args args = { .event_type = type,
						    .auto_reset = 1 };

	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_CREATE_EVENT, &args), 0);
	return args.event_id;
}

struct raw_buffer raw_event_page(void)
{
	struct raw_buffer page = raw_buffer(8 * PAGE, RAW_GTT);
	struct kfd_ioctl_create_event_args args = {
		.event_page_offset = page.handle,
		.event_type = KFD_IOC_EVENT_NODECHANGE,
	};

	ck_assert_int_eq(raw_ioctl(AMDKFD_IOC_CREATE_EVENT, &args), 0);
	return page;
}

uint32_t raw_wait(struct abi_event_data *event, uint32_t milliseconds)
{
	struct kfd_ioctl_wait_events_args args = { (uint64_t)event, 1,
						   .timeout = milliseconds };

	raw_ioctl(AMDKFD_IOC_WAIT_EVENTS, &args);
	return args.wait_result;
}

static uint64_t cus_per_xcc(void)
{
	return raw_get("simd_count") / raw_get("simd_per_cu") /
	       raw_get("num_xcc");
}

/* Sysfs leaves out the debugger's 32 bytes for each of a CU's 40 waves. */
uint64_t raw_save_area_size(uint64_t xccs)
{
	uint64_t per_xcc = raw_get("cwsr_size") + cus_per_xcc() * 40 * 32;

	return (per_xcc * xccs + PAGE - 1) / PAGE * PAGE;
}

static void prepare_compute(struct raw_queue *queue, char *descriptor)
{
	uint64_t xccs = raw_get("num_xcc");
	uint32_t *words = (uint32_t *)descriptor;

	raw_need_kfd(RAW_LINUX_6_12);
	words[72 / 4] = cus_per_xcc() * xccs - 1;
	words[76 / 4] = 31;
	words[136 / 4] = 128;
	words[180 / 4] = 2;
	for (size_t packet = 0; packet < PAGE / 64; packet++)
		queue->ring[packet * 16] = 1; /* INVALID */
	queue->args.ctl_stack_size = raw_get("ctl_stack_size");
	queue->args.ctx_save_restore_size = raw_get("cwsr_size");
	queue->args.ctx_save_restore_address =
		(uint64_t)raw_buffer(raw_save_area_size(xccs), RAW_GTT).bytes;
}

struct raw_queue raw_queue_prepare(uint32_t type)
{
	char *descriptor = raw_buffer(PAGE, RAW_GTT).bytes;
	struct raw_buffer ring = raw_buffer(PAGE, RAW_GTT);
	struct raw_queue queue = {
		.args = { .ring_base_address = (uint64_t)ring.bytes,
			  .write_pointer_address = (uint64_t)descriptor + 56,
			  .read_pointer_address = (uint64_t)descriptor + 128,
			  .ring_size = PAGE,
			  .gpu_id = raw_gpu.id,
			  .queue_type = type,
			  .queue_percentage = 100,
			  .queue_priority = 7 },
		.ring = (uint32_t *)ring.bytes,
		.write_pointer = (uint64_t *)(descriptor + 56),
		.ring_buffer = ring,
		.fence = raw_buffer(PAGE, RAW_GTT),
	};

	if (type == KFD_IOC_QUEUE_TYPE_COMPUTE_AQL)
		prepare_compute(&queue, descriptor);
	return queue;
}

int raw_queue_create(struct raw_queue *queue)
{
	return raw_ioctl(ABI_IOC_CREATE_QUEUE, &queue->args);
}

int raw_queue_destroy(const struct raw_queue *queue)
{
	struct kfd_ioctl_destroy_queue_args args = { queue->args.queue_id, 0 };

	return raw_ioctl(AMDKFD_IOC_DESTROY_QUEUE, &args);
}

void raw_map_doorbell(struct raw_queue *queue)
{
	uint64_t within = queue->args.doorbell_offset % ABI_DOORBELL_SLICE;
	char *slice = mmap(NULL, ABI_DOORBELL_SLICE, PROT_READ | PROT_WRITE,
			   MAP_SHARED, raw_kfd,
			   (off_t)(queue->args.doorbell_offset - within));

	ck_assert_ptr_ne(slice, MAP_FAILED);
	queue->doorbell = (uint64_t *)(slice + within);
}

struct raw_queue raw_queue(uint32_t type)
{
	struct raw_queue queue = raw_queue_prepare(type);

	ck_assert_int_eq(raw_queue_create(&queue), 0);
	raw_map_doorbell(&queue);
	return queue;
}

static void emit(struct raw_queue *queue, const uint32_t *words, size_t size)
{
	ck_assert_uint_lt(queue->written * sizeof(*words) + size, PAGE);
	memcpy(queue->ring + queue->written, words, size);
	queue->written += size / sizeof(*words);
}

#define HALVES(pointer) (uint32_t)(uint64_t)(pointer), (uint64_t)(pointer) >> 32

void raw_emit_copy(struct raw_queue *queue, void *to, const void *from,
		   uint32_t size)
{
	const uint32_t words[] = { SDMA_COPY, size - 1, 0, HALVES(from),
				   HALVES(to) };

	emit(queue, words, sizeof(words));
}

void raw_emit_fence(struct raw_queue *queue, void *address, uint32_t value)
{
	const uint32_t words[] = { SDMA_FENCE, HALVES(address), value };

	emit(queue, words, sizeof(words));
}

void raw_emit_trap(struct raw_queue *queue, uint32_t event_id)
{
	const uint32_t words[] = { SDMA_TRAP, event_id };

	emit(queue, words, sizeof(words));
}

/* Return: what the doorbell is to be given. */
uint64_t raw_publish(struct raw_queue *queue)
{
	uint64_t bytes = queue->written * sizeof(uint32_t);

	__atomic_store_n(queue->write_pointer, bytes, __ATOMIC_SEQ_CST);
	return bytes;
}

void raw_submit(struct raw_queue *queue)
{
	*queue->doorbell = raw_publish(queue);
}

bool raw_finish(struct raw_queue *queue)
{
	struct abi_event_data fault = { .event_id = raw_event(
						KFD_IOC_EVENT_MEMORY) };
	uint32_t *fence = (uint32_t *)queue->fence.bytes;
	uint32_t mark = queue->written + 1;

	raw_emit_fence(queue, fence, mark);
	raw_submit(queue);
	while (__atomic_load_n(fence, __ATOMIC_ACQUIRE) != mark)
		if (raw_wait(&fault, 1) == KFD_IOC_WAIT_RESULT_COMPLETE)
			return false;
	return true;
}

bool raw_copy(struct raw_queue *queue, void *to, const void *from,
	      uint32_t size)
{
	raw_emit_copy(queue, to, from, size);
	return raw_finish(queue);
}

int raw_in_child(int (*body)(void))
{
	pid_t child = fork();
	int status;

	if (!child)
		_exit(body());
	ck_assert_int_eq(waitpid(child, &status, 0), child);
	return status;
}
