#include "common/locate.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

/* AT_EXECFN gives the path of the program where /proc is not mounted. */
static bool find_own_folder(char *folder)
{
	const char *program = (const char *)getauxval(AT_EXECFN);

	if (!realpath("/proc/self/exe", folder) &&
	    !(program && realpath(program, folder)))
		return false;
	*strrchr(folder, '/') = '\0';
	return true;
}

static bool find_in(const char *folder, const char *below, const char *name,
		    char *found)
{
	char path[2 * PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s/%s", folder, below, name);
	return realpath(path, found) != NULL;
}

/*
 * An installation may have been moved, so follow the relative path from BINDIR
 * to PKGLIBDIR, starting at the folder that the program is really in.
 */
static bool find_installed(char *folder, const char *name, char *found)
{
	const char *from = BINDIR "/", *to = PKGLIBDIR "/";
	size_t common = 0;

	for (size_t i = 0; from[i] && from[i] == to[i]; i++)
		if (from[i] == '/')
			common = i + 1;
	for (from += common; (from = strchr(from, '/')); from++) {
		char *last = strrchr(folder, '/');

		if (last)
			*last = '\0';
	}
	return find_in(folder, to + common, name, found);
}

bool locate_private_file(const char *build_folder, const char *name,
			 char path[PATH_MAX])
{
	char folder[PATH_MAX];

	if (find_own_folder(folder) &&
	    (find_in(folder, build_folder, name, path) ||
	     find_installed(folder, name, path)))
		return true;
	return find_in(PKGLIBDIR, ".", name, path);
}
