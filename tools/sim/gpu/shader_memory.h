/* Memory as the interpreter's waves see it. */
#ifndef KFDSIM_GPU_SHADER_MEMORY_H
#define KFDSIM_GPU_SHADER_MEMORY_H

#include "../isa/isa.h"
#include "hw.h"

/* The context of shader_memory: one for each workgroup. */
struct shader_context {
	struct gpu_queue *queue;
	const struct isa_dispatch *dispatch;
	unsigned xcc;
	/* It has read memory that another agent may be changing. */
	bool polled;
};

extern const struct isa_memory shader_memory;

#endif
