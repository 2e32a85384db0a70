# Every name of libamdhip64.so.6. Each stub hands its `struct call` to
# hip6_enter(), and then jumps to the function that that returns, with the
# caller's arguments and return address as they were.

	.macro stub name
	.data
	.balign 8
1:	.quad 0
	.asciz "\name"
	.text
	.globl \name
	.type \name, @function
\name:
	lea 1b(%rip), %r11
	jmp forward
	.size \name, . - \name
	.endm

	.include "names.s"

# No supported call takes a floating-point argument, apart from one conversion.
	.text
	.type forward, @function
forward:
	.cfi_startproc
	.irp register, rdi, rsi, rdx, rcx, r8, r9
	push %\register
	.cfi_adjust_cfa_offset 8
	.endr
	movq %xmm0, %rax
	push %rax
	.cfi_adjust_cfa_offset 8
	mov %r11, %rdi
	call hip6_enter
	mov %rax, %r11
	.irp register, rax, r9, r8, rcx, rdx, rsi, rdi
	pop %\register
	.cfi_adjust_cfa_offset -8
	.endr
	movq %rax, %xmm0
	jmp *%r11
	.cfi_endproc
	.size forward, . - forward

	.section .note.GNU-stack, "", @progbits
