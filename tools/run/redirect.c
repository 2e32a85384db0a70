/*
 * An audit library (see rtld-audit(7)) that `kfdrt run` gives to the dynamic
 * loader. Whichever libamdhip64 a program asks for, by a link or by dlopen(),
 * it gets the one that is in this library's own folder.
 */
#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

#define STEM "libamdhip64"

static struct library {
	char path[PATH_MAX];
	bool asked_for;
} libraries[2]; /* for ROCm 6 and 7 */

unsigned int la_version(unsigned int version)
{
	Dl_info self;

	if (!dladdr(libraries, &self) || !strchr(self.dli_fname, '/'))
		return 0;

	int folder = (int)(strrchr(self.dli_fname, '/') - self.dli_fname);

	for (int i = 0; i < 2; i++)
		snprintf(libraries[i].path, PATH_MAX, "%.*s/" STEM ".so.%d",
			 folder, self.dli_fname, 6 + i);
	return version < LAV_CURRENT ? version : LAV_CURRENT;
}

/* A Python wheel may put a hash in the name: libamdhip64-1a2b3c4d.so.6.4. */
static struct library *replacement(const char *file)
{
	const char *version = strstr(file, ".so");

	if (strncmp(file, STEM, strlen(STEM)) != 0 || !version)
		return NULL;
	version += strlen(".so");
	if (!*version)
		return &libraries[1];
	if (version[0] != '.' || (version[1] != '6' && version[1] != '7') ||
	    (version[2] && version[2] != '.'))
		return NULL;
	return &libraries[version[1] - '6'];
}

/* NOLINTNEXTLINE(readability-non-const-parameter): <link.h> sets the types. */
char *la_objsearch(const char *name, uintptr_t *cookie, unsigned int flag)
{
	const char *slash = strrchr(name, '/');
	struct library *library = replacement(slash ? slash + 1 : name);

	(void)cookie;
	(void)flag;
	/*
	 * If a bare name is replaced by a library that is loaded already, the
	 * loader forgets the name, and cannot check its symbol versions. So let
	 * it search, and replace the first path that it tries.
	 */
	if (!library || (!slash && library->asked_for))
		return (char *)name;
	library->asked_for = true;
	return library->path;
}
