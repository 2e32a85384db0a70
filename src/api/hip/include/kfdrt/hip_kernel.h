/* HIP's libraries, occupancy and further ways to launch. Include <kfdrt/hip.h>, not this. */
#ifndef KFDRT_HIP_KERNEL_API_H
#define KFDRT_HIP_KERNEL_API_H

#endif
