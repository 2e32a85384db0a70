/* HIP's libraries, occupancy and further ways to launch. Include <kfdrt/hip.h>, not this. */
#ifndef KFDRT_HIP_KERNEL_H
#define KFDRT_HIP_KERNEL_H

#endif
