#include "kernel/store.h"

#include "unsanitized.h"

#ifdef __x86_64__

#include <ucontext.h>

#define REX_W 0x8
#define REX_R 0x4

/* The opcodes that compilers use; those after 0F have 0x0f00 added. */
#define MOV_REGISTER 0x89
#define MOV_IMMEDIATE 0xc7
#define XCHG 0x87
#define MOVNTI 0x0fc3
#define MOVD 0x0f7e
#define MOVQ 0x0fd6

static const int general_registers[16] = {
	REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
	REG_R8,	 REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15,
};

/* Return: where the ModRM byte is. */
UNSANITIZED static const uint8_t *read_opcode(const uint8_t *code,
					      unsigned *rex, unsigned *opcode,
					      bool *prefix_66)
{
	*rex = 0;
	*prefix_66 = false;
	if (*code == 0xc5 || *code == 0xc4) { /* VEX, with R inverted. */
		const uint8_t *last = code + (*code == 0xc5 ? 1 : 2);

		*rex = (code[1] & 0x80 ? 0 : REX_R) |
		       (*code == 0xc4 && (*last & 0x80) ? REX_W : 0);
		*prefix_66 = (*last & 3) == 1;
		*opcode = 0x0f00 | last[1];
		return last + 2;
	}
	for (; *code == 0x66 || *code == 0xf0 || *code == 0x2e || *code == 0x3e;
	     code++)
		*prefix_66 |= *code == 0x66;
	if ((*code & 0xf0) == 0x40)
		*rex = *code++;
	*opcode = *code == 0x0f ? 0x0f00 | *++code : *code;
	return code + 1;
}

/* Return: what follows ModRM, SIB and the displacement. */
UNSANITIZED static const uint8_t *skip_address(const uint8_t *modrm)
{
	unsigned mode = *modrm >> 6;
	bool has_sib = (*modrm & 7) == 4;
	unsigned base = (has_sib ? modrm[1] : *modrm) & 7;
	const uint8_t *next = modrm + 1 + has_sib;

	if (mode == 2 || (mode == 0 && base == 5))
		return next + 4;
	return next + (mode == 1);
}

UNSANITIZED bool store_skip(void *context, struct store *store)
{
	mcontext_t *cpu = &((ucontext_t *)context)->uc_mcontext;
	unsigned rex, opcode;
	bool prefix_66;
	const uint8_t *modrm = read_opcode((const uint8_t *)cpu->gregs[REG_RIP],
					   &rex, &opcode, &prefix_66);
	const uint8_t *next = skip_address(modrm);
	unsigned source = (*modrm >> 3 & 7) | (rex & REX_R ? 8 : 0);
	int32_t immediate;

	if (prefix_66 != (opcode == MOVD || opcode == MOVQ))
		return false;
	store->size = (rex & REX_W) || opcode == MOVQ ? 8 : 4;
	switch (opcode) {
	case MOV_REGISTER:
	case MOVNTI:
	case XCHG:
		store->value = cpu->gregs[general_registers[source]];
		if (opcode == XCHG)
			cpu->gregs[general_registers[source]] = 0;
		break;
	case MOV_IMMEDIATE:
		__builtin_memcpy(&immediate, next, sizeof(immediate));
		store->value = (int64_t)immediate;
		next += sizeof(immediate);
		break;
	case MOVD:
	case MOVQ:
		__builtin_memcpy(&store->value, &cpu->fpregs->_xmm[source],
				 sizeof(store->value));
		break;
	default:
		return false;
	}
	cpu->gregs[REG_RIP] = (greg_t)next;
	return true;
}

#else

bool store_skip(void *context, struct store *store)
{
	(void)context;
	(void)store;
	return false;
}

#endif
