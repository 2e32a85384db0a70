/* kfdrt doctor PROGRAM: what it and its libraries ask of HIP. */
#include "doctor/program.h"

#include "common/cli.h"
#include "common/locate.h"
#include "common/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define HIP_STEM "libamdhip64"

static const struct {
	const char *name, *feature;
} unsupported[] = {
#define UNSUPPORTED(feature, name) { #name, feature },
#include "hip/loader/unsupported.def"
};

struct survey {
	struct doctor *doctor;
	struct object *program;
	struct object *hip; /* kfdrt's library */
	bool uses_hip;
};

static bool has_prefix(const char *text, const char *prefix)
{
	return !strncmp(text, prefix, strlen(prefix));
}

struct symbols {
	Elf *elf;
	GElf_Shdr header;
	Elf_Data *data;
	int next;
};

static struct symbols symbols_of(const struct object *object)
{
	struct symbols symbols = { .elf = object->elf };

	symbols.data =
		object_section(object, SHT_DYNSYM, NULL, &symbols.header);
	return symbols;
}

/* The name of the next symbol that is defined, or that is a required import. */
static const char *next_symbol(struct symbols *symbols, bool defined)
{
	GElf_Sym symbol;

	while (gelf_getsym(symbols->data, symbols->next++, &symbol)) {
		const char *name = elf_strptr(
			symbols->elf, symbols->header.sh_link, symbol.st_name);

		if (name && defined == (symbol.st_shndx != SHN_UNDEF) &&
		    (defined || GELF_ST_BIND(symbol.st_info) != STB_WEAK))
			return name;
	}
	return NULL;
}

static bool defines(const struct object *object, const char *name)
{
	struct symbols symbols = symbols_of(object);

	for (const char *its; (its = next_symbol(&symbols, true));)
		if (!strcmp(its, name))
			return true;
	return false;
}

/* The version of libamdhip64 that @object wants its @index'th symbol in. */
static const char *hip_version_of(const struct object *object, int index)
{
	GElf_Shdr header;
	GElf_Versym wanted;
	GElf_Verneed file;
	GElf_Vernaux version;

	if (!gelf_getversym(
		    object_section(object, SHT_GNU_versym, NULL, &header),
		    index, &wanted))
		return NULL;

	Elf_Data *needs =
		object_section(object, SHT_GNU_verneed, NULL, &header);

	for (size_t at = 0;
	     at < INT_MAX && gelf_getverneed(needs, (int)at, &file);
	     at += file.vn_next ? file.vn_next : INT_MAX) {
		const char *name =
			elf_strptr(object->elf, header.sh_link, file.vn_file);

		if (!name || !has_prefix(name, HIP_STEM))
			continue;
		for (size_t aux = at + file.vn_aux;
		     aux < INT_MAX &&
		     gelf_getvernaux(needs, (int)aux, &version);
		     aux += version.vna_next ? version.vna_next : INT_MAX)
			if (version.vna_other == wanted)
				return elf_strptr(object->elf, header.sh_link,
						  version.vna_name);
	}
	return NULL;
}

static const char *missing_feature(const char *name)
{
	for (size_t i = 0; i < COUNT_OF(unsupported); i++)
		if (!strcmp(name, unsupported[i].name))
			return unsupported[i].feature;
	return NULL;
}

/* Return: whether kfdrt serves the call. ELF lists a version as a symbol. */
static bool check_call(struct survey *survey, const char *path,
		       const char *name, const char *version)
{
	const char *feature = missing_feature(name);

	if (!defines(survey->hip, name) ||
	    (version && !defines(survey->hip, version)))
		finding(survey->doctor, "imports", LEVEL_ERROR,
			"kfdrt has the calls of HIP 7.15 and earlier. Build against such a release, or avoid the call.",
			"%s imports %s of %s, which kfdrt lacks", path, name,
			version ? version : "HIP");
	else if (feature)
		finding(survey->doctor, "imports", LEVEL_WARNING,
			"The program loads, and that call returns hipErrorNotSupported.",
			"%s imports %s, but kfdrt has no %s", path, name,
			feature);
	else if (has_prefix(name, "hiprtc"))
		finding(survey->doctor, "imports", LEVEL_NOTE,
			"Ship AMD's libhiprtc with the program.",
			"%s imports %s, which kfdrt passes to AMD's libhiprtc",
			path, name);
	else
		return true;
	return false;
}

static void check_imports(struct survey *survey, const struct object *object)
{
	struct symbols symbols = symbols_of(object);
	size_t calls = 0, served = 0;

	for (const char *name; (name = next_symbol(&symbols, false));) {
		const char *version = hip_version_of(object, symbols.next - 1);

		/* A name without a version may be another library's. */
		if (!version &&
		    (!strstr(name, "hip") || has_prefix(name, "hiprtc") ||
		     !defines(survey->hip, name)))
			continue;
		calls++;
		served += check_call(survey, object->path, name, version);
	}
	if (!calls)
		return;
	survey->uses_hip = true;
	finding(survey->doctor, "imports", LEVEL_OK, NULL,
		"%s: kfdrt serves %zu of its %zu HIP calls", object->path,
		served, calls);
}

static void check_hip_release(struct survey *survey, const char *path,
			      const char *name)
{
	const char *version = strstr(name, ".so.");
	long major = version ? strtol(version + strlen(".so."), NULL, 10) : 7;

	if (major != 6 && major != 7)
		finding(survey->doctor, "libraries", LEVEL_ERROR,
			"Build it against ROCm 6 or 7.",
			"%s needs %s, which kfdrt does not provide", path,
			name);
}

/* Add the library @name to the end of the list, unless it is there. */
static void follow(struct survey *survey, const struct object *loader,
		   const char *name)
{
	struct object **end = &survey->program->next;

	if (has_prefix(name, HIP_STEM)) {
		check_hip_release(survey, loader->path, name);
		return;
	}
	if (has_prefix(name, "libhsa-runtime64")) {
		finding(survey->doctor, "libraries", LEVEL_WARNING,
			"kfdrt does not replace ROCr, and KFD gives a process's GPUs to only one of the two. The program works if it does not start ROCr.",
			"%s needs %s", loader->path, name);
		return;
	}
	for (; *end; end = &(*end)->next)
		if (!strcmp((*end)->needed_as, name))
			return;
	*end = object_find(loader, name);
	if (!*end) {
		finding(survey->doctor, "libraries", LEVEL_ERROR,
			"Install it, or add its folder to LD_LIBRARY_PATH.",
			"%s needs %s, which was not found", loader->path, name);
		return;
	}
	(*end)->needed_as = name;
	(*end)->loader = loader;
}

static void check_object(struct survey *survey, const struct object *object)
{
	GElf_Shdr header;
	Elf_Data *code =
		object_section(object, SHT_PROGBITS, ".hip_fatbin", &header);
	const char *name;

	for (unsigned int i = 0; (name = object_dynamic(object, DT_NEEDED, i));
	     i++)
		follow(survey, object, name);
	check_imports(survey, object);
	if (code)
		check_code(survey->doctor, object->path, code->d_buf,
			   code->d_size);
	else if (object_section(object, SHT_NOBITS, ".hip_fatbin", &header))
		finding(survey->doctor, "code", LEVEL_ERROR,
			"Build it with its code objects inside.",
			"%s keeps its code objects in other files (kpack), which kfdrt does not read",
			object->path);
}

static void check_host_code(struct doctor *doctor, struct object *program)
{
	struct survey survey = { .doctor = doctor, .program = program };
	char path[PATH_MAX];
	GElf_Shdr header;

	if (locate_private_file(HIP_BUILD_FOLDER, HIP_STEM ".so.7", path))
		survey.hip = object_open(path);
	if (!survey.hip) {
		finding(doctor, "program", LEVEL_ERROR, "Install kfdrt again.",
			"found no " HIP_STEM ".so.7 in %s", PKGLIBDIR);
		return;
	}
	for (const struct object *each = program; each; each = each->next)
		check_object(&survey, each);
	if (!object_section(program, SHT_DYNSYM, NULL, &header))
		finding(doctor, "program", LEVEL_ERROR,
			"Link it with -lamdhip64, and keep its section headers.",
			"%s has no dynamic symbols to read: it is static, damaged or not yet linked",
			program->path);
	else if (!survey.uses_hip)
		finding(doctor, "program", LEVEL_NOTE,
			"If it loads libraries as it runs, as Python does, give those to kfdrt doctor.",
			"%s and the libraries that it links import no HIP call",
			program->path);
	objects_close(survey.hip);
}

/* Search the PATH as a shell would, after trying the current folder. */
static struct object *open_program(const char *name)
{
	struct object *program = object_open(name);
	int error = errno;
	const char *folders = strchr(name, '/') ? NULL : getenv("PATH");

	while (!program && folders && *folders) {
		int length = (int)strcspn(folders, ":");

		program = object_open(
			path_of("%.*s/%s", length, folders, name).text);
		folders += length + !!folders[length];
		if (error == ENOENT)
			error = errno;
	}
	errno = error;
	return program;
}

void check_program(struct doctor *doctor)
{
	struct object *program = open_program(doctor->program);
	size_t size = 0;

	if (!program) {
		finding(doctor, "program", LEVEL_ERROR,
			errno == EACCES
				? "The file is examined, not run, so this user must be able to read it."
				: "Name a program, a library or a code object.",
			"%s: %s", doctor->program,
			errno == ENOEXEC ? "not a plain file that can be read"
					 : strerror(errno));
		return;
	}

	const char *bytes = elf_rawfile(program->elf, &size);

	if (object_is_host_code(program))
		check_host_code(doctor, program);
	else if (size < 4 || !memcmp(bytes, "#!", 2))
		finding(doctor, "program", LEVEL_ERROR,
			"Name the program or library that it runs.",
			"%s is a script, or empty", program->path);
	else
		check_code(doctor, program->path, bytes, size);
	objects_close(program);
}
