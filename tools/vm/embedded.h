/* The source files that the launcher carries within it, as strings. */
#ifndef KFDRT_VM_EMBEDDED_H
#define KFDRT_VM_EMBEDDED_H

extern const char embedded_prepare[]; /* prepare.sh */
extern const char embedded_init[]; /* guest/init.sh */
extern const char embedded_table[]; /* mi300a.asl */

#endif
