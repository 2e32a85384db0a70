/* Finding the files that are installed beside the command. */
#ifndef KFDRT_TOOLS_LOCATE_H
#define KFDRT_TOOLS_LOCATE_H

#include <limits.h>
#include <stdbool.h>

/* The folder of the build tree that holds the HIP libraries as they are
 * installed. */
#define HIP_BUILD_FOLDER "src/api/hip/lib"

/* Look for @name in @build_folder of the build tree, and then in PKGLIBDIR. */
bool locate_private_file(const char *build_folder, const char *name,
			 char path[PATH_MAX]);

#endif
