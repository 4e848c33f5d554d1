#include "libcore/report/svg.h"

#include "libcore/base/display.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"

#include <math.h>

#define SHOWN_CHARACTERS 64
#define SHADES 5 /* the classes s1 and up */
#define TIME_LABELS 14
#define CORE_LABELS 8
#define TOP 8
#define BOTTOM 24

/* The part of a chart that is within its axes. */
struct plot {
	struct buf *out;
	double left, width, height;
	struct period period; /* if it is over time */
};

void markup_text(struct buf *out, const char *text)
{
	for (int shown = 0; *text; shown++) {
		int32_t character = utf8_next(&text);

		if (shown == SHOWN_CHARACTERS) {
			buf_puts(out, "…");
			return;
		}
		if (!character_is_inert(character))
			buf_char(out, '?');
		else if (character < 0x80 && char_in((char)character, "<>&\"'"))
			buf_printf(out, "&#%d;", (int)character);
		else
			utf8_add(out, character);
	}
}

static void open_chart(const struct plot *plot, const char *description)
{
	buf_printf(plot->out, "<svg viewBox='0 0 %.0f %.0f' role='img' aria-label='%s'>\n",
		   plot->left + plot->width + 8, TOP + plot->height + BOTTOM, description);
}

static void add_label(const struct plot *plot, const char *class, double x, double y,
		      const char *text)
{
	buf_printf(plot->out, "<text class='%s' x='%.1f' y='%.1f'>", class, x, y);
	markup_text(plot->out, text);
	buf_puts(plot->out, "</text>\n");
}

/* The caller goes on with its title, and closes it. */
static void open_rect(const struct plot *plot, const char *class, double x, double y, double width,
		      double height)
{
	buf_printf(plot->out,
		   "<rect class='%s' x='%.1f' y='%.1f' width='%.2f' height='%.2f'><title>", class,
		   x, y, width, height);
}

static void close_rect(const struct plot *plot)
{
	buf_puts(plot->out, "</title></rect>\n");
}

static double x_of(const struct plot *plot, int64_t date)
{
	const struct period period = plot->period;

	return plot->left +
	       plot->width * (double)(MIN(MAX(date, period.since), period.until) - period.since) /
		       (double)MAX(period.until - period.since, 1);
}

static double y_of(const struct plot *plot, double part)
{
	return TOP + plot->height * (1 - part);
}

static void add_level(const struct plot *plot, const char *class, double part)
{
	buf_printf(plot->out, "<path class='%s' d='M%.0f %.1fh%.0f'/>", class, plot->left,
		   y_of(plot, part), plot->width);
}

/* From 0 at the bottom to `percent` at the top. */
static void add_percent_axis(const struct plot *plot, int percent)
{
	for (int level = 0; level <= percent; level += percent > 50 ? 20 : 10) {
		double part = (double)level / percent;

		add_level(plot, "rule", part);
		add_label(plot, "y", plot->left - 6, y_of(plot, part) + 4,
			  arena_printf(plot->out->arena, "%d%%", level));
	}
}

static void add_time_axis(const struct plot *plot)
{
	const struct period period = plot->period;
	enum pace pace = pace_for(period, TIME_LABELS);
	int stride =
		(int)((period.until - period.since) / paces[pace].seconds / (TIME_LABELS + 1)) + 1;
	int64_t date;

	for (int i = 0; (date = pace_step(pace, period.since, i)) < period.until; i += stride) {
		double x = x_of(plot, date);

		if (date < period.since)
			continue;
		buf_printf(plot->out, "<path class='tick' d='M%.1f %.0fv5'/>", x, y_of(plot, 0));
		if (x < plot->left + plot->width - 24)
			add_label(plot, "x", x, y_of(plot, 0) + 18,
				  format_time(plot->out->arena, paces[pace].layout, date));
	}
}

static struct plot open_time_chart(struct buf *out, struct period period, double height,
				   const char *description)
{
	const struct plot plot = { out, 72, 1020, height, period };

	open_chart(&plot, description);
	add_time_axis(&plot);
	return plot;
}

static void add_step(const struct plot *plot, const struct step *step, double target)
{
	struct arena *arena = plot->out->arena;
	double x = x_of(plot, step->period.since), width = x_of(plot, step->period.until) - x,
	       corrected = step_corrected(step), down = fraction_of(step->down, step->offered);

	width -= width > 4 ? 1 : 0;
	if (corrected > 0) {
		open_rect(plot, corrected >= target ? "met" : "short", x, y_of(plot, corrected),
			  width, plot->height * corrected);
		buf_printf(plot->out, "%s: %s corrected, %s by snapshots",
			   figure_shown(arena, UNIT_DATE, (double)step->period.since),
			   figure_shown(arena, UNIT_FRACTION, corrected),
			   figure_shown(arena, UNIT_FRACTION, step_by_snapshots(step)));
		close_rect(plot);
	}
	if (down > 0) {
		open_rect(plot, "down veil", x, TOP, width, plot->height * down);
		buf_printf(plot->out, "%s down", figure_shown(arena, UNIT_FRACTION, down));
		close_rect(plot);
	}
}

void svg_utilisation(struct buf *out, const struct figures *run, double target)
{
	const struct plot plot =
		open_time_chart(out, run->timeline.period, 170, "Utilisation over time");
	char pen = 'M';

	add_percent_axis(&plot, 100);
	list_each (step, &run->utilisation.steps)
		add_step(&plot, step, target);
	buf_puts(out, "<path class='seen' d='");
	list_each (step, &run->utilisation.steps) {
		if (!step->snapshots || isnan(step_by_snapshots(step)))
			continue;
		buf_printf(out, "%c%.1f %.1fh0", pen,
			   x_of(&plot, (step->period.since + step->period.until) / 2),
			   y_of(&plot, step_by_snapshots(step)));
		pen = 'L';
	}
	buf_puts(out, "'/>");
	add_level(&plot, "target", target);
	buf_puts(out, "</svg>\n");
}

static double y_of_core(const struct plot *plot, const struct timeline *timeline, int64_t core)
{
	return y_of(plot, (double)core / (double)MAX(timeline->cores, 1));
}

/* 1, 2, 5, 10, 20 and so on. */
static size_t label_stride(size_t units)
{
	size_t stride = 1;

	for (int i = 0; stride * CORE_LABELS < units; i++)
		stride = i % 3 == 1 ? stride * 5 / 2 : stride * 2;
	return stride;
}

static struct plot open_map(struct buf *out, const struct timeline *timeline, struct period period,
			    const char *description)
{
	const struct plot plot = open_time_chart(out, period, 200, description);
	size_t nodes = timeline->chronicle->nodes.n,
	       units = nodes > 1 ? nodes : (size_t)timeline->cores;
	double last = INFINITY;

	buf_printf(out, "<rect class='idle' x='%.0f' y='%d' width='%.0f' height='%.0f'/>\n",
		   plot.left, TOP, plot.width, plot.height);
	for (size_t unit = 0; unit < units; unit += label_stride(units)) {
		int64_t core = nodes > 1 ? timeline->first_core[unit] : (int64_t)unit;
		double y = y_of_core(&plot, timeline, core);

		if (y > last - 12)
			continue;
		buf_printf(out, "<path class='tick' d='M%.0f %.1fh-4'/>", plot.left, y);
		add_label(&plot, "y", plot.left - 6, y - 2, core_label(out->arena, timeline, core));
		last = y;
	}
	return plot;
}

/* 0 for idle; then the shades; then down and reserved. */
static int look_of(const struct raster *raster, size_t row, size_t column)
{
	int shade;
	enum layer layer = raster_look(raster, row, column, SHADES, &shade);

	return layer == LAYER_BUSY ? shade : SHADES + (int)layer;
}

/* One path for each look, with a rectangle for each run of cells that have it. */
void svg_raster(struct buf *out, const struct timeline *timeline, const struct raster *raster)
{
	static const char *const classes[] = { "s1", "s2", "s3", "s4", "s5", "down", "reserved" };
	const struct plot plot = open_map(out, timeline, timeline->period, "Use of the nodes");
	struct buf paths[COUNT_OF(classes)];

	for (size_t i = 0; i < COUNT_OF(paths); i++)
		paths[i] = (struct buf){ .arena = out->arena };
	for (size_t row = 0; row < raster->rows; row++) {
		for (size_t first = 0, end; first < raster->columns; first = end) {
			int look = look_of(raster, row, first);

			for (end = first + 1;
			     end < raster->columns && look_of(raster, row, end) == look;)
				end++;
			if (look)
				buf_printf(&paths[look - 1],
					   "M%zu %" PRId64 "h%zuV%" PRId64 "H%zuz", first,
					   raster->edges[row], end - first, raster->edges[row + 1],
					   first);
		}
	}
	buf_printf(out, "<g shape-rendering='crispEdges' transform='matrix(%g 0 0 %g %g %g)'>\n",
		   plot.width / (double)raster->columns,
		   -plot.height / (double)MAX(timeline->cores, 1), plot.left, y_of(&plot, 0));
	for (size_t i = 0; i < COUNT_OF(paths); i++)
		buf_printf(out, "<path class='%s' d='%s'/>\n", classes[i], buf_text(&paths[i]));
	buf_puts(out, "</g></svg>\n");
}

static const char *class_of(struct arena *arena, const struct stay *stay,
			    const struct table *holders)
{
	size_t row = 0, coloured = MIN(table_height(holders), GROUP_COLOURS);

	if (stay->absence)
		return layer_of(stay) == LAYER_DOWN ? "down" : "reserved";
	const char *name =
		holders->form == &table_forms[TOPIC_USERS] ? stay->stint->user : stay->stint->group;
	while (row < coloured && !text_is(table_cell(holders, row, HOLDER_NAME).text, name))
		row++;
	return arena_printf(arena, "g%zu", row < coloured ? row : GROUP_COLOURS);
}

static void describe(struct buf *out, const struct stay *stay)
{
	const struct stint *stint = stay->stint;

	if (!stint) {
		buf_printf(out, "%s: ", absence_kind_names[stay->absence->kind]);
		markup_text(out, stay->absence->name);
		return;
	}
	buf_printf(out, "job %s ", job_id_format(out->arena, stint->id, false, ""));
	markup_text(out, stint->name);
	buf_puts(out, " of ");
	markup_text(out, stint->user);
	buf_printf(out, ": %" PRId64 " core%s, %s", stint->cores, plural(stint->cores),
		   figure_shown(out->arena, UNIT_SECONDS, (double)stint->run));
}

static void add_tile(const struct plot *plot, const struct timeline *timeline,
		     const struct tile *tile, const struct table *holders)
{
	double x = x_of(plot, tile->stay->start), y = y_of_core(plot, timeline, tile->high);

	open_rect(plot, class_of(plot->out->arena, tile->stay, holders), x, y,
		  x_of(plot, tile->stay->end) - x, y_of_core(plot, timeline, tile->low) - y);
	describe(plot->out, tile->stay);
	close_rect(plot);
}

void svg_close_up(struct buf *out, const struct timeline *timeline, const struct close_up *close_up,
		  const struct table *holders)
{
	const struct plot plot = open_map(out, timeline, close_up->period, "Jobs on the nodes");

	list_each (tile, &close_up->tiles)
		if (tile->stay->absence)
			add_tile(&plot, timeline, tile, holders);
	buf_puts(out, "<g class='jobs'>\n");
	list_each (tile, &close_up->tiles)
		if (tile->stay->stint)
			add_tile(&plot, timeline, tile, holders);
	buf_puts(out, "</g></svg>\n");
}

static double part_in(const struct table *table, size_t row, size_t column)
{
	double sum = 0;

	for (size_t i = 0; i < table_height(table); i++)
		sum += table_cell(table, i, column).number;
	return sum > 0 ? table_cell(table, row, column).number / sum : 0;
}

void svg_histogram(struct buf *out, const struct usage_report *report, const struct figures *run,
		   enum topic topic)
{
	const struct table *table = &run->tables[topic];
	const struct plot plot = { out, 40, 480, 130 };
	size_t bands = 4;
	double most = 0.1;

	list_each (other, &report->runs) {
		for (size_t cell = 0; cell < 2 * table_height(table); cell++) {
			double part = part_in(&other->tables[topic], cell / 2, 1 + cell % 2);

			most = MAX(most, part);
			bands = part > 0 ? MAX(bands, cell / 2 + 1) : bands;
		}
	}
	int percent = most > 0.5 ? 20 * (int)ceil(most * 5) : 10 * (int)ceil(most * 10);
	double width = plot.width / (double)bands;
	open_chart(&plot, table->form->title);
	add_percent_axis(&plot, percent);
	for (size_t row = 0; row < bands; row++) {
		double middle = plot.left + width * ((double)row + 0.5);

		for (size_t column = 1; column <= 2; column++) {
			double part = part_in(table, row, column) * 100 / percent;

			open_rect(&plot, column == 1 ? "first" : "second",
				  column == 1 ? middle - 0.38 * width : middle, y_of(&plot, part),
				  0.38 * width, plot.height * part);
			buf_printf(out, "%s: %s", table->form->columns[column].heading,
				   table_shown(out->arena, table, row, column));
			close_rect(&plot);
		}
		add_label(&plot, "x", middle, y_of(&plot, 0) + 16, table_cell(table, row, 0).text);
	}
	buf_puts(out, "</svg>\n");
}
