#include "libcore/report/table.h"

#include "libcore/base/units.h"
#include "libcore/model/points.h"

#include <math.h>

void table_text(struct arena *arena, struct table *table, const char *text)
{
	list_add(arena, &table->cells, (union cell){ .text = text });
}

void table_number(struct arena *arena, struct table *table, double number)
{
	list_add(arena, &table->cells, (union cell){ .number = number });
}

size_t table_height(const struct table *table)
{
	return table->cells.n / table->form->width;
}

union cell table_cell(const struct table *table, size_t row, size_t column)
{
	return table->cells.at[row * table->form->width + column];
}

bool table_knows(const struct table *table, size_t column)
{
	for (size_t row = 0; row < table_height(table); row++)
		if (table->form->columns[column].unit == UNIT_TEXT ||
		    !isnan(table_cell(table, row, column).number))
			return true;
	return false;
}

static const char *with_commas(struct arena *arena, double number)
{
	int64_t whole = llround(number);

	return whole < 1000 ?
		       format_integer(arena, whole) :
		       arena_printf(arena, "%s,%03" PRId64,
				    with_commas(arena, floor((double)whole / 1000)), whole % 1000);
}

static const char *time_shown(struct arena *arena, int64_t seconds)
{
	if (seconds < 60)
		return arena_printf(arena, "%" PRId64 "s", seconds);
	if (seconds < HOUR_S)
		return arena_printf(arena, "%" PRId64 "m %02" PRId64 "s", seconds / 60,
				    seconds % 60);
	if (seconds < DAY_S)
		return arena_printf(arena, "%" PRId64 "h %02" PRId64 "m", seconds / HOUR_S,
				    seconds % HOUR_S / 60);
	return arena_printf(arena, "%" PRId64 "d %02" PRId64 "h", seconds / DAY_S,
			    seconds % DAY_S / HOUR_S);
}

const char *figure_shown(struct arena *arena, enum unit unit, double number)
{
	if (isnan(number))
		return "-";
	switch (unit) {
	case UNIT_DATE:
		return format_time(arena, "%F %R", llround(number));
	case UNIT_SECONDS:
		return time_shown(arena, llround(number));
	case UNIT_FRACTION:
		return arena_printf(arena, "%.1f%%", 100 * number);
	case UNIT_POINTS:
		return fabs(number) < 100 * POINT ? points_format(arena, llround(number)) :
						    with_commas(arena, number / POINT);
	case UNIT_HOURS:
	case UNIT_RATIO:
		return number > 0 && number < 100 ?
			       arena_printf(arena, number < 1 ? "%.2f" : "%.1f", number) :
			       with_commas(arena, number);
	default:
		return with_commas(arena, number);
	}
}

const char *table_shown(struct arena *arena, const struct table *table, size_t row, size_t column)
{
	enum unit unit = table->form->columns[column].unit;
	union cell cell = table_cell(table, row, column);

	return unit == UNIT_TEXT ? cell.text : figure_shown(arena, unit, cell.number);
}

const char *figure_literal(struct arena *arena, enum unit unit, double number)
{
	if (isnan(number))
		return NULL;
	if (unit == UNIT_POINTS)
		return points_literal(arena, llround(number));
	if (unit == UNIT_FRACTION || unit == UNIT_HOURS || unit == UNIT_RATIO)
		return arena_printf(arena, "%.6f", number);
	return format_integer(arena, llround(number));
}
