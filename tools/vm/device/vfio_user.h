/* The server's side of the vfio-user protocol, as far as QEMU needs it. */
#ifndef KFDRT_VM_VFIO_USER_H
#define KFDRT_VM_VFIO_USER_H

#include "package.h"

/** Answer one message on the package's socket. Return: false at its end. */
bool vfio_user_serve(struct package *package);

#endif
