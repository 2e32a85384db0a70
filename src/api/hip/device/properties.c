/*
 * A device's properties and attributes. None of these calls opens the device.
 */
#include "hip/common/error.h"
#include "hip/device/device.h"

#include <ctype.h>
#include <inttypes.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* These are the same on every gfx942. */
#define WAVE 64
#define MAX_BLOCK 1024
#define REGISTERS_PER_UNIT (4 * 512 * WAVE)
#define REGISTERS_PER_THREAD 512
#define ALIGNMENT 256

/* AMD's HIP gives these figures for any GPU. */
#define INSTRUCTION_CLOCK_KHZ 1000000
#define ASYNC_ENGINES 8
#define POSIX_DESCRIPTOR 1

static bool has(const struct kfdrt_device_info *info, uint32_t feature)
{
	return info->flags & feature;
}

static void fill_identity(hipDeviceProp_t *p,
			  const struct kfdrt_device_info *info)
{
	char id[sizeof(p->uuid.bytes) + 1] = "XX";

	snprintf(p->name, sizeof(p->name), "%s", info->name);
	snprintf(p->gcnArchName, sizeof(p->gcnArchName), "%s:sramecc%c:xnack%c",
		 info->arch, has(info, KFDRT_DEVICE_SRAMECC) ? '+' : '-',
		 has(info, KFDRT_DEVICE_XNACK) ? '+' : '-');
	/* The digits that follow "GPU-" in ROCR_VISIBLE_DEVICES. */
	if (info->unique_id)
		snprintf(id, sizeof(id), "%016" PRIx64, info->unique_id);
	memcpy(p->uuid.bytes, id, sizeof(p->uuid.bytes));
	p->major = 9;
	p->minor = 4;
	p->asicRevision = (int)info->asic_revision;
	p->pciDomainID = (int)info->pci_domain;
	p->pciBusID = (int)info->pci_bus;
	p->pciDeviceID = p->multiGpuBoardGroupID = (int)info->pci_device;
}

static void fill_compute(hipDeviceProp_t *p,
			 const struct kfdrt_device_info *info)
{
	bool cooperative = has(info, KFDRT_DEVICE_COOPERATIVE);

	p->multiProcessorCount = (int)info->compute_units;
	p->warpSize = WAVE;
	p->maxThreadsPerBlock = MAX_BLOCK;
	for (int i = 0; i < 3; i++) {
		p->maxThreadsDim[i] = MAX_BLOCK;
		p->maxGridSize[i] = i ? UINT16_MAX : INT_MAX;
	}
	p->maxBlocksPerMultiProcessor = (int)info->waves_per_unit;
	p->maxThreadsPerMultiProcessor = (int)info->waves_per_unit * WAVE;
	p->regsPerBlock = p->regsPerMultiprocessor = REGISTERS_PER_UNIT;
	p->sharedMemPerBlock = p->sharedMemPerBlockOptin = info->lds_bytes;
	p->sharedMemPerMultiprocessor = info->lds_bytes;
	p->maxSharedMemoryPerMultiProcessor = info->lds_bytes;
	p->clockRate = (int)info->clock_mhz * 1000;
	p->clockInstructionRate = INSTRUCTION_CLOCK_KHZ;
	p->concurrentKernels = p->streamPrioritiesSupported = 1;
	p->cooperativeLaunch = p->cooperativeMultiDeviceLaunch = cooperative;
	p->cooperativeMultiDeviceUnmatchedFunc = cooperative;
	p->cooperativeMultiDeviceUnmatchedGridDim = cooperative;
	p->cooperativeMultiDeviceUnmatchedBlockDim = cooperative;
	p->cooperativeMultiDeviceUnmatchedSharedMem = cooperative;
	p->arch = (hipDeviceArch_t){
		.hasGlobalInt32Atomics = 1,
		.hasGlobalFloatAtomicExch = 1,
		.hasSharedInt32Atomics = 1,
		.hasSharedFloatAtomicExch = 1,
		.hasFloatAtomicAdd = 1,
		.hasGlobalInt64Atomics = 1,
		.hasSharedInt64Atomics = 1,
		.hasDoubles = 1,
		.hasWarpVote = 1,
		.hasWarpBallot = 1,
		.hasWarpShuffle = 1,
		.hasThreadFenceSystem = 1,
		.has3dGrid = 1,
	};
}

static void fill_memory(hipDeviceProp_t *p,
			const struct kfdrt_device_info *info)
{
	bool integrated = has(info, KFDRT_DEVICE_INTEGRATED);

	p->totalGlobalMem = info->memory_bytes;
	p->totalConstMem = p->memPitch = INT_MAX;
	p->textureAlignment = p->texturePitchAlignment = ALIGNMENT;
	p->surfaceAlignment = ALIGNMENT;
	p->memoryClockRate = (int)info->memory_clock_mhz * 1000;
	p->memoryBusWidth = (int)info->memory_bus_bits;
	p->l2CacheSize = p->persistingL2CacheMaxSize = (int)info->l2_bytes;
	p->globalL1CacheSupported = p->localL1CacheSupported = 1;
	p->asyncEngineCount = ASYNC_ENGINES;
	p->deviceOverlap = 1;
	p->integrated = p->directManagedMemAccessFromHost = integrated;
	/*
	 * HIP sets this field only for an integrated GPU, although the
	 * attribute of the same name is always 1.
	 */
	p->unifiedAddressing = integrated;
	p->isLargeBar = has(info, KFDRT_DEVICE_LARGE_BAR);
	p->hostNativeAtomicSupported = has(info, KFDRT_DEVICE_HOST_ATOMICS);
	p->managedMemory = has(info, KFDRT_DEVICE_MANAGED);
	p->concurrentManagedAccess = p->managedMemory;
	p->pageableMemoryAccess = has(info, KFDRT_DEVICE_XNACK);
	/* Unlike in HIP, this is true on a discrete GPU too. */
	p->canUseHostPointerForRegisteredMem = 1;
	p->canMapHostMemory = p->hostRegisterSupported = 1;
	p->memoryPoolsSupported = p->ipcEventSupported = 1;
	p->memoryPoolSupportedHandleTypes = POSIX_DESCRIPTOR;
}

static hipError_t describe(int index, hipDeviceProp_t *p,
			   struct kfdrt_device_info *info)
{
	hipError_t error = hip_device_describe(index, info);

	if (error)
		return error;
	memset(p, 0, sizeof(*p));
	fill_identity(p, info);
	fill_compute(p, info);
	fill_memory(p, info);
	return hipSuccess;
}

hipError_t hipGetDevicePropertiesR0600(hipDeviceProp_t *properties, int index)
{
	struct kfdrt_device_info info;

	if (!properties)
		return hip_fail_null(properties);
	return describe(index, properties, &info);
}

/* clang-format off */
#define ATTRIBUTES(X) \
	X(AsicRevision, p->asicRevision) \
	X(AsyncEngineCount, p->asyncEngineCount) \
	X(CanMapHostMemory, p->canMapHostMemory) \
	X(CanUseHostPointerForRegisteredMem, \
	  p->canUseHostPointerForRegisteredMem) \
	X(CanUseStreamWaitValue, 1) \
	X(ClockInstructionRate, p->clockInstructionRate) \
	X(ClockRate, p->clockRate) \
	X(ComputeCapabilityMajor, p->major) \
	X(ComputeCapabilityMinor, p->minor) \
	X(ConcurrentKernels, p->concurrentKernels) \
	X(ConcurrentManagedAccess, p->concurrentManagedAccess) \
	X(CooperativeLaunch, p->cooperativeLaunch) \
	X(CooperativeMultiDeviceLaunch, p->cooperativeLaunch) \
	X(CooperativeMultiDeviceUnmatchedBlockDim, p->cooperativeLaunch) \
	X(CooperativeMultiDeviceUnmatchedFunc, p->cooperativeLaunch) \
	X(CooperativeMultiDeviceUnmatchedGridDim, p->cooperativeLaunch) \
	X(CooperativeMultiDeviceUnmatchedSharedMem, p->cooperativeLaunch) \
	X(DeviceOverlap, p->deviceOverlap) \
	X(DirectManagedMemAccessFromHost, p->directManagedMemAccessFromHost) \
	X(DmaBufSupported, 1) \
	X(FineGrainSupport, 1) \
	X(GPUDirectRDMAWithHipVMMSupported, 1) \
	X(GlobalL1CacheSupported, p->globalL1CacheSupported) \
	X(HostNativeAtomicSupported, p->hostNativeAtomicSupported) \
	X(HostNumaId, info->numa_node) \
	X(HostRegisterSupported, p->hostRegisterSupported) \
	X(Integrated, p->integrated) \
	X(IsLargeBar, p->isLargeBar) \
	X(L2CacheSize, p->l2CacheSize) \
	X(LocalL1CacheSupported, p->localL1CacheSupported) \
	X(ManagedMemory, p->managedMemory) \
	X(MaxAvailableVgprsPerThread, REGISTERS_PER_THREAD) \
	X(MaxBlockDimX, p->maxThreadsDim[0]) \
	X(MaxBlockDimY, p->maxThreadsDim[1]) \
	X(MaxBlockDimZ, p->maxThreadsDim[2]) \
	X(MaxBlocksPerMultiProcessor, p->maxBlocksPerMultiProcessor) \
	X(MaxGridDimX, p->maxGridSize[0]) \
	X(MaxGridDimY, p->maxGridSize[1]) \
	X(MaxGridDimZ, p->maxGridSize[2]) \
	X(MaxPitch, p->memPitch) \
	X(MaxRegistersPerBlock, p->regsPerBlock) \
	X(MaxRegistersPerMultiprocessor, p->regsPerMultiprocessor) \
	X(MaxSharedMemoryPerBlock, p->sharedMemPerBlock) \
	X(MaxSharedMemoryPerMultiprocessor, \
	  p->maxSharedMemoryPerMultiProcessor) \
	X(MaxThreadsPerBlock, p->maxThreadsPerBlock) \
	X(MaxThreadsPerMultiProcessor, p->maxThreadsPerMultiProcessor) \
	X(MemoryBusWidth, p->memoryBusWidth) \
	X(MemoryClockRate, p->memoryClockRate) \
	X(MemoryPoolSupportedHandleTypes, p->memoryPoolSupportedHandleTypes) \
	X(MemoryPoolsSupported, p->memoryPoolsSupported) \
	X(MultiGpuBoardGroupID, p->multiGpuBoardGroupID) \
	X(MultiprocessorCount, p->multiProcessorCount) \
	X(NumberOfXccs, info->xccs) \
	X(PageableMemoryAccess, p->pageableMemoryAccess) \
	X(PciBusId, p->pciBusID) \
	X(PciChipId, info->pci_device_id) \
	X(PciDeviceId, p->pciDeviceID) \
	X(PciDomainId, p->pciDomainID) \
	X(PersistingL2CacheMaxSize, p->persistingL2CacheMaxSize) \
	X(PhysicalMultiProcessorCount, info->compute_units) \
	X(SharedMemPerBlockOptin, p->sharedMemPerBlockOptin) \
	X(SharedMemPerMultiprocessor, p->sharedMemPerMultiprocessor) \
	X(StreamPrioritiesSupported, p->streamPrioritiesSupported) \
	X(SurfaceAlignment, p->surfaceAlignment) \
	X(TextureAlignment, p->textureAlignment) \
	X(TexturePitchAlignment, p->texturePitchAlignment) \
	X(TotalConstantMemory, p->totalConstMem) \
	X(TotalGlobalMem, p->totalGlobalMem) \
	X(UnifiedAddressing, 1) \
	X(VirtualMemoryManagementSupported, 1) \
	X(WallClockRate, info->timestamp_hz / 1000) \
	X(WarpSize, p->warpSize)
/* clang-format on */

static int64_t read_attribute(hipDeviceAttribute_t attribute,
			      const hipDeviceProp_t *p,
			      const struct kfdrt_device_info *info)
{
#define READ(name, value) { hipDeviceAttribute##name, (int64_t)(value) },
	const struct {
		hipDeviceAttribute_t attribute;
		int64_t value;
	} values[] = { ATTRIBUTES(READ) };

	for (size_t i = 0; i < sizeof(values) / sizeof(values[0]); i++)
		if (values[i].attribute == attribute)
			return values[i].value;
	return 0;
}

/*
 * The runs of attribute numbers that HIP 7.15 answers. It refuses the clock
 * instruction rate too, though it has the property.
 */
static bool is_attribute(unsigned int number)
{
	static const unsigned int runs[][2] = {
		{ 0, 20 },	  { 22, 32 },	    { 39, 39 },
		{ 41, 44 },	  { 49, 51 },	    { 53, 53 },
		{ 56, 63 },	  { 65, 76 },	    { 78, 79 },
		{ 81, 85 },	  { 87, 95 },	    { 10000, 10000 },
		{ 10002, 10002 }, { 10005, 10022 },
	};

	for (size_t i = 0; i < sizeof(runs) / sizeof(runs[0]); i++)
		if (number >= runs[i][0] && number <= runs[i][1])
			return true;
	return false;
}

hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute,
				 int index)
{
	struct kfdrt_device_info info;
	hipDeviceProp_t properties;

	if (!value)
		return hip_fail_null(value);

	hipError_t error = describe(index, &properties, &info);

	if (error)
		return error;
	if (!is_attribute(attribute))
		return hip_invalid("%d is no device attribute", attribute);
	/* For these two, @value points to a pointer. No register is offered. */
	if (attribute == hipDeviceAttributeHdpMemFlushCntl ||
	    attribute == hipDeviceAttributeHdpRegFlushCntl) {
		memset(value, 0, sizeof(unsigned int *));
		return hipSuccess;
	}

	int64_t wide = read_attribute(attribute, &properties, &info);

	*value = wide > INT_MAX ? INT_MAX : (int)wide;
	return hipSuccess;
}

hipError_t hipDeviceGetName(char *name, int size, hipDevice_t index)
{
	struct kfdrt_device_info info;

	if (!name || size <= 0)
		return hip_invalid("there is no room for the name");

	hipError_t error = hip_device_describe(index, &info);

	if (!error)
		snprintf(name, size, "%s", info.name);
	return error;
}

hipError_t hipDeviceGetUuid(hipUUID *uuid, hipDevice_t index)
{
	hipDeviceProp_t properties;

	if (!uuid)
		return hip_fail_null(uuid);

	hipError_t error = hipGetDeviceProperties(&properties, index);

	if (!error)
		*uuid = properties.uuid;
	return error;
}

hipError_t hipDeviceTotalMem(size_t *bytes, hipDevice_t index)
{
	struct kfdrt_device_info info;

	if (!bytes)
		return hip_fail_null(bytes);

	hipError_t error = hip_device_describe(index, &info);

	if (!error)
		*bytes = info.memory_bytes;
	return error;
}

hipError_t hipDeviceComputeCapability(int *major, int *minor, hipDevice_t index)
{
	hipError_t error = hipDeviceGetAttribute(
		major, hipDeviceAttributeComputeCapabilityMajor, index);

	if (error)
		return error;
	return hipDeviceGetAttribute(
		minor, hipDeviceAttributeComputeCapabilityMinor, index);
}

hipError_t hipDeviceGetPCIBusId(char *id, int size, int index)
{
	struct kfdrt_device_info info;

	if (!id || size <= 0)
		return hip_invalid("there is no room for the address");

	hipError_t error = hip_device_describe(index, &info);

	if (error)
		return error;
	if (snprintf(id, size, "%04x:%02x:%02x.%x", info.pci_domain,
		     info.pci_bus, info.pci_device, info.pci_function) >= size)
		return hip_invalid("%d bytes are too few for the address",
				   size);
	return hipSuccess;
}

/* Whether @id, as [domain:]bus:device[.function], names this GPU. */
static bool is_at(const struct kfdrt_device_info *info, const char *id)
{
	const uint32_t parts[] = { info->pci_domain, info->pci_bus,
				   info->pci_device, info->pci_function };
	const char separators[] = "::.";
	bool has_domain = strchr(id, ':') != strrchr(id, ':');

	if (!has_domain && info->pci_domain)
		return false;
	for (int i = has_domain ? 0 : 1; i < 4; i++) {
		char *end;

		if (!isxdigit((unsigned char)*id) ||
		    strtoul(id, &end, 16) != parts[i])
			return false;
		if (!*end)
			return i >= 2;
		if (*end != separators[i])
			return false;
		id = end + 1;
	}
	return false;
}

hipError_t hipDeviceGetByPCIBusId(int *index, const char *id)
{
	struct kfdrt_device_info info;
	int count;

	if (!index || !id)
		return hip_invalid("index or id is null");

	hipError_t error = hipGetDeviceCount(&count);

	for (int i = 0; !error && i < count; i++) {
		error = hip_device_describe(i, &info);
		if (!error && is_at(&info, id)) {
			*index = i;
			return hipSuccess;
		}
	}
	return error ? error : hip_invalid("no GPU is at %s", id);
}
