#include "selftest/climb.h"

#include "common/child.h"
#include "common/text.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#define ABILITIES 32

/* What is known of one GPU so far. */
struct ascent {
	struct climb *climb;
	struct trial trial;
	const struct rung
		*failed[ABILITIES]; /* by ability, the rung that failed */
};

static int take_survey(void *context)
{
	struct machine *machine = context;
	int count;

	if (kfdrt_device_count(&count))
		return EXIT_FAILURE;
	for (; machine->count < count; machine->count++)
		if (kfdrt_device_info(machine->count,
				      &machine->gpus[machine->count],
				      sizeof(machine->gpus[0])))
			break;
	/* A GPU that cannot even be described still gets its open rung. */
	machine->count = count;
	return EXIT_SUCCESS;
}

const struct machine *survey_machine(const struct settings *settings)
{
	struct machine *machine = child_shared(sizeof(*machine));
	struct child child = { .run = take_survey,
			       .context = machine,
			       .timeout = process_timeout(settings) };

	child_run(&child);
	return machine;
}

static void name_trial(struct trial *trial)
{
	snprintf(trial->name, sizeof(trial->name),
		 trial->rung->repetition == ONCE ? "%s" : "%s-%d",
		 trial->rung->name, trial->number);
}

/* "sdma" and "sdma-N", as the list has it, both mean every engine. */
static bool matches(const char *pattern, const struct trial *trial)
{
	char generic[sizeof(trial->name)];

	snprintf(generic, sizeof(generic), "%s-N", trial->rung->name);
	return !fnmatch(pattern, trial->name, FNM_CASEFOLD) ||
	       !strcasecmp(pattern, trial->rung->name) ||
	       (trial->rung->repetition != ONCE &&
		!strcasecmp(pattern, generic));
}

static bool is_listed(const struct cli_list *list, const struct trial *trial)
{
	for (size_t i = 0; i < list->count; i++)
		if (matches(list->words[i], trial))
			return true;
	return false;
}

bool pattern_is_known(const char *pattern)
{
	struct trial trial = { .rung = ladder };

	for (; trial.rung < ladder + ladder_length; trial.rung++)
		for (trial.number = 0; trial.number < KFDRT_MAX_DEVICES;
		     trial.number++) {
			name_trial(&trial);
			if (matches(pattern, &trial))
				return true;
		}
	return false;
}

/* Return: a mask of the engines or peers for which the rung runs. */
static uint64_t numbers_of(const struct ascent *ascent)
{
	int gpu = ascent->trial.gpu;
	const struct kfdrt_device_info *info =
		&ascent->climb->machine->gpus[gpu];
	uint32_t engines = info->sdma_host_engines + info->sdma_peer_engines;

	switch (ascent->trial.rung->repetition) {
	case EACH_ENGINE:
		return ((uint64_t)1 << (engines < 32 ? engines : 32)) - 1;
	case EACH_PEER:
		return info->peers & ~((uint64_t)1 << gpu);
	default:
		return 1;
	}
}

static bool must_skip(const struct ascent *ascent, struct outcome *outcome)
{
	const struct rung *failed = NULL;

	for (int i = 0; i < ABILITIES && !failed; i++)
		if (ascent->trial.rung->needs >> i & 1)
			failed = ascent->failed[i];
	if (is_listed(&ascent->climb->skip, &ascent->trial))
		text_append(outcome->detail, sizeof(outcome->detail),
			    "by --skip");
	else if (failed)
		text_append(outcome->detail, sizeof(outcome->detail),
			    "%s%s failed",
			    failed->repetition == ONCE ? "" : "every ",
			    failed->name);
	return outcome->detail[0] != '\0';
}

/* Later rungs run with each cure, so that one fault is reported once. */
static void adopt_cure(struct ascent *ascent, const struct diagnosis *diagnosis)
{
	struct output *output = &ascent->climb->output;
	const struct cure *cure = &diagnosis->cure;

	ascent->trial.cure.switches |= cure->switches;
	ascent->trial.cure.engines |= cure->engines;
	output->cure.switches |= cure->switches;
	output->cure.engines |= cure->engines;
	output->uncured |= !cure->switches && !cure->engines;
}

/* Return: its status, with a failure that a retry overcame as a pass. */
static enum status step_on(struct ascent *ascent)
{
	struct output *output = &ascent->climb->output;
	struct outcome outcome = { .status = STATUS_SKIP };
	const struct trial *trial = &ascent->trial;
	struct diagnosis diagnosis;

	if (!must_skip(ascent, &outcome))
		attempt(trial, &outcome);
	/* A terminal's interrupt reaches the rung too, and is not its fault. */
	if (*ascent->climb->settings.stop && outcome.status == STATUS_FAIL)
		return STATUS_SKIP;
	output_outcome(output, trial, &outcome);
	if (outcome.status != STATUS_FAIL) {
		output_diagnosis(output, trial, &outcome, NULL);
		return outcome.status;
	}
	diagnosis = diagnose(trial, &outcome);
	output_diagnosis(output, trial, &outcome, &diagnosis);
	adopt_cure(ascent, &diagnosis);
	return diagnosis.retry == RETRY_FAILS ? STATUS_FAIL : STATUS_PASS;
}

static void climb_rung(struct ascent *ascent)
{
	struct climb *climb = ascent->climb;
	struct trial *trial = &ascent->trial;
	uint64_t numbers = numbers_of(ascent), failures = 0;

	for (uint64_t left = numbers; left && !*climb->settings.stop;
	     left &= left - 1) {
		trial->number = __builtin_ctzll(left);
		name_trial(trial);
		if (climb->only.count && !is_listed(&climb->only, trial))
			continue;
		if (step_on(ascent) == STATUS_FAIL)
			failures |= left & -left;
	}
	if (!failures || failures != numbers || !trial->rung->proves)
		return;
	ascent->failed[__builtin_ctz(trial->rung->proves)] = trial->rung;
	if (trial->rung->repetition == EACH_ENGINE) {
		climb->output.every_engine = true;
		/* Keep the rungs that merely prefer SDMA away from it. */
		trial->cure.engines = numbers;
	}
}

void climb_gpu(struct climb *climb, int gpu, uint64_t seed)
{
	struct ascent ascent = {
		.climb = climb,
		.trial = { .settings = &climb->settings,
			   .gpu = gpu,
			   .seed = seed,
			   .dump = true },
	};

	output_gpu(&climb->output, gpu, climb->machine->gpus[gpu].name);
	/* Stop if the GPU does not open: a list of skips would hide that. */
	for (size_t i = 0; i < ladder_length && !ascent.failed[0]; i++) {
		ascent.trial.rung = &ladder[i];
		climb_rung(&ascent);
	}
}
