/* kfdrt sim: finds the simulator's library, which does the rest. */
#include "commands.h"

#include "common/locate.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LIBRARY "libkfdsim.so"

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

	if (!locate_private_file("tools/sim/.libs", LIBRARY, library)) {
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
