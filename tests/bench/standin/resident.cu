/*
 * Times the resident kernel, with the host's side of its ring, against
 * cudaMemcpyAsync and a spinning wait. First it checks random requests that
 * race with the kernel's departures. Exits with failure if any byte is wrong or
 * any goal is missed.
 *
 * Links: src/kernels/resident.c
 */
#include "standin.h"

extern "C" {
#include "kernels/resident.h"
}

#include "../../../shaders/resident.c"

static const int PINGS = 2001;
static const int RACES = 200000;
static const uint32_t EXTENT = 32768;
static const uint64_t IDLE_NS = 1000000;

/* A stream that has nothing but a ring, and a signal that counts down. */
struct server {
	pinned_buffer memory{ 2 * 4096 };
	kfdrt_resident_ring *ring = (kfdrt_resident_ring *)memory.bytes;
	volatile uint64_t *signal = (uint64_t *)(memory.bytes + 4096);
	uint32_t value = INT32_MAX;
	uint64_t idle_ns = IDLE_NS;

	server()
	{
		memset(ring, 0, sizeof(*ring));
		*signal = value;
	}

	void post(const kfdrt_resident_request &request)
	{
		if (!kfdrt_resident_has_room(ring))
			spin([&] { return kfdrt_resident_has_room(ring); });
		if (kfdrt_resident_post(ring, &request, (uint64_t)signal,
					--value))
			kfdrt_resident<<<1, KFDRT_WAVE>>>(
				{ (uint64_t)ring, idle_ns });
	}

	void wait()
	{
		spin([&] { return *signal == value; });
	}

	template <typename F> static void spin(F done)
	{
		for (uint32_t looks = 1; !done(); looks++) {
			if (looks)
				continue;
			fprintf(stderr, "a request was lost\n");
			exit(EXIT_FAILURE);
		}
	}
};

static void pause_us(double length)
{
	for (double start = now_us(); now_us() - start < length;)
		continue;
}

/* Do @request to @model, in which @base is at offset 0. */
static void apply(const kfdrt_resident_request &request, char *model,
		  uint64_t base, const char *source)
{
	char *dst = model + (request.dst - base);
	uint64_t sum = 0;

	if (request.kind == KFDRT_RESIDENT_COPY) {
		memcpy(dst, source, request.size);
		return;
	}
	if (request.kind == KFDRT_RESIDENT_ADD)
		memcpy(&sum, dst, request.size);
	sum += request.operand;
	for (uint32_t i = 0; i < request.size; i++)
		dst[i] = sum >> i % 8 * 8;
}

/* The CPU rewrites the source between bursts, so a stale line would show. */
static void race(char *dst, bool on_host)
{
	std::vector<char> model(EXTENT, (char)POISON);
	pinned_buffer src(EXTENT, random_bytes(EXTENT).data());
	std::mt19937_64 random(2);
	server s;

	s.idle_ns = 4000;
	CHECK(cudaMemset(dst, POISON, EXTENT));
	CHECK(cudaDeviceSynchronize());
	for (int i = 0; i < RACES; i++) {
		kfdrt_resident_request request = {
			0, random(),
			1 + (uint32_t)(random() % (1 << random() % 14)),
			(kfdrt_resident_kind)(random() % (on_host ? 3 : 4))
		};
		const char *from = src.bytes + random() % (EXTENT / 2);

		request.dst = (uint64_t)dst + random() % (EXTENT / 2);
		if (request.kind == KFDRT_RESIDENT_COPY)
			request.operand = (uint64_t)from;
		if (request.kind >= KFDRT_RESIDENT_WRITE) {
			request.size = 4 << random() % 2;
			request.dst -= request.dst % request.size;
		}
		apply(request, model.data(), (uint64_t)dst, from);
		s.post(request);
		if (random() % 2)
			continue;
		s.wait();
		if (on_host && memcmp(dst, model.data(), EXTENT)) {
			fprintf(stderr, "the signal came before the bytes\n");
			exit(EXIT_FAILURE);
		}
		src.bytes[random() % EXTENT]++;
		pause_us(random() % 8000 / 1000.0);
	}
	s.wait();
	CHECK(cudaDeviceSynchronize());
	verify("races", dst, model);
	printf("%d random requests to the %s raced with %lu departures.\n",
	       RACES, on_host ? "host" : "device", s.ring->departures);
}

/* The median time of @run, each after a random pause of @least us or more. */
static double time_after_pause(const work &run, double least, int runs)
{
	std::mt19937_64 random(3);
	std::vector<double> times;

	while (runs--) {
		pause_us(least + random() % 10000 / 1000.0);

		double start = now_us();

		run();
		times.push_back(now_us() - start);
	}
	return median(times);
}

/* Microseconds for one copy. */
struct times {
	double ping; /* with its wait, back to back */
	double paused; /* likewise, but at a random moment */
	double idle; /* likewise, but once a resident kernel has left */
	double burst; /* among a ringful that have one wait */
};

static times time_copies(const char *name, char *dst,
			 const std::vector<char> &expected, const work &copy,
			 const work &wait)
{
	auto ping = [&] {
		copy();
		wait();
	};
	auto burst = [&] {
		for (int i = 0; i < KFDRT_RESIDENT_SLOTS; i++)
			copy();
		wait();
	};

	CHECK(cudaMemset(dst, POISON, EXTENT));
	CHECK(cudaDeviceSynchronize());

	times result = { median_time(ping, PINGS),
			 time_after_pause(ping, 10, PINGS),
			 time_after_pause(ping, 2 * IDLE_NS / 1000, RUNS),
			 median_time(burst) / KFDRT_RESIDENT_SLOTS };

	CHECK(cudaDeviceSynchronize());
	verify(name, dst, expected);
	return result;
}

/* Return: whether the resident kernel is @goal times faster than CUDA. */
static bool compare(const char *name, char *dst, const char *src,
		    const std::vector<char> &source, uint32_t size, double goal)
{
	const kfdrt_resident_request request = { (uint64_t)dst, (uint64_t)src,
						 size, KFDRT_RESIDENT_COPY };
	std::vector<char> expected(EXTENT, (char)POISON);
	server s;

	memcpy(expected.data(), source.data(), size);

	times cuda = time_copies(
		name, dst, expected,
		[&] {
			CHECK(cudaMemcpyAsync(dst, src, size,
					      cudaMemcpyDefault));
		},
		[] { CHECK(cudaStreamSynchronize(0)); });
	times ours = time_copies(
		name, dst, expected, [&] { s.post(request); },
		[&] { s.wait(); });
	bool met = cuda.ping >= goal * ours.ping;

	printf("%-17s %5u %7.2f %5.2f %7.2f %5.2f %7.2f %5.2f %7.2f %5.2f%s\n",
	       name, size, ours.ping, cuda.ping, ours.paused, cuda.paused,
	       ours.idle, cuda.idle, ours.burst, cuda.burst,
	       met ? "" : "  goal missed");
	return met;
}

int main(void)
{
	CHECK(cudaSetDeviceFlags(cudaDeviceScheduleSpin));

	std::vector<char> source = random_bytes(EXTENT);
	device_buffer device_dst(EXTENT), device_src(EXTENT, source.data());
	pinned_buffer host_dst(EXTENT), host_src(EXTENT, source.data());
	bool all_met = true;

	print_heading(PINGS);
	race(device_dst.bytes, false);
	race(host_dst.bytes, true);
	printf("\nEach pair is the resident kernel and CUDA.\n\n"
	       "%-17s %5s %13s %13s %13s %13s\n",
	       "direction", "bytes", "back to back", "after 10 us",
	       "after 2 ms", "in a burst");
	for (uint32_t size : { 16, 4096, 8192, 16384, 32768 }) {
		bool has_goal = size <= 4096;

		all_met &= compare("within the device", device_dst.bytes,
				   device_src.bytes, source, size,
				   has_goal ? 2.5 : 0);
		all_met &=
			compare("to the host", host_dst.bytes, device_src.bytes,
				source, size, has_goal ? 2 : 0);
		all_met &=
			compare("to the device", device_dst.bytes,
				host_src.bytes, source, size, has_goal ? 1 : 0);
	}
	return all_met ? EXIT_SUCCESS : EXIT_FAILURE;
}
