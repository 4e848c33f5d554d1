#include "libcore/dialect/ledger_layouts.h"

#include "libcore/base/display.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"

static const struct {
	const char *heading;
	int width;
	enum cell_style style;
} columns[] = {
	{ "Entry", 7, CELL_RIGHT },    { "Date", 16, CELL_WHOLE }, { "Kind", 10, CELL_WHOLE },
	{ "Project", 10, CELL_WHOLE }, { "User", 8, CELL_WHOLE },  { "Job", 7, CELL_WHOLE },
	{ "Points", 12, CELL_RIGHT },  { "By", 10, CELL_WHOLE },
};

/* What it does to the points that are left. */
static int64_t effect(const struct posting *entry)
{
	return entry->kind == ENTRY_JOB || entry->kind == ENTRY_FRONT_END ? -entry->amount :
									    entry->amount;
}

static const char *job_of(struct arena *arena, const struct posting *entry)
{
	return entry->job.number ? job_id_format(arena, entry->job, false, "") : "";
}

void show_ledger_heading(struct buf *out)
{
	for (size_t i = 0; i < COUNT_OF(columns); i++) {
		display_cell(out, columns[i].heading, columns[i].width, columns[i].style);
		buf_char(out, ' ');
	}
	buf_puts(out, "Why\n");
}

void show_entries(const struct posting_list *entries, struct buf *out)
{
	struct arena *arena = out->arena;

	list_each (entry, entries) {
		bool is_period = entry->kind == ENTRY_PERIOD;
		const char *cells[COUNT_OF(columns)] = {
			format_integer(arena, entry->serial),
			format_time(arena, "%Y-%m-%dT%H:%M", entry->date),
			entry_kind_names[entry->kind],
			entry->project,
			entry->user,
			job_of(arena, entry),
			is_period ? "" : points_format(arena, effect(entry)),
			entry->by
		};

		for (size_t i = 0; i < COUNT_OF(columns); i++) {
			display_cell(out, text_or(cells[i], "-"), columns[i].width,
				     columns[i].style);
			buf_char(out, ' ');
		}
		display_escaped(
			out, is_period ? arena_printf(arena, "%s: %s", entry->period, entry->why) :
					 text_or(entry->why, "-"));
		buf_char(out, '\n');
	}
}

void show_entries_json(const struct posting_list *entries, struct json *json)
{
	struct arena *arena = json->out->arena;

	list_each (entry, entries) {
		json_open(json, NULL, '{');
		json_int(json, "entry", entry->serial);
		json_int(json, "date", entry->date);
		json_text(json, "kind", entry_kind_names[entry->kind]);
		json_text(json, "project", entry->project);
		json_text(json, "user", entry->user);
		json_text(json, "job", job_of(arena, entry));
		json_literal(json, "points", points_literal(arena, effect(entry)));
		json_text(json, "by", entry->by);
		json_text(json, "why", entry->why);
		json_text(json, "period", entry->period);
		json_close(json, '}');
	}
}
