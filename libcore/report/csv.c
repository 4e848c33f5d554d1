/* A report as CSV. */
#include "libcore/base/display.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/report/writers.h"

#include <math.h>

static void add_cell(struct buf *out, const struct table *table, size_t row, size_t column)
{
	enum unit unit = table->form->columns[column].unit;
	union cell cell = table_cell(table, row, column);

	buf_char(out, ',');
	if (unit == UNIT_TEXT)
		display_csv(out, cell.text);
	else if (unit == UNIT_DATE)
		buf_puts(out, format_time(out->arena, "%F %T", llround(cell.number)));
	else
		buf_puts(out, text_or(figure_literal(out->arena, unit, cell.number), ""));
}

static void add_one_table(const struct usage_report *report, enum topic topic, struct buf *out)
{
	const struct table_form *form = &table_forms[topic];

	buf_puts(out, "run");
	for (size_t column = 0; column < form->width; column++)
		buf_printf(out, ",%s", form->columns[column].key);
	buf_char(out, '\n');
	list_each (run, &report->runs) {
		for (size_t row = 0; row < table_height(&run->tables[topic]); row++) {
			display_csv(out, run->timeline.chronicle->label);
			for (size_t column = 0; column < form->width; column++)
				add_cell(out, &run->tables[topic], row, column);
			buf_char(out, '\n');
		}
	}
}

static void add_figures(const char *label, const struct table *table, struct buf *out)
{
	for (size_t row = 0; row < table_height(table); row++) {
		for (size_t column = 1; column < table->form->width; column++) {
			display_csv(out, label);
			buf_printf(out, ",%s", table->form->key);
			add_cell(out, table, row, 0);
			buf_printf(out, ",%s", table->form->columns[column].key);
			add_cell(out, table, row, column);
			buf_char(out, '\n');
		}
	}
}

void report_csv(const struct usage_report *report, struct buf *out)
{
	for (enum topic topic = 0; topic < TOPIC_COUNT; topic++) {
		if (report->options.topics == TOPIC_BIT(topic)) {
			add_one_table(report, topic, out);
			return;
		}
	}
	buf_puts(out, "run,table,row,figure,value\n");
	list_each (run, &report->runs)
		for (enum topic topic = 0; topic < TOPIC_COUNT; topic++)
			if (report->options.topics & TOPIC_BIT(topic))
				add_figures(run->timeline.chronicle->label, &run->tables[topic],
					    out);
}
