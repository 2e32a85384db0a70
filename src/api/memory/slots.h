/* The store of slot numbers. region.h declares what the other layers use. */
#ifndef KFDRT_API_MEMORY_SLOTS_H
#define KFDRT_API_MEMORY_SLOTS_H

/* Start again from 0, if every slot has been given back. */
void kfdrt_slots_close(void);
void kfdrt_slots_after_fork(void);

#endif
