#include "libcore/policy/place.h"
#include "libcore/policy/plan.h"
#include "libcore/policy/sharetree.h"
#include "tests/unit/check.h"

#include <math.h>

#define NOW 1000000
#define LICENCES 3

struct world {
	struct snapshot snapshot;
	struct policy policy;
	struct plan plan;
	int64_t now, last_number;
};

static void add_node(struct world *world, struct amount capacity, enum presence presence)
{
	list_add(arena, &world->snapshot.nodes,
		 (struct site_node){ arena_printf(arena, "n%zu", world->snapshot.nodes.n + 1),
				     capacity, presence });
}

static void add_chunk(struct resources *resources, int64_t count, struct amount each)
{
	list_add(arena, &resources->chunks,
		 (struct chunk){ .count = count, .each = each, .host = "" });
}

static struct job *add_job(struct world *world, const char *project, const char *owner,
			   struct amount each)
{
	struct job job = { .id = { ++world->last_number, NO_INDEX },
			   .state = JOB_PENDING,
			   .project = project,
			   .owner = owner,
			   .queue = "q" };

	add_chunk(&job.resources, 1, each);
	list_add(arena, &world->snapshot.jobs, job);
	CHECK(world->snapshot.jobs.at);
	return &world->snapshot.jobs.at[world->snapshot.jobs.n - 1];
}

static struct job *add_simple(struct world *world, int64_t cores, int64_t gpus, int64_t walltime)
{
	struct job *job = add_job(world, "", "ana", (struct amount){ cores, 0, gpus });

	job->resources.walltime = walltime;
	return job;
}

/* Plans, marks the starts as running, and lists them. */
static const char *pass(struct world *world)
{
	struct buf started = { .arena = arena };

	CHECK(plan(arena, &world->snapshot, &world->policy, world->now, &world->plan, err));
	list_each (start, &world->plan.starts) {
		struct job *job = &world->snapshot.jobs.at[start->job - world->snapshot.jobs.at];
		struct text_list nodes = slots_nodes(arena, &start->slots);

		buf_join(&started, " ",
			 job_id_format(arena, (struct job_id){ job->id.number, start->index },
				       false, text_join(arena, &nodes, "+")));
		job->state = JOB_RUNNING;
		job->slots = start->slots;
		job->started = world->now;
	}
	return buf_text(&started);
}

static void entitlements(void)
{
	struct world world = { .now = NOW };
	const double expected[] = { 0.862, 0.5 };

	list_add(arena, &world.policy.projects, (struct holder){ "a", 20 });
	list_add(arena, &world.policy.projects, (struct holder){ "b", 80 });
	list_add(arena, &world.policy.projects, (struct holder){ "idle", 900 });
	list_add(arena, &world.snapshot.usage, (struct usage){ "a", "ana", 100, NOW });
	list_add(arena, &world.snapshot.usage, (struct usage){ "b", "gone", 10000, NOW });
	add_job(&world, "a", "ana", (struct amount){ 1 });
	add_job(&world, "b", "bo", (struct amount){ 1 });
	for (size_t capped = 0; capped < 2; capped++) {
		world.policy.compensation = capped ? 2.5 : 0;
		const struct branch *root =
			sharetree_build(arena, &world.snapshot, &world.policy, NOW);
		CHECK(root && root->children.n == 2);
		CHECK(fabs(root->children.at[0]->entitlement - expected[capped]) < 0.001);
		CHECK(fabs(root->children.at[1]->entitlement - (1 - expected[capped])) < 0.001);
	}
}

/* Entitlements of 0.7 and 0.3 give tickets of 700, 350, 233, 175 against 300, 150. */
static void users_interleave(void)
{
	struct world world = { .now = NOW };

	list_add(arena, &world.policy.users, (struct holder){ "ana", 70 });
	list_add(arena, &world.policy.users, (struct holder){ "bo", 30 });
	add_node(&world, (struct amount){ 6 }, NODE_READY);
	for (int i = 0; i < 8; i++)
		add_job(&world, "", i < 4 ? "ana" : "bo", (struct amount){ 1 })->priority = i == 3;
	CHECK_TEXT(pass(&world), "4.n1 1.n1 5.n1 2.n1 3.n1 6.n1");
}

static void usage_follows_shares(void)
{
	static const char *const names[] = { "a", "b", "c" };
	static const int64_t shares[] = { 50, 30, 20 };
	struct world world = { .now = NOW, .policy = { .half_life = 604800, .compensation = 5 } };
	int64_t served[3] = { 0 };

	add_node(&world, (struct amount){ 10 }, NODE_READY);
	for (size_t i = 0; i < 3; i++) {
		list_add(arena, &world.policy.projects, (struct holder){ names[i], shares[i] });
		list_add(arena, &world.snapshot.usage, (struct usage){ names[i], "u", 0, NOW });
		add_job(&world, names[i], "u", (struct amount){ 1 });
	}
	list_each (job, &world.snapshot.jobs)
		list_add(arena, &job->array.all, (struct run){ 1, 10, 1 });
	for (int hour = 0; hour < 1000; hour++, world.now += 3600) {
		list_each (job, &world.snapshot.jobs)
			job->array.untouched = job->array.all;
		CHECK(plan(arena, &world.snapshot, &world.policy, world.now, &world.plan, err));
		list_each (start, &world.plan.starts) {
			struct usage *usage = &world.snapshot.usage.at[start->job->id.number - 1];

			usage->core_seconds = usage_at(usage, world.now, &world.policy) + 3600;
			usage->as_of = world.now;
			served[start->job->id.number - 1]++;
		}
	}
	for (size_t i = 0; i < 3; i++)
		CHECK(fabs((double)served[i] / 100 - (double)shares[i]) < 2);
}

static void room_is_kept_for_the_first_in_line(void)
{
	struct world world = { .now = NOW };

	add_node(&world, (struct amount){ 8, 0, 1 }, NODE_READY);
	add_simple(&world, 4, 0, 600);
	add_simple(&world, 7, 0, 0);
	add_simple(&world, 2, 0, 0);
	add_simple(&world, 1, 1, 0);
	add_simple(&world, 1, 1, 0);
	add_simple(&world, 9, 0, 0);
	CHECK_TEXT(pass(&world), "1.n1 4.n1");
	const struct wait *waits = world.plan.waits;
	CHECK(waits[1].cause == WAIT_CORES && waits[1].estimate == NOW + 600);
	CHECK_INT(waits[1].available, 3);
	CHECK(waits[2].cause == WAIT_IN_LINE && waits[2].ahead == 2);
	CHECK(waits[4].cause == WAIT_GPUS && waits[4].available == 0);
	CHECK(waits[5].cause == WAIT_NEVER_FITS);
}

static void nodes_that_are_away(void)
{
	struct world world = { .now = NOW };

	add_node(&world, (struct amount){ 16 }, NODE_DOWN);
	add_node(&world, (struct amount){ 2 }, NODE_READY);
	add_node(&world, (struct amount){ 2 }, NODE_EXPECTED);
	add_simple(&world, 16, 0, 0);
	add_simple(&world, 2, 0, 0)->resources.chunks.at->count = 2;
	add_simple(&world, 1, 0, 0);
	CHECK_TEXT(pass(&world), "");
	CHECK(world.plan.wants_nodes && world.plan.waits[0].cause == WAIT_NODE_AWAY);
	CHECK_TEXT(world.plan.waits[0].subject, "n1");
	CHECK_TEXT(world.plan.waits[1].subject, "n3");
	world.snapshot.nodes.at[2].presence = NODE_DOWN;
	CHECK_TEXT(pass(&world), "3.n2");
}

static void arrays_start_in_order_up_to_their_limit(void)
{
	struct world world = { .now = NOW };
	struct job *job = add_simple(&world, 1, 0, 0);

	add_node(&world, (struct amount){ 8 }, NODE_READY);
	CHECK(indices_parse(arena, "4-9999998:2", &job->array.all, err));
	job->array = (struct array){ job->array.all, job->array.all, .limit = 4, .live = 1 };
	CHECK_TEXT(pass(&world), "1[4].n1 1[6].n1 1[8].n1");
}

static void placement(void)
{
	struct world world = { .now = NOW };
	struct resources awkward = { 0 }, too_wide = { 0 };

	add_node(&world, (struct amount){ 4, 0, 1 }, NODE_READY);
	add_node(&world, (struct amount){ 8 }, NODE_READY);
	add_node(&world, (struct amount){ 6 }, NODE_READY);
	/* It fits only as 4, 5 + 3 and 3 + 3, which putting the 5 on the fullest node misses. */
	add_chunk(&awkward, 1, (struct amount){ 5 });
	add_chunk(&awkward, 1, (struct amount){ 4 });
	add_chunk(&awkward, 3, (struct amount){ 3 });
	CHECK(place_check(arena, &world.snapshot.nodes, "q", &awkward, &(int64_t){ 0 }, err));
	add_chunk(&too_wide, 1, (struct amount){ 64 });
	CHECK(!place_check(arena, &world.snapshot.nodes, "q", &too_wide, &(int64_t){ 0 }, err));
	CHECK_MENTIONS(err->text, "64 cores on one node, and the largest node has 8");

	add_simple(&world, 1, 0, 0);
	add_simple(&world, 1, 0, 0)->resources.exclusive = true;
	struct job *spread = add_simple(&world, 1, 0, 0);
	spread->resources.chunks.at->count = 2;
	spread->resources.arrangement = ARRANGE_SCATTER;
	CHECK_TEXT(pass(&world), "1.n3 2.n2 3.n1+n3");
}

static void check_node(const struct world *world, const struct site_node *node)
{
	bool cores[16] = { 0 }, gpus[4] = { 0 }, exclusive = false;
	int64_t memory = 0, jobs = 0;

	list_each (job, &world->snapshot.jobs) {
		bool here = false;

		for (size_t i = 0; job_is_placed(job) && i < job->slots.n; i++) {
			const struct slot *slot = &job->slots.at[i];

			if (!text_is(slot->node, node->name))
				continue;
			CHECK(!here || job->resources.arrangement != ARRANGE_SCATTER);
			here = true;
			memory += slot->memory;
			list_each (core, &slot->cores) {
				CHECK(*core < node->capacity.cores && !cores[*core]);
				cores[*core] = true;
			}
			list_each (gpu, &slot->gpus) {
				CHECK(*gpu < node->capacity.gpus && !gpus[*gpu]);
				gpus[*gpu] = true;
			}
		}
		jobs += here;
		exclusive |= here && job->resources.exclusive;
	}
	CHECK(memory <= node->capacity.memory && (!exclusive || jobs == 1));
}

static void check_licences(const struct world *world)
{
	int64_t taken = 0;

	list_each (job, &world->snapshot.jobs)
		taken +=
			job_is_placed(job) ? counted_amount(&job->resources.counted, "licence") : 0;
	CHECK(taken <= LICENCES);
}

static void add_random_job(struct world *world)
{
	static const char *const names[] = { "a", "b", "c" };
	const char *project = names[random_below(3)], *owner = names[random_below(3)];
	struct amount each = { 1 + random_below(6) };

	each.memory = random_below(8);
	each.gpus = random_below(5) == 0;
	struct resources *resources = &add_job(world, project, owner, each)->resources;
	if (random_below(3) == 0)
		add_chunk(resources, 1 + random_below(3), (struct amount){ 2 });
	resources->arrangement = (enum arrangement)random_below(ARRANGE_COUNT);
	resources->exclusive = random_below(8) == 0;
	resources->walltime = random_below(3) * 100;
	if (random_below(3) == 0)
		list_add(arena, &resources->counted,
			 (struct counted){ "licence", 1 + random_below(LICENCES) });
}

static void random_workloads(void)
{
	for (int round = 0; round < 40; round++) {
		struct world world = { .now = NOW };
		struct plan again;

		list_add(arena, &world.policy.counted, (struct counted){ "licence", LICENCES });
		for (int64_t i = random_below(4); i >= 0; i--)
			add_node(&world, (struct amount){ 4 + 4 * random_below(3), 16, i % 3 },
				 NODE_READY);
		for (int step = 0; step < 200; step++, world.now += 10) {
			if (step < 40)
				add_random_job(&world);
			CHECK(plan(arena, &world.snapshot, &world.policy, world.now, &again, err));
			pass(&world);
			CHECK_INT(again.starts.n, (int64_t)world.plan.starts.n);
			list_each (node, &world.snapshot.nodes)
				check_node(&world, node);
			check_licences(&world);
			list_each (job, &world.snapshot.jobs)
				if (job->state == JOB_RUNNING &&
				    random_below(step < 40 ? 6 : 2) == 0)
					job->state = JOB_FINISHED;
		}
		list_each (job, &world.snapshot.jobs)
			CHECK((job->state != JOB_PENDING) ==
			      place_check(arena, &world.snapshot.nodes, "q", &job->resources,
					  &(int64_t){ 0 }, err));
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
	{ "nothing is booked twice, and every job that can fit runs", random_workloads },
	{ 0 },
};
