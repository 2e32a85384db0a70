/* Describing the GPU and the CPU that the benchmark runs on. */
#include "bench/runtime.h"
#include "bench/simulator.h"
#include "bench/trial.h"
#include "common/child.h"
#include "common/text.h"

#include <string.h>

struct question {
	struct machine *machine;
	int device;
};

static void ask_library(void *context)
{
	const struct question *question = context;
	struct machine *machine = question->machine;
	uint64_t peers;

	native_check(kfdrt_device_count(&machine->gpu_count));
	native_check(kfdrt_device_info(question->device, &machine->gpu,
				       sizeof(machine->gpu)));
	peers = machine->gpu.peers & ~((uint64_t)1 << question->device);
	machine->peer = peers ? __builtin_ctzll(peers) : -1;
}

static void read_cpu_name(char *name, size_t size)
{
	FILE *file = fopen("/proc/cpuinfo", "re");
	char line[256], found[64] = "an unknown CPU";

	while (file && fgets(line, sizeof(line), file))
		if (sscanf(line, "model name : %63[^\n]", found) == 1)
			break;
	if (file)
		fclose(file);
	snprintf(name, size, "%s", found);
	text_make_printable(name);
}

bool machine_describe(struct settings *settings, char cause[CAUSE_SIZE])
{
	struct question question = { child_shared(sizeof(struct machine)),
				     (int)settings->device };
	struct machine *machine = &settings->machine;

	if (!trial_run(settings, ask_library, &question, cause))
		return false;
	*machine = *question.machine;
	machine->simulated = simulator_is_loaded();
	read_cpu_name(machine->cpu, sizeof(machine->cpu));
	return true;
}

struct machine_summary machine_summary(const struct settings *settings)
{
	const struct machine *machine = &settings->machine;
	struct machine_summary summary;

	snprintf(summary.text, sizeof(summary.text),
		 "kfdrt %s on GPU %d, %s%s, from CPU %d of %s", kfdrt_version(),
		 (int)settings->device,
		 machine->simulated ? "a simulated " : "", machine->gpu.name,
		 settings->cpu, machine->cpu);
	return summary;
}

void machine_write(const struct settings *settings, struct json *json)
{
	const struct machine *machine = &settings->machine;

	json_string(json, "kfdrt", kfdrt_version());
	json_bool(json, "simulated", machine->simulated);
	json_uint(json, "device", settings->device);
	json_string(json, "gpu", machine->gpu.name);
	json_int(json, "cpu", settings->cpu);
	json_string(json, "cpu_name", machine->cpu);
	json_string(json, "against", settings->against);
}
