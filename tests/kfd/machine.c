#include "kfd/machine.h"

#include <stdlib.h>
#include <unistd.h>

int machine_main(char **argv, Suite *(*make)(void), const char *const *machines)
{
	int status = EXIT_SUCCESS;

	if (getenv("TEST_MACHINE") || !access("/dev/kfd", F_OK))
		return harness_main(argv, make, machines);
	for (; *machines; machines++) {
		setenv("TEST_MACHINE", *machines, 1);
		if (harness_main(argv, make, machines))
			status = EXIT_FAILURE;
	}
	return status;
}

bool machine_is(const char *words)
{
	const char *machine = getenv("TEST_MACHINE");

	return harness_simulated() && machine && strstr(machine, words);
}
