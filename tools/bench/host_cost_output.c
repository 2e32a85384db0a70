/* Host-cost findings as a table, JSON or CSV. */
#include "bench/host_cost.h"

#include <math.h>

static double limit_of(const struct finding *finding, enum side side)
{
	return side == SIDE_AGAINST ? NAN : finding->limits[side];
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
	measurement_put_verdict(&finding->sides[side], verdict(finding, side),
				table);
	if (csv)
		table_cell(table, "%s", unit_names[unit]);
}

static void print_table(const struct settings *settings,
			const struct finding *findings, size_t count)
{
	static const char *const headings[] = { "figure",  "side", ">median",
						">min",	   ">max", ">target",
						"verdict", "unit" };
	bool csv = settings->format == OUTPUT_CSV;
	struct table table = { .headings = headings,
			       .columns = COUNT_OF(headings) - !csv };

	for (size_t i = 0; i < count; i++)
		for (int side = 0; side < SIDE_COUNT; side++)
			if (has_row(&findings[i], side))
				add_row(&table, &findings[i], side, csv);
	if (csv) {
		table_print_csv(&table, stdout);
	} else {
		puts(machine_summary(settings).text);
		puts("Times are the calling thread's CPU time. min and max are over repeats.\n");
		table_print(&table, stdout);
		putchar('\n');
		for (size_t i = 0; i < count; i++)
			printf("%-17s%s\n", findings[i].figure->name,
			       findings[i].figure->about);
	}
	table_free(&table);
}

static void write_side(struct json *json, const struct finding *finding,
		       enum side side)
{
	const char *result = verdict(finding, side);

	json_object(json, side_names[side]);
	measurement_write(&finding->sides[side], json);
	json_double(json, "target", limit_of(finding, side));
	json_string(json, "verdict", result[0] ? result : NULL);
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
		for (int side = 0; side < SIDE_COUNT; side++)
			if (has_row(&findings[i], side))
				write_side(&json, &findings[i], side);
		json_end(&json);
	}
	json_end(&json);
	json_end(&json);
}
