/* Page faults, as a hub reports them: gmc_v9_0.c in Linux. */
#ifndef KFDRT_VM_FAULTS_H
#define KFDRT_VM_FAULTS_H

#include "context.h"
#include "gpu/gpu.h"
#include "package.h"

/** Ask the driver to map the page. */
void fault_retry(struct package *package, const struct process_context *context,
		 const struct gpu_vm_fault *fault);

/** Record a fatal fault in its hub's status registers, and interrupt. */
void fault_report(struct package *package,
		  const struct process_context *context,
		  const struct gpu_vm_fault *fault);

#endif
