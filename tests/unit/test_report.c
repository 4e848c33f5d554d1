#include "libcore/base/units.h"
#include "libcore/report/occupancy.h"
#include "libcore/report/utilisation.h"
#include "tests/unit/check.h"

#include <math.h>

#define NOW INT64_C(1939384800) /* Monday 16 June 2031, 14:00 UTC */
#define POOL 40
#define SECONDS 500

static void use_zone(const char *zone)
{
	CHECK(setenv("TZ", zone, 1) == 0);
	tzset();
}

static const char *period_of(const char *text)
{
	struct period period;

	if (!period_parse("--period", text, NOW, &period, err))
		return "refused";
	return arena_printf(arena, "%s %s", format_time(arena, "%F/%H", period.since),
			    format_time(arena, "%F/%H", period.until));
}

static void periods(void)
{
	static const char *const cases[][2] = {
		{ "2030", "2030-01-01/00 2031-01-01/00" },
		{ "2030-Q4", "2030-10-01/00 2031-01-01/00" },
		{ "q1 2031", "2031-01-01/00 2031-04-01/00" },
		{ "2031-02", "2031-02-01/00 2031-03-01/00" },
		{ "Feb 2028", "2028-02-01/00 2028-03-01/00" },
		{ "December", "2030-12-01/00 2031-01-01/00" },
		{ "2031/6/5", "2031-06-05/00 2031-06-06/00" },
		{ "20310605", "2031-06-05/00 2031-06-06/00" },
		{ "June 5, 2031", "2031-06-05/00 2031-06-06/00" },
		{ "2031-06-05T08:00", "2031-06-05/08 2031-06-05/08" },
		{ "yesterday", "2031-06-15/00 2031-06-16/00" },
		{ "this week", "2031-06-16/00 2031-06-23/00" },
		{ "Last-Month", "2031-05-01/00 2031-06-01/00" },
		{ "last_quarter", "2031-01-01/00 2031-04-01/00" },
		{ "30d", "2031-05-17/14 2031-06-16/14" },
		{ "120m", "2031-06-16/12 2031-06-16/14" },
		{ "last 3 months", "2031-03-16/14 2031-06-16/14" },
		{ "1 year ago", "2030-06-16/14 2031-06-16/14" },
		{ "2031-02-30", "refused" },
		{ "2031-Q5", "refused" },
		{ "30", "refused" },
		{ "99999999999d", "refused" },
		{ "", "refused" },
	};

	use_zone("UTC");
	for (size_t i = 0; i < COUNT_OF(cases); i++)
		CHECK_TEXT(period_of(cases[i][0]), cases[i][1]);
}

static void days_follow_summer_time(void)
{
	struct period day;

	use_zone("CET-1CEST,M3.5.0,M10.5.0/3");
	CHECK(period_parse("--period", "2031-03-30", NOW, &day, err));
	CHECK_INT(day.until - day.since, 23 * HOUR_S);
	CHECK(period_parse("--period", "2031-10-26", NOW, &day, err));
	CHECK_INT(day.until - day.since, 25 * HOUR_S);
}

/* Random jobs that never take more than the pool has. Returns their core-seconds. */
static int64_t fill_pool(struct chronicle *chronicle)
{
	int64_t busy[SECONDS] = { 0 }, work = 0;

	list_add(arena, &chronicle->nodes, (struct chronicle_node){ "pool", POOL });
	for (int i = 0; i < 400; i++) {
		struct stint stint = { .started = random_below(SECONDS - 60),
				       .run = 1 + random_below(60),
				       .cores = 1 + random_below(12) };
		bool fits = true;

		for (int64_t t = stint.started; t < stint.started + stint.run; t++)
			fits &= busy[t] + stint.cores <= POOL;
		if (!fits)
			continue;
		for (int64_t t = stint.started; t < stint.started + stint.run; t++)
			busy[t] += stint.cores;
		work += stint.cores * stint.run;
		list_add(arena, &stint.berths, (struct berth){ 0, 1, stint.cores });
		list_add(arena, &chronicle->stints, stint);
	}
	return work;
}

static void tiles_cover_the_work_once(void)
{
	struct chronicle chronicle = { 0 };
	int64_t work = fill_pool(&chronicle), covered = 0;
	bool is_taken[SECONDS][POOL] = { 0 };
	struct timeline timeline;
	struct tile_list tiles;
	struct raster raster;
	double painted = 0;

	CHECK(timeline_make(arena, &chronicle, (struct period){ 0, SECONDS }, &timeline, err));
	CHECK(tiles_lay(arena, &timeline, &tiles, err));
	list_each (tile, &tiles) {
		for (int64_t t = tile->stay->start; t < tile->stay->end; t++) {
			for (int64_t core = tile->low; core < tile->high; core++, covered++) {
				CHECK(!is_taken[t][core]);
				is_taken[t][core] = true;
			}
		}
	}
	CHECK_INT(covered, work);
	CHECK(raster_make(arena, &timeline, &tiles, 8, 7, &raster, err));
	for (size_t cell = 0; cell < raster.rows * raster.columns; cell++)
		painted += raster.layers[LAYER_BUSY][cell] * POOL / 8 * SECONDS / 7;
	CHECK_INT(llround(painted), work);
	CHECK(tiles_close_up(arena, &tiles, timeline.period, 10).tiles.n <= 10);
}

/* The machine had 4 cores then, and has 8 now. A run that was lost has left no record. */
static void snapshots_are_believed(void)
{
	struct chronicle chronicle = { 0 };
	struct utilisation utilisation;
	struct timeline timeline;

	list_add(arena, &chronicle.nodes, (struct chronicle_node){ "n", 8 });
	list_add(arena, &chronicle.stints, (struct stint){ .started = 0, .run = 600, .cores = 1 });
	list_add(arena, &chronicle.samples, (struct use_sample){ 0, 4, 3 });
	CHECK(timeline_make(arena, &chronicle, (struct period){ 0, 1200 }, &timeline, err));
	CHECK(utilisation_measure(arena, &timeline, PACE_DAY, &utilisation, err));
	CHECK_INT(utilisation.whole.offered, INT64_C(4) * 1200);
	CHECK_INT(utilisation.whole.seen_busy, 3 + 1);
	CHECK_INT(utilisation.whole.snapshots, 4);
	CHECK_INT(utilisation.whole.missed, 1);
}

const struct test tests[] = {
	{ "periods as people type them", periods },
	{ "days follow summer time", days_follow_summer_time },
	{ "tiles cover the work once", tiles_cover_the_work_once },
	{ "snapshots are believed", snapshots_are_believed },
	{ 0 },
};
