/*
 * The calls that describe the link between two devices. None of them opens a
 * device.
 */
#include "hip/common/error.h"
#include "hip/device/device.h"

/* HSA's numbers for the kinds of link. */
#define LINK_PCIE 2
#define LINK_XGMI 4

/* The link weight that AMD's HIP counts as one hop. */
#define PCIE_HOP 20
#define XGMI_HOP 13

struct link {
	int type; /* -1 if there is no link */
	uint32_t hops;
	int atomics;
};

static hipError_t describe(int index, int peer, struct link *link)
{
	struct kfdrt_link_info info;
	hipError_t error = hip_device_check(index);

	if (!error)
		error = hip_device_check(peer);
	if (error)
		return error;

	int result = kfdrt_link_info(index, peer, &info, sizeof(info));

	*link = (struct link){ .type = -1 };
	if (result)
		return result == -ENOENT ? hipSuccess : hip_result(result);

	bool xgmi = info.flags & KFDRT_LINK_XGMI;

	link->type = xgmi ? LINK_XGMI : LINK_PCIE;
	link->hops = info.weight / (xgmi ? XGMI_HOP : PCIE_HOP);
	link->atomics = !!(info.flags & KFDRT_LINK_ATOMICS);
	return hipSuccess;
}

hipError_t hipExtGetLinkTypeAndHopCount(int index, int peer, uint32_t *type,
					uint32_t *hops)
{
	struct link link;

	if (!type || !hops)
		return hip_invalid("type or hops is null");
	if (index == peer || index < 0 || peer < 0)
		return hip_invalid("%d and %d are not two devices", index,
				   peer);

	hipError_t error = describe(index, peer, &link);

	if (error)
		return error;
	*type = (uint32_t)link.type;
	*hops = link.hops;
	return hipSuccess;
}

hipError_t hipDeviceGetP2PAttribute(int *value, hipDeviceP2PAttr attribute,
				    int index, int peer)
{
	struct link link;

	if (!value)
		return hip_fail_null(value);
	if (index == peer)
		return hip_fail(hipErrorInvalidDevice,
				"device %d is not its own peer", index);

	hipError_t error = describe(index, peer, &link);

	if (error)
		return error;
	switch (attribute) {
	case hipDevP2PAttrPerformanceRank:
		*value = link.type;
		return hipSuccess;
	case hipDevP2PAttrNativeAtomicSupported:
		*value = link.atomics;
		return hipSuccess;
	case hipDevP2PAttrAccessSupported:
	case hipDevP2PAttrHipArrayAccessSupported:
		return hipDeviceCanAccessPeer(value, index, peer);
	default:
		return hip_invalid("%d is no attribute of a peer", attribute);
	}
}
