/* Logarithmic axes in SVG, and text in a page. */
#ifndef KFDRT_TOOLS_BENCH_PLOT_H
#define KFDRT_TOOLS_BENCH_PLOT_H

#include "common/text.h"

#include <stdbool.h>

enum scale {
	SCALE_NS,
	SCALE_BYTES,
	SCALE_RATE,
};

/* Set the scale and the pixels, include every value, and then round it. */
struct axis {
	enum scale scale;
	double from, to; /* in pixels */
	double low, high;
};

/* Values that are NaN or not above 0 cannot be drawn, and are passed over. */
void axis_include(struct axis *axis, double value);

/* Widen it to whole ticks. Return: false if it includes nothing. */
bool axis_round(struct axis *axis);

double axis_pixel(const struct axis *axis, double value);
struct short_text axis_label(const struct axis *axis, double value);

/* Grid lines that reach from pixel @near, where the labels are, to @far. */
void axis_draw(const struct axis *axis, bool horizontal, double near,
	       double far, FILE *out);

void html_text(const char *text, FILE *out);

#endif
