/* A report as one HTML page. */
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/report/svg.h"
#include "libcore/report/writers.h"

#include <math.h>

/* These bound the size of the page. Tiles and cells are shared among the runs. */
#define TILE_LIMIT 3000
#define RASTER_ROWS 100
#define RASTER_COLUMNS 510
#define LISTED_ROWS 15

#define DATE_IN_WORDS "%-d %B %Y, %R"

static const char *const style[] = {
	"body{margin:0;background:#f3f5f8;color:#1c2733;font:14px/1.45 system-ui,'Segoe UI',"
	"Helvetica,Arial,sans-serif}",
	"header{background:#14304f;color:#fff;padding:20px 0}",
	"header div,main{max-width:1140px;margin:auto;padding:0 16px}",
	"h1{margin:0;font-size:25px;overflow-wrap:anywhere}header p{margin:2px 0 0;color:#c3d3e6}",
	"h2{margin:0;font-size:17px}h3{margin:8px 0 2px;font-size:13px;font-weight:600}",
	"p{margin:2px 0 6px;color:#566575}",
	"section,.card{background:#fff;border:1px solid #dde3ea;border-radius:8px;"
	"padding:14px 18px;margin:14px 0;break-inside:avoid;overflow-x:auto}",
	".cards{display:grid;grid-template-columns:repeat(auto-fit,minmax(190px,1fr));gap:0 14px}",
	".card{margin-bottom:0}.card h3{margin:0;color:#566575;font-weight:500}",
	".card b{font-size:26px;line-height:1.25}.card p{margin:0;font-size:12px}",
	".card div{display:flex;gap:8px;justify-content:space-between;align-items:baseline}",
	".pair{display:grid;grid-template-columns:repeat(auto-fit,minmax(min(440px,100%),1fr));"
	"gap:0 28px}",
	"svg{display:block;width:100%}text{font-size:11px;fill:#566575}",
	".x{text-anchor:middle}.y{text-anchor:end}.rule{stroke:#e4e9ef}.tick{stroke:#9aa7b5}",
	".seen{fill:none;stroke:#0d1b2a;stroke-width:1.4;stroke-linejoin:round;"
	"stroke-linecap:round;background:#0d1b2a}",
	".target{stroke:#c8372d;stroke-width:1.5;stroke-dasharray:6 4;background:#c8372d}",
	".jobs{stroke:#fff;stroke-width:.3}.veil{opacity:.75}",
	".key{font-size:12px}.key span{margin-right:14px;display:inline-block}",
	"i{display:inline-block;width:11px;height:11px;margin-right:5px;vertical-align:-1px}",
	"i.seen,i.target{height:2px;width:16px;vertical-align:3px}i.idle{outline:1px solid "
	"#d5dce4}",
	"table{border-collapse:collapse;width:100%;font-variant-numeric:tabular-nums;"
	"font-size:13px;margin-bottom:6px}",
	"td,th{padding:4px 8px;text-align:right;border-bottom:1px solid #e9edf2;"
	"white-space:nowrap}",
	"th{color:#566575;font-weight:600}td:first-child,th:first-child{text-align:left}",
	".bars{width:30%}.bars div{height:6px;margin:1px 0}",
	"*{print-color-adjust:exact}",
};

static const struct {
	const char *class, *colour;
} colours[] = {
	{ "met", "#2f6fb0" },	 { "short", "#9dc0e2" }, { "first", "#2f6fb0" },
	{ "second", "#f0a23c" }, { "down", "#d9594c" },	 { "reserved", "#f3c64f" },
	{ "idle", "#fbfcfd" },	 { "s1", "#d9e7f4" },	 { "s2", "#b1cee9" },
	{ "s3", "#82b0da" },	 { "s4", "#5590c7" },	 { "s5", "#2a64a0" },
	{ "g0", "#2f6fb0" },	 { "g1", "#3fa68a" },	 { "g2", "#8e6bbf" },
	{ "g3", "#6cc0e0" },	 { "g4", "#8dbb4a" },	 { "g5", "#d98bb8" },
	{ "g6", "#1f4e5f" },	 { "g7", "#a8835c" },	 { "g8", "#b4bfcb" },
};

static void add_header(const struct usage_report *report, struct buf *out)
{
	const struct timeline *first = &report->runs.at->timeline;
	size_t nodes = first->chronicle->nodes.n;

	buf_puts(out, "<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'>\n"
		      "<meta http-equiv='Content-Security-Policy' "
		      "content=\"default-src 'none'; style-src 'unsafe-inline'\">\n"
		      "<meta name='viewport' content='width=device-width,initial-scale=1'>\n"
		      "<title>Usage report: ");
	markup_text(out, first->chronicle->source);
	buf_puts(out, "</title>\n<style>\n");
	for (size_t i = 0; i < COUNT_OF(style); i++)
		buf_printf(out, "%s\n", style[i]);
	for (size_t i = 0; i < COUNT_OF(colours); i++)
		buf_printf(out, ".%s{fill:%s;background:%s}\n", colours[i].class, colours[i].colour,
			   colours[i].colour);
	buf_puts(out, "</style></head><body>\n<header><div><h1>Usage report: ");
	markup_text(out, first->chronicle->source);
	buf_printf(out, "</h1><p>%s to %s · %s core%s",
		   format_time(out->arena, DATE_IN_WORDS, first->period.since),
		   format_time(out->arena, DATE_IN_WORDS " %Z", first->period.until),
		   figure_shown(out->arena, UNIT_COUNT, (double)first->cores),
		   plural(first->cores));
	if (nodes > 1)
		buf_printf(out, " on %s nodes",
			   figure_shown(out->arena, UNIT_COUNT, (double)nodes));
	list_each (run, &report->runs) {
		const struct chronicle *chronicle = run->timeline.chronicle;

		buf_puts(out, run == report->runs.at ? " · " : " against ");
		markup_text(out, chronicle->label);
		buf_puts(out, chronicle->is_simulated ? " (simulated)" : "");
	}
	buf_puts(out, "</p></div></header>\n<main>\n");
}

static void add_card(const struct usage_report *report, const char *title, const char *key,
		     enum unit unit, const char *note, struct buf *out)
{
	buf_printf(out, "<div class='card'><h3>%s</h3>", title);
	list_each (run, &report->runs) {
		buf_printf(out, "<div><b>%s</b>",
			   figure_shown(out->arena, unit, summary_figure(run, key)));
		markup_text(out, report->runs.n > 1 ? run->timeline.chronicle->label : "");
		buf_puts(out, "</div>");
	}
	buf_printf(out, "<p>%s</p></div>\n", note);
}

static void add_cards(const struct usage_report *report, struct buf *out)
{
	buf_puts(out, "<div class='cards'>\n");
	add_card(report, "Utilisation", "corrected_utilisation", UNIT_FRACTION,
		 arena_printf(out->arena, "less downtime; target %g%%",
			      100 * report->options.target),
		 out);
	add_card(report, "Core-hours", "core_hours", UNIT_HOURS, "delivered to jobs", out);
	add_card(report, "Jobs", "jobs", UNIT_COUNT, "finished in the period", out);
	add_card(report, "Mean wait", "mean_wait", UNIT_SECONDS, "from submission to start", out);
	add_card(report, "Nine jobs in ten", "p90_wait", UNIT_SECONDS, "started within this time",
		 out);
	buf_puts(out, "</div>\n");
}

/* The text may be empty. */
static void add_heading(const struct usage_report *report, const struct figures *run,
			const char *text, struct buf *out)
{
	if (report->runs.n == 1 && !*text)
		return;
	buf_puts(out, "<h3>");
	if (report->runs.n > 1) {
		markup_text(out, run->timeline.chronicle->label);
		buf_puts(out, *text ? ": " : "");
	}
	buf_printf(out, "%s</h3>\n", text);
}

static void add_key(const char *class, const char *meaning, struct buf *out)
{
	buf_printf(out, "<span><i class='%s'></i>", class);
	markup_text(out, meaning);
	buf_puts(out, "</span>");
}

static const char *verdict_on(struct arena *arena, const struct figures *run)
{
	const struct step *whole = &run->utilisation.whole;

	return arena_printf(
		arena, "%s by job records, %s corrected, %s by snapshots; on target %s of the time",
		figure_shown(arena, UNIT_FRACTION, summary_figure(run, "utilisation")),
		figure_shown(arena, UNIT_FRACTION, step_corrected(whole)),
		figure_shown(arena, UNIT_FRACTION, step_by_snapshots(whole)),
		figure_shown(arena, UNIT_FRACTION, summary_figure(run, "time_on_target")));
}

static void add_utilisation(const struct usage_report *report, struct buf *out)
{
	buf_printf(out, "<section><h2>%s</h2><p class='key'>",
		   table_forms[TOPIC_UTILISATION].title);
	add_key("met", "Job records, corrected for downtime: on target", out);
	add_key("short", "below target", out);
	add_key("seen", "Snapshots", out);
	add_key("target", arena_printf(out->arena, "Target, %g%%", 100 * report->options.target),
		out);
	add_key("down", "Down", out);
	buf_printf(out, "<span>One bar: %s</span></p>\n", paces[report->options.pace].name);
	list_each (run, &report->runs) {
		add_heading(report, run, verdict_on(out->arena, run), out);
		svg_utilisation(out, run, report->options.target);
	}
	buf_puts(out, "</section>\n");
}

static void add_map_keys(struct buf *out)
{
	add_key("idle", "Idle", out);
	add_key("down", "Down or in maintenance", out);
	add_key("reserved", "Reserved", out);
	buf_puts(out, "</p>\n");
}

static bool add_rasters(const struct usage_report *report, const struct tile_list *tiles,
			struct buf *out, struct error *err)
{
	buf_puts(out, "<section><h2>Use of the nodes</h2><p class='key'>");
	add_key("s5", "Busy", out);
	add_key("s2", "Partly busy", out);
	add_map_keys(out);
	list_each (run, &report->runs) {
		struct raster raster;

		if (!raster_make(out->arena, &run->timeline, &tiles[run - report->runs.at],
				 RASTER_ROWS / report->runs.n, RASTER_COLUMNS, &raster, err))
			return false;
		add_heading(report, run, "", out);
		svg_raster(out, &run->timeline, &raster);
	}
	buf_puts(out, "</section>\n");
	return true;
}

static void add_close_ups(const struct usage_report *report, const struct tile_list *tiles,
			  size_t limit, struct buf *out)
{
	/* Users stand in where a log knows no groups, or a site has only one. */
	const struct table *tables = report->runs.at->tables;
	bool by_user = table_height(&tables[TOPIC_GROUPS]) < 2;
	const struct table *holders = &tables[by_user ? TOPIC_USERS : TOPIC_GROUPS];
	struct period stretch = { 0 };

	buf_printf(out, "<section><h2>Jobs on nodes</h2><p class='key'><span>%s:</span>",
		   by_user ? "User" : "Group");
	for (size_t row = 0; row < MIN(table_height(holders), GROUP_COLOURS + 1); row++)
		add_key(arena_printf(out->arena, "g%zu", row),
			row < GROUP_COLOURS ? table_cell(holders, row, HOLDER_NAME).text : "others",
			out);
	add_map_keys(out);
	list_each (run, &report->runs) {
		const struct tile_list *own = &tiles[run - report->runs.at];
		const struct period period = run->timeline.period;

		/* The same days for each run, if it has them. */
		if (own->n <= limit || stretch.since <= period.since ||
		    stretch.until > period.until)
			stretch = tiles_stretch(own, period, limit);
		const struct close_up close_up = tiles_close_up(out->arena, own, stretch, limit);
		add_heading(report, run,
			    arena_printf(out->arena, "%s to %s",
					 format_time(out->arena, DATE_IN_WORDS, stretch.since),
					 format_time(out->arena, DATE_IN_WORDS, stretch.until)),
			    out);
		svg_close_up(out, &run->timeline, &close_up, holders);
		if (close_up.omitted)
			buf_printf(out, "<p>The %zu smallest pieces are not drawn.</p>\n",
				   close_up.omitted);
	}
	buf_puts(out, "</section>\n");
}

static bool add_maps(const struct usage_report *report, struct buf *out, struct error *err)
{
	struct tile_list tiles[COMPARED_LIMIT] = { 0 };
	size_t limit = TILE_LIMIT / report->runs.n, most = 0;

	for (size_t i = 0; i < report->runs.n; i++) {
		if (!tiles_lay(out->arena, &report->runs.at[i].timeline, &tiles[i], err))
			return false;
		most = MAX(most, tiles[i].n);
	}
	if (most > limit && !add_rasters(report, tiles, out, err))
		return false;
	add_close_ups(report, tiles, limit, out);
	return true;
}

static void add_distributions(const struct usage_report *report, struct buf *out)
{
	buf_puts(out, "<section><h2>The jobs</h2><div class='pair'>\n");
	for (enum topic topic = TOPIC_SIZE; topic <= TOPIC_WAIT; topic++) {
		const struct table_form *form = &table_forms[topic];

		list_each (run, &report->runs) {
			buf_puts(out, "<div>");
			add_heading(report, run, form->title, out);
			buf_puts(out, "<p class='key'>");
			add_key("first", form->columns[1].heading, out);
			add_key("second", form->columns[2].heading, out);
			buf_printf(out, "<span>%s</span></p>",
				   topic == TOPIC_SIZE ? "By cores" :
							 "Each band is up to its label");
			svg_histogram(out, report, run, topic);
			buf_puts(out, "</div>\n");
		}
	}
	buf_puts(out, "</div></section>\n");
}

/* Usage above share, on the scale of the largest of either. */
static void add_bars(const struct table *table, size_t row, struct buf *out)
{
	double most = 0;

	for (size_t i = 0; i < MIN(table_height(table), LISTED_ROWS); i++)
		most = fmax(most, fmax(table_cell(table, i, HOLDER_SHARE).number,
				       table_cell(table, i, HOLDER_USAGE).number));
	buf_puts(out, "<td class='bars'>");
	for (size_t column = HOLDER_SHARE; column <= HOLDER_USAGE; column++)
		if (table_cell(table, row, column).number > 0)
			buf_printf(out, "<div class='%s' style='width:%.1f%%'></div>",
				   column == HOLDER_USAGE ? "first" : "second",
				   100 * table_cell(table, row, column).number / most);
	buf_puts(out, "</td>");
}

static void add_table(const struct table *table, bool has_bars, struct buf *out)
{
	const struct table_form *form = table->form;
	size_t height = table_height(table);

	buf_puts(out, "<table><tr>");
	for (size_t column = 0; column < form->width; column++)
		if (table_knows(table, column))
			buf_printf(out, "<th>%s</th>", form->columns[column].heading);
	buf_puts(out, has_bars ? "<th></th></tr>\n" : "</tr>\n");
	for (size_t row = 0; row < MIN(height, LISTED_ROWS); row++) {
		buf_puts(out, "<tr>");
		for (size_t column = 0; column < form->width; column++) {
			if (!table_knows(table, column))
				continue;
			buf_puts(out, "<td>");
			markup_text(out, table_shown(out->arena, table, row, column));
			buf_puts(out, "</td>");
		}
		if (has_bars)
			add_bars(table, row, out);
		buf_puts(out, "</tr>\n");
	}
	buf_puts(out, "</table>\n");
	if (height > LISTED_ROWS)
		buf_printf(out,
			   "<p>And %zu more, which <code>qreport --table %s</code> lists.</p>\n",
			   height - LISTED_ROWS, form->key);
}

static void add_tables(const struct usage_report *report, enum topic topic, struct buf *out)
{
	bool has_news = false, has_bars = topic != TOPIC_ABSENCES;

	list_each (run, &report->runs)
		has_news |= topic_has_news(run, topic);
	if (!has_news)
		return;
	buf_printf(out, "<section><h2>%s</h2><p class='key'>", table_forms[topic].title);
	if (has_bars) {
		add_key("second", "Share, where one is set", out);
		add_key("first", "Usage: the part of all core-hours", out);
	}
	buf_puts(out, "</p><div class='pair'>\n");
	list_each (run, &report->runs) {
		buf_puts(out, "<div>");
		add_heading(report, run, "", out);
		add_table(&run->tables[topic], has_bars, out);
		buf_puts(out, "</div>\n");
	}
	buf_puts(out, "</div></section>\n");
}

static void add_summary(const struct usage_report *report, struct buf *out)
{
	const struct table_form *form = &table_forms[TOPIC_SUMMARY];

	buf_printf(out, "<section><h2>%s</h2><table><tr><th></th>", form->title);
	list_each (run, &report->runs) {
		buf_puts(out, "<th>");
		markup_text(out, run->timeline.chronicle->label);
		buf_puts(out, "</th>");
	}
	buf_puts(out, "</tr>\n");
	for (size_t column = 0; column < form->width; column++) {
		if (!summary_knows(report, column))
			continue;
		buf_printf(out, "<tr><td>%s</td>", form->columns[column].heading);
		list_each (run, &report->runs)
			buf_printf(out, "<td>%s</td>",
				   table_shown(out->arena, &run->tables[TOPIC_SUMMARY], 0, column));
		buf_puts(out, "</tr>\n");
	}
	buf_puts(out, "</table><p>The manual page qreport(1) defines each figure.</p></section>\n");
}

bool report_html(const struct usage_report *report, struct buf *out, struct error *err)
{
	bool is_idle = true;

	list_each (run, &report->runs)
		is_idle &= figures_are_idle(run);
	add_header(report, out);
	if (is_idle) {
		buf_puts(out, "<section><h2>No job ran in this period</h2></section>\n");
	} else {
		add_cards(report, out);
		add_utilisation(report, out);
		if (!add_maps(report, out, err))
			return false;
		add_distributions(report, out);
	}
	add_tables(report, TOPIC_GROUPS, out);
	add_tables(report, TOPIC_USERS, out);
	add_tables(report, TOPIC_ABSENCES, out);
	add_summary(report, out);
	buf_puts(out, "</main></body></html>\n");
	return true;
}
