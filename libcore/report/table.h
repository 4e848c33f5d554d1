/* Figures as tables, which every format shows alike. */
#ifndef TICKQ_REPORT_TABLE_H
#define TICKQ_REPORT_TABLE_H

#include "libcore/base/arena.h"

enum unit {
	UNIT_TEXT,
	UNIT_COUNT,
	UNIT_DATE,
	UNIT_SECONDS,
	UNIT_FRACTION,
	UNIT_HOURS, /* core-hours */
	UNIT_RATIO,
	UNIT_POINTS, /* in thousandths */
};

struct column {
	const char *key, *heading;
	enum unit unit;
};

union cell {
	const char *text;
	double number; /* NAN if it is unknown */
};

/* The first column says what a row is about. */
struct table_form {
	const char *key, *title;
	const struct column *columns;
	size_t width;
};

struct table {
	const struct table_form *form;
	struct LIST_OF(union cell) cells; /* row after row */
};

/* The next cell. */
void table_text(struct arena *arena, struct table *table, const char *text);
void table_number(struct arena *arena, struct table *table, double number);

size_t table_height(const struct table *table);
union cell table_cell(const struct table *table, size_t row, size_t column);

/* Whether any row has a figure there. */
bool table_knows(const struct table *table, size_t column);

/* For people: 1,234 or 85.2% or 2h 05m, and "-" if it is unknown. */
const char *figure_shown(struct arena *arena, enum unit unit, double number);
const char *table_shown(struct arena *arena, const struct table *table, size_t row, size_t column);

/* For programs: a plain decimal, or NULL if it is unknown. A date is in seconds since 1970. */
const char *figure_literal(struct arena *arena, enum unit unit, double number);

#endif
