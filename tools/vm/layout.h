/* Where things are in the guest. mi300a.asl and guest/init.sh rely on these. */
#ifndef KFDRT_VM_LAYOUT_H
#define KFDRT_VM_LAYOUT_H

/* Package i is function 0 of slot FIRST_SLOT + i, on PCI bus 0. */
#define FIRST_SLOT 0x10

/* Each MI300A has a piece of memory that ends with its IP discovery table. */
#define RESERVED_BASE 0x20000000u
#define RESERVED_SIZE 0x40000u

/* The folder that tells the guest what to run. */
#define JOB_FOLDER "/run/kfdrt-vm"

/* The guest's last line on the console. All that came before has arrived. */
#define CONSOLE_END "kfdrt-vm: end"

#endif
