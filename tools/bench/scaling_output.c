/* The rows of `kfdrt bench --scaling` as a table, JSON or CSV. */
#include "bench/scaling.h"

#include <math.h>

struct judgement {
	double ratio, target;
	bool of_ratio; /* Otherwise the target is for the median among many. */
	const char *verdict;
};

static struct judgement judge(const struct scaling_row *row)
{
	const struct scaling_figure *figure = row->cases[FEW].figure;
	double few = row->measurements[FEW].values.p50;
	double many = row->measurements[MANY].values.p50;
	struct judgement out = {
		.ratio = few > 0 ? many / few : NAN,
		.target = must_visit(&row->cases[FEW]) ? NAN : figure->target,
		.of_ratio = figure->unit == UNIT_NS,
	};

	out.verdict = verdict_of(out.of_ratio ? out.ratio : many, out.target);
	return out;
}

static void put_values(struct table *table, const struct scaling_row *row,
		       int size, bool csv)
{
	const struct summary *values = &row->measurements[size].values;
	enum unit unit = row->cases[size].figure->unit;

	if (csv)
		table_cell(table, "%zu", row->cases[size].members);
	table_cell(table, "%s", value_text(values->p50, unit, csv).text);
	table_cell(table, "%s", value_text(values->min, unit, csv).text);
	table_cell(table, "%s", value_text(values->max, unit, csv).text);
}

static void add_row(struct table *table, const struct scaling_row *row,
		    bool csv)
{
	const struct scaling_case *what = &row->cases[FEW];
	const struct measurement *few = &row->measurements[FEW];
	struct judgement judgement = judge(row);
	enum unit unit = what->figure->unit;

	table_cell(table, "%s", populations[what->kind].name);
	table_cell(table, "%s", what->figure->name);
	for (int size = 0; size < POPULATION_SIZES; size++)
		put_values(table, row, size, csv);
	table_cell(table, "%s",
		   value_text(judgement.ratio, UNIT_RATIO, csv).text);
	table_cell(table, "%s",
		   value_text(judgement.target,
			      judgement.of_ratio ? UNIT_RATIO : unit, csv)
			   .text);
	measurement_put_verdict(few->cause[0] ? few : &row->measurements[MANY],
				judgement.verdict, table);
	if (csv)
		table_cell(table, "%s", unit_names[unit]);
}

static void print_legend(const struct scaling_row *rows, size_t count)
{
	unsigned int shown_populations = 0, shown_figures = 0;

	for (size_t i = 0; i < count; i++) {
		const struct scaling_case *what = &rows[i].cases[FEW];

		shown_populations |= 1U << what->kind;
		shown_figures |= 1U << (what->figure - scaling_figures);
	}
	putchar('\n');
	for (int i = 0; i < POPULATION_COUNT; i++)
		if (shown_populations & 1U << i)
			printf("%-15s%s\n", populations[i].name,
			       populations[i].about);
	putchar('\n');
	for (int i = 0; i < SCALING_FIGURES; i++)
		if (shown_figures & 1U << i)
			printf("%-15s%s\n", scaling_figures[i].name,
			       scaling_figures[i].about);
}

static void print_table(const struct settings *settings,
			const struct scaling_row *rows, size_t count)
{
	static const char *const headings[] = {
		"population", "figure", ">few",	  ">min",    ">max",	">many",
		">min",	      ">max",	">ratio", ">target", "verdict",
	};
	struct table table = { .headings = headings,
			       .columns = COUNT_OF(headings) };

	for (size_t i = 0; i < count; i++)
		add_row(&table, &rows[i], false);
	puts(machine_summary(settings).text);
	printf("Medians among few (%zu) and many (%zu), with the engine %s.\n",
	       rows->cases[FEW].members, rows->cases[MANY].members,
	       rows->cases[FEW].engine);
	text_wrap(
		stdout, 0,
		"Times are the calling thread's CPU time, and their target is for the ratio. A call that must visit pending streams has none. Other targets are for the median among many. min and max are over repeats.");
	putchar('\n');
	table_print(&table, stdout);
	print_legend(rows, count);
	table_free(&table);
}

static void print_csv(const struct scaling_row *rows, size_t count)
{
	static const char *const headings[] = {
		"population", "figure",	   ">few_members",  ">few_median",
		">few_min",   ">few_max",  ">many_members", ">many_median",
		">many_min",  ">many_max", ">ratio",	    ">target",
		"verdict",    "unit",
	};
	struct table table = { .headings = headings,
			       .columns = COUNT_OF(headings) };

	for (size_t i = 0; i < count; i++)
		add_row(&table, &rows[i], true);
	table_print_csv(&table, stdout);
	table_free(&table);
}

static void write_row(struct json *json, const struct scaling_row *row)
{
	const struct scaling_case *what = &row->cases[FEW];
	struct judgement judgement = judge(row);

	json_object(json, NULL);
	json_string(json, "population", populations[what->kind].name);
	json_string(json, "figure", what->figure->name);
	json_string(json, "about", what->figure->about);
	json_string(json, "unit", unit_names[what->figure->unit]);
	for (int size = 0; size < POPULATION_SIZES; size++) {
		json_object(json, size == FEW ? "few" : "many");
		json_uint(json, "members", row->cases[size].members);
		measurement_write(&row->measurements[size], json);
		json_end(json);
	}
	json_double(json, "ratio", judgement.ratio);
	json_double(json, "target", judgement.target);
	json_string(json, "target_of", judgement.of_ratio ? "ratio" : "many");
	json_string(json, "verdict",
		    judgement.verdict[0] ? judgement.verdict : NULL);
	json_end(json);
}

static void print_json(const struct settings *settings,
		       const struct scaling_row *rows, size_t count)
{
	struct json json = { .out = stdout };

	json_document(&json, "kfdrt-scaling", 1);
	machine_write(settings, &json);
	json_string(&json, "engine", rows->cases[FEW].engine);
	json_array(&json, "rows");
	for (size_t i = 0; i < count; i++)
		write_row(&json, &rows[i]);
	json_end(&json);
	json_end(&json);
}

void scaling_print(const struct settings *settings,
		   const struct scaling_row *rows, size_t count)
{
	if (settings->format == OUTPUT_JSON)
		print_json(settings, rows, count);
	else if (settings->format == OUTPUT_CSV)
		print_csv(rows, count);
	else
		print_table(settings, rows, count);
}
