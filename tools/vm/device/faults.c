#include "faults.h"

#include "interrupts.h"

#include <string.h>

/* These are bits of the interrupt vector's second data word. */
#define DATA_EXECUTE 0x10
#define DATA_WRITE 0x20
#define DATA_READ 0x40
#define DATA_RETRY 0x80

/* What the page lacked. The vector's ring id carries these too. */
#define LACKS_VALID 0x1
#define LACKS_READ 0x2
#define LACKS_WRITE 0x4
#define LACKS_EXECUTE 0x8
#define RING_LACKS_SHIFT 3

#define STATUS_MORE_FAULTS (1u << 0)
#define STATUS_LACKS_SHIFT 4
#define STATUS_CLIENT_SHIFT 9
#define STATUS_WRITE (1u << 18)
#define STATUS_VMID_SHIFT 20

enum hub_client {
	CLIENT_CPC = 5,
	CLIENT_TCP = 8,
	CLIENT_SQC_INSTRUCTIONS = 9,
	CLIENT_SDMA0 = 256,
};

static enum hub_client client_of(const struct gpu_vm_fault *fault)
{
	if (!strcmp(fault->client, "SDMA"))
		return CLIENT_SDMA0;
	if (strcmp(fault->client, "shader") != 0)
		return CLIENT_CPC;
	return fault->access == GPU_EXECUTE ? CLIENT_SQC_INSTRUCTIONS
					    : CLIENT_TCP;
}

static unsigned lacks(const struct gpu_vm_fault *fault)
{
	unsigned valid = fault->present ? 0 : LACKS_VALID;

	if (fault->access == GPU_WRITE)
		return valid | LACKS_WRITE;
	return valid | (fault->access == GPU_READ ? LACKS_READ : LACKS_EXECUTE);
}

static struct interrupt vector_of(const struct process_context *context,
				  const struct gpu_vm_fault *fault)
{
	bool sdma = client_of(fault) == CLIENT_SDMA0;
	uint32_t kind = fault->access == GPU_WRITE ? DATA_WRITE : DATA_READ;

	return (struct interrupt){
		.client = sdma ? IH_CLIENT_VMC : IH_CLIENT_UTCL2,
		.source = IH_SOURCE_VM_FAULT,
		.ring = lacks(fault) << RING_LACKS_SHIFT,
		.vmid = context->vmid,
		.node = sdma ? ih_node_of_die(context->xcc / 2)
			     : ih_node_of_xcc(context->xcc),
		.pasid = context->pasid,
		.data = { fault->address >> 12,
			  FIELD(fault->address, 44, 4) | kind |
				  (fault->access == GPU_EXECUTE ? DATA_EXECUTE
								: 0) },
	};
}

void fault_retry(struct package *package, const struct process_context *context,
		 const struct gpu_vm_fault *fault)
{
	struct interrupt vector = vector_of(context, fault);

	vector.data[1] |= DATA_RETRY;
	ih_post_retry(package, vector, fault->address);
}

/* The registers keep the first fault until the driver clears them. */
void fault_report(struct package *package,
		  const struct process_context *context,
		  const struct gpu_vm_fault *fault)
{
	enum hub_client client = client_of(fault);
	_Atomic uint32_t *hub =
		package->registers +
		(client == CLIENT_SDMA0 ? MM_HUB + context->xcc / 2 * DIE_STRIDE
					: GFX_HUB + context->xcc * DIE_STRIDE);
	uint32_t clear = 0;
	uint32_t status = lacks(fault) << STATUS_LACKS_SHIFT |
			  client << STATUS_CLIENT_SHIFT |
			  (fault->access == GPU_WRITE ? STATUS_WRITE : 0) |
			  context->vmid << STATUS_VMID_SHIFT;

	if (atomic_compare_exchange_strong(&hub[VM_L2_PROTECTION_FAULT_STATUS],
					   &clear, status)) {
		hub[VM_L2_PROTECTION_FAULT_ADDR_LO32] = fault->address >> 12;
		hub[VM_L2_PROTECTION_FAULT_ADDR_HI32] =
			FIELD(fault->address, 44, 4);
	} else {
		hub[VM_L2_PROTECTION_FAULT_STATUS] |= STATUS_MORE_FAULTS;
	}
	ih_post(package, vector_of(context, fault));
}
