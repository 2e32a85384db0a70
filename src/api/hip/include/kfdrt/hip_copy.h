/* HIP's driver-style arrays, copies and fills. Include <kfdrt/hip.h>, not this. */
#ifndef KFDRT_HIP_COPY_API_H
#define KFDRT_HIP_COPY_API_H

#endif
