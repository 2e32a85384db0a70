/*
 * Register numbers, which count dwords, under the names of Linux's asic_reg
 * headers. The bases are ours to choose: the IP discovery table gives them to
 * the driver.
 */
#ifndef KFDRT_VM_REGISTERS_H
#define KFDRT_VM_REGISTERS_H

/* The blocks of XCC n and of I/O die n lie n strides above those of the first.
 */
#define DIE_STRIDE 0x40000u
#define MAX_DIES 8u
#define SDMA_STRIDE 0x1000u

enum register_base {
	ATHUB_BASE = 0xc20,
	NBIO_BASE1 = 0x14,
	NBIO_BASE2 = 0xd20,
	HDP_BASE = 0xf20,
	OSSSYS_BASE = 0x10a0,
	GC_BASE0 = 0x2000,
	GC_END0 = 0x3400,
	DF_BASE = 0x7000,
	GC_BASE1 = 0xa000,
	GC_END1 = 0x10000,
	UMC_BASE = 0x14000,
	MP_BASE = 0x16000,
	THM_BASE = 0x16600,
	SMUIO_BASE0 = 0x16800,
	SMUIO_BASE1 = 0x16a00,
	/*
	 * Packets drop all but the low 16 bits of a register's number, so those
	 * must differ from GC's.
	 */
	MMHUB_BASE = 0x18000,
	SDMA_BASE = MAX_DIES * DIE_STRIDE,
	VCN_BASE = 0x300000,
};

enum register_number {
	MM_INDEX = 0x0,
	MM_DATA = 0x1,
	MM_INDEX_HI = 0x6,
	BIOS_SCRATCH_7 = 0x7,
	PCIE_INDEX2 = 0xe,
	PCIE_DATA2 = 0xf,

	RCC_DEV0_EPF0_STRAP0 = NBIO_BASE2 + 0x16,
	RCC_CONFIG_MEMSIZE = NBIO_BASE2 + 0xc3,
	PARTITION_MEM_CAP = NBIO_BASE2 + 0x162,
	PARTITION_COMPUTE_STATUS = NBIO_BASE2 + 0x163,
	PARTITION_MEM_STATUS = NBIO_BASE2 + 0x164,

	IH_RB_CNTL = OSSSYS_BASE + 0x80,
	IH_RB_BASE = OSSSYS_BASE + 0x81,
	IH_RB_RPTR = OSSSYS_BASE + 0x83,
	IH_RB_WPTR = OSSSYS_BASE + 0x84,
	IH_RB_WPTR_ADDR_HI = OSSSYS_BASE + 0x85,
	IH_RB_WPTR_ADDR_LO = OSSSYS_BASE + 0x86,
	IH_DOORBELL_RPTR = OSSSYS_BASE + 0x87,
	IH_DOORBELL_RETRY_CAM = OSSSYS_BASE + 0x88,

	CC_GC_SHADER_ARRAY_CONFIG = GC_BASE0 + 0x26f,
	MC_VM_XGMI_LFB_CNTL = GC_BASE0 + 0x957,
	MC_VM_XGMI_LFB_SIZE = GC_BASE0 + 0x958,
	CP_MQD_BASE_ADDR = GC_BASE0 + 0x1245,
	CP_HQD_ACTIVE = GC_BASE0 + 0x1247,
	CP_HQD_PQ_DOORBELL_CONTROL = GC_BASE0 + 0x1254,
	UCONFIG_REGISTERS = GC_BASE1 + 0x2000,
	GRBM_GFX_INDEX = GC_BASE1 + 0x2200,
	RLC_SAFE_MODE = GC_BASE1 + 0x4c05,
	RLC_GPU_CLOCK_COUNT_LSB = GC_BASE1 + 0x4c24,
	RLC_GPU_CLOCK_COUNT_MSB = GC_BASE1 + 0x4c25,
	RLC_CAPTURE_GPU_CLOCK_COUNT = GC_BASE1 + 0x4c26,
	CP_HYP_XCP_CTL = GC_BASE1 + 0x5828,

	MP0_SMN_C2PMSG_33 = MP_BASE + 0x61,
	SMUIO_MCM_CONFIG = SMUIO_BASE1 + 0x23,
	MC_VM_FB_LOCATION_BASE = MMHUB_BASE + 0xc9c,
	MC_VM_FB_LOCATION_TOP = MMHUB_BASE + 0xc9d,
};

/* Shaders translate through their XCC's hub, and SDMA through its die's. */
#define GFX_HUB (GC_BASE0 + 0x800u)
#define MM_HUB (MMHUB_BASE + 0xb40u)
#define INVALIDATION_ENGINES 18u

/* From either hub. */
enum hub_register {
	VM_L2_PROTECTION_FAULT_CNTL = 0x27,
	VM_L2_PROTECTION_FAULT_STATUS = 0x2b,
	VM_L2_PROTECTION_FAULT_ADDR_LO32 = 0x2c,
	VM_L2_PROTECTION_FAULT_ADDR_HI32 = 0x2d,
	VM_INVALIDATE_ENG0_SEM = 0x71,
	VM_INVALIDATE_ENG0_REQ = 0x83,
	VM_INVALIDATE_ENG0_ACK = 0x95,
	VM_CONTEXT0_PAGE_TABLE_BASE_ADDR = 0xcb,
	VM_CONTEXT0_PAGE_TABLE_START_ADDR = 0xeb,
	VM_CONTEXT0_PAGE_TABLE_END_ADDR = 0x10b,
};

/* From an SDMA engine's base. */
enum sdma_register {
	SDMA_STATUS_REG = 0x25,
	SDMA_GFX_RB_CNTL = 0x80,
	SDMA_GFX_RB_BASE = 0x81,
	SDMA_GFX_RB_RPTR = 0x83,
	SDMA_GFX_RB_RPTR_ADDR_HI = 0x88,
	SDMA_GFX_RB_RPTR_ADDR_LO = 0x89,
	SDMA_GFX_DOORBELL_OFFSET = 0xab,
};

/* A field of a register or a packet, by its lowest bit and its width. */
#define FIELD(value, shift, width) \
	((value) >> (shift) & ((1ull << (width)) - 1))

#define DOORBELL_OFFSET(value) FIELD(value, 2, 26)
#define XCCS_IN_PARTITION(xcp_ctl) FIELD(xcp_ctl, 3, 4)

#endif
