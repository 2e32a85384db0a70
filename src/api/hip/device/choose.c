/* Choosing a device by its properties, and those as HIP 5 laid them out. */
#include "hip/common/error.h"
#include "hip/device/device.h"

#include <assert.h>
#include <string.h>

struct old_properties {
	char name[256];
	size_t totalGlobalMem, sharedMemPerBlock;
	int regsPerBlock, warpSize;
	int maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3];
	int clockRate, memoryClockRate, memoryBusWidth;
	size_t totalConstMem;
	int major, minor, multiProcessorCount, l2CacheSize;
	int maxThreadsPerMultiProcessor, computeMode, clockInstructionRate;
	hipDeviceArch_t arch;
	int concurrentKernels, pciDomainID, pciBusID, pciDeviceID;
	size_t maxSharedMemoryPerMultiProcessor;
	int isMultiGpuBoard, canMapHostMemory, gcnArch;
	char gcnArchName[256];
	int integrated, cooperativeLaunch, cooperativeMultiDeviceLaunch;
	int maxTexture1DLinear, maxTexture1D, maxTexture2D[2], maxTexture3D[3];
	unsigned int *hdpMemFlushCntl, *hdpRegFlushCntl;
	size_t memPitch, textureAlignment, texturePitchAlignment;
	int kernelExecTimeoutEnabled, ECCEnabled, tccDriver;
	int cooperativeMultiDeviceUnmatchedFunc;
	int cooperativeMultiDeviceUnmatchedGridDim;
	int cooperativeMultiDeviceUnmatchedBlockDim;
	int cooperativeMultiDeviceUnmatchedSharedMem;
	int isLargeBar, asicRevision, managedMemory;
	int directManagedMemAccessFromHost, concurrentManagedAccess;
	int pageableMemoryAccess, pageableMemoryAccessUsesHostPageTables;
};

static_assert(sizeof(struct old_properties) == 792, "hipDeviceProp_tR0000");

/* clang-format off */
/* A device suits if it has at least as much as is wanted of each of these. */
#define CRITERIA(X) \
	X(major) X(minor) X(totalGlobalMem) X(sharedMemPerBlock) \
	X(maxThreadsPerBlock) X(totalConstMem) X(multiProcessorCount) \
	X(maxThreadsPerMultiProcessor) X(memoryClockRate) X(memoryBusWidth) \
	X(l2CacheSize) X(regsPerBlock) X(maxSharedMemoryPerMultiProcessor) \
	X(warpSize)

/* The other old fields that are ever set. */
#define OTHER_FIELDS(X) \
	X(name) X(maxThreadsDim) X(maxGridSize) X(clockRate) \
	X(clockInstructionRate) X(arch) X(concurrentKernels) X(pciDomainID) \
	X(pciBusID) X(pciDeviceID) X(canMapHostMemory) X(gcnArchName) \
	X(integrated) X(cooperativeLaunch) X(cooperativeMultiDeviceLaunch) \
	X(memPitch) X(textureAlignment) X(texturePitchAlignment) \
	X(cooperativeMultiDeviceUnmatchedFunc) \
	X(cooperativeMultiDeviceUnmatchedGridDim) \
	X(cooperativeMultiDeviceUnmatchedBlockDim) \
	X(cooperativeMultiDeviceUnmatchedSharedMem) \
	X(isLargeBar) X(asicRevision) X(managedMemory) \
	X(directManagedMemAccessFromHost) X(concurrentManagedAccess) \
	X(pageableMemoryAccess)
/* clang-format on */

#define COPY(field) memcpy(&to->field, &from->field, sizeof(to->field));
#define HAS(field) &&found.field >= wanted->field

/* As in HIP, that is the first device that suits, or else device 0. */
hipError_t hipChooseDeviceR0600(int *index, const hipDeviceProp_t *wanted)
{
	hipDeviceProp_t found;
	int count;

	if (!index || !wanted)
		return hip_invalid("index or wanted is null");

	hipError_t error = hipGetDeviceCount(&count);

	*index = 0;
	for (int i = 0; i < count && !error; i++) {
		error = hipGetDeviceProperties(&found, i);
		if (!error CRITERIA(HAS)) {
			*index = i;
			break;
		}
	}
	return error;
}

/* The plain names stand for the old layout in HIP's library. */
#undef hipChooseDevice
#undef hipGetDeviceProperties

#pragma GCC visibility push(default)
hipError_t hipChooseDeviceR0000(int *index, const struct old_properties *from);
hipError_t hipGetDevicePropertiesR0000(struct old_properties *to, int index);
__typeof__(hipChooseDeviceR0000) hipChooseDevice
	__attribute__((alias("hipChooseDeviceR0000")));
__typeof__(hipGetDevicePropertiesR0000) hipGetDeviceProperties
	__attribute__((alias("hipGetDevicePropertiesR0000")));
#pragma GCC visibility pop

hipError_t hipChooseDeviceR0000(int *index, const struct old_properties *from)
{
	hipDeviceProp_t wanted = { 0 }, *to = &wanted;

	if (!from)
		return hip_fail_null(wanted);
	CRITERIA(COPY)
	return hipChooseDeviceR0600(index, &wanted);
}

hipError_t hipGetDevicePropertiesR0000(struct old_properties *to, int index)
{
	hipDeviceProp_t properties, *from = &properties;
	hipError_t error = to ? hipGetDevicePropertiesR0600(from, index)
			      : hip_fail_null(properties);

	if (error)
		return error;
	memset(to, 0, sizeof(*to));
	CRITERIA(COPY)
	OTHER_FIELDS(COPY)
	to->gcnArch = 942;
	return hipSuccess;
}
