/* HIP's contexts and stream attributes. Include <kfdrt/hip.h>, not this. */
#ifndef KFDRT_HIP_STREAM_API_H
#define KFDRT_HIP_STREAM_API_H

/* ---- Choosing and configuring devices ---- */

typedef enum hipFuncCache_t {
	hipFuncCachePreferNone,
	hipFuncCachePreferShared,
	hipFuncCachePreferL1,
	hipFuncCachePreferEqual,
} hipFuncCache_t;

typedef enum hipSharedMemConfig {
	hipSharedMemBankSizeDefault,
	hipSharedMemBankSizeFourByte,
	hipSharedMemBankSizeEightByte,
} hipSharedMemConfig;

typedef enum hipDeviceP2PAttr {
	hipDevP2PAttrPerformanceRank,
	hipDevP2PAttrAccessSupported,
	hipDevP2PAttrNativeAtomicSupported,
	hipDevP2PAttrHipArrayAccessSupported,
} hipDeviceP2PAttr;

#define hipChooseDevice hipChooseDeviceR0600

hipError_t hipChooseDeviceR0600(int *index, const hipDeviceProp_t *wanted);
hipError_t hipSetValidDevices(int *indices, int count);
hipError_t hipDeviceGetCacheConfig(hipFuncCache_t *config);
hipError_t hipDeviceSetCacheConfig(hipFuncCache_t config);
hipError_t hipDeviceGetSharedMemConfig(hipSharedMemConfig *config);
hipError_t hipDeviceSetSharedMemConfig(hipSharedMemConfig config);
hipError_t hipDeviceGetP2PAttribute(int *value, hipDeviceP2PAttr attribute,
				    int index, int peer);
hipError_t hipExtGetLinkTypeAndHopCount(int index, int peer, uint32_t *type,
					uint32_t *hops);

/* ---- Contexts: each device has one, which is never destroyed ---- */

typedef struct ihipCtx_t *hipCtx_t;

hipError_t hipCtxCreate(hipCtx_t *context, unsigned int flags,
			hipDevice_t index);
hipError_t hipCtxDestroy(hipCtx_t context);
hipError_t hipCtxGetCurrent(hipCtx_t *context);
hipError_t hipCtxSetCurrent(hipCtx_t context);
hipError_t hipCtxPushCurrent(hipCtx_t context);
hipError_t hipCtxPopCurrent(hipCtx_t *context);
hipError_t hipCtxGetDevice(hipDevice_t *index);
hipError_t hipCtxEnablePeerAccess(hipCtx_t peer, unsigned int flags);
hipError_t hipCtxDisablePeerAccess(hipCtx_t peer);
hipError_t hipCtxGetSharedMemConfig(hipSharedMemConfig *config);

/* As in AMD's HIP, these give hipErrorNotSupported. */
hipError_t hipCtxSetSharedMemConfig(hipSharedMemConfig config);
hipError_t hipCtxGetCacheConfig(hipFuncCache_t *config);
hipError_t hipCtxSetCacheConfig(hipFuncCache_t config);
hipError_t hipCtxGetApiVersion(hipCtx_t context, unsigned int *version);
hipError_t hipCtxGetFlags(unsigned int *flags);
hipError_t hipCtxSynchronize(void);

hipError_t hipDevicePrimaryCtxRetain(hipCtx_t *context, hipDevice_t index);
hipError_t hipDevicePrimaryCtxRelease(hipDevice_t index);
hipError_t hipDevicePrimaryCtxReset(hipDevice_t index);
hipError_t hipDevicePrimaryCtxGetState(hipDevice_t index, unsigned int *flags,
				       int *active);
hipError_t hipDevicePrimaryCtxSetFlags(hipDevice_t index, unsigned int flags);

/* ---- Attributes of streams, launches and kernel nodes ---- */

typedef enum hipLaunchAttributeID {
	hipLaunchAttributeIgnore = 0,
	hipLaunchAttributeAccessPolicyWindow = 1,
	hipLaunchAttributeCooperative = 2,
	hipLaunchAttributeSynchronizationPolicy = 3,
	hipLaunchAttributeClusterDimension = 4,
	hipLaunchAttributeClusterSchedulingPolicyPreference = 5,
	hipLaunchAttributePriority = 8,
	hipLaunchAttributeMemSyncDomainMap = 9,
	hipLaunchAttributeMemSyncDomain = 10,
	hipLaunchAttributeExtDynDataPrefetch = 1024,
} hipLaunchAttributeID;

typedef enum hipAccessProperty {
	hipAccessPropertyNormal,
	hipAccessPropertyStreaming,
	hipAccessPropertyPersisting,
} hipAccessProperty;

typedef struct hipAccessPolicyWindow {
	void *base_ptr;
	hipAccessProperty hitProp;
	float hitRatio;
	hipAccessProperty missProp;
	size_t num_bytes;
} hipAccessPolicyWindow;

typedef enum hipSynchronizationPolicy {
	hipSyncPolicyAuto = 1,
	hipSyncPolicySpin = 2,
	hipSyncPolicyYield = 3,
	hipSyncPolicyBlockingSync = 4,
} hipSynchronizationPolicy;

typedef union hipLaunchAttributeValue {
	char pad[64];
	hipAccessPolicyWindow accessPolicyWindow;
	int cooperative;
	int priority;
	hipSynchronizationPolicy syncPolicy;
	struct {
		unsigned int x, y, z;
	} clusterDim;
} hipLaunchAttributeValue;

#define hipStreamAttrID hipLaunchAttributeID
#define hipStreamAttrValue hipLaunchAttributeValue
#define hipStreamAttributeSynchronizationPolicy \
	hipLaunchAttributeSynchronizationPolicy
#define hipStreamAttributePriority hipLaunchAttributePriority

hipError_t hipStreamGetAttribute(hipStream_t handle, hipStreamAttrID attribute,
				 hipStreamAttrValue *value);
hipError_t hipStreamSetAttribute(hipStream_t handle, hipStreamAttrID attribute,
				 const hipStreamAttrValue *value);
hipError_t hipStreamCopyAttributes(hipStream_t dst, hipStream_t src);
hipError_t hipStreamGetId(hipStream_t handle, unsigned long long *id);

/* The stream's device, or -1. */
int hipGetStreamDeviceId(hipStream_t handle);

hipError_t hipExtStreamCreateWithCUMask(hipStream_t *handle, uint32_t words,
					const uint32_t *mask);
hipError_t hipExtStreamGetCUMask(hipStream_t handle, uint32_t words,
				 uint32_t *mask);

/* ---- For logs and tools ---- */

hipError_t hipExtSetLoggingParams(size_t level, size_t size, size_t mask);
hipError_t hipExtEnableLogging(void);
hipError_t hipExtDisableLogging(void);

/* The names of the numbers that AMD's tracers give to calls and to commands. */
const char *hipApiName(uint32_t id);
const char *hipGetCmdName(unsigned int command);

#endif
