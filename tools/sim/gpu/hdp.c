/*
 * A driver may flush its stores to VRAM by reading one back, so loads must be
 * seen too, and x86 has no write-only pages. The BAR is therefore kept
 * inaccessible, and each access is single-stepped. After a store, its bytes are
 * taken out of memory again and held; a load, a flush or age lets them arrive.
 *
 * That costs two signals an access, so only the start of a run is watched, and
 * only short bursts of one thread. Every doubt lets the stores through: a
 * correct program is never blamed.
 */
#include "hdp.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#define MAX_TRAPS 1024
#define MAX_HELD 96
#define WIDEST_STORE 64
#define LONGEST_HOLD (250 * MILLISECOND)
#define FLUSH_SILENT UINT32_MAX

struct window {
	struct window *next;
	struct gpu *gpu;
	uint8_t *cpu, *host;
	uint64_t size;
};

struct store {
	unsigned device;
	uint8_t *host;
	unsigned size;
	uint64_t changed; /* A bit for each byte that the store changed. */
	uint8_t bytes[WIDEST_STORE];
};

static struct {
	struct window *windows;
	struct store held[MAX_HELD];
	unsigned held_count;
	uint64_t held_since;
	unsigned traps;
	pthread_t thread; /* The only thread that has trapped so far. */
	bool open; /* The windows are not being watched. */
	/* The store being stepped: its page, and the bytes as each side saw
	 * them. */
	uint8_t *page;
	struct store before;
	uint8_t cpu_view[WIDEST_STORE];
} bar;

static atomic_bool ever_attached;
/* This thread holds the lock from its fault until the step has ended. */
static HW_THREAD_LOCAL bool stepping;

#if defined(__x86_64__) && !defined(HW_THREAD_SANITIZER)
#define CAN_STEP true
#define PAGE_FAULT_WRITE 2
#define TRAP_FLAG 0x100

static bool is_store(const ucontext_t *context)
{
	return context->uc_mcontext.gregs[REG_ERR] & PAGE_FAULT_WRITE;
}

static void set_single_step(ucontext_t *context, bool on)
{
	greg_t *flags = &context->uc_mcontext.gregs[REG_EFL];

	*flags = on ? *flags | TRAP_FLAG : *flags & ~TRAP_FLAG;
}
#else
#define CAN_STEP false

static bool is_store(const ucontext_t *context)
{
	(void)context;
	return false;
}

static void set_single_step(ucontext_t *context, bool on)
{
	(void)context;
	(void)on;
}
#endif

/* Not through libc, whose mprotect() the simulated kernel may stand in for. */
static void protect(void *cpu, uint64_t size, bool accessible)
{
	syscall(SYS_mprotect, cpu, size,
		accessible ? PROT_READ | PROT_WRITE : PROT_NONE);
}

/* Write what @store changed, as far as it falls in the @size bytes at @host. */
static void apply(const struct store *store, uint8_t *host, size_t size)
{
	for (unsigned i = 0; i < store->size; i++)
		if (store->changed >> i & 1 &&
		    (uintptr_t)store->host + i - (uintptr_t)host < size)
			store->host[i] = store->bytes[i];
}

/* Let the stores to @gpu's device arrive, or all stores if it is NULL. */
static void deliver(const struct gpu *gpu)
{
	unsigned kept = 0;

	for (unsigned i = 0; i < bar.held_count; i++) {
		const struct store *store = &bar.held[i];

		if (!gpu || store->device == gpu->config.device)
			apply(store, store->host, store->size);
		else
			bar.held[kept++] = *store;
	}
	bar.held_count = kept;
}

static void set_open(bool open)
{
	deliver(NULL);
	bar.open = open;
	for (struct window *window = bar.windows; window; window = window->next)
		protect(window->cpu, window->size, open);
}

void hdp_flush(struct gpu *gpu)
{
	atomic_fetch_add(&gpu->counters[GPU_COUNT_HDP_FLUSHES], 1);
	deliver(gpu);
}

UNSANITIZED void gpu_hdp_flush(struct gpu *gpu)
{
	atomic_fetch_add(&gpu->counters[GPU_COUNT_HDP_FLUSHES], 1);
	atomic_store(&gpu->hdp_flush_trapped, true);
}

void gpu_hdp_poll(struct gpu *gpu, uint32_t *flush)
{
	hw_lock();
	__atomic_store_n(flush, FLUSH_SILENT, __ATOMIC_RELAXED);
	gpu->hdp_flush = flush;
	hw_unlock();
}

static void poll_register(struct gpu *gpu)
{
	uint32_t *flush = gpu->hdp_flush;

	if (atomic_load(&gpu->hdp_flush_trapped)) {
		atomic_store(&gpu->hdp_flush_trapped, false);
		deliver(gpu);
	}
	if (!flush || __atomic_load_n(flush, __ATOMIC_RELAXED) == FLUSH_SILENT)
		return;
	__atomic_store_n(flush, FLUSH_SILENT, __ATOMIC_SEQ_CST);
	hdp_flush(gpu);
}

/*
 * No store can be held anew during a step, as that takes the lock. But those
 * held already may be flushed at any moment of it, just before a doorbell,
 * header or flag that the step then sees: engines call this after reading one.
 */
void hdp_poll(struct gpu *gpu)
{
	if (!bar.held_count) {
		poll_register(gpu);
		return;
	}
	for (gpu = hw.gpus; gpu; gpu = gpu->next)
		poll_register(gpu);
}

void hdp_tick(void)
{
	if (bar.held_count && hw.now > bar.held_since + LONGEST_HOLD)
		deliver(NULL);
	if (bar.open && bar.traps < MAX_TRAPS)
		set_open(false);
}

void gpu_bar_attach(struct gpu *gpu, void *cpu, void *host, uint64_t size)
{
	if (!CAN_STEP || !hw.options.hostile)
		return;

	struct window *window = malloc(sizeof(*window));

	if (!window)
		return;
	atomic_store(&ever_attached, true);
	hw_lock();
	*window = (struct window){ bar.windows, gpu, cpu, host, size };
	bar.windows = window;
	if (!bar.open)
		protect(cpu, size, false);
	hw_unlock();
}

/* A window that is only partly in the range is given up whole. */
static void detach(uintptr_t start, uintptr_t end)
{
	for (struct window **link = &bar.windows; *link;) {
		struct window *window = *link;
		uintptr_t cpu = (uintptr_t)window->cpu;

		if (cpu >= end || cpu + window->size <= start) {
			link = &window->next;
			continue;
		}
		deliver(NULL);
		protect(window->cpu, window->size, true);
		*link = window->next;
		free(window);
	}
}

void gpu_bar_detach(void *cpu, uint64_t size)
{
	if (!atomic_load(&ever_attached))
		return;
	hw_lock();
	detach((uintptr_t)cpu, (uintptr_t)cpu + size);
	hw_unlock();
}

void hdp_forget(void)
{
	/* The held stores are the parent's, and it will deliver them. */
	bar.held_count = 0;
	detach(0, UINTPTR_MAX);
	for (struct gpu *gpu = hw.gpus; gpu; gpu = gpu->next)
		gpu->hdp_flush = NULL;
}

static struct window *window_at(const uint8_t *cpu)
{
	struct window *window = bar.windows;

	while (window &&
	       (uintptr_t)cpu - (uintptr_t)window->cpu >= window->size)
		window = window->next;
	return window;
}

static void begin_store(const struct window *window, const uint8_t *cpu)
{
	struct store *before = &bar.before;
	size_t in_page = (uintptr_t)cpu % GPU_PAGE_SIZE;

	before->device = window->gpu->config.device;
	before->host = window->host + (cpu - window->cpu);
	before->size = hw_min(WIDEST_STORE, GPU_PAGE_SIZE - in_page);
	memcpy(before->bytes, before->host, before->size);
	for (unsigned i = 0; i < bar.held_count; i++)
		apply(&bar.held[i], before->host, before->size);
	memcpy(bar.cpu_view, before->host, before->size);
}

static void hold_store(void)
{
	struct store *store = &bar.held[bar.held_count];

	if (!bar.held_count++)
		bar.held_since = hw_nanoseconds();
	*store = bar.before;
	store->changed = 0;
	memcpy(store->bytes, store->host, store->size);
	for (unsigned i = 0; i < store->size; i++)
		if (store->bytes[i] != bar.cpu_view[i])
			store->changed |= 1ull << i;
	memcpy(store->host, bar.before.bytes, store->size);
}

/* Return: whether to step the access, rather than open the BAR to it. */
static bool worth_watching(void)
{
	if (!bar.traps++)
		bar.thread = pthread_self();
	/* While one thread is stepped, another's read-back would go unseen. */
	if (!pthread_equal(bar.thread, pthread_self()))
		bar.traps = MAX_TRAPS;
	return bar.traps < MAX_TRAPS && bar.held_count < MAX_HELD;
}

static bool begin_access(uint8_t *cpu, ucontext_t *context)
{
	/* One instruction has reached a second page. */
	if (stepping) {
		if (!window_at(cpu))
			return false;
		set_open(true);
		return true;
	}
	hw_lock();

	struct window *window = window_at(cpu);

	if (!window || bar.open || !worth_watching()) {
		if (window && !bar.open)
			set_open(true);
		hw_unlock();
		return window;
	}
	hdp_poll(window->gpu);
	bar.before.size = 0;
	if (is_store(context))
		begin_store(window, cpu);
	else
		deliver(window->gpu);
	bar.page = cpu - (uintptr_t)cpu % GPU_PAGE_SIZE;
	protect(bar.page, GPU_PAGE_SIZE, true);
	set_single_step(context, true);
	stepping = true;
	return true;
}

static void end_access(ucontext_t *context)
{
	if (!bar.open) {
		protect(bar.page, GPU_PAGE_SIZE, false);
		if (bar.before.size)
			hold_store();
	}
	set_single_step(context, false);
	stepping = false;
	hw_unlock();
}

bool hdp_handle_signal(int signal, siginfo_t *info, void *context)
{
	int saved = errno;
	bool handled = false;

	if (signal == SIGTRAP && stepping) {
		end_access(context);
		handled = true;
	} else if (signal == SIGSEGV && atomic_load(&ever_attached)) {
		handled = begin_access(info->si_addr, context);
	}
	errno = saved;
	return handled;
}
