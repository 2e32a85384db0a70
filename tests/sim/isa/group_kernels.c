/* Kernels whose work-items work together, for group_tests.c. */
#include <gpu.h>

#define LDS static __attribute__((address_space(3), loader_uninitialized))
#define LANES 256

GPU_FUNCTION void synchronise(void)
{
	__builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
	__builtin_amdgcn_s_barrier();
	__builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

GPU_KERNEL identify(uint32_t *out, uint32_t width, uint32_t height)
{
	uint32_t x = gpu_group() * 5 + gpu_item();
	uint32_t y = __builtin_amdgcn_workgroup_id_y() * 7 +
		     __builtin_amdgcn_workitem_id_y();
	uint32_t z = __builtin_amdgcn_workgroup_id_z() * 3 +
		     __builtin_amdgcn_workitem_id_z();
	uint32_t xcc = __builtin_amdgcn_s_getreg(20 | 3 << 11);

	out[(z * height + y) * width + x] += x | y << 8 | z << 16 | xcc << 24;
}

GPU_KERNEL prefix_sums(uint64_t *values)
{
	LDS uint64_t sums[LANES];
	uint32_t i = gpu_item();

	sums[i] = values[i];
	for (uint32_t step = 1; step < LANES; step *= 2) {
		synchronise();
		uint64_t before = i >= step ? sums[i - step] : 0;

		synchronise();
		sums[i] += before;
	}
	values[i] = sums[i];
}

/* Odd lanes return at once, and the last wave never meets the barrier. */
GPU_KERNEL lds_widths(const uint32_t *in, uint32_t *out)
{
	LDS int8_t bytes[LANES];
	LDS uint16_t halves[LANES];
	LDS uint32_t words[2 * LANES];
	LDS gpu_data wide[LANES];
	uint32_t i = gpu_item(), other = 190 - i;

	if (i % 2 || i >= 192)
		return;
	bytes[i] = (int8_t)in[i];
	halves[i] = in[i] >> 16;
	words[i] = in[i];
	words[i + LANES] = ~in[i] * 3;
	wide[i] = (gpu_data){ 1, 2, 3, 4 } * in[i];
	synchronise();
	gpu_data got = wide[other];

	out[i] = bytes[other] + halves[other] +
		 (words[other] ^ words[other + LANES]) + got.x + got.y + got.z +
		 got.w;
}

static __attribute__((noinline)) void triple(uint32_t *anywhere)
{
	*anywhere *= 3;
}

/* One flat instruction whose lanes reach all three kinds of memory. */
GPU_KERNEL apertures(uint32_t *values)
{
	LDS uint32_t shared[LANES];
	uint32_t i = gpu_item(), own = values[i] + 1;

	shared[i] = values[i] + 2;
	triple(i % 3 == 0   ? &values[i]
	       : i % 3 == 1 ? &own
			    : (uint32_t *)&shared[i]);
	values[i] += own + shared[i];
}

#define UPDATE_ALL(cells, signed_cells, value, signed_value)              \
	do {                                                              \
		__typeof__(value) old = 0;                                \
                                                                          \
		__atomic_fetch_add(&(cells)[0], value, __ATOMIC_RELAXED); \
		__atomic_fetch_sub(&(cells)[1], value, __ATOMIC_RELAXED); \
		__atomic_fetch_xor(&(cells)[2], value, __ATOMIC_RELAXED); \
		__atomic_fetch_or(&(cells)[3], (value) & 0xf0f,           \
				  __ATOMIC_RELAXED);                      \
		__atomic_fetch_max(&(cells)[4], value, __ATOMIC_RELAXED); \
		__atomic_fetch_min(&(signed_cells)[5], signed_value,      \
				   __ATOMIC_SEQ_CST);                     \
		while (!__atomic_compare_exchange_n(                      \
			&(cells)[6], &old, old + (value), false,          \
			__ATOMIC_RELAXED, __ATOMIC_RELAXED))              \
			;                                                 \
		old = __atomic_exchange_n(&(cells)[7], value,             \
					  __ATOMIC_RELAXED);              \
		__atomic_fetch_add(&(cells)[8], old, __ATOMIC_RELAXED);   \
	} while (0)

#define ATOMICS(bits)                                                     \
	GPU_KERNEL atomics##bits(const uint64_t *in, uint##bits##_t *out) \
	{                                                                 \
		LDS uint##bits##_t cells[9];                              \
		uint##bits##_t value = in[gpu_item()];                    \
                                                                          \
		if (gpu_item() < 9)                                       \
			cells[gpu_item()] = 0;                            \
		synchronise();                                            \
		UPDATE_ALL(out, (int##bits##_t *)out, value,              \
			   (int##bits##_t)value);                         \
		UPDATE_ALL(cells, (int##bits##_t *)cells, value,          \
			   (int##bits##_t)value);                         \
		synchronise();                                            \
		if (gpu_item() < 9)                                       \
			out[9 + gpu_item()] = cells[gpu_item()];          \
	}
ATOMICS(32)
ATOMICS(64)

GPU_KERNEL float_atomics(GPU_GLOBAL float *narrow, GPU_GLOBAL double *wide)
{
	__builtin_amdgcn_global_atomic_fadd_f32(narrow, (float)gpu_item());
	__builtin_amdgcn_global_atomic_fadd_f64(wide, gpu_item() / 2.0);
}

#define DPP(value, control, rows, banks) \
	__builtin_amdgcn_update_dpp(0, value, control, rows, banks, false)

GPU_KERNEL cross_lanes(const uint32_t *in, uint32_t (*out)[64])
{
	uint32_t i = gpu_item(), value = in[i], sum = value;
	uint64_t odd = __builtin_amdgcn_ballot_w64(value % 2);

	/* A running sum, as LLVM's atomic optimiser builds it. */
	sum += DPP(sum, 0x111, 0xf, 0xf);
	sum += DPP(sum, 0x112, 0xf, 0xf);
	sum += DPP(sum, 0x114, 0xf, 0xf);
	sum += DPP(sum, 0x118, 0xf, 0xf);
	sum += DPP(sum, 0x142, 0xa, 0xf);
	sum += DPP(sum, 0x143, 0xc, 0xf);
	out[0][i] = sum;
	out[1][i] = DPP(value, 0x138, 0xf, 0xf);
	out[2][i] = DPP(value, 0x1b, 0xf, 0x5);
	out[3][i] = gpu_shuffle(value, i * 5);
	out[4][i] = __builtin_amdgcn_ds_permute((i + 9) * 4, value);
	out[5][i] = __builtin_amdgcn_ds_swizzle(value, 0x1f | 6 << 10);
	out[6][i] = __builtin_amdgcn_readlane(value, 37);
	out[7][i] = __builtin_amdgcn_mbcnt_hi(
		odd >> 32, __builtin_amdgcn_mbcnt_lo(odd, 0));
}

gpu_data
buffer_load(gpu_data resource, uint32_t offset, uint32_t shared_offset,
	    uint32_t cache) __asm__("llvm.amdgcn.raw.buffer.load.v4i32");
void buffer_store(gpu_data data, gpu_data resource, uint32_t offset,
		  uint32_t shared_offset,
		  uint32_t cache) __asm__("llvm.amdgcn.raw.buffer.store.v4i32");

GPU_KERNEL buffer_copy(uint32_t *in, uint32_t *out, uint32_t in_bytes,
		       uint32_t out_bytes)
{
	gpu_data from = { (uintptr_t)in, (uintptr_t)in >> 32, in_bytes,
			  0x20000 };
	gpu_data to = { (uintptr_t)out, (uintptr_t)out >> 32, out_bytes,
			0x20000 };
	uint32_t offset = gpu_item() * 16;

	buffer_store(buffer_load(from, offset, 0, 0), to, offset, 0, 0);
}

GPU_KERNEL copy_units(uint64_t from, uint64_t to)
{
	uint32_t offset = (gpu_group() * LANES + gpu_item()) * 16;

	gpu_store(to + offset, 16, gpu_load(from + offset, 16));
}

/* The first wave spins, without sleeping, on a store by the last. */
GPU_KERNEL hand_over(uint32_t *flag)
{
	if (gpu_item() == LANES - 1)
		__atomic_store_n(flag, 1, __ATOMIC_RELEASE);
	if (gpu_item() == 0) {
		while (!__atomic_load_n(flag, __ATOMIC_ACQUIRE))
			;
		flag[1] = 2;
	}
}

GPU_KERNEL await_host(uint32_t *flag)
{
	while (!__atomic_load_n(flag, __ATOMIC_ACQUIRE))
		gpu_pause();
	flag[1] = 2;
}
