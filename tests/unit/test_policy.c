#include "libcore/policy/misfit.h"
#include "tests/unit/scene.h"

#include <time.h>

#define EASY "policy = easy\n"
#define BY_SHARES EASY "weight_fair_share = 1\n"

static struct job *add_simple(struct scene *scene, int64_t cores, int64_t gpus, int64_t walltime)
{
	struct job *job = add_timed(scene, "ana", cores, walltime);

	job->resources.chunks.at->each.gpus = gpus;
	return job;
}

/* After a plan. An empty `user` means the project itself. */
static const struct standing *standing_of(const struct scene *scene, const char *project,
					  const char *user)
{
	list_each (each, &scene->survey.census.branches) {
		const struct branch *branch = *each;

		if (branch->parent && branch->is_user == (*user != 0) &&
		    text_is(branch->name, *user ? user : project) &&
		    (!*user || text_is(branch->parent->name, project)))
			return &scene->plan.ranking.standings[branch->place];
	}
	check_failed(__FILE__, __LINE__, "there is no such branch");
}

static void entitlements(void)
{
	const double expected[] = { 0.862, 0.5 };
	struct scene scene;

	scene_open(&scene, BY_SHARES "project a { shares = 20 }\n project b { shares = 80 }\n"
				     "project idle { shares = 900 }\n");
	add_node(&scene, (struct amount){ 1 }, NODE_READY);
	list_add(arena, &scene.world.usage, (struct usage){ "a", "ana", 100, NOW });
	list_add(arena, &scene.world.usage, (struct usage){ "b", "gone", 10000, NOW });
	add_job(&scene, "a", "ana", (struct amount){ 1 });
	add_job(&scene, "b", "bo", (struct amount){ 1 });
	for (size_t capped = 0; capped < 2; capped++) {
		scene.config.policy.compensation = capped ? 2.5 : 0;
		decide(&scene, false);
		CHECK(!standing_of(&scene, "idle", "")->is_active);
		CHECK_INT(standing_of(&scene, "a", "")->entitlement.is_capped, (int64_t)capped);
		CHECK_NEAR(standing_of(&scene, "a", "")->entitlement.part, expected[capped]);
		CHECK_NEAR(standing_of(&scene, "b", "")->entitlement.part, 1 - expected[capped]);
	}
}

/* Entitlements of 0.7 and 0.3 give tickets of 700, 350, 233, 175 against 300, 150. */
static void users_interleave(void)
{
	struct scene scene;

	scene_open(&scene, BY_SHARES);
	list_add(arena, &scene.config.policy.users, (struct holder){ "ana", 70 });
	list_add(arena, &scene.config.policy.users, (struct holder){ "bo", 30 });
	add_node(&scene, (struct amount){ 6 }, NODE_READY);
	for (int i = 0; i < 8; i++)
		add_job(&scene, "", i < 4 ? "ana" : "bo", (struct amount){ 1 })->priority = i == 3;
	CHECK_TEXT(pass(&scene), "4.n1 1.n1 5.n1 2.n1 3.n1 6.n1");
}

static void usage_follows_shares(void)
{
	static const char *const names[] = { "a", "b", "c" };
	static const int64_t shares[] = { 50, 30, 20 };
	struct scene scene;
	int64_t served[3] = { 0 };

	scene_open(&scene, BY_SHARES);
	add_node(&scene, (struct amount){ 10 }, NODE_READY);
	for (size_t i = 0; i < 3; i++) {
		list_add(arena, &scene.config.policy.projects,
			 (struct holder){ names[i], shares[i] });
		list_add(arena, &scene.world.usage, (struct usage){ names[i], "u", 0, NOW });
		add_job(&scene, names[i], "u", (struct amount){ 1 });
	}
	list_each (job, &scene.world.jobs) {
		list_add(arena, &job->array.all, (struct run){ 1, 10, 1 });
		job->array.untouched = job->array.all;
	}
	for (int hour = 0; hour < 1000; hour++, scene.now += 3600) {
		decide(&scene, false);
		list_each (start, &scene.starts) {
			struct usage *usage = &scene.world.usage.at[start->job->id.number - 1];

			usage->core_seconds =
				usage_at(usage, scene.now, &scene.config.policy) + 3600;
			usage->as_of = scene.now;
			served[start->job->id.number - 1]++;
		}
	}
	for (size_t i = 0; i < 3; i++)
		CHECK(fabs((double)served[i] / 100 - (double)shares[i]) < 2);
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

/* With a waiting job, so that the user is active. */
static void add_user(struct scene *scene, const char *project, const char *user, double usage)
{
	list_add(arena, &scene->world.usage, (struct usage){ project, user, usage, NOW });
	add_job(scene, project, user, (struct amount){ 1 });
}

static void open_with_node(struct scene *scene, int64_t cores, const char *settings)
{
	scene_open(scene, settings);
	add_node(scene, (struct amount){ cores }, NODE_READY);
}

static double points_of(const struct scene *scene, int64_t number)
{
	const struct waiting_list *jobs = &scene->survey.snapshot.waiting;

	list_each (job, jobs)
		if (job->number == number)
			return scene->plan.ranking.points[job - jobs->at].total;
	check_failed(__FILE__, __LINE__, "that job was not waiting");
}

/* What the first leaves puts the second over its ceiling too. */
static void ceiling_is_applied_until_none_is_over(void)
{
	struct scene scene;

	open_with_node(&scene, 1,
		       BY_SHARES "compensation_factor = 2\n user new { shares = 10 }\n"
				 "user light { shares = 10 }\n user heavy { shares = 80 }\n");
	add_user(&scene, "", "new", 0);
	add_user(&scene, "", "light", 100);
	add_user(&scene, "", "heavy", 1e6);
	decide(&scene, false);
	CHECK_NEAR(standing_of(&scene, "", "new")->entitlement.part, 0.2);
	CHECK_NEAR(standing_of(&scene, "", "light")->entitlement.part, 0.2);
	CHECK_NEAR(standing_of(&scene, "", "heavy")->entitlement.part, 0.6);
}

/* It may claim 0.9 of five times its tenth, which the fifth core passes. */
static void no_backfill_at_the_ceiling(void)
{
	struct scene scene;

	open_with_node(&scene, 10,
		       BY_SHARES "project idle { shares = 1 }\n project busy { shares = 9 }\n");
	list_add(arena, &scene.world.usage, (struct usage){ "busy", "bo", 1e6, NOW });
	add_timed(&scene, "ana", 4, 100)->project = "idle";
	CHECK_TEXT(pass(&scene), "1.n1");
	add_timed(&scene, "bo", 10, 100)->project = "busy";
	add_timed(&scene, "ana", 1, 10)->project = "idle";
	add_timed(&scene, "ana", 1, 10)->project = "idle";
	CHECK_TEXT(pass(&scene), "3.n1");
	CHECK_NEAR(standing_of(&scene, "idle", "")->claim.part, 0.45);
	end_job(&scene, 2);
	CHECK_TEXT(pass(&scene), "4.n1");
}

static void tickets_fall_along_each_line(void)
{
	static const double tickets[] = { 700, 350, 700.0 / 3, 175, 300, 150 };
	struct scene scene;

	open_with_node(&scene, 6, BY_SHARES "user ana { shares = 70 }\n user bo { shares = 30 }\n");
	for (int i = 0; i < 6; i++)
		add_timed(&scene, i < 4 ? "ana" : "bo", 1, 0);
	CHECK_TEXT(pass(&scene), "1.n1 2.n1 5.n1 3.n1 4.n1 6.n1");
	for (int i = 0; i < 6; i++)
		CHECK_NEAR(1000 * exp2(points_of(&scene, i + 1)), tickets[i]);

	/* Jobs that run are ahead in their line. */
	add_timed(&scene, "ana", 1, 0);
	decide(&scene, false);
	CHECK_NEAR(1000 * exp2(points_of(&scene, 7)), 140);
}

/* Weights of shares squared over usage: 9 to 4 at the top, then 3 to 1, and 2 to 1. */
static void three_levels(void)
{
	struct scene scene;

	open_with_node(
		&scene, 4,
		BY_SHARES
		"project science { shares = 60 }\n project arts { shares = 40 }\n"
		"project physics { parent = science }\n project biology { parent = science }\n"
		"project idle { parent = science shares = 98 }\n");
	add_user(&scene, "biology", "cy", 3000);
	add_user(&scene, "physics", "bo", 2000.0 / 3);
	add_user(&scene, "physics", "ana", 1000.0 / 3);
	add_user(&scene, "arts", "di", 4000);
	/* The claim is steeper than the entitlement, so all of science goes before arts. */
	CHECK_TEXT(pass(&scene), "3.n1 2.n1 1.n1 4.n1");
	CHECK_NEAR(standing_of(&scene, "science", "")->usage, 4000);
	CHECK_NEAR(standing_of(&scene, "physics", "")->target, 0.3);
	CHECK_NEAR(standing_of(&scene, "physics", "ana")->target, 0.15);
	CHECK_NEAR(standing_of(&scene, "arts", "di")->entitlement.part, 4.0 / 13);
	CHECK_NEAR(standing_of(&scene, "biology", "cy")->entitlement.part, 9.0 / 13 / 4);
	CHECK_NEAR(standing_of(&scene, "physics", "ana")->entitlement.part, 9.0 / 13 / 2);
	CHECK_NEAR(standing_of(&scene, "physics", "bo")->entitlement.part, 9.0 / 13 / 4);
}

#define FAIR_TREE BY_SHARES "fair_share = fair_tree\n"

/* Of the users, in the order in which they were added. */
static const char *ranks(struct scene *scene)
{
	struct buf all = { .arena = arena };

	decide(scene, false);
	list_each (usage, &scene->world.usage)
		buf_join(&all, " ",
			 arena_printf(arena, "%.2f",
				      standing_of(scene, usage->project, usage->user)->rank));
	return buf_text(&all);
}

static void fair_tree(void)
{
	struct scene scene;

	open_with_node(&scene, 4,
		       FAIR_TREE "project A { shares = 60 }\n project B { shares = 40 }\n");
	add_user(&scene, "A", "a1", 700);
	add_user(&scene, "A", "a2", 0);
	add_user(&scene, "B", "b1", 250);
	add_user(&scene, "B", "b2", 50);
	CHECK_TEXT(ranks(&scene), "0.25 0.50 0.75 1.00");
	CHECK_TEXT(pass(&scene), "4.n1 3.n1 2.n1 1.n1");
}

static void fair_tree_users_tie(void)
{
	struct scene scene;

	open_with_node(&scene, 1, FAIR_TREE "user none { shares = 0 }\n");
	add_user(&scene, "", "none", 0);
	add_user(&scene, "", "ana", 100);
	add_user(&scene, "", "bo", 200);
	add_user(&scene, "", "cy", 200);
	add_user(&scene, "", "di", 300);
	CHECK_TEXT(ranks(&scene), "0.20 1.00 0.80 0.80 0.40");
}

static void fair_tree_projects_tie(void)
{
	struct scene scene;

	open_with_node(&scene, 1, FAIR_TREE "project A {}\n project B {}\n");
	add_user(&scene, "A", "a1", 100);
	add_user(&scene, "A", "a2", 900);
	add_user(&scene, "B", "b1", 400);
	add_user(&scene, "B", "b2", 600);
	CHECK_TEXT(ranks(&scene), "1.00 0.25 0.75 0.50");
}

static void fair_tree_user_ties_with_project(void)
{
	struct scene scene;

	open_with_node(&scene, 1, FAIR_TREE "project A {}\n project B { parent = A }\n");
	add_user(&scene, "A", "a1", 500);
	add_user(&scene, "A", "a2", 900);
	add_user(&scene, "B", "b1", 100);
	add_user(&scene, "B", "b2", 400);
	CHECK_TEXT(ranks(&scene), "1.00 0.25 1.00 0.50");
}

/* Twice the shares and twice the usage is a tie, however the fractions round. */
static void fair_tree_ties_survive_rounding(void)
{
	for (int shares = 2; shares < 12; shares++) {
		struct scene scene;

		open_with_node(&scene, 1,
			       arena_printf(arena, FAIR_TREE "user bo { shares = %d }\n", shares));
		add_user(&scene, "", "ana", 100);
		add_user(&scene, "", "bo", 100 * shares);
		add_user(&scene, "", "cy", 700);
		CHECK_TEXT(ranks(&scene), "1.00 1.00 0.33");
	}
}

static void override_tickets(void)
{
	struct scene scene;

	open_with_node(&scene, 1, EASY "weight_tickets = 1\n");
	add_job(&scene, "p", "ana", (struct amount){ 1 });
	CHECK_TEXT(pass(&scene), "1.n1");
	for (int i = 0; i < 4; i++)
		add_job(&scene, i < 3 ? "p" : "other", i < 2 ? "ana" : "bo", (struct amount){ 1 });
	list_add(arena, &scene.world.grants, (struct grant){ GRANT_USER, "ana", 600, NOW + 10 });
	list_add(arena, &scene.world.grants, (struct grant){ GRANT_PROJECT, "p", 120, NOW + 20 });
	list_add(arena, &scene.world.grants, (struct grant){ GRANT_JOB, "5", 250, NOW + 20 });
	decide(&scene, false);
	CHECK_NEAR(points_of(&scene, 2), 300 + 60);
	CHECK_NEAR(points_of(&scene, 3), 200 + 40);
	CHECK_NEAR(points_of(&scene, 4), 30);
	CHECK_NEAR(points_of(&scene, 5), 250);
	scene.now += 10;
	end_job(&scene, 1);
	CHECK_TEXT(pass(&scene), "5.n1");
	CHECK_NEAR(points_of(&scene, 2), 120);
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
	{ "entitlement follows shares and usage, under a true ceiling", entitlements },
	{ "users interleave by entitlement, and each one's jobs go by priority", users_interleave },
	{ "under saturation usage follows the shares", usage_follows_shares },
	{ "room is kept for the first in line, and the rest is used",
	  room_is_kept_for_the_first_in_line },
	{ "a node that is down blocks nobody, and one that is expected is waited for",
	  nodes_that_are_away },
	{ "an array starts in order, up to its limit", arrays_start_in_order_up_to_their_limit },
	{ "placement packs, scatters, and solves an awkward fit", placement },
	{ "the ceiling is applied until nobody is over it", ceiling_is_applied_until_none_is_over },
	{ "a project at its ceiling does not backfill past another", no_backfill_at_the_ceiling },
	{ "tickets fall along each user's line", tickets_fall_along_each_line },
	{ "entitlement is handed down three levels", three_levels },
	{ "Fair Tree puts all of a better project first", fair_tree },
	{ "users who tie share a rank, and the next is skipped", fair_tree_users_tie },
	{ "projects that tie pool their users", fair_tree_projects_tie },
	{ "a user who ties with a project ranks with its best", fair_tree_user_ties_with_project },
	{ "override tickets are shared, add up and expire", override_tickets },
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
	{ "Fair Tree's ties do not depend on rounding", fair_tree_ties_survive_rounding },
	{ 0 },
};
