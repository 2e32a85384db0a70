#include "kernels/resident.h"

#include "base/barrier.h"
#include "kernels/builtin.h"

bool kfdrt_resident_convert(const struct kfdrt_blit *blit, uint32_t max_bytes,
			    struct kfdrt_resident_request *request)
{
	const struct kfdrt_blit_fill_args *fill = &blit->args.fill;
	const struct kfdrt_blit_write_args *write = &blit->args.write;
	uint64_t size;

	switch (blit->kernel) {
	case KFDRT_BLIT_BYTES:
		request->kind = KFDRT_RESIDENT_COPY;
		request->dst = blit->args.bytes.dst;
		request->operand = blit->args.bytes.src;
		size = blit->grid;
		break;
	case KFDRT_BLIT_COPY:
		request->kind = KFDRT_RESIDENT_COPY;
		request->dst = blit->args.copy.dst;
		request->operand = blit->args.copy.src;
		size = blit->args.copy.size;
		break;
	case KFDRT_BLIT_FILL:
		if (fill->shape.units != fill->shape.row_units.value)
			return false;
		request->kind = KFDRT_RESIDENT_FILL;
		request->dst = fill->dst.base;
		request->operand = fill->pattern;
		size = fill->shape.width;
		break;
	case KFDRT_BLIT_WRITE:
		request->kind =
			write->adds ? KFDRT_RESIDENT_ADD : KFDRT_RESIDENT_WRITE;
		request->dst = write->address;
		request->operand = write->value;
		size = write->size;
		break;
	default:
		return false;
	}
	request->size = (uint32_t)size;
	return size <= max_bytes;
}

bool kfdrt_resident_has_room(struct kfdrt_resident_ring *ring)
{
	if (ring->posted - ring->served_seen == KFDRT_RESIDENT_SLOTS)
		ring->served_seen = kfdrt_mmio_read(&ring->served);
	return ring->posted - ring->served_seen < KFDRT_RESIDENT_SLOTS;
}

bool kfdrt_resident_post(struct kfdrt_resident_ring *ring,
			 const struct kfdrt_resident_request *request,
			 uint64_t signal, uint32_t value)
{
	const uint32_t fields[KFDRT_RESIDENT_FIELDS] = {
		[KFDRT_RESIDENT_DST] = (uint32_t)request->dst,
		request->dst >> 32,
		[KFDRT_RESIDENT_OPERAND] = (uint32_t)request->operand,
		request->operand >> 32,
		[KFDRT_RESIDENT_SIGNAL] = (uint32_t)signal,
		signal >> 32,
		[KFDRT_RESIDENT_SIGNAL_VALUE] = value,
		[KFDRT_RESIDENT_SIZE_AND_KIND] =
			request->size << KFDRT_RESIDENT_KIND_BITS |
			request->kind,
	};
	uint64_t *slot = ring->slots[ring->posted++ % KFDRT_RESIDENT_SLOTS];
	uint64_t number = ring->posted << 32;

	/* The source may have been written with non-temporal stores. */
	kfdrt_store_fence();
	for (int i = 0; i < KFDRT_RESIDENT_FIELDS; i++)
		kfdrt_mmio_write(&slot[i], number | fields[i]);
	/*
	 * The request must be visible to the GPU before the count of departures
	 * is read.
	 */
	kfdrt_full_fence();
	if (kfdrt_mmio_read(&ring->departures) != ring->launches)
		return false;
	ring->launches++;
	return true;
}
