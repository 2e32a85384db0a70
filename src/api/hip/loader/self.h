#ifndef KFDRT_HIP_SELF_H
#define KFDRT_HIP_SELF_H

#include <dlfcn.h>
#include <stddef.h>

/*
 * What the library that holds @inside exports as @name, or NULL. Its
 * dependencies, and other libraries that define the name, do not count.
 */
static inline void *hip_library_symbol(const void *inside, const char *name)
{
	Dl_info self, owner;
	void *library = NULL;

	if (dladdr(inside, &self))
		library = dlopen(self.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
	if (!library)
		return NULL;

	void *symbol = dlsym(library, name);

	dlclose(library);
	if (!symbol || !dladdr(symbol, &owner) ||
	    owner.dli_fbase != self.dli_fbase)
		return NULL;
	return symbol;
}

#endif
