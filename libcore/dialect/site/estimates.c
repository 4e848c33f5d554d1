#include "libcore/dialect/site/estimates.h"

#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/dialect/pbs/words.h"
#include "libcore/model/cost.h"
#include "libcore/model/explain.h"

static const struct {
	const char *key, *word, *note;
	enum colour colour;
} prospects[PROSPECT_COUNT] = {
	[PROSPECT_NONE] = { "not_waiting", "", NULL, COLOUR_NONE },
	[PROSPECT_NOW] = { "now", "now", NULL, COLOUR_GREEN },
	[PROSPECT_DATED] = { "dated", "", NULL, COLOUR_NONE },
	[PROSPECT_UNDATED] = { "undated", "(no walltime)",
			       "behind a job that has none, or is suspended", COLOUR_YELLOW },
	[PROSPECT_HELD] = { "held", "(held)", "until qrls releases it", COLOUR_RED },
	[PROSPECT_DEPENDENT] = { "dependent", "(depend)", "on a job that has no estimate",
				 COLOUR_YELLOW },
	[PROSPECT_NO_ROOM] = { "no_room", "(no room)", "none is in sight; jobinfo JOB says why",
			       COLOUR_RED },
};

const char *site_span(struct arena *arena, int64_t seconds)
{
	int64_t minutes = (seconds + 30) / 60, hours = (minutes + 30) / 60;

	if (seconds < 60)
		return arena_printf(arena, "%" PRId64 " s", MAX(seconds, 0));
	if (minutes < 60)
		return arena_printf(arena, "%" PRId64 " min", minutes);
	bool in_days = hours >= 48;
	int64_t large = in_days ? hours / 24 : minutes / 60,
		small = in_days ? hours % 24 : minutes % 60;
	if (!small)
		return arena_printf(arena, "%" PRId64 " %s", large, in_days ? "d" : "h");
	return arena_printf(arena, "%" PRId64 " %s %" PRId64 " %s", large, in_days ? "d" : "h",
			    small, in_days ? "h" : "min");
}

const char *site_estimate(struct arena *arena, const struct estimate *estimate)
{
	return estimate->prospect == PROSPECT_DATED ?
		       format_time(arena, MINUTE_LAYOUT, estimate->start) :
		       prospects[estimate->prospect].word;
}

void site_estimate_json(struct json *json, const struct estimate *estimate)
{
	json_text(json, "prospect", prospects[estimate->prospect].key);
	json_int_or_null(json, "start", estimate->start);
	json_int_or_null(json, "last_start", estimate->last_start);
	json_literal(json, "rough", estimate->is_rough ? "true" : "false");
}

const char *site_select(struct arena *arena, struct chunk chunk, const struct job *job)
{
	return arena_printf(arena, "%s%s%s",
			    pbs_select(arena, &(struct resources){ { &chunk, 1, 1 } }),
			    job->bill.type_is_named ? ":jobtype=" : "",
			    job->bill.type_is_named ? job->bill.jobtype : "");
}

/* A table whose last columns are a walltime and an estimate. */
struct table {
	struct grid grid;
	int64_t now;
	bool has[PROSPECT_COUNT], has_rough;
};

static void add_last_columns(struct table *table)
{
	grid_column(&table->grid, "Walltime", GRID_RIGHT, 0);
	grid_column(&table->grid, "Start", GRID_PHRASE, 0);
	grid_column(&table->grid, "In", GRID_PHRASE, 0);
}

/* `instead` stands for the estimate of a job that does not wait. */
static void add_last_cells(struct table *table, const struct job *job,
			   const struct estimate *estimate, const char *instead)
{
	struct grid *grid = &table->grid;
	struct arena *arena = grid->arena;

	grid_cell(grid,
		  job->resources.walltime ? format_duration(arena, job->resources.walltime) : "");
	grid_coloured(grid, text_or(site_estimate(arena, estimate), instead),
		      prospects[estimate->prospect].colour);
	grid_cell(grid, estimate->prospect == PROSPECT_DATED ?
				arena_printf(arena, "%s%s", estimate->is_rough ? "~" : "",
					     site_span(arena, estimate->start - table->now)) :
				"");
	table->has[estimate->prospect] = true;
	table->has_rough |= estimate->is_rough;
}

static void print_table(const struct table *table, const struct terminal *terminal, struct buf *out)
{
	grid_print(out, &table->grid, terminal);
	if (table->has[PROSPECT_DATED])
		terminal_wrap(out, terminal,
			      "If every job uses its whole walltime, and no new one goes ahead.",
			      0);
	if (table->has_rough)
		terminal_wrap(out, terminal, "~: a rough estimate", 2);
	for (enum prospect i = 0; i < PROSPECT_COUNT; i++)
		if (table->has[i] && prospects[i].note)
			terminal_wrap(out, terminal,
				      arena_printf(out->arena, "%s: %s", prospects[i].word,
						   prospects[i].note),
				      2);
}

static void open_json(struct json *json, const struct reply *reply, const char *list)
{
	json_open(json, NULL, '{');
	json_int(json, "time", reply->now);
	json_open(json, list, '[');
}

static void close_json(struct json *json)
{
	json_close(json, ']');
	json_close(json, '}');
}

static void end_object(struct json *json, const struct job *job, const struct estimate *estimate)
{
	struct amount total = resources_total(&job->resources);

	json_text_or_null(json, "jobtype", job->bill.jobtype);
	json_int(json, "ncpus", total.cores);
	json_int(json, "ngpus", total.gpus);
	json_int_or_null(json, "walltime_s", job->resources.walltime);
	site_estimate_json(json, estimate);
	json_close(json, '}');
}

void site_show_starts(const struct reply *reply, const struct terminal *terminal, struct buf *out)
{
	struct table table = { { out->arena, GRID_PLAIN }, reply->now };
	struct json json = { out };

	if (!terminal)
		open_json(&json, reply, "jobs");
	grid_column(&table.grid, "Job ID", GRID_RIGHT, 0);
	grid_column(&table.grid, "Name", GRID_CUT, 0);
	grid_column(&table.grid, "CPUs", GRID_RIGHT, 0);
	add_last_columns(&table);
	for (size_t i = 0; i < MIN(reply->jobs.n, reply->advice.counsels.n); i++) {
		const struct job *job = &reply->jobs.at[i];
		const struct estimate *estimate = &reply->advice.counsels.at[i].estimate;

		if (!terminal) {
			json_open(&json, NULL, '{');
			json_text(&json, "id", job_label(out->arena, job, reply->server));
			json_text(&json, "name", job->name);
			end_object(&json, job, estimate);
			continue;
		}
		grid_cell(&table.grid, job_label(out->arena, job, ""));
		grid_cell(&table.grid, job->name);
		grid_cell(&table.grid, format_integer(out->arena, job_cores(job)));
		add_last_cells(&table, job, estimate,
			       job->state == JOB_FINISHED ? "(finished)" : "(started)");
	}
	if (!terminal)
		close_json(&json);
	else if (reply->jobs.n)
		print_table(&table, terminal, out);
}

static void samples_json(const struct reply *reply, struct buf *out)
{
	struct json json = { out };

	open_json(&json, reply, "sizes");
	list_each (sample, &reply->advice.samples) {
		json_open(&json, NULL, '{');
		json_text(&json, "select", site_select(out->arena, sample->chunk, &sample->job));
		json_literal(&json, "points",
			     points_literal(out->arena, cost_at_most(&sample->job)));
		end_object(&json, &sample->job, &sample->estimate);
	}
	close_json(&json);
}

void site_show_samples(const struct reply *reply, const struct terminal *terminal, struct buf *out)
{
	struct table table = { { out->arena, GRID_PLAIN }, reply->now };
	bool has_types = false, has_points = false;

	if (!terminal) {
		samples_json(reply, out);
		return;
	}
	list_each (sample, &reply->advice.samples) {
		has_types |= text_given(sample->job.bill.jobtype);
		has_points |= cost_hourly(&sample->job) != 0;
	}
	if (has_types)
		grid_column(&table.grid, "Type", GRID_CUT, 0);
	grid_column(&table.grid, "Select", GRID_CUT, 0);
	if (has_points)
		grid_column(&table.grid, "Points", GRID_RIGHT, 0);
	add_last_columns(&table);
	list_each (sample, &reply->advice.samples) {
		const struct job *job = &sample->job;

		if (has_types)
			grid_cell(&table.grid, job->bill.jobtype);
		grid_cell(&table.grid, site_select(out->arena, sample->chunk, job));
		if (has_points)
			grid_cell(&table.grid, points_format(out->arena, cost_at_most(job)));
		add_last_cells(&table, job, &sample->estimate, "");
	}
	print_table(&table, terminal, out);
}
