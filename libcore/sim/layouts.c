#include "libcore/sim/layouts.h"

#include "libcore/base/display.h"
#include "libcore/base/json.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"

#define LABEL_WIDTH 28
#define COLUMN_WIDTH 13

static int width_of(const struct summary *run)
{
	return (int)MAX(strlen(run->label), COLUMN_WIDTH);
}

static const char *figure_text(struct arena *arena, const struct cohort *cohort, enum figure figure,
			       enum statistic statistic)
{
	double value = cohort->figures[figure][statistic];

	return figure == FIGURE_SLOWDOWN ? arena_printf(arena, "%.1f", value) :
					   format_duration(arena, (int64_t)value);
}

static const char *headline(struct arena *arena, const struct summary *run, size_t row)
{
	const int64_t counts[] = { run->replay.cores, run->all.jobs, run->dropped,
				   run->replay.requeued };

	if (row < COUNT_OF(counts))
		return format_integer(arena, counts[row]);
	return arena_printf(
		arena, "%.1f%%",
		100 * (row == COUNT_OF(counts) ? run->utilisation : run->corrected_utilisation));
}

static void add_cell(struct buf *out, const struct summary *run, const char *text)
{
	buf_char(out, ' ');
	display_cell(out, text, width_of(run), CELL_RIGHT);
}

static void show_overview(const struct summary_list *runs, struct buf *out)
{
	static const char *const rows[] = { "cores",	    "jobs run",
					    "jobs dropped", "runs lost to failures",
					    "utilisation",  "  corrected for downtime" };
	static const char *const titles[FIGURE_COUNT] = { "wait", "effective wait",
							  "bounded slowdown" };

	buf_fill(out, ' ', LABEL_WIDTH);
	list_each (run, runs)
		add_cell(out, run, run->label);
	for (size_t row = 0; row < COUNT_OF(rows); row++) {
		buf_printf(out, "\n%-*s", LABEL_WIDTH, rows[row]);
		list_each (run, runs)
			add_cell(out, run, headline(out->arena, run, row));
	}
	for (enum figure figure = 0; figure < FIGURE_COUNT; figure++) {
		for (enum statistic statistic = 0; statistic < STATISTIC_COUNT; statistic++) {
			buf_printf(out, "\n%-*s%-6s", LABEL_WIDTH - 6,
				   statistic ? "" : titles[figure], statistic_names[statistic]);
			list_each (run, runs)
				add_cell(out, run,
					 figure_text(out->arena, &run->all, figure, statistic));
		}
	}
	buf_char(out, '\n');
}

static void show_grouping(const struct summary *run, enum grouping grouping, struct buf *out)
{
	struct arena *arena = out->arena;

	buf_printf(out, "\nBy %s, under ", grouping_names[grouping]);
	display_escaped(out, run->label);
	buf_printf(out, ":\n%-12s %8s %6s %11s %11s %11s %8s %8s\n", "", "jobs", "usage",
		   "mean wait", "p90 wait", "effective", "slowdown", "its p90");
	list_each (cohort, &run->groups[grouping]) {
		display_cell(out, cohort->name, 12, CELL_WHOLE);
		buf_printf(out, " %8" PRId64 " %5.1f%% %11s %11s %11s %8s %8s\n", cohort->jobs,
			   100 * cohort->core_seconds / run->all.core_seconds,
			   figure_text(arena, cohort, FIGURE_WAIT, STATISTIC_MEAN),
			   figure_text(arena, cohort, FIGURE_WAIT, STATISTIC_P90),
			   figure_text(arena, cohort, FIGURE_EFFECTIVE_WAIT, STATISTIC_MEAN),
			   figure_text(arena, cohort, FIGURE_SLOWDOWN, STATISTIC_MEAN),
			   figure_text(arena, cohort, FIGURE_SLOWDOWN, STATISTIC_P90));
	}
}

void sim_show_table(const struct summary_list *runs, unsigned groupings, struct buf *out)
{
	show_overview(runs, out);
	list_each (run, runs) {
		if (run->replay.drops.n) {
			buf_puts(out, "\nDropped under ");
			display_escaped(out, run->label);
			buf_puts(out, ":\n");
		}
		list_each (drop, &run->replay.drops)
			buf_printf(out, "%10" PRId64 "  %s\n", drop->count, drop->reason);
	}
	for (enum grouping grouping = 0; grouping < GROUPING_COUNT; grouping++)
		list_each (run, runs)
			if (groupings & 1U << grouping)
				show_grouping(run, grouping, out);
}

static void add_figures(struct json *json, const struct cohort *cohort)
{
	json_int(json, "jobs", cohort->jobs);
	json_real(json, "core_seconds", cohort->core_seconds, 0);
	for (enum figure figure = 0; figure < FIGURE_COUNT; figure++)
		for (enum statistic statistic = 0; statistic < STATISTIC_COUNT; statistic++)
			json_real(json,
				  arena_printf(json->out->arena, "%s_%s",
					       statistic_names[statistic], figure_names[figure]),
				  cohort->figures[figure][statistic],
				  figure == FIGURE_SLOWDOWN   ? 3 :
				  statistic == STATISTIC_MEAN ? 2 :
								0);
}

static void add_run(struct json *json, const struct summary *run)
{
	json_open(json, NULL, '{');
	json_text(json, "policy", run->policy);
	json_text(json, "config", run->config);
	json_int(json, "procs", run->replay.cores);
	json_int(json, "dropped", run->dropped);
	json_int(json, "requeued", run->replay.requeued);
	json_int(json, "passes", run->replay.passes);
	json_real(json, "utilisation", run->utilisation, 4);
	json_real(json, "corrected_utilisation", run->corrected_utilisation, 4);
	add_figures(json, &run->all);
	json_open(json, "dropped_by_reason", '{');
	list_each (drop, &run->replay.drops)
		json_int(json, drop->reason, drop->count);
	json_close(json, '}');
	for (enum grouping grouping = 0; grouping < GROUPING_COUNT; grouping++) {
		json_open(json, arena_printf(json->out->arena, "by_%s", grouping_names[grouping]),
			  '{');
		list_each (cohort, &run->groups[grouping]) {
			json_open(json, cohort->name, '{');
			json_real(json, "usage", cohort->core_seconds / run->all.core_seconds, 4);
			add_figures(json, cohort);
			json_close(json, '}');
		}
		json_close(json, '}');
	}
	json_close(json, '}');
}

void sim_show_json(const struct summary_list *runs, struct buf *out)
{
	struct json json = { .out = out };

	if (runs->n > 1) {
		json_open(&json, NULL, '{');
		json_open(&json, "runs", '[');
	}
	list_each (run, runs)
		add_run(&json, run);
	if (runs->n > 1) {
		json_close(&json, ']');
		json_close(&json, '}');
	}
}

void sim_show_starts(const struct summary_list *runs, const struct trace *trace, struct buf *out)
{
	buf_puts(out, "job,start,submit,end,cores,walltime,effective_wait,user,project,queue,qos,"
		      "dropped,run\n");
	list_each (run, runs) {
		for (size_t i = 0; i < trace->jobs.n; i++) {
			const struct trace_job *job = &trace->jobs.at[i];
			const struct fate *fate = &run->replay.fates[i];
			const char *texts[] = { job->user, fate->project, fate->queue,
						fate->qos, fate->dropped, run->label };

			if (fate->dropped)
				buf_printf(out,
					   "%" PRId64 ",,%" PRId64 ",,%" PRId64 ",%" PRId64 ",",
					   job->number, fate->submit, job->cores, job->walltime);
			else
				buf_printf(out,
					   "%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64
					   ",%" PRId64 ",%" PRId64 ",%" PRId64,
					   job->number, fate->start, fate->submit,
					   fate->start + fate->run, job->cores, job->walltime,
					   fate->effective_wait);
			for (size_t k = 0; k < COUNT_OF(texts); k++) {
				buf_char(out, ',');
				display_csv(out, text_or(texts[k], ""));
			}
			buf_char(out, '\n');
		}
	}
}
