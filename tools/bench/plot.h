/* Logarithmic axes for plots in SVG. */
#ifndef KFDRT_TOOLS_BENCH_PLOT_H
#define KFDRT_TOOLS_BENCH_PLOT_H

#include "common/text.h"

#include <stdbool.h>

enum scale {
	SCALE_NS,
	SCALE_BYTES,
	SCALE_RATE,
};

/* Set @scale, @from and @to and zero the rest. Then pass every value to
 * axis_include(), and call axis_round() before drawing. */
struct axis {
	enum scale scale;
	double from, to; /* in pixels */
	double low, high;
};

/* Values that are NaN or not above 0 cannot be drawn, and are passed over. */
void axis_include(struct axis *axis, double value);

/* Widen the axis to whole ticks. Return: false if it includes no value. */
bool axis_round(struct axis *axis);

double axis_pixel(const struct axis *axis, double value);
struct short_text axis_label(const struct axis *axis, double value);

/* Draw the grid lines, which reach from pixel @near to pixel @far, with their
 * labels at @near. */
void axis_draw(const struct axis *axis, bool horizontal, double near,
	       double far, FILE *out);

#endif
