/*
 * Prints the major version of the HIP library that it links, and of the one
 * that dlopen() finds through each argument.
 */
#include <dlfcn.h>
#include <stdio.h>

int hipRuntimeGetVersion(int *version);

static int major(int (*get_version)(int *version))
{
	int version = 0;

	return get_version && !get_version(&version) ? version / 10000000 : -1;
}

int main(int argc, char **argv)
{
	printf("%d", major(hipRuntimeGetVersion));
	for (int i = 1; i < argc; i++) {
		void *library = dlopen(argv[i], RTLD_NOW);

		printf(" %d",
		       major(library ? dlsym(library, "hipRuntimeGetVersion")
				     : NULL));
	}
	putchar('\n');
	return 0;
}
