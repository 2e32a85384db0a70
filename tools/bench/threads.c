#include "bench/threads.h"

#include <dirent.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SIMULATOR_PREFIX "kfdsim"

static bool is_the_simulators(pid_t thread)
{
	char path[64], name[sizeof(SIMULATOR_PREFIX)];
	bool matches;
	FILE *file;

	snprintf(path, sizeof(path), "/proc/self/task/%d/comm", thread);
	file = fopen(path, "re");
	if (!file)
		return false;
	matches = fgets(name, sizeof(name), file) &&
		  !strcmp(name, SIMULATOR_PREFIX);
	fclose(file);
	return matches;
}

int list_threads(pid_t threads[MAX_THREADS])
{
	DIR *folder = opendir("/proc/self/task");
	const struct dirent *entry;
	int count = 0;

	if (!folder)
		return -1;
	while ((!threads || count < MAX_THREADS) && (entry = readdir(folder))) {
		pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);

		if (!thread || is_the_simulators(thread))
			continue;
		if (threads)
			threads[count] = thread;
		count++;
	}
	closedir(folder);
	return count;
}
