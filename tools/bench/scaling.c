#include "bench/scaling.h"

#include <stdlib.h>
#include <sys/param.h>

/* Left to choose, an APU does a small copy on the CPU, and no stream would ever
 * have work on the GPU. */
#define DEFAULT_ENGINE "shader"
#define MAX_ROWS (POPULATION_COUNT * SCALING_FIGURES)

static const size_t full_sizes[POPULATION_SIZES] = { 100, 10000 };

const char *scaling_name(size_t index)
{
	if (index < POPULATION_COUNT)
		return populations[index].name;
	index -= POPULATION_COUNT;
	return index < SCALING_FIGURES ? scaling_figures[index].name : NULL;
}

/* The @count names from @first are one category: populations or figures. Name
 * @index of them is wanted if --only lists it, or lists none of them. */
static bool is_wanted(const struct cli_list *only, size_t first, size_t count,
		      size_t index)
{
	for (size_t i = first; i < first + count; i++)
		if (is_selected(only, scaling_name(i)))
			return is_selected(only, scaling_name(first + index));
	return true;
}

static struct reading take(const void *context)
{
	const struct scaling_case *what = context;
	int device = (int)what->settings->device;
	struct population population;

	setenv("KFDRT_ENGINE", what->engine, 1);
	/* A wait that spins would count the GPU's delay as the call's cost. */
	setenv("KFDRT_WAIT", "sleep", 1);
	population = population_open(
		runtime_open(what->library, device, -1, what->engine),
		what->members);
	return reading_of(what->figure->measure(&population, what));
}

static struct measurement *plan(struct scaling_row *row, int size,
				struct scaling_case what)
{
	struct measurement *measurement = &row->measurements[size];
	size_t scale = what.settings->scale;

	what.members = howmany(full_sizes[size], scale);
	row->cases[size] = what;
	measurement->take = take;
	measurement->context = &row->cases[size];
	snprintf(measurement->name, sizeof(measurement->name),
		 "%s among %zu %s", what.figure->name, what.members,
		 populations[what.kind].name);
	return measurement;
}

int bench_scaling(const struct settings *settings)
{
	static struct scaling_row rows[MAX_ROWS];
	struct measurement *list[MAX_ROWS * POPULATION_SIZES];
	const struct cli_list *only = &settings->only;
	const char *library = own_hip_library();
	struct scaling_case what = {
		.settings = settings,
		.engine = settings->engines.count ? settings->engines.words[0]
						  : DEFAULT_ENGINE,
	};
	size_t count = 0;
	bool sound;

	if (!library)
		return EXIT_FAILURE;
	for (int i = 0; i < MAX_ROWS; i++) {
		size_t figure = i % SCALING_FIGURES;

		what.kind = i / SCALING_FIGURES;
		what.figure = &scaling_figures[figure];
		what.library = what.figure->hip ? library : NULL;
		if (!(what.figure->populations & 1U << what.kind) ||
		    !is_wanted(only, 0, POPULATION_COUNT, what.kind) ||
		    !is_wanted(only, POPULATION_COUNT, SCALING_FIGURES, figure))
			continue;
		for (int size = 0; size < POPULATION_SIZES; size++)
			list[count * POPULATION_SIZES + size] =
				plan(&rows[count], size, what);
		count++;
	}
	if (!count)
		return cli_fail(
			"no chosen figure applies to a chosen population");
	sound = measurements_take(settings, list, count * POPULATION_SIZES);
	scaling_print(settings, rows, count);
	return sound ? EXIT_SUCCESS : EXIT_FAILURE;
}
