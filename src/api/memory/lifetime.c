/* What becomes of all memory at the last close, and in a forked child. */
#include "api/memory/peers.h"
#include "api/memory/record.h"
#include "api/memory/slab.h"
#include "api/memory/slots.h"

void kfdrt_memory_close(void)
{
	kfdrt_records_close();
	kfdrt_slabs_close();
	kfdrt_slots_close();
	kfdrt_peers_reset();
}

/* Another thread may have been amid a change, so nothing is walked or freed. */
void kfdrt_memory_after_fork(void)
{
	kfdrt_records_after_fork();
	kfdrt_slabs_after_fork();
	kfdrt_pieces_after_fork();
	kfdrt_slots_after_fork();
	kfdrt_peers_reset();
}
