#include "vm/cache.h"

#include "common/system.h"
#include "vm/embedded.h"
#include "vm/host.h"

#include <limits.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static char *path_of_text(const char *text)
{
	return host_path(host_memory_file(text, strlen(text)));
}

static bool read_parts(int answer, struct parts *parts)
{
	const char **paths[] = { &parts->qemu, &parts->busybox, &parts->dsdt,
				 &parts->kernel, &parts->modules };
	size_t size, at = 0;
	char *text;

	if (system_read_file(host_path(answer), COUNT_OF(paths) * PATH_MAX,
			     &text, &size))
		return false;
	for (size_t i = 0; i < COUNT_OF(paths); i++) {
		if (at >= size)
			return false;
		*paths[i] = text + at;
		at += strlen(text + at) + 1;
	}
	return true;
}

bool cache_prepare(const struct vm_options *options, struct parts *parts)
{
	int answer = host_memory_file(NULL, 0);
	pid_t child = host_fork(SIGTERM);
	int status;
	bool ready;

	if (!child) {
		dup2(answer, STDOUT_FILENO);
		host_need(execl("/bin/sh", "sh", path_of_text(embedded_prepare),
				options->kernel, options->mirror,
				path_of_text(embedded_table), NULL),
			  "/bin/sh");
	}
	host_need(waitpid(child, &status, 0), "waitpid");
	ready = !status && read_parts(answer, parts);
	close(answer);
	return ready;
}
