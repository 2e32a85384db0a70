#include "common/table.h"

#include "common/cli.h"
#include "common/text.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void table_cell(struct table *table, const char *format, ...)
{
	va_list arguments;
	char *text;

	/* Grow at each power of two. */
	if (!(table->count & (table->count - 1)))
		table->cells = cli_need(reallocarray(
			table->cells, 2 * table->count + 1, sizeof(char *)));
	va_start(arguments, format);
	if (vasprintf(&text, format, arguments) < 0)
		text = NULL;
	va_end(arguments);
	text_make_printable(cli_need(text));
	table->cells[table->count++] = text;
}

static bool is_numeric(const struct table *table, size_t column)
{
	return table->headings[column][0] == '>';
}

/* The headings count as the first row. */
static const char *cell_at(const struct table *table, size_t at)
{
	if (at < table->columns)
		return table->headings[at] + is_numeric(table, at);
	return table->cells[at - table->columns];
}

static int width_of(const char *text)
{
	int width = 0;

	for (; *text; text++)
		width += (*text & 0xc0) != 0x80;
	return width;
}

void table_print(const struct table *table, FILE *out)
{
	size_t total = table->columns + table->count;
	int widths[TABLE_MAX_COLUMNS] = { 0 };
	int owed = 0; /* spaces that are printed only if text follows */

	for (size_t at = 0; at < total; at++)
		if (widths[at % table->columns] < width_of(cell_at(table, at)))
			widths[at % table->columns] =
				width_of(cell_at(table, at));
	for (size_t at = 0; at < total; at++) {
		size_t column = at % table->columns;
		const char *text = cell_at(table, at);
		int slack = widths[column] - width_of(text);

		owed += is_numeric(table, column) ? slack : 0;
		if (text[0]) {
			fprintf(out, "%*s%s", owed, "", text);
			owed = 0;
		}
		owed += 2 + (is_numeric(table, column) ? 0 : slack);
		if (column == table->columns - 1 || at == total - 1) {
			putc('\n', out);
			owed = 0;
		}
	}
}

static void put_field(FILE *out, const char *text, bool numeric)
{
	const char *start = text + strspn(text, " ");
	bool formula = !numeric && start[0] && strchr("=+-@", start[0]);

	if (!formula && !strpbrk(text, "\",;")) {
		fputs(text, out);
		return;
	}
	fputs(formula ? "\"'" : "\"", out);
	for (; *text; text++) {
		if (*text == '"')
			putc('"', out);
		putc(*text, out);
	}
	putc('"', out);
}

void table_print_csv(const struct table *table, FILE *out)
{
	for (size_t at = 0; at < table->columns + table->count; at++) {
		size_t column = at % table->columns;

		put_field(out, cell_at(table, at), is_numeric(table, column));
		putc(column == table->columns - 1 ? '\n' : ',', out);
	}
}

void table_free(struct table *table)
{
	while (table->count)
		free(table->cells[--table->count]);
	free(table->cells);
	table->cells = NULL;
}
