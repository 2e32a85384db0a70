/* HIP's virtual memory and sharing between processes. Include <kfdrt/hip.h>, not this. */
#ifndef KFDRT_HIP_VIRTUAL_API_H
#define KFDRT_HIP_VIRTUAL_API_H

#endif
