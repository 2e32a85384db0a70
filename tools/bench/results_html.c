/* Results as one HTML page of plots, which needs no script and no other
 * file. */
#include "bench/plot.h"
#include "bench/results.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define CURVE_WIDTH 360
#define CURVE_HEIGHT 230
#define ROW_HEIGHT 18
#define ROW_LABEL_WIDTH 220
#define ROWS_WIDTH 560

/* The colours are Okabe and Ito's, which colour-blind readers can tell
 * apart. */
static const char style[] =
	":root{color-scheme:light dark}"
	"body{font:15px/1.5 system-ui,sans-serif;max-width:74rem;margin:2rem auto;padding:0 1rem}"
	"h1{margin-bottom:0}h2{margin:2rem 0 0}p{margin:.3rem 0;overflow-wrap:anywhere}"
	".plots{display:flex;flex-wrap:wrap;gap:.6rem 2rem;margin-top:.6rem}"
	"figure{margin:0;max-width:100%}figcaption{font-size:13px;font-weight:600}"
	"svg{max-width:100%;height:auto;font-size:12px;fill:currentColor}"
	".grid{stroke:#8884}.tick{opacity:.65;font-size:11px}"
	".line{fill:none;stroke:currentColor;stroke-width:1.6}"
	".legend{position:sticky;top:0;background:Canvas;padding:.4rem 0}"
	".legend b{margin-right:1.2rem}.failed{color:#d55e00}"
	".auto{color:#0072b2}.shader{color:#009e73}.sdma{color:#e69f00}"
	".cpu{color:#56b4e9}.against{color:#cc79a7}";

/* A range of consecutive results. */
struct span {
	const struct result *first, *end;
};

/* Write text that came from outside, so that it cannot become markup. */
static void html_text(const char *text, FILE *out)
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

static const char *side_name(size_t side)
{
	return side < ENGINE_COUNT ? engine_names[side] : OTHER_LIBRARY;
}

/* METRIC_COUNT stands for the bandwidth. */
static double plotted(const struct result *result, enum metric metric)
{
	return metric == METRIC_COUNT ? result_bandwidth(result)
				      : result->summaries[metric].p50;
}

static void begin_figure(FILE *out, const char *subject, enum metric metric,
			 int width, int height)
{
	static const char *const titles[] = { "enqueue cost", "completion time",
					      "GPU time", "bandwidth, GB/s" };

	fprintf(out,
		"<figure><figcaption>%s: %s</figcaption>\n"
		"<svg role=img width=%d height=%d viewBox='0 0 %d %d'>\n",
		subject, titles[metric], width, height, width, height);
}

static void draw_dot(FILE *out, double x, double y, const char *label)
{
	fprintf(out, "<circle cx=%.1f cy=%.1f r=3><title>%s</title></circle>\n",
		x, y, label);
}

static void draw_curve(FILE *out, struct span span, enum metric metric,
		       const char *side, const struct axis axes[2])
{
	double last_x = 0, last_y = 0;

	fprintf(out, "<g class=%s>\n", side);
	for (const struct result *r = span.first; r < span.end; r++) {
		double value = plotted(r, metric), x, y;

		if (strcmp(result_side(r), side) != 0 || !(value > 0))
			continue;
		x = axis_pixel(&axes[0], (double)r->job.size);
		y = axis_pixel(&axes[1], value);
		if (last_x)
			fprintf(out,
				"<path class=line d='M%.1f %.1fL%.1f %.1f'/>",
				last_x, last_y, x, y);
		draw_dot(out, x, y, axis_label(&axes[1], value).text);
		last_x = x;
		last_y = y;
	}
	fputs("</g>\n", out);
}

static void draw_by_size(FILE *out, struct span span, enum metric metric)
{
	struct axis axes[2] = {
		{ .scale = SCALE_BYTES, .from = 58, .to = CURVE_WIDTH - 24 },
		{ .scale = metric == METRIC_COUNT ? SCALE_RATE : SCALE_NS,
		  .from = CURVE_HEIGHT - 24,
		  .to = 10 },
	};

	for (const struct result *r = span.first; r < span.end; r++) {
		axis_include(&axes[0], (double)r->job.size);
		axis_include(&axes[1], plotted(r, metric));
	}
	if (!axis_round(&axes[0]) || !axis_round(&axes[1]))
		return;
	begin_figure(out, direction_names[span.first->job.direction], metric,
		     CURVE_WIDTH, CURVE_HEIGHT);
	axis_draw(&axes[0], true, axes[1].from, axes[1].to, out);
	axis_draw(&axes[1], false, axes[0].from, axes[0].to, out);
	for (size_t i = 0; i < RESULT_SIDES; i++)
		draw_curve(out, span, metric, side_name(i), axes);
	fputs("</svg></figure>\n", out);
}

static void draw_sweep(FILE *out, struct span all)
{
	for (struct span span = { all.first, all.first }; span.end < all.end;
	     span.first = span.end) {
		while (span.end < all.end &&
		       span.end->job.direction == span.first->job.direction)
			span.end++;
		draw_by_size(out, span, METRIC_ENQUEUE);
		draw_by_size(out, span, METRIC_COMPLETE);
		draw_by_size(out, span, METRIC_COUNT);
	}
}

static void draw_row(FILE *out, const struct result *result, enum metric metric,
		     const struct axis *axis, double y)
{
	const struct summary *summary = &result->summaries[metric];
	struct short_text median = text_duration(summary->p50);
	double x;

	fprintf(out, "<text y=%.1f>%s, %s, %s</text>", y + 4,
		direction_names[result->job.direction],
		method_names[result->job.method], result_side(result));
	if (!(summary->p50 > 0))
		return;
	x = axis_pixel(axis, summary->p50);
	fprintf(out,
		"<text x=%d y=%.1f text-anchor=end>%s</text>"
		"<g class=%s><path class=line d='M%.1f %.1fH%.1fm0 -3v6'/>",
		ROWS_WIDTH - 2, y + 4, median.text, result_side(result), x, y,
		axis_pixel(axis, summary->p99));
	draw_dot(out, x, y, median.text);
	fputs("</g>\n", out);
}

static void draw_rows(FILE *out, struct span span, enum metric metric)
{
	struct axis axis = { .scale = SCALE_NS,
			     .from = ROW_LABEL_WIDTH,
			     .to = ROWS_WIDTH - 64 };
	int bottom = (int)(span.end - span.first) * ROW_HEIGHT + 4;

	for (const struct result *r = span.first; r < span.end; r++) {
		axis_include(&axis, r->summaries[metric].p50);
		axis_include(&axis, r->summaries[metric].p99);
	}
	if (!axis_round(&axis))
		return;
	begin_figure(out, span.first->job.shape->name, metric, ROWS_WIDTH,
		     bottom + 22);
	axis_draw(&axis, true, bottom, 0, out);
	for (const struct result *r = span.first; r < span.end; r++)
		draw_row(out, r, metric, &axis,
			 (double)(r - span.first) * ROW_HEIGHT + 12);
	fputs("</svg></figure>\n", out);
}

static void write_troubles(FILE *out, struct span span)
{
	for (const struct result *r = span.first; r < span.end; r++) {
		if (!result_remark(r)[0])
			continue;
		fprintf(out, "<p class=failed>%s, %s, %s: ",
			direction_names[r->job.direction],
			method_names[r->job.method], result_side(r));
		html_text(result_remark(r), out);
		fputs("</p>\n", out);
	}
}

static void write_shape(FILE *out, struct span span, uint64_t scale)
{
	const struct shape *shape = span.first->job.shape;

	fprintf(out, "<h2>%s</h2>\n<p>%s", shape->name, shape->about);
	if (scale > 1 && (shape->count > 1 || shape->flags & SHAPE_SCALE_SIZE))
		fprintf(out, "; scaled down to 1/%" PRIu64, scale);
	fputs("</p>\n", out);
	write_troubles(out, span);
	fputs("<div class=plots>\n", out);
	if (shape->flags & SHAPE_SWEEP) {
		draw_sweep(out, span);
	} else {
		draw_rows(out, span, METRIC_ENQUEUE);
		draw_rows(out, span, METRIC_COMPLETE);
	}
	fputs("</div>\n", out);
}

static void write_legend(const struct results *results, FILE *out)
{
	fputs("<p class=legend>", out);
	for (size_t i = 0; i < RESULT_SIDES; i++) {
		bool used = false;

		for (size_t k = 0; k < results->count; k++)
			used |= !strcmp(result_side(&results->all[k]),
					side_name(i));
		if (used)
			fprintf(out, "<b class=%s>&#9679; %s</b> ",
				side_name(i), side_name(i));
	}
	fputs("</p>\n", out);
}

static void write_head(const struct results *results, FILE *out)
{
	const struct settings *settings = results->settings;
	const char *note;

	fprintf(out,
		"<!doctype html>\n<html lang=en>\n<meta charset=utf-8>\n"
		"<meta name=viewport content='width=device-width,initial-scale=1'>\n"
		"<title>kfdrt bench</title>\n<style>%s</style>\n"
		"<h1>kfdrt bench</h1>\n<p>",
		style);
	html_text(machine_summary(settings).text, out);
	if (settings->against) {
		fputs(", against <code>", out);
		html_text(settings->against, out);
		fputs("</code>", out);
	}
	fputs(".</p>\n<p>", out);
	for (size_t at = 0; (note = results_note(results, &at));)
		fprintf(out, "%s ", note);
	fputs("A dot is a median, and its whisker ends at the 99th percentile. "
	      "Axes are logarithmic.</p>\n",
	      out);
	write_legend(results, out);
}

void results_write_html(const struct results *results, FILE *out)
{
	const struct result *end = results->all + results->count;

	write_head(results, out);
	for (struct span span = { results->all, results->all }; span.end < end;
	     span.first = span.end) {
		while (span.end < end &&
		       span.end->job.shape == span.first->job.shape)
			span.end++;
		write_shape(out, span, results->settings->scale);
	}
	fputs("</html>\n", out);
}
