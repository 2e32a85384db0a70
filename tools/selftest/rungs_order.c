/* The ways in which work is ordered, on one engine and between engines. */
#include "selftest/rungs.h"

#include "common/child.h"
#include "common/text.h"

#include <inttypes.h>
#include <string.h>

#define BLOCK (4 * KIB)
#define STALL_MS 20
#define CHAIN 24
#define HAND_OVER_TRIES 5

void rung_sdma_order(struct probe *probe)
{
	struct mirror mirror;
	uint32_t engine;

	probe_open(probe, 0);
	engine = ON_SDMA |
		 KFDRT_COPY_SDMA_ENGINE(__builtin_ctz(probe_engines(probe)));
	mirror = mirror_create(probe, (CHAIN + 1) * BLOCK, engine);
	probe_step(probe, "running a chain of SDMA copies, each from the last");
	TRY(probe, kfdrt_stream_hold(probe->stream));
	for (size_t i = 0; i < CHAIN; i++)
		mirror_copy(probe, &mirror, (i + 1) * BLOCK, i * BLOCK, BLOCK,
			    engine);
	TRY(probe, kfdrt_stream_ring(probe->stream));
	mirror_check(probe, &mirror);
}

/* The producer is stalled, so a consumer that does not wait is wrong. */
static void hand_over_once(struct probe *probe, struct mirror *mirror,
			   bool from_sdma, unsigned int delay_ms)
{
	if (from_sdma) {
		uint32_t engine = stall_sdma(probe, delay_ms);

		mirror_copy(probe, mirror, BLOCK, 0, BLOCK, engine);
		mirror_rotate(probe, mirror, 0, BLOCK);
	} else {
		stall_shader(probe, delay_ms);
		mirror_rotate(probe, mirror, BLOCK, 0);
		mirror_copy(probe, mirror, 0, BLOCK, BLOCK, ON_SDMA);
	}
	mirror_check(probe, mirror);
}

static void hand_over(struct probe *probe, bool from_sdma)
{
	struct mirror mirror = mirror_create(probe, 3 * BLOCK, ON_SHADER);
	double longest_ms = 1000 * probe->trial->settings->timeout / 4;
	bool on_host = probe_falls_back(probe);
	double start = clock_seconds(), delay_ms;

	probe_step(probe, from_sdma ? "making a kernel wait for an SDMA copy"
				    : "making an SDMA copy wait for a kernel");
	/* The stall has to outlast the consumer, on a slow emulator too. */
	hand_over_once(probe, &mirror, from_sdma, 0);
	delay_ms = STALL_MS + 2000 * (clock_seconds() - start);
	/* A producer that ends before its consumer is queued needs no wait. */
	for (int try = 0; try < HAND_OVER_TRIES; try++) {
		struct kfdrt_counters before = probe_counters(probe, NULL);

		delay_ms = delay_ms < longest_ms ? delay_ms : longest_ms;
		hand_over_once(probe, &mirror, from_sdma,
			       (unsigned int)delay_ms);
		if (on_host || probe_counters(probe, &before).gpu_waits)
			return;
		delay_ms *= 2;
	}
	probe_fail(probe, FAILED_ENGINE, "no wait packet was used");
}

void rung_sdma_poll(struct probe *probe)
{
	probe_open(probe, 0);
	hand_over(probe, false);
}

/* The producer goes on past the event, so a poll for equality could miss it. */
static void hand_to_stream(struct probe *probe, struct mirror *mirror,
			   kfdrt_stream *consumer, unsigned int delay_ms)
{
	uint32_t engine =
		ON_SDMA |
		KFDRT_COPY_SDMA_ENGINE(__builtin_ctz(probe_engines(probe)));
	kfdrt_stream *producer = probe->stream;
	kfdrt_event *copied;

	TRY(probe, kfdrt_event_create(0, &copied));
	/* A stream's wait goes to the engine that it used last. */
	probe->stream = consumer;
	mirror_copy(probe, mirror, 3 * BLOCK, 2 * BLOCK, BLOCK, engine);
	probe_wait(probe);

	probe->stream = producer;
	stall_shader(probe, delay_ms);
	mirror_rotate(probe, mirror, BLOCK, 0);
	mirror_copy(probe, mirror, 0, BLOCK, BLOCK, engine);
	TRY(probe, kfdrt_event_record(copied, producer));
	mirror_copy(probe, mirror, 2 * BLOCK, BLOCK, BLOCK, engine);

	probe->stream = consumer;
	TRY(probe, kfdrt_stream_wait_event(consumer, copied));
	mirror_copy(probe, mirror, 3 * BLOCK, 0, BLOCK, engine);
	probe_wait(probe);
	probe->stream = producer;
	mirror_check(probe, mirror);
	kfdrt_event_destroy(copied);
}

void rung_sdma_streams(struct probe *probe)
{
	kfdrt_stream *consumer;
	struct mirror mirror;

	probe_open(probe, 0);
	TRY(probe, kfdrt_stream_create(probe->device, 0, &consumer));
	mirror = mirror_create(probe, 4 * BLOCK, ON_SHADER);
	probe_step(probe, "making an SDMA copy wait for another stream's");
	/* The first round creates the queues, and may outlast its stall. */
	for (unsigned int round = 0; round < 3; round++)
		hand_to_stream(probe, &mirror, consumer, STALL_MS);
	probe_falls_back(probe);
}

void rung_barrier_value(struct probe *probe)
{
	probe_open(probe, KFDRT_STREAM_EXCLUSIVE);
	hand_over(probe, true);
}

void rung_signal_change(struct probe *probe)
{
	struct mirror mirror;

	probe_set_number(probe, "signal_span", 5);
	probe_open(probe, 0);
	mirror = mirror_create(probe, 2 * BLOCK, ON_SHADER);
	probe_step(probe,
		   "alternating engines, with a fresh signal every 5 steps");
	stall_shader(probe, STALL_MS);
	for (size_t i = 0; i < CHAIN / 2; i++) {
		mirror_rotate(probe, &mirror, BLOCK, 0);
		mirror_copy(probe, &mirror, 0, BLOCK, BLOCK, probe->sdma);
	}
	mirror_check(probe, &mirror);
	probe_falls_back(probe);
}

void rung_agent_fences(struct probe *probe)
{
	struct mirror mirror;

	probe_open(probe, KFDRT_STREAM_AGENT_FENCES);
	mirror = mirror_create(probe, 2 * BLOCK, ON_SHADER);
	probe_kernel(probe, "rotate");
	probe_step(
		probe,
		"running a chain of kernels, each reading another XCC's results");
	TRY(probe, kfdrt_stream_hold(probe->stream));
	for (size_t i = 0; i < CHAIN; i++)
		mirror_rotate(probe, &mirror, i % 2 * BLOCK,
			      (i + 1) % 2 * BLOCK);
	TRY(probe, kfdrt_stream_ring(probe->stream));
	mirror_check(probe, &mirror);
	probe_falls_back(probe);
}

static void note_engine(void *context, const struct kfdrt_step *step)
{
	if (step->sdma_engine >= 0)
		*(uint32_t *)context |= 1u << step->sdma_engine;
}

static int planned_engines(struct probe *probe, const struct kfdrt_copy *copies,
			   size_t count)
{
	uint32_t engines = 0;

	TRY(probe, kfdrt_plan_copies(probe->stream, copies, count, ON_SDMA,
				     NULL, note_engine, &engines));
	return __builtin_popcount(engines);
}

/* Copies in both directions, in the smallest batch that the planner spreads. */
void rung_engines(struct probe *probe)
{
	const size_t limit = probe->trial->settings->small ? MIB : 16 * MIB;
	struct kfdrt_copy copies[2];
	struct mirror mirror;
	size_t size = 32 * KIB;
	uint8_t *host, *device;
	int used;

	probe_open(probe, 0);
	host = probe_pinned(probe, 2 * limit, 0);
	device = probe_device(probe, 2 * limit, 0);
	do {
		size *= 2;
		copies[0] = (struct kfdrt_copy){ device, host, size, 0, 0 };
		copies[1] = (struct kfdrt_copy){ host + size, device + size,
						 size, 0, 0 };
		used = planned_engines(probe, copies, 2);
	} while (used < 2 && size < limit);
	if (!probe_falls_back(probe) && used < 2)
		probe_skip(probe, "the planner spreads no batch of up to %s",
			   text_bytes(2 * limit).text);

	mirror = mirror_load(probe, device, 2 * size, ON_SDMA);
	probe_scramble(probe, host, 2 * size);
	memcpy(mirror.model, host, size);
	probe_step(probe, "running one batch on %d SDMA engines", used);
	TRY(probe, kfdrt_copy_batch(probe->stream, copies, 2, ON_SDMA, NULL));
	probe_wait(probe);
	probe_compare(probe, host, mirror.model, 2 * size);
	mirror_check(probe, &mirror);
	probe_detail(probe, "%d at once", used);
}

struct sighting {
	const uint32_t *gate;
	const uint64_t *word;
	uint32_t gate_seen;
	uint64_t word_seen;
};

static void look(void *context)
{
	struct sighting *sighting = context;

	sighting->gate_seen = __atomic_load_n(sighting->gate, __ATOMIC_ACQUIRE);
	sighting->word_seen = __atomic_load_n(sighting->word, __ATOMIC_ACQUIRE);
}

void rung_values(struct probe *probe)
{
	const uint64_t value = 0x0123456789abcdef;
	struct sighting sighting = { 0 };
	uint64_t *word;

	probe_open(probe, 0);
	word = (uint64_t *)probe_pinned(probe, sizeof(*word), 0);
	probe_step(probe, "writing a word from the stream");
	TRY(probe,
	    kfdrt_stream_write_value(probe->stream, word, sizeof(*word), 0));
	probe_wait(probe);
	probe_step(probe,
		   "waiting for a word, writing another and calling the host");
	sighting.word = word;
	sighting.gate = gate_shut(probe, STALL_MS);
	TRY(probe, kfdrt_stream_wait_value(probe->stream, sighting.gate,
					   sizeof(uint32_t), KFDRT_WAIT_EQUAL,
					   1, UINT32_MAX));
	TRY(probe, kfdrt_stream_write_value(probe->stream, word, sizeof(*word),
					    value));
	TRY(probe, kfdrt_host_function(probe->stream, look, &sighting));
	probe_wait(probe);
	if (!sighting.gate_seen)
		probe_fail(probe, FAILED_RESULT,
			   "the stream did not wait for the word");
	probe_compare(probe, &sighting.word_seen, &value, sizeof(value));
	probe_falls_back(probe);
}

/* The host's clock and the GPU's are compared through an ioctl. */
#define CLOCK_SLACK_NS 5000000

struct window {
	uint64_t from, to;
	struct kfdrt_step stray; /* the last step outside it */
	unsigned int steps;
};

static bool is_inside(const struct window *window, uint64_t time)
{
	return time + CLOCK_SLACK_NS >= window->from &&
	       time <= window->to + CLOCK_SLACK_NS;
}

static void check_step(void *context, const struct kfdrt_step *step)
{
	struct window *window = context;

	window->steps++;
	if (step->start_ns > step->end_ns ||
	    !is_inside(window, step->start_ns) ||
	    !is_inside(window, step->end_ns))
		window->stray = *step;
}

static uint64_t time_of(struct probe *probe, kfdrt_event *event,
			const struct window *window)
{
	uint64_t time;

	TRY(probe, kfdrt_event_time(event, &time));
	if (!is_inside(window, time))
		probe_fail(probe, FAILED_RESULT,
			   "an event's time is %" PRIu64 " ns, outside %" PRIu64
			   " to %" PRIu64,
			   time, window->from, window->to);
	kfdrt_event_destroy(event);
	return time;
}

void rung_timestamps(struct probe *probe)
{
	struct window whole = { .from = clock_ns() }, late;
	kfdrt_event *start, *end;
	struct mirror mirror;
	uint64_t elapsed;

	probe_open(probe, KFDRT_STREAM_TIMESTAMPS);
	mirror = mirror_create(probe, 2 * BLOCK, ON_SHADER);
	mirror_copy(probe, &mirror, BLOCK, 0, BLOCK, probe->sdma);
	probe_kernel(probe, "hold");
	probe_step(probe, "timing a kernel that lasts %d ms", STALL_MS);
	TRY(probe, kfdrt_event_create(KFDRT_EVENT_TIMED, &start));
	TRY(probe, kfdrt_event_create(KFDRT_EVENT_TIMED, &end));
	TRY(probe, kfdrt_event_record(start, probe->stream));
	probe_wait(probe);
	whole.to = clock_ns();
	late.from = whole.to + STALL_MS * 1000000;
	stall_shader(probe, STALL_MS);
	TRY(probe, kfdrt_event_record(end, probe->stream));
	probe_wait(probe);
	late.to = clock_ns();
	elapsed = time_of(probe, end, &late) - time_of(probe, start, &whole);

	probe_step(probe, "reading the times of the steps");
	whole.to = late.to;
	TRY(probe, kfdrt_stream_read_times(probe->stream, check_step, &whole));
	if (!whole.steps)
		probe_fail(probe, FAILED_RESULT, "no step has a time");
	if (whole.stray.what)
		probe_fail(probe, FAILED_RESULT,
			   "a step on %s ran from %" PRIu64 " to %" PRIu64
			   " ns, outside %" PRIu64 " to %" PRIu64,
			   whole.stray.engine == KFDRT_ENGINE_SDMA
				   ? "SDMA"
				   : "the shader",
			   whole.stray.start_ns, whole.stray.end_ns, whole.from,
			   whole.to);
	probe_detail(probe, "a stall of %d ms or more took %s", STALL_MS,
		     text_duration((double)elapsed).text);
}
