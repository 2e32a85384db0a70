#include "vm/embedded.h"

#define EMBED(name, file)                                     \
	__asm__(".pushsection .rodata\n"                      \
		".globl " #name "\n" #name ":\n"              \
		".incbin \"" VM_SOURCE_FOLDER "/" file "\"\n" \
		".byte 0\n"                                   \
		".popsection")

EMBED(embedded_prepare, "prepare.sh");
EMBED(embedded_init, "guest/init.sh");
EMBED(embedded_table, "mi300a.asl");
