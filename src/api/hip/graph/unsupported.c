/*
 * Calls that fail with hipErrorNotSupported. They exist so that a program which
 * uses graphs on one of its paths still loads. None reads its arguments, which
 * on this ABI the caller removes, so one prototype serves for all.
 */
#include "hip/common/error.h"

#define UNSUPPORTED(name)                                                \
	__attribute__((visibility("default"))) hipError_t name(void);    \
	hipError_t name(void)                                            \
	{                                                                \
		return hip_fail(hipErrorNotSupported, "kfdrt has no %s", \
				#name);                                  \
	}

UNSUPPORTED(hipGraphAddDependencies)
UNSUPPORTED(hipGraphAddKernelNode)
UNSUPPORTED(hipGraphAddMemcpyNode1D)
UNSUPPORTED(hipGraphCreate)
UNSUPPORTED(hipGraphExecDestroy)
UNSUPPORTED(hipGraphInstantiate)
UNSUPPORTED(hipGraphInstantiateWithFlags)
UNSUPPORTED(hipGraphLaunch)
UNSUPPORTED(hipGraphLaunch_spt)
