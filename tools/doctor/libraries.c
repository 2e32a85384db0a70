/* Reading ELF files, and finding libraries in the order of ld.so(8). */
#include "doctor/program.h"

#include "common/cli.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define SYSTEM_FOLDERS "/lib64:/usr/lib64:/lib:/usr/lib"

struct object *object_open(const char *path)
{
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	struct stat status;
	Elf *elf = NULL;

	if (fd < 0)
		return NULL;
	elf_version(EV_CURRENT);
	if (!fstat(fd, &status) && S_ISREG(status.st_mode))
		elf = elf_begin(fd, ELF_C_READ_MMAP, NULL);
	if (elf)
		elf_cntl(elf, ELF_C_FDDONE);
	close(fd);
	if (!elf) {
		errno = ENOEXEC;
		return NULL;
	}

	struct object *object = cli_need(calloc(1, sizeof(*object)));

	object->path = cli_need(strdup(path));
	object->elf = elf;
	return object;
}

void objects_close(struct object *first)
{
	while (first) {
		struct object *next = first->next;

		elf_end(first->elf);
		free(first->path);
		free(first);
		first = next;
	}
}

bool object_is_host_code(const struct object *object)
{
	GElf_Ehdr header;

	return gelf_getehdr(object->elf, &header) &&
	       header.e_machine == EM_X86_64;
}

Elf_Data *object_section(const struct object *object, Elf64_Word type,
			 const char *name, GElf_Shdr *header)
{
	size_t names;

	*header = (GElf_Shdr){ 0 };
	if (elf_getshdrstrndx(object->elf, &names))
		return NULL;
	for (Elf_Scn *section = NULL;
	     (section = elf_nextscn(object->elf, section));) {
		if (!gelf_getshdr(section, header) || header->sh_type != type)
			continue;

		const char *its =
			elf_strptr(object->elf, names, header->sh_name);

		if (!name || (its && !strcmp(its, name)))
			return elf_getdata(section, NULL);
	}
	return NULL;
}

const char *object_dynamic(const struct object *object, Elf64_Sxword tag,
			   unsigned int nth)
{
	GElf_Shdr header;
	Elf_Data *data = object_section(object, SHT_DYNAMIC, NULL, &header);
	GElf_Dyn entry;

	for (int i = 0; gelf_getdyn(data, i, &entry); i++)
		if (entry.d_tag == tag && !nth--)
			return elf_strptr(object->elf, header.sh_link,
					  entry.d_un.d_val);
	return NULL;
}

static struct object *try_library(const char *path)
{
	struct object *object = object_open(path);

	if (object && object_is_host_code(object))
		return object;
	objects_close(object);
	return NULL;
}

/* $ORIGIN at the start of @folder is the folder of @owner. */
static struct path expand(const struct object *owner, const char *folder)
{
	char own[PATH_MAX];
	int skipped = 0;

	if (!strncmp(folder, "$ORIGIN", strlen("$ORIGIN")))
		skipped = strlen("$ORIGIN");
	if (!strncmp(folder, "${ORIGIN}", strlen("${ORIGIN}")))
		skipped = strlen("${ORIGIN}");
	if (!skipped || !realpath(owner->path, own))
		return path_of("%s", folder);
	*strrchr(own, '/') = '\0';
	return path_of("%s%s", own, folder + skipped);
}

/* @folders has colons between its items, and may be NULL. */
static struct object *search(const struct object *owner, const char *folders,
			     const char *name)
{
	char *copy = cli_need(strdup(folders ? folders : "")), *rest = copy;
	struct object *found = NULL;

	for (const char *folder; !found && (folder = strsep(&rest, ":\n"));)
		if (*folder)
			found = try_library(path_of("%s/%s",
						    expand(owner, folder).text,
						    name)
						    .text);
	free(copy);
	return found;
}

/* The loader's cache is made from the folders that these files list. */
static struct object *search_configured(const struct object *loader,
					const char *name)
{
	struct object *found = NULL;
	char folders[4 * PATH_MAX];
	glob_t files = { 0 };

	glob("/etc/ld.so.conf{.d/*.conf,}", GLOB_BRACE, NULL, &files);
	for (size_t i = 0; !found && i < files.gl_pathc; i++)
		if (!read_text("", files.gl_pathv[i], folders, sizeof(folders)))
			found = search(loader, folders, name);
	globfree(&files);
	return found;
}

struct object *object_find(const struct object *loader, const char *name)
{
	const char *runpath = object_dynamic(loader, DT_RUNPATH, 0);
	struct object *found = NULL;

	if (strchr(name, '/'))
		return try_library(expand(loader, name).text);
	for (const struct object *up = loader; up && !runpath && !found;
	     up = up->loader)
		found = search(up, object_dynamic(up, DT_RPATH, 0), name);
	if (!found)
		found = search(loader, getenv("LD_LIBRARY_PATH"), name);
	if (!found)
		found = search(loader, runpath, name);
	if (!found)
		found = search_configured(loader, name);
	return found ? found : search(loader, SYSTEM_FOLDERS, name);
}
