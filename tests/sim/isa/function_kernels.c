/*
 * Two kernels for each function: with inputs that differ by lane, and with
 * inputs that a wave shares, for which the compiler picks scalar instructions.
 */
#include "functions.h"

#include <gpu.h>

#define FUNCTION(name, type, result)                                    \
	DEFINE_FUNCTION(name, type, result)                             \
	GPU_KERNEL vector_##name(const GPU_CONSTANT u64 *in, u64 *out)  \
	{                                                               \
		u32 i = __builtin_amdgcn_workgroup_id_x() * 256 +       \
			__builtin_amdgcn_workitem_id_x();               \
                                                                        \
		out[i] = name(in[3 * i], in[3 * i + 1], in[3 * i + 2]); \
	}                                                               \
	GPU_KERNEL scalar_##name(const GPU_CONSTANT u64 *in, u64 *out)  \
	{                                                               \
		u32 i = __builtin_amdgcn_workgroup_id_x();              \
                                                                        \
		out[i] = name(in[3 * i], in[3 * i + 1], in[3 * i + 2]); \
	}
#include "functions.def"
