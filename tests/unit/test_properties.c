/* What must hold of every plan, in random worlds. The checks add up from the jobs' own records. */
#include "libcore/policy/calendar.h"
#include "libcore/policy/misfit.h"
#include "tests/unit/scene.h"

#define JOBS 30
#define ROUNDS 5
#define LICENCES 3
#define MOST_CORES 12
#define HOUR INT64_C(3600)

#define HOLDS(trial, condition) \
	((condition) ? (void)0 : check_failed(__FILE__, __LINE__, describe(trial, #condition)))

enum { UNTIMED = 1 << 0, LIMITS = 1 << 1, CLASSES = 1 << 2, CLOSURES = 1 << 3, EVERYTHING = 15 };

static const char *const policies[] = {
	"policy = default",
	"project a { shares = 3 } project b {} project c { parent = a }",
	"fair_share = fair_tree project a { shares = 3 } project b {} project c { parent = a }",
	"policy = fcfs",
	"policy = easy",
	"policy = conservative",
	("policy = easy weight_xfactor = 100 weight_size = 2 weight_fair_share = 100 "
	 "weight_bypass = 1 keep_reservations = true"),
};
static const int64_t depths[] = { 0, 1, 3, NO_LIMIT };
static const char *const names[] = { "a", "b", "c" };

static const char site[] = "resource licence { count = 3 }\n"
			   "qos high { priority = 1 }\n"
			   "qos low { priority = -1 backfill = false }\n";
static const char limits[] =
	"limit user { running_jobs = 4 soft_running_jobs = 2 eligible_jobs = 4 }\n"
	"limit \"user:a\" { running_jobs = 2 soft_running_jobs = 1 }\n"
	"limit group { running_gpus = 2 }\n"
	"limit project { running_cores = 16 soft_running_cores = 8 }\n"
	"limit \"queue:q\" { running_jobs = 7 }\n";

struct trial {
	struct scene scene;
	const char *policy;
	int features, round;
	int64_t promises_checked;
};

static const char *describe(const struct trial *trial, const char *condition)
{
	return arena_printf(arena, "%s, at %" PRId64 " of round %d under \"%s\", depth %" PRId64,
			    condition, trial->scene.now - NOW, trial->round, trial->policy,
			    trial->scene.config.policy.ordering.reservation_depth);
}

static void open_trial(struct trial *trial, int64_t depth)
{
	scene_open(&trial->scene,
		   arena_printf(arena, "default_queue = q\n%s%s%s", site,
				trial->features & LIMITS ? limits : "", trial->policy));
	trial->scene.config.policy.ordering.reservation_depth = depth;
}

/* Windows of maintenance may overlap anything; the two reservations share their node fairly. */
static void add_closures(struct world *world)
{
	for (int i = 0; i < 2; i++) {
		struct maintenance window = { names[i], NOW + random_below(3000) };

		window.duration = 1 + random_below(400);
		if (i)
			list_add(arena, &window.nodes, world->nodes.at[random_below(2)].name);
		list_add(arena, &world->maintenance, window);
	}
	for (int64_t number = 1; number <= 2; number++) {
		struct reservation reservation = { number, .start = NOW + random_below(1500) };

		reservation.end = reservation.start + 200 + random_below(800);
		list_add(arena, &reservation.lodgings, (struct lodging){ "n1", { 2, 8 } });
		if (number == 1)
			list_add(arena, &reservation.lodgings,
				 (struct lodging){ "n2", world->nodes.at[1].capacity });
		list_add(arena, &world->reservations, reservation);
	}
}

static void add_random_job(struct trial *trial)
{
	const char *project = names[random_below(3)], *owner = names[random_below(3)];
	struct amount each = { 1 + random_below(6) };

	each.memory = random_below(10);
	each.gpus = random_below(5) == 0;
	struct job *job = add_job(&trial->scene, project, owner, each);
	struct resources *resources = &job->resources;
	job->group = names[random_below(2)];
	job->priority = random_below(6) == 0;
	if (random_below(3) == 0)
		add_chunk(resources, 1 + random_below(3), (struct amount){ 2, 1 });
	resources->arrangement = (enum arrangement)random_below(ARRANGE_COUNT);
	resources->exclusive = random_below(8) == 0;
	if (!(trial->features & UNTIMED) || random_below(5))
		resources->walltime = 50 * (1 + random_below(10));
	if (random_below(4) == 0)
		list_add(arena, &resources->counted,
			 (struct counted){ "licence", 1 + random_below(LICENCES) });
	if (trial->features & CLASSES && random_below(3) == 0)
		job->qos = random_below(3) ? "low" : "high";
	if (trial->features & CLOSURES && random_below(5) == 0) {
		job->reservation = 1 + random_below(2);
		job->queue = reservation_label(arena, job->reservation);
	}
}

static int64_t end_of(const struct job *job, int64_t start)
{
	return job->resources.walltime ? start + job->resources.walltime : NO_END;
}

static bool may_run_at(const struct job *job, int64_t time)
{
	return job_is_placed(job) && end_of(job, job->started) > time;
}

static struct amount held_on(const struct job *job, const struct site_node *node)
{
	struct amount held = { 0 };

	list_each (slot, &job->slots)
		if (text_is(slot->node, node->name))
			amount_add(&held, slot_amount(slot), 1);
	return held.cores && job->resources.exclusive ? node->capacity : held;
}

static struct amount lodged_on(const struct lodging_list *lodgings, const struct site_node *node)
{
	struct amount lodged = { 0 };

	list_each (lodging, lodgings)
		if (text_is(lodging->node, node->name))
			amount_add(&lodged, lodging->amount, 1);
	return lodged;
}

static void check_numbers(const struct trial *trial, const struct site_node *node)
{
	bool cores[MOST_CORES] = { 0 }, gpus[MOST_CORES] = { 0 };

	list_each (job, &trial->scene.world.jobs) {
		list_each (slot, &job->slots) {
			if (!text_is(slot->node, node->name))
				continue;
			HOLDS(trial, node->presence == NODE_READY);
			list_each (core, &slot->cores) {
				HOLDS(trial, *core < node->capacity.cores && !cores[*core]);
				cores[*core] = true;
			}
			list_each (gpu, &slot->gpus) {
				HOLDS(trial, *gpu < node->capacity.gpus && !gpus[*gpu]);
				gpus[*gpu] = true;
			}
		}
	}
}

/* Were every job to use all its walltime, and every room that is kept to be taken up. */
static void check_node_at(const struct trial *trial, const struct site_node *node, int64_t time)
{
	const struct scene *scene = &trial->scene;
	struct amount taken = { 0 };
	bool closed = false;

	list_each (job, &scene->world.jobs)
		if (may_run_at(job, time) && !job->reservation)
			amount_add(&taken, held_on(job, node), 1);
	list_each (room, &scene->plan.reservations)
		if (room->start <= time &&
		    end_of(&scene->world.jobs.at[room->job->tag], room->start) > time)
			holdings_each (place, holding, &room->holdings)
				amount_add(&taken, holding->amount,
					   &scene->world.nodes.at[place] == node);
	list_each (window, &scene->world.maintenance)
		closed |= window->start <= time && time < window->start + window->duration &&
			  (!window->nodes.n || text_listed(&window->nodes, node->name));
	HOLDS(trial, !closed || taken.cores == 0);
	list_each (reservation, &scene->world.reservations) {
		struct amount inside = { 0 }, its_own = { 0 };

		if (reservation->start <= time && time < reservation->end)
			its_own = lodged_on(&reservation->lodgings, node);
		list_each (job, &scene->world.jobs)
			if (may_run_at(job, time) && job->reservation == reservation->number)
				amount_add(&inside, held_on(job, node), 1);
		HOLDS(trial, amount_fits(inside, its_own));
		HOLDS(trial, !closed || inside.cores == 0);
		amount_add(&taken, its_own, 1);
	}
	HOLDS(trial, amount_fits(taken, node->capacity));
}

static void check_at(const struct trial *trial, int64_t time)
{
	const struct scene *scene = &trial->scene;
	int64_t licences = 0;

	if (time < scene->now || time >= UNDATED)
		return;
	list_each (node, &scene->world.nodes)
		check_node_at(trial, node, time);
	list_each (job, &scene->world.jobs)
		if (may_run_at(job, time))
			licences += counted_amount(&job->resources.counted, "licence");
	list_each (room, &scene->plan.reservations)
		if (room->start <= time &&
		    end_of(&scene->world.jobs.at[room->job->tag], room->start) > time)
			licences += counted_amount(&room->job->resources->counted, "licence");
	HOLDS(trial, licences <= LICENCES);
}

/* Nothing is taken or closed but at these times, so nothing can be overbooked in between. */
static void check_bookings(const struct trial *trial)
{
	const struct scene *scene = &trial->scene;
	const struct ordering *ordering = &scene->config.policy.ordering;

	HOLDS(trial, (int64_t)scene->plan.reservations.n <=
			     (ordering->backfill ? ordering->reservation_depth : 1));
	list_each (node, &scene->world.nodes)
		check_numbers(trial, node);
	check_at(trial, scene->now);
	list_each (room, &scene->plan.reservations)
		check_at(trial, room->start);
	list_each (window, &scene->world.maintenance)
		check_at(trial, window->start);
	list_each (reservation, &scene->world.reservations) {
		check_at(trial, reservation->start);
		check_at(trial, reservation->end);
	}
}

static void check_start(const struct trial *trial, const struct job *job)
{
	size_t nodes = slots_nodes(arena, &job->slots).n;
	int64_t cores = 0;

	HOLDS(trial, (int64_t)job->slots.n == resources_chunk_count(&job->resources));
	list_each (slot, &job->slots) {
		struct amount asked = job->resources.chunks.at[slot->chunk].each;

		HOLDS(trial, amount_fits(asked, slot_amount(slot)) &&
				     amount_fits(slot_amount(slot), asked));
	}
	HOLDS(trial, job->resources.arrangement != ARRANGE_PACK || nodes == 1);
	HOLDS(trial, job->resources.arrangement != ARRANGE_SCATTER || nodes == job->slots.n);
	list_each (node, &trial->scene.world.nodes)
		cores += held_on(job, node).cores;
	HOLDS(trial, job->cores_held == cores);
}

/* The numbers are those of `limits`. */
static void check_limits(const struct trial *trial, const struct job *started)
{
	int64_t of_user = 0, of_queue = 0, gpus_of_group = 0, cores_of_project = 0;

	list_each (job, &trial->scene.world.jobs) {
		if (!job_is_placed(job))
			continue;
		of_user += text_is(job->owner, started->owner);
		of_queue += text_is(job->queue, "q");
		if (text_is(job->group, started->group))
			gpus_of_group += resources_total(&job->resources).gpus;
		if (text_is(job->project, started->project))
			cores_of_project += job->cores_held;
	}
	HOLDS(trial, of_user <= (text_is(started->owner, "a") ? 2 : 4));
	HOLDS(trial, of_queue <= 7 && gpus_of_group <= 2 && cores_of_project <= 16);
}

/* An administrator's ranking may take a job's room away. */
static bool is_outranked(const struct scene *scene, const struct waiting *job)
{
	list_each (other, &scene->survey.snapshot.waiting)
		if (!other->obstacle && other->party->qos->priority > job->party->qos->priority)
			return true;
	return false;
}

/* So may a job of an advance reservation, as it takes licences or uses up a limit. */
static bool yields_to_enclosed(const struct scene *scene, const struct waiting *job)
{
	bool blocked = scene->plan.verdicts[job - scene->survey.snapshot.waiting.at].blocked;

	list_each (start, &scene->starts)
		if (start->job->reservation && (blocked || start->job->resources.counted.n))
			return true;
	return false;
}

/* Before the plan is carried out, while the jobs still have the last one's promises. */
static void check_promises(struct trial *trial)
{
	const struct scene *scene = &trial->scene;

	list_each (job, &scene->survey.snapshot.waiting) {
		int64_t promised = scene->world.jobs.at[job->tag].promise.start, start = NO_END;

		if (!promised || promised >= UNDATED || !scene->config.policy.ordering.backfill ||
		    is_outranked(scene, job) || yields_to_enclosed(scene, job))
			continue;
		if (scene->plan.verdicts[job - scene->survey.snapshot.waiting.at].started)
			start = scene->now;
		list_each (room, &scene->plan.reservations)
			start = room->job == job ? room->start : start;
		HOLDS(trial, start <= promised);
		trial->promises_checked++;
	}
}

static void mix(uint64_t *hash, int64_t value)
{
	*hash = (*hash ^ (uint64_t)value) * UINT64_C(1099511628211);
}

static void mix_room(uint64_t *hash, const struct waiting *job, const struct holding_list *room)
{
	mix(hash, job->number);
	list_each (holding, room) {
		mix(hash, (int64_t)holding->first);
		mix(hash, (int64_t)holding->count);
		mix(hash, holding->amount.cores);
		mix(hash, holding->amount.memory);
		mix(hash, holding->amount.gpus);
	}
}

/* A hash of all that a fresh plan decides. */
static uint64_t decisions(struct scene *scene, bool explain)
{
	uint64_t hash = 1;

	decide(scene, explain);
	list_each (start, &scene->plan.starts)
		mix_room(&hash, start->job, &start->holdings);
	list_each (room, &scene->plan.reservations) {
		mix(&hash, room->start);
		mix_room(&hash, room->job, &room->holdings);
	}
	for (size_t i = 0; i < scene->survey.snapshot.waiting.n; i++) {
		mix(&hash, scene->plan.verdicts[i].blocked);
		mix(&hash, scene->plan.verdicts[i].bypasses);
	}
	mix(&hash, scene->plan.wants_repeating);
	return hash;
}

/* A job's `ended` is set ahead, as it starts; the policy does not read it. */
static void checked_pass(struct trial *trial)
{
	struct scene *scene = &trial->scene;
	uint64_t first = decisions(scene, false);

	HOLDS(trial, decisions(scene, false) == first);
	HOLDS(trial, decisions(scene, true) == first);
	check_promises(trial);
	carry_out(scene);
	check_bookings(trial);
	list_each (start, &scene->starts) {
		struct job *job = job_numbered(scene, start->job->id.number);
		int64_t most = job->resources.walltime ? job->resources.walltime : 500;

		check_start(trial, job);
		if (trial->features & LIMITS)
			check_limits(trial, job);
		job->ended = scene->now + (random_below(2) ? most : 1 + random_below(most));
	}
	list_each (job, &scene->world.jobs)
		HOLDS(trial, job_is_placed(job) || job->wait.cause != WAIT_UNSEEN);
}

static void charge(struct scene *scene, const struct job *job)
{
	int64_t run = scene->now - job->started;
	struct usage used = { job->project, job->owner, (double)(run * job->cores_held), scene->now,
			      run };

	list_each (total, &scene->world.usage) {
		if (text_is(total->project, job->project) && text_is(total->user, job->owner)) {
			usage_add(total, &used, scene->now, &scene->config.policy);
			return;
		}
	}
	list_add(arena, &scene->world.usage, used);
}

/* Moves to the next event, no later than `latest`, and ends the jobs that are due. */
static bool advance(struct scene *scene, int64_t latest)
{
	int64_t next = scene->survey.next_event ? MIN(scene->survey.next_event, latest) : latest;

	if (scene->plan.wants_repeating)
		return true;
	list_each (job, &scene->world.jobs)
		next = job_is_placed(job) ? MIN(next, job->ended) : next;
	if (next == NO_END)
		return false;
	scene->now = next;
	for (size_t i = scene->world.jobs.n; i-- > 0;) {
		const struct job *job = &scene->world.jobs.at[i];

		if (job_is_placed(job) && job->ended <= next) {
			charge(scene, job);
			end_job(scene, job->id.number);
		}
	}
	return true;
}

static void check_leftovers(const struct trial *trial)
{
	const struct world *world = &trial->scene.world;

	list_each (job, &world->jobs) {
		int64_t cores = 0;
		bool fits = place_check(arena, &world->nodes, &(struct credentials){ "q" },
					&job->resources, &cores, err);

		HOLDS(trial, job->reservation || !fits || (trial->features & LIMITS && cores > 16));
	}
}

static void play_world(struct trial *trial)
{
	struct scene *scene = &trial->scene;
	int64_t arrival = NOW;

	/* The planner takes neighbours that are alike together, so there must be some. */
	while (scene->world.nodes.n < 2 || (scene->world.nodes.n < 5 && random_below(2))) {
		struct amount size = { 4 + 4 * random_below(3), 16 };

		size.gpus = random_below(3);
		for (int64_t i = random_below(3); i >= 0; i--)
			add_node(scene, size, NODE_READY);
	}
	if (trial->features & CLOSURES)
		add_closures(&scene->world);
	do {
		while (arrival == scene->now) {
			add_random_job(trial);
			arrival =
				scene->last_number < JOBS ? arrival + 20 * random_below(4) : NO_END;
		}
		checked_pass(trial);
	} while (advance(scene, arrival));
	check_leftovers(trial);
}

static void play_worlds(int features)
{
	struct trial trial = { .features = features };

	for (trial.round = 0; trial.round < ROUNDS; trial.round++) {
		for (size_t i = 0; i < COUNT_OF(policies) * COUNT_OF(depths); i++) {
			trial.policy = policies[i / COUNT_OF(depths)];
			open_trial(&trial, depths[i % COUNT_OF(depths)]);
			play_world(&trial);
			arena_reuse(arena);
		}
	}
	CHECK(trial.promises_checked > 500);
}

static void plain_worlds(void)
{
	play_worlds(0);
}

static void worlds_with_untimed_jobs(void)
{
	play_worlds(UNTIMED);
}

static void worlds_with_limits(void)
{
	play_worlds(LIMITS);
}

static void worlds_with_classes(void)
{
	play_worlds(CLASSES);
}

static void worlds_with_closures(void)
{
	play_worlds(CLOSURES);
}

static void worlds_with_everything(void)
{
	play_worlds(EVERYTHING);
}

/* Of a job that needs so many whole nodes, while small ones never cease; or NO_END, after a week.
 */
static int64_t wait_in_stream(struct scene *scene, const char *owner, int64_t nodes)
{
	int64_t wide = 0, submitted = NOW + 6 * HOUR;

	for (int i = 0; i < 3; i++)
		add_node(scene, (struct amount){ 4 }, NODE_READY);
	while (scene->now < submitted + WEEK_S) {
		if (!wide && scene->now == submitted) {
			struct job *job = add_job(scene, "a", owner, (struct amount){ 4 });

			job->resources.chunks.at->count = nodes;
			job->resources.walltime = 12 * HOUR;
			wide = job->id.number;
		}
		while (scene->world.jobs.n < 20) {
			const char *name = names[random_below(2)];

			add_job(scene, name, name, (struct amount){ 1 })->resources.walltime =
				HOUR + random_below(3 * HOUR);
		}
		decide(scene, false);
		carry_out(scene);
		if (wide && job_is_placed(job_numbered(scene, wide)))
			return scene->now - submitted;
		list_each (job, &scene->world.jobs)
			job->ended = end_of(job, job->started);
		CHECK(advance(scene, wide ? NO_END : submitted));
	}
	return NO_END;
}

/* Its owner is a newcomer, or feeds the stream too. First fit shows that the stream can starve it.
 */
static void wide_jobs_are_not_starved(void)
{
	for (size_t i = 0; i < COUNT_OF(policies) * COUNT_OF(depths); i++) {
		struct trial trial = { .policy = policies[i / COUNT_OF(depths)] };
		int64_t depth = depths[i % COUNT_OF(depths)];

		for (; trial.round < (depth ? 4 : 1); trial.round++) {
			open_trial(&trial, depth);
			int64_t wait = wait_in_stream(&trial.scene, trial.round % 2 ? "a" : "c",
						      trial.round < 2 ? 1 : 3);

			if (depth || !trial.scene.config.policy.ordering.backfill)
				HOLDS(&trial,
				      wait <= trial.scene.config.policy.ordering.overdue_after +
						      12 * HOUR);
			else
				HOLDS(&trial, wait == NO_END);
			arena_reuse(arena);
		}
	}
}

const struct test tests[] = {
	{ "plans are sound and repeatable, and keep their promises", plain_worlds },
	{ "so they are with jobs that have no walltime", worlds_with_untimed_jobs },
	{ "so they are with limits, of which no hard one is broken", worlds_with_limits },
	{ "so they are with classes of service", worlds_with_classes },
	{ "so they are with closures, which nothing outside runs into", worlds_with_closures },
	{ "so they are with all of those at once", worlds_with_everything },
	{ "a wide job starts under an endless stream of small ones", wide_jobs_are_not_starved },
	{ 0 },
};
