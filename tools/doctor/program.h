/* What the checks of a program share. They read its files and run nothing. */
#ifndef KFDRT_TOOLS_DOCTOR_PROGRAM_H
#define KFDRT_TOOLS_DOCTOR_PROGRAM_H

#include "doctor/doctor.h"

#include <gelf.h>

/* ---- libraries.c ---- */

/* The program or one of its libraries. They form a list, the program first. */
struct object {
	char *path;
	const char *needed_as; /* NULL for the program */
	Elf *elf;
	const struct object *loader; /* the first object that needs it */
	struct object *next;
};

/* Return: NULL, with errno set, if @path is no file that can be read. */
struct object *object_open(const char *path);
void objects_close(struct object *first);

/* Whether it is a program or library for this CPU. */
bool object_is_host_code(const struct object *object);

/* Return: the first section that has @type and, unless it is NULL, @name. */
Elf_Data *object_section(const struct object *object, Elf64_Word type,
			 const char *name, GElf_Shdr *header);

/* The string of the @nth dynamic entry with @tag, or NULL. */
const char *object_dynamic(const struct object *object, Elf64_Sxword tag,
			   unsigned int nth);

/* Find the library @name where the dynamic loader would, for @loader. */
struct object *object_find(const struct object *loader, const char *name);

/* ---- code.c ---- */

/* Check the bundles, or the one code object, in the @size bytes at @bytes. */
void check_code(struct doctor *doctor, const char *path, const char *bytes,
		size_t size);

#endif
