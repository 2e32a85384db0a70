/* kfdrt sim: finds the simulator's library, which does the rest. */
#include "commands.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>

#define LIBRARY "libkfdsim.so"

/* The second way serves where /proc is not mounted. */
static bool find_own_folder(char *folder)
{
	const char *program = (const char *)getauxval(AT_EXECFN);

	if (!realpath("/proc/self/exe", folder) &&
	    !(program && realpath(program, folder)))
		return false;
	*strrchr(folder, '/') = '\0';
	return true;
}

static bool find_in(const char *folder, const char *below, char *library)
{
	char path[2 * PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s/" LIBRARY, folder, below);
	return realpath(path, library) != NULL;
}

/* Goes from @folder as one goes from BINDIR to PKGLIBDIR: trees get moved. */
static bool find_installed(char *folder, char *library)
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
	return find_in(folder, to + common, library);
}

static bool find_library(char *library)
{
	char folder[PATH_MAX];

	if (find_own_folder(folder) &&
	    (find_in(folder, "tools/sim/.libs", library) ||
	     find_installed(folder, library)))
		return true;
	return find_in(PKGLIBDIR, ".", library);
}

/* A sanitizer's shared runtime must come before all that is preloaded. */
static const char *sanitizer_runtime(void)
{
	static const char *const entries[] = { "__asan_init", "__tsan_init" };

	for (size_t i = 0; i < sizeof(entries) / sizeof(entries[0]); i++) {
		void *entry = dlsym(RTLD_DEFAULT, entries[i]);
		Dl_info info;

		if (entry && dladdr(entry, &info) &&
		    strstr(info.dli_fname, ".so"))
			return info.dli_fname;
	}
	return NULL;
}

int cmd_sim(int argc, char **argv)
{
	int (*launch)(int, char **, const char *) = NULL;
	const char *runtime = sanitizer_runtime();
	char library[PATH_MAX], preload[2 * PATH_MAX];
	void *handle;

	if (!find_library(library)) {
		fprintf(stderr, "kfdrt sim: found no " LIBRARY " in %s\n",
			PKGLIBDIR);
		return EXIT_FAILURE;
	}
	if (strpbrk(library, " :")) {
		fprintf(stderr,
			"kfdrt sim: %s: LD_PRELOAD takes no space or colon\n",
			library);
		return EXIT_FAILURE;
	}
	handle = dlopen(library, RTLD_LAZY | RTLD_LOCAL);
	if (handle)
		launch = dlsym(handle, "kfdsim_launch");
	if (!launch) {
		fprintf(stderr, "kfdrt sim: %s\n", dlerror());
		return EXIT_FAILURE;
	}
	snprintf(preload, sizeof(preload), "%s%s%s", runtime ? runtime : "",
		 runtime ? ":" : "", library);
	return launch(argc, argv, preload);
}
