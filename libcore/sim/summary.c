#include "libcore/sim/summary.h"

#include "libcore/base/keysort.h"
#include "libcore/base/text.h"

const char *const figure_names[FIGURE_COUNT] = { "wait", "effective_wait", "bounded_slowdown" };
const char *const statistic_names[STATISTIC_COUNT] = { "mean", "p50", "p90", "p99", "max" };
const char *const grouping_names[GROUPING_COUNT] = { "size", "length", "project", "qos", "user" };

struct band {
	int64_t most;
	const char *name;
};

static const struct band sizes[] = { { 1, "1" },
				     { 4, "2-4" },
				     { 16, "5-16" },
				     { 64, "17-64" },
				     { 256, "65-256" },
				     { 1024, "257-1024" },
				     { 4096, "1025-4096" },
				     { 16384, "4097-16384" },
				     { INT64_MAX, "16385+" } };
static const struct band lengths[] = { { 60, "0-1m" },	    { 600, "1m-10m" },
				       { 3600, "10m-1h" },  { 14400, "1h-4h" },
				       { 43200, "4h-12h" }, { 172800, "12h-2d" },
				       { INT64_MAX, "2d+" } };

struct summer {
	struct arena *arena;
	const struct trace *trace;
	const struct fate *fates;
	struct keyed *ranked[FIGURE_COUNT]; /* the jobs that ran, largest figure first */
	size_t count;
	size_t *cohort_of; /* for each job */
};

static double figure_of(const struct fate *fate, enum figure figure)
{
	int64_t wait = fate->start - fate->submit;

	if (figure == FIGURE_SLOWDOWN)
		return bounded_slowdown(wait, fate->run);
	return (double)(figure == FIGURE_WAIT ? wait : fate->effective_wait);
}

/* One walk down each ranking serves all cohorts. `seen` has room for a count of each. */
static void fill_cohorts(const struct summer *summer, struct cohort *cohorts, size_t count,
			 int64_t *seen)
{
	static const int64_t percents[STATISTIC_COUNT] = { 0, 50, 90, 99, 100 };

	for (size_t i = 0; i < summer->trace->jobs.n; i++) {
		if (summer->fates[i].dropped)
			continue;
		cohorts[summer->cohort_of[i]].jobs++;
		cohorts[summer->cohort_of[i]].core_seconds +=
			(double)summer->fates[i].run * (double)summer->trace->jobs.at[i].cores;
	}
	for (enum figure figure = 0; figure < FIGURE_COUNT; figure++) {
		memset(seen, 0, count * sizeof *seen);
		for (size_t i = summer->count; i-- > 0;) {
			size_t job = summer->ranked[figure][i].place;
			struct cohort *cohort = &cohorts[summer->cohort_of[job]];
			double value = figure_of(&summer->fates[job], figure),
			       *statistics = cohort->figures[figure];
			int64_t below = 100 * seen[summer->cohort_of[job]]++;

			statistics[STATISTIC_MEAN] += value;
			for (enum statistic statistic = STATISTIC_P50; statistic < STATISTIC_COUNT;
			     statistic++)
				statistics[statistic] = below < percents[statistic] * cohort->jobs ?
								value :
								statistics[statistic];
		}
		for (size_t i = 0; i < count; i++)
			cohorts[i].figures[figure][STATISTIC_MEAN] /=
				(double)MAX(cohorts[i].jobs, 1);
	}
}

static size_t band_of(const struct band *bands, int64_t value)
{
	size_t place = 0;

	while (value > bands[place].most)
		place++;
	return place;
}

static const char *name_in(const struct summer *summer, enum grouping grouping, size_t job)
{
	if (grouping == BY_USER)
		return summer->trace->jobs.at[job].user;
	return grouping == BY_QOS ? summer->fates[job].qos : summer->fates[job].project;
}

static int busiest_first(const void *left, const void *right)
{
	const struct cohort *a = left, *b = right;
	int order = COMPARE(b->core_seconds, a->core_seconds);

	return order ? order : strcmp(a->name, b->name);
}

static void group(const struct summer *summer, struct arena *lasting, enum grouping grouping,
		  struct summary *summary)
{
	const struct band *bands = grouping == BY_SIZE	 ? sizes :
				   grouping == BY_LENGTH ? lengths :
							   NULL;
	struct LIST_OF(struct cohort) cohorts = { 0 };
	struct namemap first_of = { 0 }; /* each name's first job, whose cohort is known */

	for (size_t i = 0; bands && (!i || bands[i - 1].most != INT64_MAX); i++)
		list_add(summer->arena, &cohorts, (struct cohort){ bands[i].name });
	for (size_t i = 0; i < summer->trace->jobs.n; i++) {
		if (summer->fates[i].dropped)
			continue;
		const size_t *known =
			bands ? NULL : namemap_get(&first_of, name_in(summer, grouping, i));
		if (bands) {
			summer->cohort_of[i] = band_of(
				bands, grouping == BY_SIZE ? summer->trace->jobs.at[i].cores :
							     summer->fates[i].run);
		} else if (known) {
			summer->cohort_of[i] = *known;
		} else {
			summer->cohort_of[i] = cohorts.n;
			namemap_put(summer->arena, &first_of, name_in(summer, grouping, i),
				    &summer->cohort_of[i]);
			list_add(
				summer->arena, &cohorts,
				(struct cohort){ text_or(name_in(summer, grouping, i), "(none)") });
		}
	}
	int64_t *seen = arena_alloc(summer->arena, cohorts.n, sizeof *seen);
	if (!seen || summer->arena->exhausted || !cohorts.n)
		return;
	fill_cohorts(summer, cohorts.at, cohorts.n, seen);
	if (!bands)
		list_sort(&cohorts, busiest_first);
	list_each (cohort, &cohorts)
		if (cohort->jobs)
			list_add(lasting, &summary->groups[grouping], *cohort);
}

static bool rank(struct summer *summer)
{
	size_t total = summer->trace->jobs.n;
	struct keyed *spare = arena_alloc(summer->arena, total, sizeof *spare);

	summer->cohort_of = arena_alloc(summer->arena, total, sizeof *summer->cohort_of);
	for (enum figure figure = 0; figure < FIGURE_COUNT; figure++) {
		struct keyed *ranked = summer->ranked[figure] =
			arena_alloc(summer->arena, total, sizeof *ranked);

		if (!ranked || !spare || !summer->cohort_of)
			return false;
		summer->count = 0;
		for (size_t i = 0; i < total; i++)
			if (!summer->fates[i].dropped)
				ranked[summer->count++] = (struct keyed){
					key_descending(figure_of(&summer->fates[i], figure)), i
				};
		keysort(ranked, spare, summer->count);
	}
	return true;
}

bool summary_make(struct arena *arena, const struct trace *trace, struct summary *summary,
		  struct error *err)
{
	const struct replay *replay = &summary->replay;
	struct arena scratch = { 0 };
	struct summer summer = { &scratch, trace, replay->fates };
	bool ok = rank(&summer);

	if (ok)
		fill_cohorts(&summer, &summary->all, 1, &(int64_t){ 0 });
	for (enum grouping grouping = 0; ok && grouping < GROUPING_COUNT; grouping++)
		group(&summer, arena, grouping, summary);
	ok = ok && !scratch.exhausted;
	arena_free(&scratch);
	list_each (drop, &replay->drops)
		summary->dropped += drop->count;
	if (summary->all.jobs) {
		double offered =
			(double)replay->cores * (double)(replay->last_end - replay->first_submit);

		summary->utilisation = summary->all.core_seconds / offered;
		summary->corrected_utilisation =
			summary->all.core_seconds / (offered - replay->downtime);
	}
	return ok ? arena_check(arena, err) : out_of_memory(err);
}
