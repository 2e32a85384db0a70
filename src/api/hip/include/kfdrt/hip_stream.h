/* HIP's contexts, limits and stream attributes. Include <kfdrt/hip.h>, not this. */
#ifndef KFDRT_HIP_STREAM_API_H
#define KFDRT_HIP_STREAM_API_H

#endif
