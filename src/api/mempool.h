/* What mempool.c gives to the other entry points. */
#ifndef KFDRT_API_MEMPOOL_H
#define KFDRT_API_MEMPOOL_H

/* Release what every pool can spare, whatever its threshold. Hold no lock. */
void kfdrt_mempools_trim(void);

#endif
