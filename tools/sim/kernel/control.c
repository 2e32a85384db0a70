/* What tests call from inside a simulated process. */
#include "kernel/address_space.h"
#include "kernel/entry.h"
#include "kernel/process.h"
#include "kfdsim.h"
#include "machine/faults.h"

int kfdsim_stat(const char *name, int gpu, uint64_t *value)
{
	int counter = stats_find(name);

	machine_load();
	if (counter < 0 || gpu < NO_GPU || gpu >= (int)machine.gpus)
		return -EINVAL;
	kernel_lock();
	kernel_publish_counters();
	*value = stats_get(counter, gpu);
	kernel_unlock();
	return 0;
}

int kfdsim_inject(const char *fault)
{
	int error;

	machine_load();
	kernel_lock();
	error = faults_arm(fault);
	if (faults.invalidate && process)
		address_space_invalidate_all();
	faults.invalidate = false;
	kernel_unlock();
	return error;
}
