/*
 * A kernel around each piece of assembly in instructions.def. The array on the
 * stack gives it private memory.
 */
#include <gpu.h>

#define CASE(name, text, ...)                                                  \
	GPU_KERNEL name(uint8_t *memory, gpu_data *out)                        \
	{                                                                      \
		gpu_data result = { 0 };                                       \
		volatile uint32_t stack[4] = { 0 };                            \
		uint32_t lane = gpu_item();                                    \
		gpu_data buffer = { (uint32_t)(uintptr_t)memory,               \
				    (uint32_t)((uintptr_t)memory >> 32), 128,  \
				    0x20fac };                                 \
                                                                               \
		__asm__ volatile(                                              \
			text "\n" WAIT "s_mov_b64 exec, -1"                    \
			: "+&{v[0:3]}"(result), "+&{s[24:27]}"(buffer)         \
			: "{v4}"(lane), "{v5}"(4 * lane), "{s[22:23]}"(memory) \
			: "v6", "v7", "v8", "v9", "v10", "v11", "v12", "s0",   \
			  "s1", "s2", "s3", "s20", "s21", "vcc", "scc",        \
			  "memory");                                           \
		out[lane] = result;                                            \
		(void)stack;                                                   \
	}
#include "instructions.def"
