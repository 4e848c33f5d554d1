#include "libcore/report/tallies.h"

#include "libcore/base/namemap.h"
#include "libcore/base/text.h"

#include <math.h>

#define BAND_LIMIT 12

struct band {
	int64_t most;
	const char *name;
};

static const struct band sizes[] = {
	{ 1, "1" },	    { 4, "2-4" },      { 8, "5-8" },	    { 16, "9-16" },
	{ 32, "17-32" },    { 64, "33-64" },   { 128, "65-128" },   { 256, "129-256" },
	{ 1024, "257-1k" }, { 4096, "1k-4k" }, { 16384, "4k-16k" }, { INT64_MAX, "16k+" },
};
static const struct band times[] = {
	{ 60, "1m" },	      { 600, "10m" },	    { 1800, "30m" },	    { HOUR_S, "1h" },
	{ 2 * HOUR_S, "2h" }, { 4 * HOUR_S, "4h" }, { 12 * HOUR_S, "12h" }, { DAY_S, "1d" },
	{ 3 * DAY_S, "3d" },  { 7 * DAY_S, "7d" },  { INT64_MAX, "more" },
};
static const struct band percents[] = {
	{ 10, "10%" }, { 20, "20%" }, { 30, "30%" }, { 40, "40%" }, { 50, "50%" },
	{ 60, "60%" }, { 70, "70%" }, { 80, "80%" }, { 90, "90%" }, { INT64_MAX, "100%" },
};

/* Two series over the same bands. */
struct histogram {
	const struct band *bands;
	size_t count;
	double sums[BAND_LIMIT][2];
};

/* A job that ends between two periods belongs to the later, if there is to be one. */
bool stint_counts(const struct timeline *timeline, const struct stint *stint)
{
	int64_t end = stint->started + stint->run;

	return stint->outcome == STINT_ENDED && end >= timeline->period.since &&
	       (end < timeline->period.until ||
		(end == timeline->period.until && timeline->chronicle->is_complete &&
		 end == timeline->chronicle->until));
}

static void count_in(struct histogram *histogram, size_t series, int64_t value, double weight)
{
	size_t band = 0;

	while (value > histogram->bands[band].most)
		band++;
	histogram->sums[band][series] += weight;
}

void tally_distributions(struct arena *arena, struct figures *figures)
{
	struct histogram all[] = { { sizes, COUNT_OF(sizes) },
				   { times, COUNT_OF(times) },
				   { percents, COUNT_OF(percents) },
				   { times, COUNT_OF(times) } },
			 *size = &all[0], *walltime = &all[1], *accuracy = &all[2], *wait = &all[3];

	list_each (stint, &figures->timeline.chronicle->stints) {
		double hours =
			(double)stint->cores * (double)(stint->renewed + stint->run) / HOUR_S;

		if (!stint_counts(&figures->timeline, stint))
			continue;
		count_in(size, 0, stint->cores, 1);
		count_in(size, 1, stint->cores, hours);
		count_in(walltime, 1, stint->run, 1);
		count_in(wait, 0, stint->wait, 1);
		count_in(wait, 1, stint->effective_wait, 1);
		if (stint->walltime <= 0)
			continue;
		int64_t percent = (100 * stint->run - 1) / stint->walltime + 1;
		count_in(walltime, 0, stint->walltime, 1);
		count_in(accuracy, 0, stint->run ? percent : 0, 1);
		count_in(accuracy, 1, stint->run ? percent : 0, hours);
	}
	for (size_t i = 0; i < COUNT_OF(all); i++) {
		struct table *table = &figures->tables[TOPIC_SIZE + i];

		for (size_t band = 0; band < all[i].count; band++) {
			table_text(arena, table, all[i].bands[band].name);
			table_number(arena, table, all[i].sums[band][0]);
			table_number(arena, table, all[i].sums[band][1]);
		}
	}
}

struct holder_sums {
	const char *name;
	double share, core_seconds, jobs, wait, points;
};

struct holders {
	struct arena *arena;
	struct namemap known;
	struct LIST_OF(struct holder_sums *) all;
	struct holder_sums spare; /* stands in when memory has run out */
};

static struct holder_sums *holder_named(struct holders *holders, const char *name, double share)
{
	struct holder_sums *sums = namemap_get(&holders->known, name);

	if (sums)
		return sums;
	if (!(sums = arena_alloc(holders->arena, 1, sizeof *sums)))
		return &holders->spare;
	*sums = (struct holder_sums){ name, share };
	namemap_put(holders->arena, &holders->known, name, sums);
	list_add(holders->arena, &holders->all, sums);
	return sums;
}

static int busiest_first(const void *left, const void *right)
{
	const struct holder_sums *a = *(struct holder_sums *const *)left,
				 *b = *(struct holder_sums *const *)right;
	int order = COMPARE(b->core_seconds, a->core_seconds);

	return order ? order : strcmp(a->name, b->name);
}

static double points_of(const struct stint *stint)
{
	return stint->hides_points ? (double)NAN : (double)stint->points;
}

static bool has_points(const struct chronicle *chronicle)
{
	list_each (stint, &chronicle->stints)
		if (stint->points || stint->hides_points)
			return true;
	return false;
}

double tally_points(const struct timeline *timeline)
{
	double points = has_points(timeline->chronicle) ? 0 : (double)NAN;

	list_each (stint, &timeline->chronicle->stints)
		points += stint_counts(timeline, stint) ? points_of(stint) : 0;
	return points;
}

static void sum_holders(struct holders *holders, const struct timeline *timeline, bool by_user)
{
	const struct chronicle *chronicle = timeline->chronicle;
	double usual_share = by_user && !chronicle->projects.n ? DEFAULT_SHARES : (double)NAN;

	list_each (allotment, by_user ? &chronicle->users : &chronicle->projects)
		holder_named(holders, allotment->name, allotment->share);
	list_each (stint, &chronicle->stints) {
		int64_t seconds = MIN(stint->started + stint->run, timeline->period.until) -
				  MAX(stint->started, timeline->period.since);
		bool counts = stint_counts(timeline, stint);

		if (stint->outcome == STINT_LOST || (seconds <= 0 && !counts))
			continue;
		struct holder_sums *sums = holder_named(
			holders, text_or(by_user ? stint->user : stint->group, "(none)"),
			usual_share);
		sums->core_seconds += (double)MAX(seconds, 0) * (double)stint->cores;
		if (!counts)
			continue;
		sums->jobs++;
		sums->wait += (double)stint->wait;
		sums->points += points_of(stint);
	}
}

void tally_holders(struct arena *arena, struct figures *figures, enum topic topic)
{
	struct holders holders = { arena };
	struct table *table = &figures->tables[topic];
	bool shows_points = has_points(figures->timeline.chronicle);
	double shares = 0;

	sum_holders(&holders, &figures->timeline, topic == TOPIC_USERS);
	list_sort(&holders.all, busiest_first);
	list_each (each, &holders.all)
		shares += isnan((*each)->share) ? 0 : (*each)->share;
	list_each (each, &holders.all) {
		const struct holder_sums *sums = *each;

		table_text(arena, table, sums->name);
		table_number(arena, table, fraction_of(sums->share, shares));
		table_number(arena, table,
			     fraction_of(sums->core_seconds, figures->utilisation.whole.used));
		table_number(arena, table, sums->core_seconds / HOUR_S);
		table_number(arena, table, sums->jobs);
		table_number(arena, table, fraction_of(sums->wait, sums->jobs));
		table_number(arena, table, shows_points ? sums->points : (double)NAN);
	}
}
