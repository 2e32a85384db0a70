/* kfdrt run: starts a ROCm program on kfdrt's HIP library instead of AMD's. */
#include "commands.h"

#include "common/locate.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define REDIRECT "libkfdrt-redirect.so"

/* With an audit library, the loader sizes static TLS before it has seen the
 * program's libraries. This leaves room for one such as jemalloc. */
#define STATIC_TLS "glibc.rtld.optional_static_tls=4096"

/* Put @item first in the colon-separated list of the variable @name. */
static void prepend(const char *name, const char *item)
{
	const char *old = getenv(name);
	char *list;

	if (old && strstr(old, item))
		return;
	if (asprintf(&list, "%s%s%s", item, old && *old ? ":" : "",
		     old ? old : "") < 0 ||
	    setenv(name, list, 1))
		exit(cli_fail("cannot set %s: %s", name, strerror(errno)));
	free(list);
}

int cmd_run(int argc, char **argv)
{
	const struct cli_option options[] = { { 0 } };
	const struct cli_command command = {
		.usage = "-- PROGRAM [ARGUMENT]...",
		.about =
			"Run PROGRAM, which was built for ROCm 6 or 7, on kfdrt, and exit with its status. The program and its children load kfdrt's libamdhip64 in place of AMD's, whatever their rpath says and whatever path they give to dlopen().",
		.notes =
			"As in HIP, hipMemset and copies between device buffers may return before they are done, unless KFDRT_EARLY_RETURN is off.",
		.options = options,
		.min_operands = 1,
		.max_operands = INT_MAX,
		.operands_end_options = true,
	};
	char **program = argv + cli_parse(&command, argc, argv);
	char path[PATH_MAX];

	if (!locate_private_file(HIP_BUILD_FOLDER, REDIRECT, path))
		return cli_fail("found no " REDIRECT " in %s", PKGLIBDIR);
	if (strchr(path, ':'))
		return cli_fail("%s: LD_AUDIT takes no colon", path);
	prepend("LD_AUDIT", path);
	prepend("GLIBC_TUNABLES", STATIC_TLS);

	/* Some programs search this path for the library themselves. */
	*strrchr(path, '/') = '\0';
	prepend("LD_LIBRARY_PATH", path);
	setenv("KFDRT_EARLY_RETURN", "on", 0);

	execvp(program[0], program);

	/* These are a shell's statuses. */
	int status = errno == ENOENT ? 127 : 126;

	cli_fail("%s: %s", program[0], strerror(errno));
	return status;
}
