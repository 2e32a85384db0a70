/* HIP's driver-style arrays, copies and fills. Include <kfdrt/hip.h>, not this. */
#ifndef KFDRT_HIP_COPY_H
#define KFDRT_HIP_COPY_H

#endif
