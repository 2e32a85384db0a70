/* The variables that steer the library, and its own verdict on the machine. */
#include "doctor/doctor.h"

#include "common/options.h"
#include "common/text.h"

#include <kfdrt.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool sets(const char *setting, const char *name)
{
	return !strncmp(setting, name, strlen(name)) &&
	       setting[strlen(name)] == '=';
}

static bool sets_option(const char *setting)
{
	struct kfdrt_option_info option;

	for (size_t i = 0; !kfdrt_option_info(i, &option, sizeof(option)); i++)
		if (sets(setting, option_variable(option.name).name))
			return true;
	return false;
}

static bool chooses_gpus(const char *setting)
{
	return sets(setting, "ROCR_VISIBLE_DEVICES") ||
	       sets(setting, "HIP_VISIBLE_DEVICES") ||
	       sets(setting, "CUDA_VISIBLE_DEVICES");
}

static void check_setting(struct doctor *doctor, const char *setting)
{
	if (sets(setting, "CUDA_VISIBLE_DEVICES") &&
	    getenv("HIP_VISIBLE_DEVICES"))
		finding(doctor, "environment", LEVEL_NOTE,
			"Set only one of the two.",
			"%s yields to HIP_VISIBLE_DEVICES", setting);
	else if (chooses_gpus(setting))
		finding(doctor, "environment", LEVEL_NOTE,
			"Unset it to see every GPU.", "%s%s", setting,
			strchr(setting, '=')[1]
				? ""
				: " is empty, which hides every GPU");
	else if (sets(setting, "GPU_DEVICE_ORDINAL"))
		finding(doctor, "environment", LEVEL_NOTE,
			"Choose GPUs with ROCR_VISIBLE_DEVICES or HIP_VISIBLE_DEVICES.",
			"%s is for OpenCL; kfdrt ignores it, as HIP does",
			setting);
	else if (sets_option(setting))
		finding(doctor, "environment", LEVEL_OK, NULL, "%s", setting);
	else if (!strncmp(setting, "KFDRT_", strlen("KFDRT_")))
		finding(doctor, "environment", LEVEL_NOTE,
			"Check its spelling against `kfdrt info --options`.",
			"%.*s is not one of the library's options",
			(int)strcspn(setting, "="), setting);
}

static const char *start_advice(const char *cause)
{
	if (!strncmp(cause, "profile ", strlen("profile ")))
		return "Correct the profile, write a new one with `kfdrt bench --tune`, or unset KFDRT_PROFILE.";
	if (strstr(cause, "_VISIBLE_DEVICES is empty"))
		return "Unset that variable. If a job scheduler has emptied it, ask the scheduler for a GPU.";
	if (strstr(cause, "_VISIBLE_DEVICES"))
		return "Correct that variable, or unset it.";
	if (strstr(cause, "XNACK") && getenv("KFDRT_XNACK"))
		return "Unset KFDRT_XNACK to run in the mode that this machine allows.";
	return "Set KFDRT_LOG=- to see each ioctl. " READ_DMESG;
}

/* Starting the library shows whatever the other checks have missed. */
static void check_library(struct doctor *doctor)
{
	kfdrt_device *device;
	int count;

	if (kfdrt_device_count(&count) || kfdrt_open(0, &device)) {
		finding(doctor, "library", LEVEL_ERROR,
			start_advice(kfdrt_last_error()),
			"the library does not start: %s", kfdrt_last_error());
		return;
	}
	check_xnack_granted(doctor);
	kfdrt_close(device);
	finding(doctor, "library", LEVEL_OK, NULL,
		"kfdrt %s sees %d GPU%s and opens the first", kfdrt_version(),
		count, text_plural(count));
}

void check_environment(struct doctor *doctor)
{
	char value[8];

	if (doctor->root[0])
		return;
	for (char **setting = environ; *setting; setting++)
		check_setting(doctor, *setting);
	if (kfdrt_get_option("safe", value, sizeof(value)))
		finding(doctor, "environment", LEVEL_ERROR,
			"Correct the variable, or unset it.", "%s",
			kfdrt_last_error());
	if (!doctor->counts[LEVEL_ERROR])
		check_library(doctor);
}
