#include "libcore/report/figures.h"

#include "libcore/base/keysort.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/report/tallies.h"

#include <math.h>

struct job_sums {
	struct LIST_OF(struct keyed) waits; /* ascending */
	double wait, effective_wait, slowdown, requested, used;
};

static struct job_sums sum_jobs(struct arena *arena, const struct timeline *timeline)
{
	struct job_sums sums = { 0 };

	if (!list_reserve(arena, &sums.waits, timeline->chronicle->stints.n))
		return sums;
	list_each (stint, &timeline->chronicle->stints) {
		if (!stint_counts(timeline, stint))
			continue;
		list_add(arena, &sums.waits, (struct keyed){ (uint64_t)stint->wait });
		sums.wait += (double)stint->wait;
		sums.effective_wait += (double)stint->effective_wait;
		sums.slowdown += bounded_slowdown(stint->wait, stint->renewed + stint->run);
		sums.requested += (double)stint->walltime;
		sums.used += (double)MIN(stint->run, stint->walltime);
	}
	struct keyed *spare = arena_alloc(arena, sums.waits.n, sizeof *spare);
	if (spare)
		keysort(sums.waits.at, spare, sums.waits.n);
	return sums;
}

/* By nearest rank. */
static double percentile(const struct job_sums *sums, size_t percent)
{
	size_t rank = (percent * sums->waits.n + 99) / 100;

	return rank ? (double)sums->waits.at[rank - 1].key : (double)NAN;
}

static double time_on_target(const struct utilisation *utilisation, double target)
{
	double met = 0, all = 0;

	list_each (step, &utilisation->steps) {
		double seconds = (double)(step->period.until - step->period.since);

		met += step_corrected(step) >= target ? seconds : 0;
		all += isnan(step_corrected(step)) ? 0 : seconds;
	}
	return fraction_of(met, all);
}

static void add_numbers(struct arena *arena, struct table *table, const double *numbers,
			size_t count)
{
	for (size_t i = 0; i < count; i++)
		table_number(arena, table, numbers[i]);
}

static void fill_summary(struct arena *arena, struct figures *figures, double target)
{
	const struct timeline *timeline = &figures->timeline;
	const struct step *whole = &figures->utilisation.whole;
	const struct job_sums sums = sum_jobs(arena, timeline);
	bool is_simulated = timeline->chronicle->is_simulated;
	double jobs = (double)sums.waits.n;
	const double row[] = {
		(double)whole->period.since,
		(double)whole->period.until,
		(double)timeline->cores,
		jobs,
		is_simulated ? (double)timeline->chronicle->dropped : (double)NAN,
		whole->used / HOUR_S,
		whole->down / HOUR_S,
		whole->reserved / HOUR_S,
		fraction_of(whole->used, whole->offered),
		step_corrected(whole),
		step_by_snapshots(whole),
		target,
		time_on_target(&figures->utilisation, target),
		(double)whole->snapshots,
		is_simulated ? (double)NAN : (double)whole->missed,
		fraction_of(sums.wait, jobs),
		percentile(&sums, 50),
		percentile(&sums, 90),
		percentile(&sums, 100),
		fraction_of(sums.effective_wait, jobs),
		fraction_of(sums.slowdown, jobs),
		fraction_of(sums.used, sums.requested),
		tally_points(timeline),
	};

	add_numbers(arena, &figures->tables[TOPIC_SUMMARY], row, COUNT_OF(row));
}

static void fill_utilisation(struct arena *arena, struct figures *figures)
{
	list_each (step, &figures->utilisation.steps) {
		const double row[] = {
			(double)step->period.since,
			step->used / HOUR_S,
			fraction_of(step->used, step->offered),
			step_corrected(step),
			step_by_snapshots(step),
			fraction_of(step->down, step->offered),
			fraction_of(step->reserved, step->offered),
		};

		add_numbers(arena, &figures->tables[TOPIC_UTILISATION], row, COUNT_OF(row));
	}
}

static void fill_absences(struct arena *arena, struct figures *figures)
{
	struct table *table = &figures->tables[TOPIC_ABSENCES];

	list_each (turn, &figures->timeline.turns) {
		const struct stay *stay = turn->stay;
		int64_t cores = 0;

		if (!stay->absence || !turn->begins)
			continue;
		list_each (berth, &stay->berths)
			cores += berth->count * berth->cores;
		table_number(arena, table, (double)stay->start);
		table_number(arena, table, (double)stay->end);
		table_text(arena, table, absence_kind_names[stay->absence->kind]);
		table_text(arena, table, stay->absence->name);
		table_number(arena, table, (double)cores);
	}
}

static const char *nodes_of(struct arena *arena, const struct chronicle *chronicle,
			    const struct stint *stint)
{
	const struct chronicle_node *nodes = chronicle->nodes.at;
	const char *text = "";
	struct buf names = { .arena = arena };

	list_each (berth, &stint->berths) {
		if (!berth->count)
			continue;
		text = nodes[berth->first].name;
		if (berth->count > 1)
			text = arena_printf(arena, "%s..%s", text,
					    nodes[berth->first + berth->count - 1].name);
		if (stint->berths.n > 1)
			buf_join(&names, "+", text);
	}
	return stint->berths.n > 1 ? buf_text(&names) : text;
}

static void fill_jobs(struct arena *arena, struct figures *figures)
{
	static const char *const outcomes[STINT_OUTCOME_COUNT] = { "finished", "running", "lost",
								   "renewed" };
	const struct timeline *timeline = &figures->timeline;
	struct table *table = &figures->tables[TOPIC_JOBS];

	list_each (stint, &timeline->chronicle->stints) {
		const double numbers[] = {
			(double)stint->started,
			(double)stint->run,
			stint->walltime ? (double)stint->walltime : (double)NAN,
			(double)stint->wait,
			(double)stint->cores,
			stint->hides_points ? (double)NAN : (double)stint->points,
		};

		if (stint->started > timeline->period.until ||
		    stint->started + stint->run < timeline->period.since)
			continue;
		table_text(arena, table, job_id_format(arena, stint->id, false, ""));
		table_text(arena, table, stint->name);
		table_text(arena, table, stint->user);
		table_text(arena, table, stint->group);
		table_text(arena, table, outcomes[stint->outcome]);
		add_numbers(arena, table, numbers, COUNT_OF(numbers));
		table_text(arena, table, nodes_of(arena, timeline->chronicle, stint));
	}
}

static struct period period_of(const struct chronicle *chronicle, struct period wanted)
{
	int64_t since = MIN(MAX(wanted.since, chronicle->since), chronicle->until);

	return (struct period){ since, MAX(MIN(wanted.until, chronicle->until), since) };
}

static bool make_figures(struct arena *arena, const struct chronicle *chronicle,
			 const struct report_options *options, struct figures *figures,
			 struct error *err)
{
	struct period period = period_of(chronicle, options->period);

	if (period.until - period.since > DURATION_LIMIT)
		return fail(err, ERROR_USAGE,
			    "a report can cover 100 years; choose a part with --from and --to");
	for (enum topic topic = 0; topic < TOPIC_COUNT; topic++)
		figures->tables[topic].form = &table_forms[topic];
	if (!timeline_make(arena, chronicle, period, &figures->timeline, err) ||
	    !utilisation_measure(arena, &figures->timeline, options->pace, &figures->utilisation,
				 err))
		return false;
	fill_summary(arena, figures, options->target);
	fill_utilisation(arena, figures);
	fill_absences(arena, figures);
	tally_distributions(arena, figures);
	tally_holders(arena, figures, TOPIC_GROUPS);
	tally_holders(arena, figures, TOPIC_USERS);
	if (options->topics & TOPIC_BIT(TOPIC_JOBS))
		fill_jobs(arena, figures);
	return arena_check(arena, err);
}

bool report_make(struct arena *arena, const struct chronicle_list *chronicles,
		 struct usage_report *report, struct error *err)
{
	struct report_options *options = &report->options;

	if (chronicles->n > COMPARED_LIMIT)
		return fail(err, ERROR_USAGE, "there are %zu runs, and a report can compare %d",
			    chronicles->n, COMPARED_LIMIT);
	if (options->pace == PACE_COUNT) {
		options->pace = 0;
		list_each (chronicle, chronicles)
			options->pace =
				MAX(options->pace, pace_for(period_of(chronicle, options->period),
							    options->steps));
	}
	list_each (chronicle, chronicles) {
		struct figures figures = { 0 };

		if (!make_figures(arena, chronicle, options, &figures, err))
			return false;
		list_add(arena, &report->runs, figures);
	}
	return arena_check(arena, err);
}

double summary_figure(const struct figures *figures, const char *key)
{
	const struct table *table = &figures->tables[TOPIC_SUMMARY];
	size_t column = 0;

	while (!text_is(table->form->columns[column].key, key))
		column++;
	return table_cell(table, 0, column).number;
}

bool summary_knows(const struct usage_report *report, size_t column)
{
	list_each (run, &report->runs)
		if (table_knows(&run->tables[TOPIC_SUMMARY], column))
			return true;
	return false;
}

bool figures_are_idle(const struct figures *figures)
{
	return summary_figure(figures, "jobs") + figures->utilisation.whole.used <= 0;
}

bool topic_has_news(const struct figures *figures, enum topic topic)
{
	if (topic >= TOPIC_SIZE && topic <= TOPIC_WAIT)
		return summary_figure(figures, "jobs") > 0;
	return table_height(&figures->tables[topic]) &&
	       (topic == TOPIC_ABSENCES || !figures_are_idle(figures));
}
