#include "bench/plot.h"

#include "common/cli.h"

#include <stdlib.h>
#include <string.h>

static double tick_ratio(const struct axis *axis)
{
	return axis->scale == SCALE_BYTES ? 32 : 10;
}

/* To a thousandth, which saves the command from linking libm. */
static double logarithm(double x)
{
	double result = 0, bit = 1;

	while (x >= 2) {
		x /= 2;
		result++;
	}
	while (x < 1) {
		x *= 2;
		result--;
	}
	for (int i = 0; i < 10; i++) {
		x *= x;
		bit /= 2;
		if (x >= 2) {
			x /= 2;
			result += bit;
		}
	}
	return result;
}

void axis_include(struct axis *axis, double value)
{
	if (!(value > 0))
		return;
	if (!axis->low || value < axis->low)
		axis->low = value;
	if (value > axis->high)
		axis->high = value;
}

bool axis_round(struct axis *axis)
{
	double ratio = tick_ratio(axis), low = 1, high;

	if (!axis->low)
		return false;
	while (low > axis->low)
		low /= ratio;
	while (low * ratio <= axis->low)
		low *= ratio;
	high = low * ratio;
	while (high < axis->high)
		high *= ratio;
	axis->low = low;
	axis->high = high;
	return true;
}

double axis_pixel(const struct axis *axis, double value)
{
	return axis->from + (axis->to - axis->from) *
				    logarithm(value / axis->low) /
				    logarithm(axis->high / axis->low);
}

struct short_text axis_label(const struct axis *axis, double value)
{
	struct short_text label;

	if (axis->scale == SCALE_NS)
		return text_duration(value);
	if (axis->scale == SCALE_BYTES)
		return text_bytes((uint64_t)value);
	snprintf(label.text, sizeof(label.text), "%.4g", value);
	return label;
}

void axis_draw(const struct axis *axis, bool horizontal, double near,
	       double far, FILE *out)
{
	double tick = axis->low;

	while (tick < 2 * axis->high) {
		double at = axis_pixel(axis, tick);

		if (horizontal)
			fprintf(out,
				"<path class=grid d='M%.1f %.1fV%.1f'/><text class=tick x=%.1f y=%.1f text-anchor=middle>",
				at, near, far, at, near + 15);
		else
			fprintf(out,
				"<path class=grid d='M%.1f %.1fH%.1f'/><text class=tick x=%.1f y=%.1f text-anchor=end>",
				near, at, far, near - 6, at + 4);
		fprintf(out, "%s</text>\n", axis_label(axis, tick).text);
		tick *= tick_ratio(axis);
	}
}

void html_text(const char *text, FILE *out)
{
	char *printable = cli_need(strdup(text));

	text_make_printable(printable);
	for (const char *at = printable; *at; at++)
		if (strchr("<>&\"'", *at))
			fprintf(out, "&#%d;", *at);
		else
			putc(*at, out);
	free(printable);
}
