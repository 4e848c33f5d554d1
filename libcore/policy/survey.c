#include "libcore/policy/survey.h"

#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/model/parts.h"

#define WEEKS_AHEAD 26
#define SHAPES_REMEMBERED 256

struct surveyor {
	struct survey *survey;
	struct arena *arena;
	const struct world *world;
	int64_t now, free_cores;
	struct placer placer;
	struct namemap job_grants;
	const struct job *array; /* the last that was met; its tasks follow it */
	int64_t array_places;	 /* under its limit, that its tasks run in or are in line for */
	struct {
		const struct job *job;
		const struct credentials *credentials;
		const struct wait *obstacle;
	} shapes[SHAPES_REMEMBERED];
};

static bool find_node(const struct surveyor *surveyor, const char *name, size_t *place)
{
	const struct site_node *node = namemap_get(&surveyor->survey->nodes, name);

	if (node)
		*place = (size_t)(node - surveyor->world->nodes.at);
	return node != NULL;
}

/* Without those on nodes that have left the site. */
static struct holding_list holdings_of(const struct surveyor *surveyor,
				       const struct lodging_list *lodgings)
{
	struct holding_list holdings = { 0 };
	size_t node;

	list_each (lodging, lodgings)
		if (find_node(surveyor, lodging->node, &node))
			holdings_add(surveyor->arena, &holdings,
				     (struct holding){ node, 1, lodging->amount });
	return holdings;
}

static void note_event(struct surveyor *surveyor, int64_t date)
{
	int64_t *next = &surveyor->survey->next_event;

	if (date > surveyor->now && (!*next || date < *next))
		*next = date;
}

static struct holding_list whole_nodes(struct arena *arena, const struct site_node_list *nodes,
				       const struct text_list *names)
{
	struct holding_list holdings = { 0 };
	struct namemap named = { 0 };

	list_each (name, names)
		if (!namemap_get(&named, *name))
			namemap_put(arena, &named, *name, name);
	for (size_t i = 0; names->n && i < nodes->n; i++)
		if (namemap_get(&named, nodes->at[i].name))
			holdings_add(arena, &holdings,
				     (struct holding){ i, 1, nodes->at[i].capacity });
	return holdings;
}

static bool covers_all(const struct holding_list *holdings, const struct site_node_list *nodes)
{
	size_t count = 0;

	list_each (holding, holdings)
		count += holding->count;
	return count == nodes->n;
}

static int64_t longest_gap(const struct closure_list *closures, int64_t from, int64_t until)
{
	int64_t longest = 0;

	list_each (before, closures) {
		int64_t next = NO_END;

		if (!before->is_total || before->end < from || before->end > until)
			continue;
		list_each (closure, closures)
			if (closure->is_total && closure->end > before->end)
				next = MIN(next, closure->start);
		longest = next == NO_END ? longest : MAX(longest, next - before->end);
	}
	return longest;
}

void survey_maintenance(struct arena *arena, const struct maintenance_list *all, int64_t now,
			struct snapshot *snapshot)
{
	bool closes_all_weekly = false;

	snapshot->horizon = 0;
	list_each (maintenance, all) {
		struct closure closure = { maintenance->name, .end = now,
					   .holdings = whole_nodes(arena, &snapshot->nodes,
								   &maintenance->nodes) };

		closure.is_total =
			!maintenance->nodes.n || covers_all(&closure.holdings, &snapshot->nodes);
		if (closure.is_total)
			closure.holdings.n = 0;
		for (int week = 0; week < WEEKS_AHEAD &&
				   (closure.start = maintenance_next(maintenance, closure.end));
		     week++) {
			closure.end = closure.start + maintenance->duration;
			list_add(arena, &snapshot->closures, closure);
		}
		closes_all_weekly |= maintenance->weekly && closure.is_total;
		if (maintenance->weekly)
			snapshot->horizon = now + (WEEKS_AHEAD - 1) * WEEK_S;
	}
	snapshot->longest_run =
		closes_all_weekly ?
			MAX(longest_gap(&snapshot->closures, now, now + 4 * WEEK_S), 1) :
			0;
}

static void add_closures(struct surveyor *surveyor)
{
	struct snapshot *snapshot = &surveyor->survey->snapshot;

	survey_maintenance(surveyor->arena, &surveyor->world->maintenance, surveyor->now, snapshot);
	list_each (reservation, &surveyor->world->reservations)
		if (reservation->end > surveyor->now)
			list_add(surveyor->arena, &snapshot->closures,
				 (struct closure){
					 reservation_label(surveyor->arena, reservation->number),
					 reservation->start, reservation->end,
					 holdings_of(surveyor, &reservation->lodgings),
					 .is_reservation = true });
}

static const struct closure *reservation_of(const struct surveyor *surveyor, const struct job *job)
{
	list_each (closure, &surveyor->survey->snapshot.closures)
		if (job->reservation && closure->is_reservation &&
		    text_is(closure->name, job->queue))
			return closure;
	return NULL;
}

bool survey_census(struct census *census, struct arena *arena, const struct policy *policy,
		   const struct balance_list *balances)
{
	if (!census_open(census, arena, policy))
		return false;
	list_each (balance, balances)
		if (balance->first_grant)
			census_fund(census, balance->project, balance->first_grant);
	return true;
}

const struct party *survey_party(struct census *census, const struct job *job)
{
	return census_party(census,
			    &(struct party_names){ { job->owner, text_or(job->group, ""),
						     text_or(job->project, ""), job->queue },
						   text_or(job->qos, ""),
						   job->bill.jobtype,
						   job->bill.demotion,
						   job->resources.walltime,
						   job->reservation != 0 });
}

static void add_running(struct surveyor *surveyor, const struct job *job, const struct party *party)
{
	struct running running = {
		.party = party,
		.resources = &job->resources,
		.started = job->started,
		.end = NO_END,
		.cores = job_cores(job),
		.gpus = resources_total(&job->resources).gpus,
		.rate = usage_rate(job_cores(job), job->used, surveyor->survey->census.policy),
		.reservation = reservation_of(surveyor, job),
		.tag = (size_t)(job - surveyor->world->jobs.at),
	};
	bool ending = parts_are_ending(job);
	struct namemap whole = { 0 };
	size_t node;

	/* Its clock stands still while it is suspended, for who knows how long. */
	if (job->resources.walltime && job->state != JOB_SUSPENDED)
		running.end = job->started + job->resources.walltime;
	if (job->state == JOB_STOPPING || job->state == JOB_RECALLED || ending)
		running.end = surveyor->now;
	list_each (slot, &job->slots) {
		if (!find_node(surveyor, slot->node, &node) ||
		    (ending && !part_holds_slot(job, slot)) || namemap_get(&whole, slot->node))
			continue;
		if (job->resources.exclusive)
			namemap_put(surveyor->arena, &whole, slot->node, slot);
		struct amount amount = job->resources.exclusive ?
					       surveyor->world->nodes.at[node].capacity :
					       slot_amount(slot);
		holdings_add(surveyor->arena, &running.holdings,
			     (struct holding){ node, 1, amount });
		surveyor->free_cores -=
			surveyor->world->nodes.at[node].presence == NODE_READY ? amount.cores : 0;
	}
	list_add(surveyor->arena, &surveyor->survey->snapshot.running, running);
}

static const struct wait *obstacle_of(struct surveyor *surveyor, const struct job *job,
				      const struct credentials *credentials, struct amount total)
{
	size_t place =
		(size_t)(total.cores * 31 + total.gpus * 7 + (total.memory >> 20) % 251 +
			 (credentials->is_long ? 101 : 0) + (credentials->may_borrow ? 59 : 0)) %
		SHAPES_REMEMBERED;
	const struct job *like = surveyor->shapes[place].job;

	if (!like || !credentials_equal(surveyor->shapes[place].credentials, credentials) ||
	    !resources_same_shape(&like->resources, &job->resources)) {
		const struct wait *obstacle = place_obstacle(&surveyor->placer, surveyor->arena,
							     credentials, &job->resources);

		list_each (counted, &surveyor->survey->census.policy->counted)
			if (counted_amount(&job->resources.counted, counted->name) >
			    counted->count) {
				struct wait *never = arena_alloc(surveyor->arena, 1, sizeof *never);

				if (never)
					*never = (struct wait){ WAIT_NEVER_FITS,
								.available = counted->count,
								.subject = counted->name };
				obstacle = never;
			}
		surveyor->shapes[place].job = job;
		surveyor->shapes[place].credentials = credentials;
		surveyor->shapes[place].obstacle = obstacle;
	}
	return surveyor->shapes[place].obstacle;
}

static struct particulars *particulars_of(struct surveyor *surveyor, const struct job *job,
					  bool with_promise)
{
	const struct grant *grant =
		surveyor->job_grants.count ?
			namemap_get(&surveyor->job_grants,
				    format_integer(surveyor->arena, job->id.number)) :
			NULL;
	struct particulars *own;
	size_t node;

	with_promise &= job->promise.start != 0;
	if (!(grant || job->reservation || job->near.n || text_given(job->shunned) ||
	      with_promise) ||
	    !(own = arena_alloc(surveyor->arena, 1, sizeof *own)))
		return NULL;
	own->tickets = grant ? (double)grant->tickets : 0;
	own->reservation = reservation_of(surveyor, job);
	list_each (name, &job->near)
		if (find_node(surveyor, *name, &node))
			list_add(surveyor->arena, &own->near, node);
	if (text_given(job->shunned) && find_node(surveyor, job->shunned, &node))
		list_add(surveyor->arena, &own->shunned, node);
	if (with_promise) {
		own->promised = job->promise.start;
		own->promised_room = holdings_of(surveyor, &job->promise.lodgings);
	}
	return own;
}

/* A task that was held after a run gave up its place under the limit, and may find none. */
static const struct wait *take_place_in_array(struct surveyor *surveyor, const struct job *task)
{
	const struct job *array = surveyor->array;

	if (!array || array->id.number != task->id.number || !array->array.limit ||
	    surveyor->array_places++ < array->array.limit)
		return NULL;
	struct wait *full = arena_alloc(surveyor->arena, 1, sizeof *full);
	if (full)
		*full = (struct wait){ WAIT_TASK_LIMIT, .available = array->array.limit,
				       .subject = "" };
	return full;
}

/* An array stands in line as batches of tasks, which grow as they get further back, up to what
 * could start. */
static void add_waiting(struct surveyor *surveyor, const struct job *job, const struct party *party,
			int64_t starts)
{
	static const struct wait over = { WAIT_OWN_RESERVATION };
	struct waiting waiting = {
		.party = party,
		.resources = &job->resources,
		.total = resources_total(&job->resources),
		.walltime = job->resources.walltime,
		.number = job->id.number,
		.age = job->age,
		.bypassed = (int32_t)MIN(job->bypassed, INT32_MAX),
		.priority = (int32_t)job->priority,
		.tag = (size_t)(job - surveyor->world->jobs.at),
	};

	waiting.obstacle = job->reservation && !reservation_of(surveyor, job) ?
				   &over :
				   obstacle_of(surveyor, job, &party->credentials, waiting.total);
	if (!waiting.obstacle && job_is_task(job))
		waiting.obstacle = take_place_in_array(surveyor, job);
	starts = MIN(starts, MAX(surveyor->free_cores, 0) / MAX(waiting.total.cores, 1) + 1);
	for (int64_t listed = 0; listed < starts; listed += waiting.count) {
		waiting.count = MIN(listed / 8 + 1, starts - listed);
		waiting.particulars = particulars_of(surveyor, job, !listed);
		list_add(surveyor->arena, &surveyor->survey->snapshot.waiting, waiting);
	}
}

static int soonest_first(const void *left, const void *right)
{
	const struct running *a = left, *b = right;

	if (a->end != b->end)
		return COMPARE(a->end, b->end);
	return a->started != b->started ? COMPARE(a->started, b->started) : COMPARE(a->tag, b->tag);
}

static void add_jobs(struct surveyor *surveyor)
{
	struct survey *survey = surveyor->survey;
	const struct party *party;

	list_each (job, &surveyor->world->jobs)
		if (job_is_placed(job) && (party = survey_party(&survey->census, job)))
			add_running(surveyor, job, party);
	list_sort(&survey->snapshot.running, soonest_first);
	if (!list_reserve(surveyor->arena, &survey->snapshot.waiting,
			  surveyor->world->jobs.n - survey->snapshot.running.n))
		return;
	list_each (job, &surveyor->world->jobs) {
		int64_t starts = job_startable(job, surveyor->now);

		if (job_is_array(job)) {
			surveyor->array = job;
			surveyor->array_places = job->array.placed;
		}
		if (starts && (party = survey_party(&survey->census, job)))
			add_waiting(surveyor, job, party, starts);
		if (job->not_before > surveyor->now && job_startable(job, job->not_before))
			note_event(surveyor, job->not_before);
	}
	list_each (closure, &survey->snapshot.closures)
		if (survey->snapshot.waiting.n)
			note_event(surveyor,
				   closure->is_reservation && closure->start > surveyor->now ?
					   closure->start :
					   closure->end);
}

bool survey_take(struct survey *survey, struct arena *arena, const struct world *world,
		 const struct policy *policy, int64_t now, struct error *err)
{
	struct surveyor surveyor = { survey, arena, world, now,
				     .placer = { arena, &world->nodes } };

	*survey = (struct survey){ .snapshot = { &survey->census, world->nodes } };
	site_nodes_group(&world->nodes);
	if (!survey_census(&survey->census, arena, policy, &world->balances))
		return out_of_memory(err);
	list_each (node, &world->nodes) {
		namemap_put(arena, &survey->nodes, node->name, node);
		surveyor.free_cores += node->presence == NODE_READY ? node->capacity.cores : 0;
	}
	list_each (usage, &world->usage) {
		struct branch *leaf = census_leaf(&survey->census, usage->project, usage->user);

		if (leaf && leaf->usage.as_of)
			usage_add(&leaf->usage, usage, now, policy);
		else if (leaf)
			leaf->usage = *usage;
	}
	list_each (grant, &world->grants)
		if (grant->expires > now && grant->kind == GRANT_JOB)
			namemap_put(arena, &surveyor.job_grants, grant->name, grant);
	add_closures(&surveyor);
	add_jobs(&surveyor);
	list_each (grant, &world->grants)
		if (grant->expires > now && grant->kind != GRANT_JOB)
			census_grant(&survey->census, grant);
	return arena_check(arena, err);
}
