/*
 * What an MI300A's firmware tells amdgpu (amdgpu_acpi.c): a device for each XCC
 * of four packages. amdgpu ignores those of packages that are absent.
 *
 * The answers need 64-bit integers, which only a DSDT of revision 2 allows. So
 * this replaces QEMU's, whose names it must bear. layout.h has the same numbers.
 */
#define FIRST_SLOT 0x10
#define RESERVED_BASE 0x20000000
#define RESERVED_SIZE 0x40000

DefinitionBlock ("", "DSDT", 2, "BOCHS ", "BXPC    ", 2)
{
	Scope (\_SB)
	{
		/* Every device signals by MSI, so no interrupt is routed. */
		Device (PCI0)
		{
			Name (_HID, EisaId ("PNP0A03"))
			Name (_CRS, ResourceTemplate ()
			{
				WordBusNumber (ResourceProducer, MinFixed, MaxFixed, , 0, 0, 0xFF, 0, 0x100)
				WordIO (ResourceProducer, MinFixed, MaxFixed, , , 0, 0, 0xCF7, 0, 0xCF8)
				WordIO (ResourceProducer, MinFixed, MaxFixed, , , 0, 0xD00, 0xFFFF, 0, 0xF300)
				DWordMemory (ResourceProducer, , MinFixed, MaxFixed, NonCacheable, ReadWrite,
					0, 0xE0000000, 0xFEBFFFFF, 0, 0x1EC00000)
				QWordMemory (ResourceProducer, , MinFixed, MaxFixed, Cacheable, ReadWrite,
					0, 0x20000000000, 0x3FFFFFFFFFFF, 0, 0x3E0000000000)
			})
		}

		/* Answers function Arg0 for XCC Arg2 of package Arg1. */
		Method (XDSM, 3, Serialized)
		{
			/* The number of functions. */
			If (Arg0 == 0) { Return (5) }

			/* The PCI function that the XCC belongs to, and its number there. */
			If (Arg0 == 4) { Return ((((FIRST_SLOT + Arg1) << 3) << 48) | (Arg2 << 32)) }

			/* The reserved memory that ends with the IP discovery table. */
			If (Arg0 == 5)
			{
				Local0 = Package () { 0, RESERVED_SIZE }
				Local0[0] = RESERVED_BASE + Arg1 * RESERVED_SIZE
				Return (Local0)
			}

			/* The partition modes, which amdgpu only logs. */
			Return (1)
		}

		Device (XC00) { Name (_HID, "AMD3000") Name (_PXM, 0) Method (_DSM, 4) { Return (XDSM (Arg2, 0, 0)) } }
		Device (XC01) { Name (_HID, "AMD3001") Name (_PXM, 0) Method (_DSM, 4) { Return (XDSM (Arg2, 0, 1)) } }
		Device (XC02) { Name (_HID, "AMD3002") Name (_PXM, 0) Method (_DSM, 4) { Return (XDSM (Arg2, 0, 2)) } }
		Device (XC03) { Name (_HID, "AMD3003") Name (_PXM, 0) Method (_DSM, 4) { Return (XDSM (Arg2, 0, 3)) } }
		Device (XC04) { Name (_HID, "AMD3004") Name (_PXM, 0) Method (_DSM, 4) { Return (XDSM (Arg2, 0, 4)) } }
		Device (XC05) { Name (_HID, "AMD3005") Name (_PXM, 0) Method (_DSM, 4) { Return (XDSM (Arg2, 0, 5)) } }
		Device (XC06) { Name (_HID, "AMD3006") Name (_PXM, 1) Method (_DSM, 4) { Return (XDSM (Arg2, 1, 0)) } }
		Device (XC07) { Name (_HID, "AMD3007") Name (_PXM, 1) Method (_DSM, 4) { Return (XDSM (Arg2, 1, 1)) } }
		Device (XC08) { Name (_HID, "AMD3008") Name (_PXM, 1) Method (_DSM, 4) { Return (XDSM (Arg2, 1, 2)) } }
		Device (XC09) { Name (_HID, "AMD3009") Name (_PXM, 1) Method (_DSM, 4) { Return (XDSM (Arg2, 1, 3)) } }
		Device (XC10) { Name (_HID, "AMD3010") Name (_PXM, 1) Method (_DSM, 4) { Return (XDSM (Arg2, 1, 4)) } }
		Device (XC11) { Name (_HID, "AMD3011") Name (_PXM, 1) Method (_DSM, 4) { Return (XDSM (Arg2, 1, 5)) } }
		Device (XC12) { Name (_HID, "AMD3012") Name (_PXM, 2) Method (_DSM, 4) { Return (XDSM (Arg2, 2, 0)) } }
		Device (XC13) { Name (_HID, "AMD3013") Name (_PXM, 2) Method (_DSM, 4) { Return (XDSM (Arg2, 2, 1)) } }
		Device (XC14) { Name (_HID, "AMD3014") Name (_PXM, 2) Method (_DSM, 4) { Return (XDSM (Arg2, 2, 2)) } }
		Device (XC15) { Name (_HID, "AMD3015") Name (_PXM, 2) Method (_DSM, 4) { Return (XDSM (Arg2, 2, 3)) } }
		Device (XC16) { Name (_HID, "AMD3016") Name (_PXM, 2) Method (_DSM, 4) { Return (XDSM (Arg2, 2, 4)) } }
		Device (XC17) { Name (_HID, "AMD3017") Name (_PXM, 2) Method (_DSM, 4) { Return (XDSM (Arg2, 2, 5)) } }
		Device (XC18) { Name (_HID, "AMD3018") Name (_PXM, 3) Method (_DSM, 4) { Return (XDSM (Arg2, 3, 0)) } }
		Device (XC19) { Name (_HID, "AMD3019") Name (_PXM, 3) Method (_DSM, 4) { Return (XDSM (Arg2, 3, 1)) } }
		Device (XC20) { Name (_HID, "AMD3020") Name (_PXM, 3) Method (_DSM, 4) { Return (XDSM (Arg2, 3, 2)) } }
		Device (XC21) { Name (_HID, "AMD3021") Name (_PXM, 3) Method (_DSM, 4) { Return (XDSM (Arg2, 3, 3)) } }
		Device (XC22) { Name (_HID, "AMD3022") Name (_PXM, 3) Method (_DSM, 4) { Return (XDSM (Arg2, 3, 4)) } }
		Device (XC23) { Name (_HID, "AMD3023") Name (_PXM, 3) Method (_DSM, 4) { Return (XDSM (Arg2, 3, 5)) } }
	}
}
