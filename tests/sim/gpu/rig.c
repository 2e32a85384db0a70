#include "rig.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#define NODES "/sys/devices/virtual/kfd/kfd/topology/nodes"
#define MI300A_ID 0x74a0
#define PATIENCE_MS 30000
#define DOORBELL_BYTES 8192
#define EVENT_PAGE_BYTES 32768
/* For an XCC of 38 CUs. */
#define CONTROL_STACK_BYTES 0x3000
#define SAVE_AREA_BYTES 0x1621000
#define DEBUG_BYTES 0xbe00

struct runtime_enable {
	uint64_t debug;
	uint32_t mode, capabilities;
};
#define RUNTIME_ENABLE AMDKFD_IOWR(0x25, struct runtime_enable)

static_assert(offsetof(struct amd_queue, read_id) == 128, "amd_queue_t");
static_assert(offsetof(struct amd_queue, inactive_signal) == 192, "the same");

static struct {
	int kfd, render, log;
	uint32_t node, gpu_id, xccs, memory_event;
	uint64_t *event_page;
	uint8_t *doorbells;
	volatile uint32_t *hdp;
} rig;

#define CALL(request, arguments)                                               \
	ck_assert_msg(!ioctl(rig.kfd, request, arguments), "%s: %s", #request, \
		      strerror(errno))

/* Return: the number after @key in the node's @file, or 0. */
static uint32_t node_number(unsigned node, const char *file, const char *key)
{
	char text[PAGE] = "";

	snprintf(text, sizeof(text), NODES "/%u/%s", node, file);

	int fd = open(text, O_RDONLY);

	ck_assert_msg(fd >= 0, "no %s", text);
	memset(text, 0, sizeof(text));
	ck_assert_int_gt(read(fd, text, sizeof(text) - 1), 0);
	close(fd);

	const char *found = strstr(text, key);

	return found ? strtoul(found + strlen(key), NULL, 10) : 0;
}

static void *allocate(uint32_t owner, size_t size, uint32_t flags,
		      uint64_t *handle)
{
	bool userptr = flags & KFD_IOC_ALLOC_MEM_FLAGS_USERPTR;
	bool mmio = flags & KFD_IOC_ALLOC_MEM_FLAGS_MMIO_REMAP;
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
	struct kfd_ioctl_alloc_memory_of_gpu_args alloc = {
		.va_addr = ADDRESS(memory),
		.size = size,
		.mmap_offset = userptr ? ADDRESS(memory) : 0,
		.gpu_id = owner,
		.flags = flags,
	};

	CALL(AMDKFD_IOC_ALLOC_MEMORY_OF_GPU, &alloc);
	if (!userptr && !(flags & KFD_IOC_ALLOC_MEM_FLAGS_DOORBELL) &&
	    owner == rig.gpu_id)
		ck_assert_ptr_eq(mmap(memory, size, PROT_READ | PROT_WRITE,
				      MAP_SHARED | MAP_FIXED,
				      mmio ? rig.kfd : rig.render,
				      (off_t)alloc.mmap_offset),
				 memory);

	struct kfd_ioctl_map_memory_to_gpu_args map = {
		.handle = alloc.handle,
		.device_ids_array_ptr = ADDRESS(&rig.gpu_id),
		.n_devices = 1,
	};

	CALL(AMDKFD_IOC_MAP_MEMORY_TO_GPU, &map);
	*handle = alloc.handle;
	return memory;
}

void *rig_alloc(size_t size, uint32_t flags)
{
	uint64_t handle;

	return allocate(rig.gpu_id, (size + PAGE - 1) / PAGE * PAGE, flags,
			&handle);
}

/* Return: the node's render file. */
static int acquire_vm(unsigned node)
{
	struct kfd_ioctl_acquire_vm_args acquire = {
		.gpu_id = node_number(node, "gpu_id", "")
	};
	char path[64];

	snprintf(path, sizeof(path), "/dev/dri/renderD%u",
		 node_number(node, "properties", "drm_render_minor"));
	acquire.drm_fd = open(path, O_RDWR);
	CALL(AMDKFD_IOC_ACQUIRE_VM, &acquire);
	return (int)acquire.drm_fd;
}

void *rig_alloc_on_peer(void)
{
	uint64_t handle;

	acquire_vm(rig.node + 1);
	return allocate(node_number(rig.node + 1, "gpu_id", ""), PAGE,
			MEMORY_VRAM, &handle);
}

void rig_open(void)
{
	struct kfd_ioctl_create_event_args first = { 0 };
	struct runtime_enable enable = { .mode = 1 };
	uint64_t page;

	rig.log = memfd_create("stderr", 0);
	dup2(rig.log, STDERR_FILENO);
	while (!(rig.gpu_id = node_number(rig.node, "gpu_id", "")))
		rig.node++;
	rig.xccs = node_number(rig.node, "properties", "num_xcc");
	rig.kfd = open("/dev/kfd", O_RDWR);
	rig.render = acquire_vm(rig.node);
	CALL(RUNTIME_ENABLE, &enable);
	rig.event_page =
		allocate(rig.gpu_id, EVENT_PAGE_BYTES, MEMORY_HOST, &page);
	first.event_page_offset = page;
	CALL(AMDKFD_IOC_CREATE_EVENT, &first);
	rig.memory_event = rig_event(KFD_IOC_EVENT_MEMORY);
}

bool rig_is_apu(void)
{
	return node_number(rig.node, "properties", "device_id") == MI300A_ID;
}

unsigned rig_xccs(void)
{
	return rig.xccs;
}

void rig_flush_hdp(void)
{
	if (!rig.hdp)
		rig.hdp = rig_alloc(PAGE, KFD_IOC_ALLOC_MEM_FLAGS_MMIO_REMAP |
						  MEMORY_WRITABLE);
	*rig.hdp = 1;
	(void)*rig.hdp;
}

void rig_enable_xnack(void)
{
	struct kfd_ioctl_set_xnack_mode_args mode = { .xnack_enabled = 1 };

	CALL(AMDKFD_IOC_SET_XNACK_MODE, &mode);
}

void rig_set_trap_handler(const void *code)
{
	struct kfd_ioctl_set_trap_handler_args handler = {
		.tba_addr = ADDRESS(code),
		.gpu_id = rig.gpu_id,
	};

	CALL(AMDKFD_IOC_SET_TRAP_HANDLER, &handler);
}

static void add_save_area(struct queue *queue,
			  struct kfd_ioctl_create_queue_args *create)
{
	uint32_t *header =
		rig_alloc((size_t)(SAVE_AREA_BYTES + DEBUG_BYTES) * rig.xccs,
			  MEMORY_HOST);
	uint64_t error_word = ADDRESS(queue->pointers) + PAGE / 2;

	queue->error_word = (uint64_t *)(uintptr_t)error_word;
	queue->error_event = rig_event(KFD_IOC_EVENT_SIGNAL);
	memcpy(&header[6], &error_word, sizeof(error_word));
	header[8] = queue->error_event;
	create->ctx_save_restore_address = ADDRESS(header);
	create->ctx_save_restore_size = SAVE_AREA_BYTES;
	create->ctl_stack_size = CONTROL_STACK_BYTES;
}

struct queue rig_queue(uint32_t type, uint32_t ring_flags)
{
	struct queue queue = {
		.ring = rig_alloc(RING_BYTES, ring_flags),
		.pointers = rig_alloc(PAGE, MEMORY_HOST),
	};
	struct kfd_ioctl_create_queue_args create = {
		.ring_base_address = ADDRESS(queue.ring),
		.write_pointer_address = ADDRESS(&queue.pointers->write_id),
		.read_pointer_address = ADDRESS(&queue.pointers->read_id),
		.ring_size = RING_BYTES,
		.gpu_id = rig.gpu_id,
		.queue_type = type,
		.queue_percentage = 100,
	};

	if (type == KFD_IOC_QUEUE_TYPE_COMPUTE_AQL) {
		for (unsigned slot = 0; slot < SLOTS; slot++)
			queue.ring[16 * slot] = 1;
		queue.pointers->type = 1;
		queue.pointers->read_id_offset = 128;
		add_save_area(&queue, &create);
	}
	CALL(AMDKFD_IOC_CREATE_QUEUE, &create);

	uint64_t offset = create.doorbell_offset % DOORBELL_BYTES;

	if (!rig.doorbells)
		rig.doorbells =
			mmap(NULL, DOORBELL_BYTES, PROT_READ | PROT_WRITE,
			     MAP_SHARED, rig.kfd,
			     (off_t)(create.doorbell_offset - offset));
	ck_assert_ptr_ne(rig.doorbells, MAP_FAILED);
	queue.id = create.queue_id;
	queue.doorbell = (uint64_t *)(rig.doorbells + offset);
	return queue;
}

void *rig_gpu_doorbell(const struct queue *queue, uint32_t flags)
{
	uint8_t *page =
		rig_alloc(DOORBELL_BYTES, KFD_IOC_ALLOC_MEM_FLAGS_DOORBELL |
						  MEMORY_WRITABLE | flags);

	return page + ((uint8_t *)queue->doorbell - rig.doorbells);
}

void rig_destroy_queue(const struct queue *queue)
{
	struct kfd_ioctl_destroy_queue_args destroy = { .queue_id = queue->id };

	CALL(AMDKFD_IOC_DESTROY_QUEUE, &destroy);
}

uint32_t rig_event(uint32_t type)
{
	struct kfd_ioctl_create_event_args create = {
		.event_type = type,
		.auto_reset = type == KFD_IOC_EVENT_SIGNAL,
	};

	CALL(AMDKFD_IOC_CREATE_EVENT, &create);
	return create.event_id;
}

uint64_t *rig_mailbox(uint32_t event_id)
{
	return &rig.event_page[event_id];
}

static bool wait_for(struct kfd_event_data *event, uint32_t milliseconds)
{
	struct kfd_ioctl_wait_events_args wait = {
		.events_ptr = ADDRESS(event),
		.num_events = 1,
		.timeout = milliseconds,
	};

	CALL(AMDKFD_IOC_WAIT_EVENTS, &wait);
	return wait.wait_result == KFD_IOC_WAIT_RESULT_COMPLETE;
}

/* The age is the first word of the union, which older headers do not name. */
bool rig_wait_event(uint32_t event_id, uint64_t *age, uint32_t milliseconds)
{
	struct kfd_event_data event = { .event_id = event_id };

	if (age)
		memcpy(&event, age, sizeof(*age));

	bool came = wait_for(&event, milliseconds);

	if (age)
		memcpy(age, &event, sizeof(*age));
	return came;
}

struct amd_signal *rig_signal(int64_t value)
{
	struct amd_signal *signal = rig_alloc(PAGE, MEMORY_HOST);

	signal->kind = 1;
	signal->value = value;
	return signal;
}

static void sleep_for(uint64_t microseconds)
{
	struct timespec time = { (time_t)(microseconds / 1000000),
				 (long)(microseconds % 1000000 * 1000) };

	nanosleep(&time, NULL);
}

void rig_sleep(unsigned milliseconds)
{
	sleep_for(milliseconds * 1000ull);
}

static const char *captured(void)
{
	static char text[PAGE];
	ssize_t size = pread(rig.log, text, sizeof(text) - 1, 0);

	text[size > 0 ? size : 0] = '\0';
	return text;
}

/* Return: false once the patience that *@waited counts has run out. */
static bool linger(uint64_t *waited)
{
	uint64_t pause = 10 + *waited / 8;

	sleep_for(pause);
	*waited += pause;
	return *waited < PATIENCE_MS * 1000ull;
}

void rig_await(const void *word64, uint64_t value)
{
	for (uint64_t waited = 0; peek(word64) != value;)
		if (!linger(&waited))
			ck_abort_msg("still %#llx, not %#llx. %s",
				     (unsigned long long)peek(word64),
				     (unsigned long long)value, captured());
}

void rig_await_stat(const char *name, uint64_t at_least)
{
	for (uint64_t waited = 0; harness_stat(name, 0) < at_least;)
		if (!linger(&waited))
			ck_abort_msg("too few %s. %s", name, captured());
}

void rig_expect_error(const char *text)
{
	rig_await_stat("queue_errors", 1);
	ck_assert_msg(strstr(captured(), text), "\"%s\" is not in: %s", text,
		      captured());
}

struct kfd_hsa_memory_exception_data rig_expect_fault(const void *address)
{
	struct kfd_event_data event = { .event_id = rig.memory_event };

	ck_assert_msg(wait_for(&event, PATIENCE_MS), "no fault. %s",
		      captured());
	if (address)
		ck_assert_uint_eq(event.memory_exception_data.va,
				  ADDRESS(address) / PAGE * PAGE);
	return event.memory_exception_data;
}
