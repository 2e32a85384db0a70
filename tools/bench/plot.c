#include "bench/plot.h"

#include <math.h>

static double tick_ratio(const struct axis *axis)
{
	return axis->scale == SCALE_BYTES ? 32 : 10;
}

/* Return: how many ticks @value lies above 1. It is exact at each tick. */
static double ticks_to(const struct axis *axis, double value)
{
	return axis->scale == SCALE_BYTES ? log2(value) / 5 : log10(value);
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
	if (!axis->low)
		return false;

	double first = floor(ticks_to(axis, axis->low));
	double last = fmax(ceil(ticks_to(axis, axis->high)), first + 1);

	axis->low = pow(tick_ratio(axis), first);
	axis->high = pow(tick_ratio(axis), last);
	return true;
}

double axis_pixel(const struct axis *axis, double value)
{
	return axis->from + (axis->to - axis->from) * log(value / axis->low) /
				    log(axis->high / axis->low);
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
