/* Host-cost findings as a table, JSON or CSV. */
#include "bench/host_cost.h"
#include "common/table.h"
#include "common/text.h"

#include <math.h>

static const char *const unit_names[] = {
	[UNIT_NS] = "ns",	    [UNIT_RATIO] = "ratio",
	[UNIT_COUNT] = "count",	    [UNIT_BYTES] = "bytes",
	[UNIT_PERCENT] = "percent",
};

static double limit_of(const struct finding *finding, enum side side)
{
	return side == SIDE_AGAINST ? NAN : finding->limits[side];
}

/* "holds", "misses", or "" where there is nothing to compare. */
static const char *verdict(const struct finding *finding, enum side side)
{
	double value = finding->values[side].p50;
	double limit = limit_of(finding, side);

	if (isnan(value) || isnan(limit))
		return "";
	return value <= limit ? "holds" : "misses";
}

static bool has_row(const struct finding *finding, enum side side)
{
	return !isnan(finding->values[side].p50) || finding->causes[side][0];
}

static struct short_text readable(double value, enum unit unit)
{
	struct short_text out = { "" };

	if (isnan(value))
		return out;
	if (unit == UNIT_BYTES)
		return text_bytes((uint64_t)value);
	if (unit == UNIT_NS && value >= 100)
		return text_duration(value);
	snprintf(out.text, sizeof(out.text), "%.*f%s",
		 unit == UNIT_COUNT ? 0
		 : unit == UNIT_NS  ? 1
				    : 2,
		 value,
		 unit == UNIT_NS	? " ns"
		 : unit == UNIT_PERCENT ? "%"
					: "");
	return out;
}

static void add_row(struct table *table, const struct finding *finding,
		    enum side side, bool plain)
{
	const struct summary *values = &finding->values[side];
	const double numbers[] = { values->p50, values->min, values->max,
				   limit_of(finding, side) };
	enum unit unit = finding->figure->unit;

	table_cell(table, "%s", finding->figure->name);
	table_cell(table, "%s", side_names[side]);
	for (size_t i = 0; i < COUNT_OF(numbers); i++)
		if (plain && !isnan(numbers[i]))
			table_cell(table, "%.9g", numbers[i]);
		else
			table_cell(table, "%s",
				   readable(numbers[i], unit).text);
	if (finding->causes[side][0])
		table_cell(table, "%s%s",
			   finding->failed[side] ? "" : "skipped: ",
			   finding->causes[side]);
	else
		table_cell(table, "%s", verdict(finding, side));
	if (plain)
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
	const char *cause = finding->causes[side];

	json_object(json, side_names[side]);
	json_double(json, "median", finding->values[side].p50);
	json_double(json, "min", finding->values[side].min);
	json_double(json, "max", finding->values[side].max);
	json_double(json, "target", limit_of(finding, side));
	json_string(json, "verdict", result[0] ? result : NULL);
	json_string(json, "error", finding->failed[side] ? cause : NULL);
	json_string(json, "skipped",
		    cause[0] && !finding->failed[side] ? cause : NULL);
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
