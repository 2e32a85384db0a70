/* Host-cost findings as a table, JSON or CSV. */
#include "bench/host_cost.h"

#include <math.h>

/* The measurement that @side is compared with, or NULL. */
static const struct measurement *base_of(const struct finding *finding,
					 enum side side)
{
	if (!finding->base || side == SIDE_AGAINST)
		return NULL;
	return &finding->base
			->sides[finding->figure->native ? side : SIDE_AGAINST];
}

static double limit_of(const struct finding *finding, enum side side)
{
	const struct measurement *base = base_of(finding, side);

	if (side == SIDE_AGAINST)
		return NAN;
	return finding->figure->most * (base ? base->values.p50 : 1);
}

/* Return: the median, of warm or of first calls, divided by the other
 * library's. */
static double share_of(const struct finding *finding, enum side side,
		       bool first)
{
	const struct measurement *own = &finding->sides[side];
	const struct measurement *base = base_of(finding, side);

	if (!base || finding->figure->native)
		return NAN;
	return first ? own->firsts.p50 / base->firsts.p50
		     : own->values.p50 / base->values.p50;
}

static double entry_bytes(const struct finding *finding)
{
	size_t bytes = finding->figure->load.bytes;

	return bytes ? (double)bytes : NAN;
}

static const char *verdict(const struct finding *finding, enum side side)
{
	return verdict_of(finding->sides[side].values.p50,
			  limit_of(finding, side));
}

static bool has_row(const struct finding *finding, enum side side)
{
	return !isnan(finding->sides[side].values.p50) ||
	       finding->sides[side].cause[0];
}

static void add_share(struct table *table, double share, bool csv)
{
	if (csv || isnan(share))
		table_cell(table, "%s",
			   value_text(share, UNIT_RATIO, csv).text);
	else if (share < 1)
		table_cell(table, "1/%.1f", 1 / share);
	else
		table_cell(table, "%.1f", share);
}

static void add_details(struct table *table, const struct finding *finding,
			enum side side, bool csv)
{
	table_cell(table, "%s",
		   value_text(entry_bytes(finding), UNIT_BYTES, csv).text);
	add_share(table, share_of(finding, side, false), csv);
	table_cell(table, "%s",
		   value_text(finding->sides[side].firsts.p50,
			      finding->figure->unit, csv)
			   .text);
	add_share(table, share_of(finding, side, true), csv);
}

/* A verdict may be a long cause, so in a table it comes last. */
static void add_row(struct table *table, const struct finding *finding,
		    enum side side, bool csv)
{
	const struct summary *values = &finding->sides[side].values;
	const double numbers[] = { values->p50, values->min, values->max,
				   limit_of(finding, side) };
	enum unit unit = finding->figure->unit;

	table_cell(table, "%s", finding->figure->name);
	table_cell(table, "%s", side_names[side]);
	for (size_t i = 0; i < COUNT_OF(numbers); i++)
		table_cell(table, "%s", value_text(numbers[i], unit, csv).text);
	if (!csv)
		add_details(table, finding, side, csv);
	measurement_put_verdict(&finding->sides[side], verdict(finding, side),
				table);
	if (csv) {
		table_cell(table, "%s", unit_names[unit]);
		add_details(table, finding, side, csv);
	}
}

static void print_table(const struct settings *settings,
			const struct finding *findings, size_t count)
{
	static const char *const headings[] = { "figure", "side",   ">median",
						">min",	  ">max",   ">target",
						">entry", ">share", ">first",
						">share", "verdict" };
	static const char *const csv_headings[] = {
		"figure",      "side",	 "median",  "min",
		"max",	       "target", "verdict", "unit",
		"entry_bytes", "share",	 "first",   "first_share"
	};
	bool csv = settings->format == OUTPUT_CSV;
	struct table table = {
		.headings = csv ? csv_headings : headings,
		.columns = csv ? COUNT_OF(csv_headings) : COUNT_OF(headings),
	};

	for (size_t i = 0; i < count; i++)
		for (int side = 0; side < SIDE_COUNT; side++)
			if (has_row(&findings[i], side))
				add_row(&table, &findings[i], side, csv);
	if (csv) {
		table_print_csv(&table, stdout);
	} else {
		puts(machine_summary(settings).text);
		puts("Times are the calling thread's CPU time. min and max are over repeats.\n"
		     "first is the first call after a wait; the other times are warm.\n"
		     "share is of the other library's time; an entry's is of one copy.\n");
		table_print(&table, stdout);
		putchar('\n');
		for (size_t i = 0; i < count; i++)
			printf("%-19s%s\n", findings[i].figure->name,
			       findings[i].figure->about);
	}
	table_free(&table);
}

static void write_side(struct json *json, const struct finding *finding,
		       enum side side)
{
	const char *result = verdict(finding, side);
	const struct summary *firsts = &finding->sides[side].firsts;

	json_object(json, side_names[side]);
	measurement_write(&finding->sides[side], json);
	json_double(json, "target", limit_of(finding, side));
	json_string(json, "verdict", result[0] ? result : NULL);
	json_double(json, "share", share_of(finding, side, false));
	json_object(json, "first");
	json_double(json, "median", firsts->p50);
	json_double(json, "min", firsts->min);
	json_double(json, "max", firsts->max);
	json_double(json, "share", share_of(finding, side, true));
	json_end(json);
	json_end(json);
}

void findings_print(const struct settings *settings,
		    const struct finding *findings, size_t count)
{
	struct json json = { .out = stdout };

	if (settings->format != OUTPUT_JSON) {
		print_table(settings, findings, count);
		return;
	}
	json_document(&json, "kfdrt-host-cost", 1);
	machine_write(settings, &json);
	json_array(&json, "figures");
	for (size_t i = 0; i < count; i++) {
		json_object(&json, NULL);
		json_string(&json, "name", findings[i].figure->name);
		json_string(&json, "about", findings[i].figure->about);
		json_string(&json, "unit",
			    unit_names[findings[i].figure->unit]);
		json_double(&json, "entry_bytes", entry_bytes(&findings[i]));
		for (int side = 0; side < SIDE_COUNT; side++)
			if (has_row(&findings[i], side))
				write_side(&json, &findings[i], side);
		json_end(&json);
	}
	json_end(&json);
	json_end(&json);
}
