#include "libcore/policy/misfit.h"
#include "tests/unit/scene.h"

#include <time.h>

static struct job *add_simple(struct scene *scene, int64_t cores, int64_t gpus, int64_t walltime)
{
	struct job *job = add_timed(scene, "ana", cores, walltime);

	job->resources.chunks.at->each.gpus = gpus;
	return job;
}

static void room_is_kept_for_the_first_in_line(void)
{
	struct scene scene;

	scene_open(&scene, BY_SHARES);
	add_node(&scene, (struct amount){ 8, 0, 1 }, NODE_READY);
	add_simple(&scene, 4, 0, 600);
	add_simple(&scene, 7, 0, 0);
	add_simple(&scene, 2, 0, 0);
	add_simple(&scene, 1, 1, 0);
	add_simple(&scene, 1, 1, 0);
	add_simple(&scene, 9, 0, 0);
	CHECK_TEXT(pass(&scene), "1.n1 4.n1");
	const struct job *jobs = scene.world.jobs.at;
	CHECK(jobs[1].wait.cause == WAIT_CORES && jobs[1].wait.estimate == NOW + 600);
	CHECK_INT(jobs[1].wait.available, 3);
	CHECK(jobs[2].wait.cause == WAIT_IN_LINE && jobs[2].wait.ahead == 2);
	CHECK(jobs[4].wait.cause == WAIT_GPUS && jobs[4].wait.available == 0);
	CHECK(jobs[5].wait.cause == WAIT_NEVER_FITS);
}

static void nodes_that_are_away(void)
{
	struct scene scene;

	scene_open(&scene, BY_SHARES);
	add_node(&scene, (struct amount){ 16 }, NODE_DOWN);
	add_node(&scene, (struct amount){ 2 }, NODE_READY);
	add_node(&scene, (struct amount){ 2 }, NODE_EXPECTED);
	add_simple(&scene, 16, 0, 0);
	add_simple(&scene, 2, 0, 0)->resources.chunks.at->count = 2;
	add_simple(&scene, 1, 0, 0);
	CHECK_TEXT(pass(&scene), "");
	CHECK(scene.plan.wants_nodes && scene.world.jobs.at[0].wait.cause == WAIT_NODE_AWAY);
	CHECK_TEXT(scene.world.jobs.at[0].wait.subject, "n1");
	CHECK_TEXT(scene.world.jobs.at[1].wait.subject, "n3");
	scene.world.nodes.at[2].presence = NODE_DOWN;
	CHECK_TEXT(pass(&scene), "3.n2");
}

static void arrays_start_in_order_up_to_their_limit(void)
{
	struct scene scene;

	scene_open(&scene, BY_SHARES);
	struct job *job = add_simple(&scene, 1, 0, 0);
	add_node(&scene, (struct amount){ 8 }, NODE_READY);
	CHECK(indices_parse(arena, "4-9999998:2", &job->array.all, err));
	job->array = (struct array){ job->array.all, job->array.all, .limit = 4, .live = 1 };
	CHECK_TEXT(pass(&scene), "1[4].n1 1[6].n1 1[8].n1");
}

static void placement(void)
{
	struct scene scene;
	struct resources awkward = { 0 }, too_wide = { 0 };

	scene_open(&scene, BY_SHARES);
	add_node(&scene, (struct amount){ 4, 0, 1 }, NODE_READY);
	add_node(&scene, (struct amount){ 8 }, NODE_READY);
	add_node(&scene, (struct amount){ 6 }, NODE_READY);
	/* It fits only as 4, 5 + 3 and 3 + 3, which putting the 5 on the fullest node misses. */
	add_chunk(&awkward, 1, (struct amount){ 5 });
	add_chunk(&awkward, 1, (struct amount){ 4 });
	add_chunk(&awkward, 3, (struct amount){ 3 });
	CHECK(place_check(arena, &scene.world.nodes, &(struct credentials){ "q" }, &awkward,
			  &(int64_t){ 0 }, err));
	add_chunk(&too_wide, 1, (struct amount){ 64 });
	CHECK(!place_check(arena, &scene.world.nodes, &(struct credentials){ "q" }, &too_wide,
			   &(int64_t){ 0 }, err));
	CHECK_MENTIONS(err->text, "64 cores on one node, and the largest node has 8");

	add_simple(&scene, 1, 0, 0);
	add_simple(&scene, 1, 0, 0)->resources.exclusive = true;
	struct job *spread = add_simple(&scene, 1, 0, 0);
	spread->resources.chunks.at->count = 2;
	spread->resources.arrangement = ARRANGE_SCATTER;
	CHECK_TEXT(pass(&scene), "1.n3 2.n2 3.n1+n3");
}

static void soft_limits(void)
{
	static const char *const started[] = { "1.n1 5.n1", "1.n1 5.n1 2.n1", "1.n1 5.n1 2.n1 3.n1",
					       "1.n1 5.n1 2.n1 3.n1" };

	for (int i = 0; i < 4; i++) {
		struct scene scene;

		open_with_node(&scene, 2 + i,
			       EASY "limit user { soft_running_jobs = 1 running_jobs = 3 }\n");
		for (int k = 0; k < 5; k++)
			add_timed(&scene, k < 4 ? "ana" : "bo", 1, 100);
		CHECK_TEXT(pass(&scene), started[i]);
		CHECK(i < 2 || job_numbered(&scene, 4)->wait.cause == WAIT_HARD_LIMIT);
	}
}

static void blocked_jobs_do_not_age(void)
{
	struct scene scene;

	open_with_node(&scene, 1, EASY "weight_wait = 1\n limit user { eligible_jobs = 1 }\n");
	for (int i = 0; i < 3; i++)
		add_timed(&scene, "ana", 1, 1000);
	CHECK_TEXT(pass(&scene), "1.n1");
	CHECK_INT(job_numbered(&scene, 3)->wait.cause, WAIT_ELIGIBLE_LIMIT);
	scene.now += 500;
	add_timed(&scene, "bo", 1, 1000);
	CHECK_TEXT(pass(&scene), "");
	scene.now += 500;
	CHECK_INT(age_at(job_numbered(&scene, 2)->age, scene.now), 1000);
	CHECK_INT(age_at(job_numbered(&scene, 3)->age, scene.now), 0);
	end_job(&scene, 1);
	CHECK_TEXT(pass(&scene), "2.n1");
	scene.now += 1000;
	CHECK_INT(age_at(job_numbered(&scene, 3)->age, scene.now), 1000);
	end_job(&scene, 2);
	CHECK_TEXT(pass(&scene), "4.n1");
}

static void blocked_jobs_take_no_place_in_line(void)
{
	struct scene scene;

	open_with_node(&scene, 4,
		       EASY "queue_depth = 2\n limit \"user:ana\" { running_jobs = 1 }\n");
	for (int i = 0; i < 5; i++)
		add_timed(&scene, "ana", 1, 100);
	add_timed(&scene, "bo", 4, 100);
	add_timed(&scene, "bo", 1, 100);
	add_timed(&scene, "bo", 4, 100);
	add_timed(&scene, "bo", 1, 100);
	decide(&scene, false);
	CHECK(scene.plan.reservations.n == 1 && scene.plan.reservations.at->job->number == 6);
	CHECK_TEXT(pass(&scene), "1.n1 7.n1");
	CHECK_INT(job_numbered(&scene, 5)->wait.cause, WAIT_HARD_LIMIT);
	CHECK_TEXT(job_numbered(&scene, 5)->wait.subject, "user ana");

	/* The job that backfill took from the line has left a place there. */
	CHECK_INT(job_numbered(&scene, 8)->wait.cause, WAIT_QUEUE_DEPTH);
	CHECK(scene.plan.wants_repeating);
	CHECK_TEXT(pass(&scene), "");
	CHECK_INT(job_numbered(&scene, 8)->wait.cause, WAIT_CORES);
	CHECK_INT(job_numbered(&scene, 9)->wait.cause, WAIT_QUEUE_DEPTH);
}

static void class_that_may_not_backfill(void)
{
	struct scene scene;

	open_with_node(&scene, 4, EASY "qos negbal { priority = -1 backfill = false }\n");
	add_timed(&scene, "ana", 1, 10)->qos = "negbal";
	add_timed(&scene, "bo", 2, 100);
	add_timed(&scene, "bo", 4, 100);
	add_timed(&scene, "bo", 1, 10);
	CHECK_TEXT(pass(&scene), "2.n1 4.n1");
	const struct wait *wait = &job_numbered(&scene, 1)->wait;
	CHECK(wait->cause == WAIT_NO_BACKFILL && wait->ahead == 3);
	CHECK_TEXT(wait->subject, "negbal");
	end_job(&scene, 3);
	CHECK_TEXT(pass(&scene), "1.n1");
}

static void bypasses_are_counted(void)
{
	static const int64_t cores[] = { 2, 5, 1, 5, 1, 5 };
	struct scene scene;

	open_with_node(&scene, 5, EASY "weight_bypass = 3\n");
	for (size_t i = 0; i < COUNT_OF(cores); i++)
		add_timed(&scene, "ana", cores[i], 100);
	CHECK_TEXT(pass(&scene), "1.n1 3.n1 5.n1");
	CHECK_INT(job_numbered(&scene, 2)->bypassed, 2);
	CHECK_INT(job_numbered(&scene, 4)->bypassed, 1);
	CHECK_INT(job_numbered(&scene, 6)->bypassed, 0);
	add_timed(&scene, "ana", 1, 100);
	CHECK_TEXT(pass(&scene), "7.n1");
	CHECK_NEAR(points_of(&scene, 2), 6);
	CHECK_INT(job_numbered(&scene, 2)->bypassed, 3);
	CHECK_INT(job_numbered(&scene, 6)->bypassed, 1);
}

/* Left to itself, each would go on the small first node. */
static void dependent_jobs_go_near(void)
{
	struct scene scene;

	open_with_node(&scene, 4, EASY);
	add_node(&scene, (struct amount){ 6 }, NODE_READY);
	add_node(&scene, (struct amount){ 6 }, NODE_READY);
	for (int i = 0; i < 3; i++) {
		struct job *job = add_timed(&scene, "ana", 2, 100);

		list_add(arena, &job->near, "gone");
		list_add(arena, &job->near, "n3");
		job->resources.chunks.at->count = i ? 1 : 2;
	}
	CHECK_TEXT(pass(&scene), "1.n3 2.n3 3.n1");
}

static int by_key_then_place(const void *left, const void *right)
{
	const struct keyed *a = left, *b = right;

	return a->key != b->key ? COMPARE(a->key, b->key) : COMPARE(a->place, b->place);
}

/* Masks leave some bytes alike in all keys, and make ties. */
static void keysort_agrees_with_qsort(void)
{
	static const uint64_t masks[] = { 0, 3, 0xff00, UINT64_C(0x8100000000010000), UINT64_MAX };
	static struct keyed items[5000], spare[5000], wanted[5000];

	for (size_t count = 0; count <= COUNT_OF(items); count += 1 + count / 3) {
		for (size_t kind = 0; kind < 3 * COUNT_OF(masks); kind++) {
			for (size_t i = 0; i < count; i++) {
				uint64_t key = (uint64_t)random_below(INT64_C(1) << 32) << 32;

				key |= (uint64_t)random_below(INT64_C(1) << 32);
				key = kind % 3 == 1 ? i : kind % 3 == 2 ? ~i : key;
				items[i] = wanted[i] = (struct keyed){ key & masks[kind / 3], i };
			}
			keysort(items, spare, count);
			qsort(wanted, count, sizeof *wanted, by_key_then_place);
			CHECK(memcmp(items, wanted, count * sizeof *items) == 0);
		}
	}
}

static void keys_descend(void)
{
	static const double values[] = { HUGE_VAL, 1e300,   2,	1,  5e-324,
					 0,	   -5e-324, -1, -2, -HUGE_VAL };

	for (size_t i = 1; i < COUNT_OF(values); i++)
		CHECK(key_descending(values[i - 1]) < key_descending(values[i]));
	CHECK(key_descending(-0.0) == key_descending(0));
}

static int64_t local_date(const char *text)
{
	int64_t date = 0;

	CHECK(parse_local_date("date", text, &date, err));
	return date;
}

/* In 2031 the clocks go forward on 30 March, and back on 26 October. */
static void maintenance_keeps_to_local_time(void)
{
	struct maintenance weekly = { .duration = 7200 };

	CHECK(setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1) == 0);
	tzset();
	int64_t spring = local_date("2031-03-25 08:00"), autumn = local_date("2031-10-21 08:00");
	CHECK(maintenance_parse_start("Tue 08:00", &weekly, err));
	CHECK_INT(maintenance_next(&weekly, spring - 1), spring);
	CHECK_INT(maintenance_next(&weekly, spring + 7199), spring);
	CHECK_INT(maintenance_next(&weekly, spring + 7200), spring + WEEK_S - 3600);
	CHECK_INT(maintenance_next(&weekly, autumn + 7200), autumn + WEEK_S + 3600);

	/* A time that is skipped, or comes twice, still gives one window in that week. */
	CHECK(maintenance_parse_start("Sun 02:30", &weekly, err));
	weekly.duration = 600;
	for (int64_t start = maintenance_next(&weekly, spring - WEEK_S); start < autumn + WEEK_S;) {
		int64_t next = maintenance_next(&weekly, start + weekly.duration);

		CHECK(llabs(next - start - WEEK_S) <= 3600);
		CHECK_INT(maintenance_next(&weekly, start + weekly.duration - 1), start);
		start = next;
	}
}

const struct test tests[] = {
	{ "room is kept for the first in line, and the rest is used",
	  room_is_kept_for_the_first_in_line },
	{ "a node that is down blocks nobody, and one that is expected is waited for",
	  nodes_that_are_away },
	{ "an array starts in order, up to its limit", arrays_start_in_order_up_to_their_limit },
	{ "placement packs, scatters, and solves an awkward fit", placement },
	{ "jobs over a soft limit get what the others leave", soft_limits },
	{ "a blocked job does not age", blocked_jobs_do_not_age },
	{ "a blocked job has no reservation, and no place in the queue depth",
	  blocked_jobs_take_no_place_in_line },
	{ "a class that may not backfill starts only in its turn", class_that_may_not_backfill },
	{ "a backfilled start counts against each job above it", bypasses_are_counted },
	{ "a dependent job prefers its parent's nodes, but does not wait for them",
	  dependent_jobs_go_near },
	{ "keysort agrees with qsort, and is stable", keysort_agrees_with_qsort },
	{ "keys put the largest number first", keys_descend },
	{ "weekly maintenance keeps to local time", maintenance_keeps_to_local_time },
	{ 0 },
};
