#include "mmio.h"

#include "engines.h"
#include "interrupts.h"
#include "ring.h"
#include "user_queue.h"

#define REGISTER_COUNT (REGISTER_SPACE / sizeof(uint32_t))
#define MAX_SDMA_ENGINES (MAX_DIES * SDMA_ENGINES_PER_XCC)
#define COMPUTE_PARTITION_CPX 4
#define CLEAR_FAULT_STATUS 1u
#define ENABLE 1u

/* A register's number on the first die, or UINT32_MAX if it is on no die. */
static uint32_t within_die(uint32_t number)
{
	return number < SDMA_BASE ? number % DIE_STRIDE : UINT32_MAX;
}

/* Whether @number is one of @count registers from @first, in either hub. */
static bool in_hub(uint32_t number, uint32_t first, uint32_t count)
{
	return within_die(number) - (GFX_HUB + first) < count ||
	       within_die(number) - (MM_HUB + first) < count;
}

/* MM_DATA is a window on VRAM. Return: NULL past its end. */
static uint32_t *vram_window(const struct package *package)
{
	uint64_t at = FIELD(package->registers[MM_INDEX], 0, 31) |
		      (uint64_t)package->registers[MM_INDEX_HI] << 31;

	return at < package->vram_size ? (uint32_t *)package->vram + at / 4
				       : NULL;
}

/* PCIE_DATA2 is a window on the registers, those beyond the BAR too. */
static uint32_t resolve(const struct package *package, uint32_t number)
{
	return number == PCIE_DATA2 ? package->registers[PCIE_INDEX2] / 4
				    : number % REGISTER_COUNT;
}

/* The first shader engines have one CU more, if the CUs do not divide. */
static uint32_t inactive_cus(const struct package *package, uint32_t die)
{
	unsigned cus = package->options->board->cus_per_xcc;
	unsigned engine =
		FIELD(package->registers[die + GRBM_GFX_INDEX], 16, 8);
	unsigned active = cus / SHADER_ENGINES_PER_XCC +
			  (engine < cus % SHADER_ENGINES_PER_XCC);

	return ((1u << CUS_PER_SHADER_ENGINE) - (1u << active)) << 16;
}

/* SPX, DPX, TPX and QPX are 0 to 3. */
static uint32_t compute_partition(const struct package *package)
{
	unsigned xccs = package_partition_xccs(package);

	return xccs == 1
		       ? COMPUTE_PARTITION_CPX
		       : board_package_xccs(package->options->board) / xccs - 1;
}

uint32_t mmio_read(struct package *package, uint32_t number)
{
	number = resolve(package, number);
	/* An invalidation takes no time, so its semaphore is always free. */
	if (in_hub(number, VM_INVALIDATE_ENG0_SEM, INVALIDATION_ENGINES))
		return 1;
	if (in_hub(number, VM_INVALIDATE_ENG0_ACK, INVALIDATION_ENGINES))
		return UINT32_MAX;
	switch (within_die(number)) {
	case MM_DATA:
		return vram_window(package) ? *vram_window(package) : 0;
	case PARTITION_COMPUTE_STATUS:
		return compute_partition(package) << 4;
	case CC_GC_SHADER_ARRAY_CONFIG:
		return inactive_cus(package, number - within_die(number));
	case CP_HQD_ACTIVE: /* A queue stops as soon as it is asked to. */
	case RLC_SAFE_MODE: /* The request has been granted. */
		return 0;
	default:
		return package->registers[number];
	}
}

static void write_die_register(struct package *package, uint32_t number,
			       uint32_t value)
{
	uint32_t die = number - within_die(number);
	_Atomic uint32_t *registers = package->registers + die;
	uint64_t now;

	switch (within_die(number)) {
	case MM_DATA:
		if (vram_window(package))
			*vram_window(package) = value;
		break;
	case RLC_CAPTURE_GPU_CLOCK_COUNT:
		now = gpu_clock();
		registers[RLC_GPU_CLOCK_COUNT_LSB] = now;
		registers[RLC_GPU_CLOCK_COUNT_MSB] = now >> 32;
		break;
	case CP_HQD_ACTIVE: /* Only the KIQ is started by its registers. */
		if (value & ENABLE)
			pm4_start_ring(
				package, die / DIE_STRIDE,
				register_pair(package, die + CP_MQD_BASE_ADDR),
				DOORBELL_OFFSET(
					registers[CP_HQD_PQ_DOORBELL_CONTROL]),
				0);
		break;
	default:
		break;
	}
}

void mmio_write(struct package *package, uint32_t number, uint32_t value)
{
	number = resolve(package, number);
	if (number >= IH_RB_CNTL && number <= IH_RB_WPTR_ADDR_LO) {
		ih_write(package, number, value);
		return;
	}

	uint32_t old = atomic_exchange(&package->registers[number], value);
	uint32_t engine = (number - SDMA_BASE) / SDMA_STRIDE;

	if (in_hub(number, VM_INVALIDATE_ENG0_REQ, INVALIDATION_ENGINES)) {
		process_invalidate(package, 0, value);
	} else if (in_hub(number, VM_L2_PROTECTION_FAULT_CNTL, 1)) {
		if (value & CLEAR_FAULT_STATUS)
			package->registers[number -
					   VM_L2_PROTECTION_FAULT_CNTL +
					   VM_L2_PROTECTION_FAULT_STATUS] = 0;
		package->registers[number] = value & ~CLEAR_FAULT_STATUS;
	} else if (number < SDMA_BASE) {
		write_die_register(package, number, value);
	} else if (engine < MAX_SDMA_ENGINES &&
		   number % SDMA_STRIDE == SDMA_GFX_RB_CNTL &&
		   (old ^ value) & ENABLE) {
		sdma_switch_ring(package, engine, value & ENABLE);
	}
}

void mmio_doorbell(struct package *package, uint32_t doorbell, uint64_t value)
{
	struct ring *ring = ring_find(package, doorbell);

	if (ring)
		ring_doorbell(ring, value);
	else if (!ih_doorbell(package, doorbell, value))
		user_queue_doorbell(package, doorbell, value);
}
