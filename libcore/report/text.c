/* A report as plain text. */
#include "libcore/base/display.h"
#include "libcore/report/occupancy.h"
#include "libcore/report/writers.h"

#define MAP_ROWS 16
#define MAP_COLUMNS 64
#define MAP_LABEL 12
#define USUAL_ROWS 20 /* of a list, unless it was asked for by name */

struct page {
	const struct usage_report *report;
	const struct terminal *terminal;
	struct buf *out;
};

static void add_title(const struct page *page, const char *title, const struct figures *run)
{
	buf_printf(page->out, "%s%s", page->out->size ? "\n" : "", title);
	if (run && page->report->runs.n > 1) {
		buf_puts(page->out, ": ");
		display_escaped(page->out, run->timeline.chronicle->label);
	}
	buf_char(page->out, '\n');
}

static void add_summary(const struct page *page)
{
	const struct table_form *form = &table_forms[TOPIC_SUMMARY];
	struct grid grid = { .arena = page->out->arena, .form = GRID_PLAIN };

	grid_column(&grid, form->title, GRID_PHRASE, 0);
	list_each (run, &page->report->runs)
		grid_column(&grid, run->timeline.chronicle->label, GRID_RIGHT | GRID_PHRASE, 0);
	for (size_t column = 0; column < form->width; column++) {
		if (!summary_knows(page->report, column))
			continue;
		grid_cell(&grid, form->columns[column].heading);
		list_each (run, &page->report->runs)
			grid_cell(&grid,
				  table_shown(grid.arena, &run->tables[TOPIC_SUMMARY], 0, column));
	}
	grid_print(page->out, &grid, page->terminal);
}

static void add_table(const struct page *page, const struct figures *run, enum topic topic)
{
	const struct table *table = &run->tables[topic];
	const struct table_form *form = table->form;
	struct grid grid = { .arena = page->out->arena, .form = GRID_PLAIN };
	bool is_usual = page->report->options.topics == USUAL_TOPICS;
	size_t height = table_height(table),
	       shown = is_usual && topic != TOPIC_UTILISATION ? MIN(height, USUAL_ROWS) : height;
	bool *known = arena_alloc(grid.arena, form->width, sizeof *known);

	add_title(page, form->title, run);
	for (size_t place = 0; known && place < form->width; place++) {
		const struct column *column = &form->columns[place];
		int style = place ? GRID_CUT : 0;

		known[place] = table_knows(table, place);
		if (known[place])
			grid_column(&grid, column->heading,
				    column->unit == UNIT_TEXT ? style : GRID_RIGHT | GRID_PHRASE,
				    0);
	}
	for (size_t row = 0; known && row < shown; row++)
		for (size_t column = 0; column < form->width; column++)
			if (known[column])
				grid_cell(&grid, table_shown(grid.arena, table, row, column));
	if (height)
		grid_print(page->out, &grid, page->terminal);
	else
		buf_puts(page->out, "(none)\n");
	if (shown < height)
		buf_printf(page->out, "and %zu more; --table %s shows all\n", height - shown,
			   form->key);
}

static bool add_map(const struct page *page, const struct figures *run, struct error *err)
{
	static const char shades[] = " .:+#", marks[LAYER_COUNT] = { 0, 'X', 'R' };
	const struct timeline *timeline = &run->timeline;
	struct buf *out = page->out;
	int room = page->terminal->width ? page->terminal->width - MAP_LABEL - 2 : MAP_COLUMNS;
	struct tile_list tiles;
	struct raster raster;

	if (!tiles_lay(out->arena, timeline, &tiles, err) ||
	    !raster_make(out->arena, timeline, &tiles, MAP_ROWS, (size_t)MAX(room, 10), &raster,
			 err))
		return false;
	if (!tiles.n)
		return true;
	add_title(page, "Jobs on nodes, over the whole period", run);
	for (size_t row = 0; row < raster.rows; row++) {
		display_cell(out, core_label(out->arena, timeline, raster.edges[row]), MAP_LABEL,
			     CELL_MARKED);
		buf_char(out, '|');
		for (size_t column = 0; column < raster.columns; column++) {
			int shade;
			enum layer layer =
				raster_look(&raster, row, column, (int)strlen(shades) - 1, &shade);

			buf_char(out, *(layer == LAYER_BUSY ? &shades[shade] : &marks[layer]));
		}
		buf_puts(out, "|\n");
	}
	terminal_wrap(out, page->terminal,
		      "blank idle, . a quarter busy, : half, + three quarters, # full, X down, R "
		      "reserved",
		      0);
	return true;
}

bool report_text(const struct usage_report *report, const struct terminal *terminal,
		 struct buf *out, struct error *err)
{
	const struct page page = { report, terminal, out };
	bool is_usual = report->options.topics == USUAL_TOPICS;

	if (report->options.topics & TOPIC_BIT(TOPIC_SUMMARY))
		add_summary(&page);
	for (enum topic topic = TOPIC_SUMMARY + 1; topic < TOPIC_COUNT; topic++) {
		list_each (run, &report->runs)
			if (report->options.topics & TOPIC_BIT(topic) &&
			    (!is_usual || topic_has_news(run, topic)))
				add_table(&page, run, topic);
		list_each (run, &report->runs)
			if (is_usual && topic == TOPIC_UTILISATION && !add_map(&page, run, err))
				return false;
	}
	list_each (run, &report->runs)
		if (is_usual && figures_are_idle(run))
			add_title(&page, "No job ran in this period", run);
	return true;
}
