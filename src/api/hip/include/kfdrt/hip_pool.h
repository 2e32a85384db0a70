/* HIP's memory pools and driver-style allocation. Include <kfdrt/hip.h>, not this. */
#ifndef KFDRT_HIP_POOL_API_H
#define KFDRT_HIP_POOL_API_H

#endif
