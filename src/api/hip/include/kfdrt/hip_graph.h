/* HIP's graphs. Include <kfdrt/hip.h>, not this. */
#ifndef KFDRT_HIP_GRAPH_API_H
#define KFDRT_HIP_GRAPH_API_H

#endif
