/*
 * Drives a libamdhip64. AMD's compiles its own blit kernels as it starts, and
 * reaches the GPU through ROCr.
 */
#include "peer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BYTES (256 * 1024UL)

enum {
	COPY_DEFAULT = 4,
	NOT_READY = 600,
	ATTACH_GLOBAL = 1,
	PINNED = 1,
	ON_DEVICE = 1,
	READ_WRITE = 3,
	WAIT_EQUAL = 1,
	/* hipDeviceProp_t, and gcnArchName within it. */
	PROPERTIES_SIZE = 1472,
	ARCH_NAME_OFFSET = 1160,
};

/* hipMemcpy3DParms. */
struct copy_3d {
	struct {
		void *array;
		size_t x, y, z;
		void *base;
		size_t pitch, width, rows;
	} src, dst;
	size_t extent[3];
	int kind;
};

/* hipMemAllocationProp, and hipMemAccessDesc. */
struct properties {
	int type, handle_types, location_type, location;
	void *unused[2];
};

struct access {
	int location_type, location, flags;
};

/* F(name without "hip", parameters) */
/* clang-format off */
#define HIP_FUNCTIONS(F) \
	F(GetDeviceCount, (int *)) \
	F(GetDevicePropertiesR0600, (void *, int)) \
	F(Malloc, (char **, size_t)) \
	F(MallocManaged, (char **, size_t, unsigned)) \
	F(Free, (void *)) \
	F(HostMalloc, (char **, size_t, unsigned)) \
	F(HostFree, (void *)) \
	F(HostRegister, (void *, size_t, unsigned)) \
	F(HostUnregister, (void *)) \
	F(MemcpyAsync, (void *, const void *, size_t, int, void *)) \
	F(Memcpy3DAsync, (const struct copy_3d *, void *)) \
	F(MemsetAsync, (void *, int, size_t, void *)) \
	F(MemPrefetchAsync, (const void *, size_t, int, void *)) \
	F(MemAddressReserve, (char **, size_t, size_t, void *, uint64_t)) \
	F(MemAddressFree, (void *, size_t)) \
	F(MemCreate, (void **, size_t, const struct properties *, uint64_t)) \
	F(MemRelease, (void *)) \
	F(MemMap, (void *, size_t, size_t, void *, uint64_t)) \
	F(MemUnmap, (void *, size_t)) \
	F(MemSetAccess, (void *, size_t, const struct access *, size_t)) \
	F(StreamCreate, (void **)) \
	F(StreamDestroy, (void *)) \
	F(StreamQuery, (void *)) \
	F(StreamSynchronize, (void *)) \
	F(StreamWaitEvent, (void *, void *, unsigned)) \
	F(StreamWaitValue32, (void *, void *, uint32_t, unsigned, uint32_t)) \
	F(StreamWriteValue32, (void *, void *, uint32_t, unsigned)) \
	F(EventCreate, (void **)) \
	F(EventDestroy, (void *)) \
	F(EventRecord, (void *, void *)) \
	F(EventElapsedTime, (float *, void *, void *))
/* clang-format on */

/* NOLINTNEXTLINE(bugprone-macro-parentheses): it makes a declaration. */
#define DECLARE(name, parameters) int(*name) parameters;
#define BIND(name, parameters) peer_bind(&hip.name, "hip" #name);

static struct {
	HIP_FUNCTIONS(DECLARE)
} hip;

/* Each step may use these, BYTES each. */
static char *in, *out, *device, *device2;
static void *stream;

static void start(void)
{
	_Alignas(8) char properties[PROPERTIES_SIZE];
	const char *name = properties + ARCH_NAME_OFFSET;
	int count;

	HIP_FUNCTIONS(BIND)
	PEER_CALL(hip.GetDeviceCount(&count));
	for (int i = 0; i < count; i++) {
		PEER_CALL(hip.GetDevicePropertiesR0600(properties, i));
		printf("GPU %d: %s\n", i, name);
		PEER_REQUIRE(strncmp(name, "gfx942", strlen("gfx942")) == 0);
	}
	PEER_CALL(hip.StreamCreate(&stream));
	PEER_CALL(hip.HostMalloc(&in, BYTES, 0));
	PEER_CALL(hip.HostMalloc(&out, BYTES, 0));
	PEER_CALL(hip.Malloc(&device, BYTES));
	PEER_CALL(hip.Malloc(&device2, BYTES));
}

static void copy(void *dst, const void *src, size_t size)
{
	PEER_CALL(hip.MemcpyAsync(dst, src, size, COPY_DEFAULT, stream));
}

static void finish(void)
{
	PEER_CALL(hip.StreamSynchronize(stream));
}

/* @from, the device, the device again, @to: ordered by the stream alone. */
static void relay(char *to, char *from, uint32_t seed)
{
	static const struct {
		size_t offset, size;
	} cases[] = { { 0, BYTES }, { 0, 1 }, { 4, 4099 }, { 3, 65537 } };

	for (uint32_t i = 0; i < PEER_COUNT(cases); i++) {
		size_t size = cases[i].size;

		peer_fill(from, size, seed + i);
		memset(to, 0x5a, BYTES);
		copy(device, from, size);
		copy(device2 + cases[i].offset, device, size);
		copy(to, device2 + cases[i].offset, size);
		finish();
		peer_expect(to, size, seed + i);
		PEER_REQUIRE(size == BYTES || to[size] == 0x5a);
	}
}

static void step_copy(void)
{
	relay(out, in, 0);
}

static void step_pageable(void)
{
	char *heap = malloc(2 * BYTES);

	PEER_REQUIRE(heap != NULL);
	relay(heap, heap + BYTES, 10);
	free(heap);
}

static void step_register(void)
{
	char *heap = malloc(2 * BYTES);

	PEER_REQUIRE(heap != NULL);
	PEER_CALL(hip.HostRegister(heap, 2 * BYTES, 0));
	relay(heap, heap + BYTES, 20);
	PEER_CALL(hip.HostUnregister(heap));
	free(heap);
}

static void step_managed(void)
{
	char *managed;

	PEER_CALL(hip.MallocManaged(&managed, 2 * BYTES, ATTACH_GLOBAL));
	PEER_CALL(hip.MemPrefetchAsync(managed, 2 * BYTES, 0, stream));
	finish();
	relay(managed, managed + BYTES, 30);
	PEER_CALL(hip.Free(managed));
}

static void step_fill(void)
{
	PEER_CALL(hip.MemsetAsync(device, 0x11, BYTES, stream));
	PEER_CALL(hip.MemsetAsync(device + 3, 0x22, 70001, stream));
	copy(out, device, BYTES);
	finish();
	for (size_t i = 0; i < BYTES; i++)
		PEER_REQUIRE(out[i] == (i >= 3 && i < 3 + 70001 ? 0x22 : 0x11));
}

/* Copy a box from @src, which holds the same bytes as `in`, to the device. */
static void check_box(char *src, size_t unit)
{
	struct peer_box from = { 3 * unit, 2, 1, 512, 40 };
	struct peer_box to = { unit, 5, 2, 320, 64 };
	struct copy_3d box = {
		{ NULL, from.x, from.y, from.z, src, 512, 512, from.rows },
		{ NULL, to.x, to.y, to.z, device2, 320, 320, to.rows },
		{ 13 * unit, 17, 3 },
		COPY_DEFAULT,
	};
	char *model = calloc(1, BYTES);

	PEER_REQUIRE(model != NULL);
	peer_copy_box(model, &to, in, &from, box.extent);
	PEER_CALL(hip.MemsetAsync(device2, 0, BYTES, stream));
	PEER_CALL(hip.Memcpy3DAsync(&box, stream));
	copy(out, device2, BYTES);
	finish();
	PEER_REQUIRE(memcmp(out, model, BYTES) == 0);
	free(model);
}

static void step_box(void)
{
	peer_fill(in, BYTES, 40);
	copy(device, in, BYTES);
	for (size_t unit = 1; unit <= 16; unit *= 4) {
		check_box(in, unit);
		check_box(device, unit);
	}
}

/* A second stream reads what the first wrote, behind an event. */
static void step_events(void)
{
	void *other, *before, *after;
	float ms = -1;

	PEER_CALL(hip.StreamCreate(&other));
	PEER_CALL(hip.EventCreate(&before));
	PEER_CALL(hip.EventCreate(&after));
	peer_fill(in, BYTES, 50);
	PEER_CALL(hip.EventRecord(before, stream));
	copy(device, in, BYTES);
	copy(device2, device, BYTES);
	PEER_CALL(hip.EventRecord(after, stream));
	PEER_CALL(hip.StreamWaitEvent(other, after, 0));
	PEER_CALL(hip.MemcpyAsync(out, device2, BYTES, COPY_DEFAULT, other));
	PEER_CALL(hip.StreamSynchronize(other));
	peer_expect(out, BYTES, 50);
	finish();
	PEER_CALL(hip.EventElapsedTime(&ms, before, after));
	PEER_REQUIRE(ms > 0 && ms < 60 * 1000);
	PEER_CALL(hip.EventDestroy(after));
	PEER_CALL(hip.EventDestroy(before));
	PEER_CALL(hip.StreamDestroy(other));
}

/* The stream must stand until the CPU stores a value, then write its own. */
static void step_values(void)
{
	volatile uint32_t *gate = (uint32_t *)in, *answer = (uint32_t *)out;

	*gate = 0;
	*answer = 0;
	PEER_CALL(hip.StreamWaitValue32(stream, in, 7, WAIT_EQUAL, UINT32_MAX));
	PEER_CALL(hip.StreamWriteValue32(stream, out, 9, 0));
	usleep(20 * 1000);
	PEER_REQUIRE(hip.StreamQuery(stream) == NOT_READY && *answer == 0);
	*gate = 7;
	finish();
	PEER_REQUIRE(*answer == 9);
}

static void map(char *at, void *handle)
{
	static const struct access access = { ON_DEVICE, 0, READ_WRITE };

	PEER_CALL(hip.MemMap(at, BYTES, 0, handle, 0));
	PEER_CALL(hip.MemSetAccess(at, BYTES, &access, 1));
}

/* Two backings lie side by side, then change places and keep their bytes. */
static void step_virtual(void)
{
	static const struct properties properties = { PINNED,
						      .location_type =
							      ON_DEVICE };
	void *handles[2];
	char *start;

	PEER_CALL(hip.MemAddressReserve(&start, 2 * BYTES, 0, NULL, 0));
	for (uint32_t i = 0; i < 2; i++) {
		PEER_CALL(hip.MemCreate(&handles[i], BYTES, &properties, 0));
		map(start + i * BYTES, handles[i]);
		peer_fill(in, BYTES, 60 + i);
		copy(start + i * BYTES, in, BYTES);
		finish();
	}
	for (uint32_t i = 0; i < 2; i++)
		PEER_CALL(hip.MemUnmap(start + i * BYTES, BYTES));
	for (uint32_t i = 0; i < 2; i++) {
		map(start + i * BYTES, handles[1 - i]);
		copy(out, start + i * BYTES, BYTES);
		finish();
		peer_expect(out, BYTES, 61 - i);
	}
	for (uint32_t i = 0; i < 2; i++) {
		PEER_CALL(hip.MemUnmap(start + i * BYTES, BYTES));
		PEER_CALL(hip.MemRelease(handles[1 - i]));
	}
	PEER_CALL(hip.MemAddressFree(start, 2 * BYTES));
}

static void step_stop(void)
{
	PEER_CALL(hip.Free(device2));
	PEER_CALL(hip.Free(device));
	PEER_CALL(hip.HostFree(out));
	PEER_CALL(hip.HostFree(in));
	PEER_CALL(hip.StreamDestroy(stream));
}

int main(int argc, char **argv)
{
	static const struct peer_step steps[] = {
		{ "copy", step_copy },	       { "pageable", step_pageable },
		{ "register", step_register }, { "managed", step_managed },
		{ "fill", step_fill },	       { "box", step_box },
		{ "events", step_events },     { "values", step_values },
		{ "virtual", step_virtual },   { "stop", step_stop },
	};

	return peer_main(argc, argv, start, steps, PEER_COUNT(steps));
}
