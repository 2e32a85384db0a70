/* HIP's libraries, occupancy and further ways to launch. Include <kfdrt/hip.h>,
 * not this. */
#ifndef KFDRT_HIP_KERNEL_API_H
#define KFDRT_HIP_KERNEL_API_H

/* ---- Launches ---- */

#define hipExtAnyOrderLaunch 0x01
#define hipCooperativeLaunchMultiDeviceNoPreSync 0x01
#define hipCooperativeLaunchMultiDeviceNoPostSync 0x02

typedef struct hipLaunchParams_t {
	void *func;
	dim3 gridDim, blockDim;
	void **args;
	size_t sharedMem;
	hipStream_t stream;
} hipLaunchParams;

typedef struct hipFunctionLaunchParams_t {
	hipFunction_t function;
	unsigned int gridDimX, gridDimY, gridDimZ;
	unsigned int blockDimX, blockDimY, blockDimZ;
	unsigned int sharedMemBytes;
	hipStream_t hStream;
	void **kernelParams;
} hipFunctionLaunchParams;

typedef struct hipLaunchAttribute_st {
	hipLaunchAttributeID id;
	char pad[4];
	union {
		hipLaunchAttributeValue val, value;
	};
} hipLaunchAttribute;

typedef struct hipLaunchConfig_st {
	dim3 gridDim, blockDim;
	size_t dynamicSmemBytes;
	hipStream_t stream;
	hipLaunchAttribute *attrs;
	unsigned int numAttrs;
} hipLaunchConfig_t;

typedef struct HIP_LAUNCH_CONFIG_st {
	unsigned int gridDimX, gridDimY, gridDimZ;
	unsigned int blockDimX, blockDimY, blockDimZ;
	unsigned int sharedMemBytes;
	hipStream_t hStream;
	hipLaunchAttribute *attrs;
	unsigned int numAttrs;
} HIP_LAUNCH_CONFIG;

hipError_t hipExtLaunchKernel(const void *stub, dim3 grid, dim3 block,
			      void **arguments, size_t shared_bytes,
			      hipStream_t handle, hipEvent_t start,
			      hipEvent_t stop, int flags);
hipError_t hipLaunchKernelExC(const hipLaunchConfig_t *config, const void *stub,
			      void **arguments);
hipError_t hipDrvLaunchKernelEx(const HIP_LAUNCH_CONFIG *config,
				hipFunction_t function, void **arguments,
				void **extra);

/* These two count the grid in threads, not in blocks. */
hipError_t hipExtModuleLaunchKernel(hipFunction_t function, uint32_t threads_x,
				    uint32_t threads_y, uint32_t threads_z,
				    uint32_t block_x, uint32_t block_y,
				    uint32_t block_z, size_t shared_bytes,
				    hipStream_t handle, void **arguments,
				    void **extra,
				    hipEvent_t start KFDRT_HIP_DEFAULT(0),
				    hipEvent_t stop KFDRT_HIP_DEFAULT(0),
				    uint32_t flags KFDRT_HIP_DEFAULT(0));
hipError_t hipHccModuleLaunchKernel(hipFunction_t function, uint32_t threads_x,
				    uint32_t threads_y, uint32_t threads_z,
				    uint32_t block_x, uint32_t block_y,
				    uint32_t block_z, size_t shared_bytes,
				    hipStream_t handle, void **arguments,
				    void **extra,
				    hipEvent_t start KFDRT_HIP_DEFAULT(0),
				    hipEvent_t stop KFDRT_HIP_DEFAULT(0));

hipError_t hipLaunchCooperativeKernel(const void *stub, dim3 grid, dim3 block,
				      void **arguments,
				      unsigned int shared_bytes,
				      hipStream_t handle);
hipError_t hipModuleLaunchCooperativeKernel(
	hipFunction_t function, unsigned int grid_x, unsigned int grid_y,
	unsigned int grid_z, unsigned int block_x, unsigned int block_y,
	unsigned int block_z, unsigned int shared_bytes, hipStream_t handle,
	void **arguments);
hipError_t hipLaunchCooperativeKernelMultiDevice(hipLaunchParams *list,
						 int count, unsigned int flags);
hipError_t hipModuleLaunchCooperativeKernelMultiDevice(
	hipFunctionLaunchParams *list, unsigned int count, unsigned int flags);
hipError_t hipExtLaunchMultiKernelMultiDevice(hipLaunchParams *list, int count,
					      unsigned int flags);

/* What older compilers turn kernel<<<...>>>() into. */
hipError_t hipConfigureCall(dim3 grid, dim3 block,
			    size_t shared_bytes KFDRT_HIP_DEFAULT(0),
			    hipStream_t handle KFDRT_HIP_DEFAULT(0));
hipError_t hipSetupArgument(const void *argument, size_t size, size_t offset);
hipError_t hipLaunchByPtr(const void *stub);

/* ---- Functions ---- */

typedef enum hipFuncAttribute {
	hipFuncAttributeMaxDynamicSharedMemorySize = 8,
	hipFuncAttributePreferredSharedMemoryCarveout = 9,
	hipFuncAttributeMax = 16,
} hipFuncAttribute;

typedef enum hipFunction_attribute {
	HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
	HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES,
	HIP_FUNC_ATTRIBUTE_CONST_SIZE_BYTES,
	HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES,
	HIP_FUNC_ATTRIBUTE_NUM_REGS,
	HIP_FUNC_ATTRIBUTE_PTX_VERSION,
	HIP_FUNC_ATTRIBUTE_BINARY_VERSION,
	HIP_FUNC_ATTRIBUTE_CACHE_MODE_CA,
	HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
	HIP_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
} hipFunction_attribute;

hipError_t hipFuncGetAttribute(int *value, hipFunction_attribute attribute,
			       hipFunction_t handle);
hipError_t hipFuncSetAttribute(const void *stub, hipFuncAttribute attribute,
			       int value);
hipError_t hipFuncSetCacheConfig(const void *stub, hipFuncCache_t config);
hipError_t hipFuncSetSharedMemConfig(const void *stub,
				     hipSharedMemConfig config);
hipError_t hipModuleGetFunctionCount(unsigned int *count, hipModule_t handle);
const char *hipKernelNameRef(hipFunction_t handle);
const char *hipKernelNameRefByPtr(const void *stub, hipStream_t handle);

/* ---- Libraries: modules that load when they are first asked about ---- */

typedef struct ihipLibrary_t *hipLibrary_t;
typedef struct ihipKernel_t *hipKernel_t;

typedef enum hipLibraryOption_e {
	hipLibraryHostUniversalFunctionAndDataTable,
	hipLibraryBinaryIsPreserved,
} hipLibraryOption;

hipError_t hipLibraryLoadData(hipLibrary_t *handle, const void *image,
			      hipJitOption *jit_options, void **jit_values,
			      unsigned int jit_count, hipLibraryOption *options,
			      void **values, unsigned int count);
hipError_t hipLibraryLoadFromFile(hipLibrary_t *handle, const char *path,
				  hipJitOption *jit_options, void **jit_values,
				  unsigned int jit_count,
				  hipLibraryOption *options, void **values,
				  unsigned int count);
hipError_t hipLibraryUnload(hipLibrary_t handle);
hipError_t hipLibraryGetKernel(hipKernel_t *kernel, hipLibrary_t handle,
			       const char *name);
hipError_t hipLibraryGetKernelCount(unsigned int *count, hipLibrary_t handle);
hipError_t hipLibraryEnumerateKernels(hipKernel_t *kernels, unsigned int count,
				      hipLibrary_t handle);
hipError_t hipLibraryGetGlobal(void **pointer, size_t *size,
			       hipLibrary_t handle, const char *name);
hipError_t hipLibraryGetManaged(void **pointer, size_t *size,
				hipLibrary_t handle, const char *name);
hipError_t hipKernelGetLibrary(hipLibrary_t *handle, hipKernel_t kernel);
hipError_t hipKernelGetName(const char **name, hipKernel_t kernel);
hipError_t hipKernelGetFunction(hipFunction_t *handle, hipKernel_t kernel);
hipError_t hipKernelGetParamInfo(hipKernel_t kernel, size_t index,
				 size_t *offset, size_t *size);
hipError_t hipKernelGetAttribute(int *value, hipFunction_attribute attribute,
				 hipKernel_t kernel, hipDevice_t device);
hipError_t hipKernelSetAttribute(hipFunction_attribute attribute, int value,
				 hipKernel_t kernel, hipDevice_t device);

/* ---- Occupancy ---- */

#define hipOccupancyDefault 0x00
#define hipOccupancyDisableCachingOverride 0x01

hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks,
							const void *stub,
							int block_size,
							size_t shared_bytes);
hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
	int *blocks, const void *stub, int block_size, size_t shared_bytes,
	unsigned int flags);
hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessor(
	int *blocks, hipFunction_t function, int block_size,
	size_t shared_bytes);
hipError_t hipModuleOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(
	int *blocks, hipFunction_t handle, int block_size, size_t shared_bytes,
	unsigned int flags);
hipError_t hipOccupancyMaxPotentialBlockSize(int *grid_size, int *block_size,
					     const void *stub,
					     size_t shared_bytes, int limit);
hipError_t hipModuleOccupancyMaxPotentialBlockSize(int *grid_size,
						   int *block_size,
						   hipFunction_t function,
						   size_t shared_bytes,
						   int limit);
hipError_t hipModuleOccupancyMaxPotentialBlockSizeWithFlags(
	int *grid_size, int *block_size, hipFunction_t handle,
	size_t shared_bytes, int limit, unsigned int flags);
hipError_t hipOccupancyAvailableDynamicSMemPerBlock(size_t *shared_bytes,
						    const void *stub,
						    int blocks, int block_size);
hipError_t hipOccupancyMaxActiveClusters(int *clusters, const void *stub,
					 const hipLaunchConfig_t *config);
hipError_t hipOccupancyMaxPotentialClusterSize(int *size, const void *stub,
					       const hipLaunchConfig_t *config);

/* ---- Limits ---- */

typedef enum hipLimit_t {
	hipLimitStackSize,
	hipLimitPrintfFifoSize,
	hipLimitMallocHeapSize,
	hipExtLimitScratchMin = 0x1000,
	hipExtLimitScratchMax,
	hipExtLimitScratchCurrent,
	hipLimitRange,
} hipLimit_t;

hipError_t hipDeviceGetLimit(size_t *value, hipLimit_t limit);
hipError_t hipDeviceSetLimit(hipLimit_t limit, size_t value);

#endif
