#include "tests/unit/scene.h"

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

/* With a waiting job, so that the user is active. */
static void add_user(struct scene *scene, const char *project, const char *user, double usage)
{
	list_add(arena, &scene->world.usage, (struct usage){ project, user, usage, NOW });
	add_job(scene, project, user, (struct amount){ 1 });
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

const struct test tests[] = {
	{ "entitlement follows shares and usage, under a true ceiling", entitlements },
	{ "users interleave by entitlement, and each one's jobs go by priority", users_interleave },
	{ "under saturation usage follows the shares", usage_follows_shares },
	{ "the ceiling is applied until nobody is over it", ceiling_is_applied_until_none_is_over },
	{ "a project at its ceiling does not backfill past another", no_backfill_at_the_ceiling },
	{ "tickets fall along each user's line", tickets_fall_along_each_line },
	{ "entitlement is handed down three levels", three_levels },
	{ "Fair Tree puts all of a better project first", fair_tree },
	{ "users who tie share a rank, and the next is skipped", fair_tree_users_tie },
	{ "projects that tie pool their users", fair_tree_projects_tie },
	{ "a user who ties with a project ranks with its best", fair_tree_user_ties_with_project },
	{ "override tickets are shared, add up and expire", override_tickets },
	{ "Fair Tree's ties do not depend on rounding", fair_tree_ties_survive_rounding },
	{ 0 },
};
