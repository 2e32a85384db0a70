/* Rows of cells, printed in aligned columns or as CSV. */
#ifndef KFDRT_TOOLS_TABLE_H
#define KFDRT_TOOLS_TABLE_H

#include <stddef.h>
#include <stdio.h>

#define TABLE_MAX_COLUMNS 32

struct table {
	/* The caller sets these and zeroes the rest. A heading that starts with
	 * '>' marks a column of numbers, which is aligned to the right. */
	const char *const *headings;
	size_t columns;

	char **cells;
	size_t count;
};

/* Add the next cell. A full row starts a new one. */
void table_cell(struct table *table, const char *format, ...)
	__attribute__((format(printf, 2, 3)));

void table_print(const struct table *table, FILE *out);

/* Text that a spreadsheet would take for a formula gets a leading quote. */
void table_print_csv(const struct table *table, FILE *out);

void table_free(struct table *table);

#endif
