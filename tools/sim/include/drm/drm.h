/* <linux/kfd_ioctl.h> asks for this name, which Debian 12 does not have. */
#include <libdrm/drm.h>
