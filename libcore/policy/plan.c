#include "libcore/policy/plan.h"

#include "libcore/base/text.h"
#include "libcore/policy/bookings.h"
#include "libcore/policy/sharetree.h"

/* Each view is a vacancy for every node. */
enum view {
	VIEW_NOW,	/* free on the nodes that are ready */
	VIEW_SPARE,	/* the same, less what is kept for the first in line */
	VIEW_LATER,	/* free when the first in line starts */
	VIEW_REACHABLE, /* the nodes that are not down, empty */
	VIEW_ONLINE,	/* those that are not offline, empty */
	VIEW_ALL,	/* all nodes, empty */
	VIEW_COUNT
};

struct planner {
	struct arena *arena;
	const struct snapshot *snapshot;
	const struct counted_list *counted;   /* all that the site has */
	int64_t *counted_now, *counted_later; /* for each of those, how many are taken */
	int64_t now;
	struct plan *plan;
	struct placer placer;
	struct bookings bookings;
	struct vacancy *views[VIEW_COUNT];
	int64_t *last_index; /* for each array, of the task started last */

	const struct job *first_in_line;
	struct load *later_loads; /* when it starts, itself included */

	/* Until something starts, a job of the same shape waits for the same reason. */
	const struct job *last_refused;
	struct wait last_wait;
};

static void count_in(const struct planner *planner, int64_t *taken,
		     const struct resources *resources, int64_t sign)
{
	for (size_t i = 0; resources->counted.n && i < planner->counted->n; i++)
		taken[i] +=
			sign * counted_amount(&resources->counted, planner->counted->at[i].name);
}

/* The place of the first counted resource that the job lacks, or the number of them. */
static size_t counted_lacking(const struct planner *planner, const struct job *job, enum view view)
{
	size_t i = job->resources.counted.n ? 0 : planner->counted->n;

	for (; i < planner->counted->n; i++) {
		int64_t now = view == VIEW_NOW || view == VIEW_SPARE ? planner->counted_now[i] : 0;
		int64_t later =
			view == VIEW_LATER || view == VIEW_SPARE ? planner->counted_later[i] : 0;
		int64_t asked =
			counted_amount(&job->resources.counted, planner->counted->at[i].name);

		if (asked && asked > planner->counted->at[i].count - MAX(now, later))
			break;
	}
	return i;
}

static bool fits(struct planner *planner, const struct job *job, enum view view)
{
	return counted_lacking(planner, job, view) == planner->counted->n &&
	       place(&planner->placer, job->queue, &job->resources, planner->views[view]);
}

static bool alike(const struct job *a, const struct job *b)
{
	return a && text_is(a->queue, b->queue) &&
	       resources_same_shape(&a->resources, &b->resources);
}

static void refresh(struct planner *planner, size_t i)
{
	const struct site_node *node = &planner->snapshot->nodes.at[i];
	struct vacancy none = { 0 }, empty = { node->capacity, true };
	bool reachable = node->presence == NODE_READY || node->presence == NODE_EXPECTED;
	struct vacancy now = node->presence == NODE_READY ?
				     load_vacancy(&planner->bookings.loads[i], node->capacity) :
				     none;
	struct vacancy later =
		reachable ? load_vacancy(&planner->later_loads[i], node->capacity) : none;

	planner->views[VIEW_NOW][i] = now;
	planner->views[VIEW_LATER][i] = later;
	planner->views[VIEW_SPARE][i] = (struct vacancy){
		.free = { MIN(now.free.cores, later.free.cores),
			  MIN(now.free.memory, later.free.memory),
			  MIN(now.free.gpus, later.free.gpus) },
		.whole = now.whole && later.whole,
	};
	planner->views[VIEW_REACHABLE][i] = reachable ? empty : none;
	planner->views[VIEW_ONLINE][i] = node->presence != NODE_OFFLINE ? empty : none;
	planner->views[VIEW_ALL][i] = empty;
}

/* Counts the pieces that were just placed among what will be running later. */
static void load_later(struct planner *planner, const struct job *job)
{
	count_in(planner, planner->counted_later, &job->resources, 1);
	list_each (piece, &planner->placer.pieces) {
		load_change(&planner->later_loads[piece->node], piece->chunk->each,
			    job->resources.exclusive, 1);
		refresh(planner, piece->node);
	}
}

static void start_placed(struct planner *planner, const struct job *job)
{
	struct start start = { .job = job, .index = job->id.index };

	if (job_is_array(job)) {
		int64_t *last = &planner->last_index[job - planner->snapshot->jobs.at];

		start.index = *last = indices_after(&job->array.untouched, *last);
	}
	start.cores_held = place_cores_held(&planner->placer, &job->resources);
	start.slots = bookings_add(&planner->bookings, &job->resources, &planner->placer.pieces,
				   planner->now);
	count_in(planner, planner->counted_now, &job->resources, 1);
	load_later(planner, job);
	list_add(planner->arena, &planner->plan->starts, start);
	planner->last_refused = NULL;
}

/* A node of the last placement that is in that state, or NULL. */
static const char *placed_node(const struct planner *planner, enum presence presence)
{
	list_each (piece, &planner->placer.pieces)
		if (planner->snapshot->nodes.at[piece->node].presence == presence)
			return planner->snapshot->nodes.at[piece->node].name;
	return NULL;
}

static struct wait shortage(struct planner *planner, const struct job *job)
{
	struct amount asked = resources_total(&job->resources), free = { 0 };
	size_t lacking = counted_lacking(planner, job, VIEW_NOW);

	if (lacking < planner->counted->n)
		return (struct wait){ .cause = WAIT_COUNTED,
				      .available = MAX(planner->counted->at[lacking].count -
							       planner->counted_now[lacking],
						       0),
				      .subject = planner->counted->at[lacking].name };
	for (size_t i = 0; i < planner->snapshot->nodes.n; i++)
		if (!text_listed(&planner->snapshot->nodes.at[i].barred_queues, job->queue))
			amount_add(&free, planner->views[VIEW_NOW][i].free, 1);
	if (asked.gpus > free.gpus)
		return (struct wait){ .cause = WAIT_GPUS, .available = free.gpus };
	if (asked.cores > free.cores)
		return (struct wait){ .cause = WAIT_CORES, .available = free.cores };
	if (asked.memory > free.memory)
		return (struct wait){ .cause = WAIT_MEMORY, .available = free.memory };
	if (planner->first_in_line && fits(planner, job, VIEW_NOW))
		return (struct wait){ .cause = WAIT_IN_LINE,
				      .available = free.cores,
				      .ahead = planner->first_in_line->id.number };
	return (struct wait){ .cause = WAIT_LAYOUT, .available = free.cores };
}

/* Last of all, so that the figures are what is free after this plan's starts. */
static void name_shortages(struct planner *planner)
{
	const struct job_list *jobs = &planner->snapshot->jobs;
	const struct job *previous = NULL;
	struct wait found = { 0 };

	list_each (job, jobs) {
		struct wait *wait = &planner->plan->waits[job - jobs->at];

		if (wait->cause != WAIT_IN_LINE)
			continue;
		if (!alike(previous, job))
			found = shortage(planner, job);
		previous = job;
		found.estimate = wait->estimate;
		*wait = found;
	}
}

static int soonest_first(const void *left, const void *right)
{
	const struct booking *a = left, *b = right;

	return a->end != b->end ? COMPARE(a->end, b->end) : COMPARE(a->sequence, b->sequence);
}

/* Lets jobs end, soonest first, until this one fits. Those with no walltime end last, oldest first.
 */
static void keep_room_for(struct planner *planner, const struct job *job, struct wait *wait)
{
	struct booking_list *running = &planner->bookings.list;
	size_t ended = 0;

	planner->first_in_line = job;
	list_sort(running, soonest_first);
	while (!fits(planner, job, VIEW_LATER)) {
		if (ended == running->n) {
			wait->estimate =
				0; /* what it lacks is held on a node that has left the site */
			return;
		}
		const struct booking *first = &running->at[ended];
		count_in(planner, planner->counted_later, first->resources, -1);
		for (; ended < running->n && running->at[ended].sequence == first->sequence;
		     ended++) {
			const struct booking *booking = &running->at[ended];

			load_change(&planner->later_loads[booking->node], booking->amount,
				    booking->resources->exclusive, -1);
			refresh(planner, booking->node);
		}
		wait->estimate = first->end == NO_END ? 0 : first->end;
	}
	if (!ended)
		*wait = (struct wait){ .cause = WAIT_NODE_AWAY,
				       .subject = placed_node(planner, NODE_EXPECTED) };
	load_later(planner, job);
}

static struct wait refuse(struct planner *planner, const struct job *job)
{
	if (!fits(planner, job, VIEW_REACHABLE)) {
		if (fits(planner, job, VIEW_ONLINE)) {
			const char *down = placed_node(planner, NODE_DOWN);

			return (struct wait){ .cause = down ? WAIT_NODE_AWAY : WAIT_NODE_UNFIT,
					      .subject = down ? down :
								placed_node(planner, NODE_UNFIT) };
		}
		if (fits(planner, job, VIEW_ALL))
			return (struct wait){ .cause = WAIT_NODE_OFFLINE,
					      .subject = placed_node(planner, NODE_OFFLINE) };
		return (struct wait){ .cause = WAIT_NEVER_FITS };
	}
	struct wait wait = { .cause = WAIT_IN_LINE };
	if (!planner->first_in_line)
		keep_room_for(planner, job, &wait);
	return wait;
}

/* Without the node that last sent it back. */
static bool fits_elsewhere(struct planner *planner, const struct job *job)
{
	const struct site_node_list *nodes = &planner->snapshot->nodes;

	for (size_t i = 0; text_given(job->shunned) && i < nodes->n; i++) {
		if (!text_is(nodes->at[i].name, job->shunned))
			continue;
		planner->views[VIEW_SPARE][i] = (struct vacancy){ 0 };
		bool found = fits(planner, job, VIEW_SPARE);
		refresh(planner, i);
		return found;
	}
	return false;
}

/* Returns how many of the turn's starts are dealt with. */
static int64_t serve(struct planner *planner, const struct turn *turn)
{
	const struct job *job = turn->job;
	struct wait *wait = &planner->plan->waits[job - planner->snapshot->jobs.at];

	if (alike(planner->last_refused, job)) {
		*wait = planner->last_wait;
		return turn->starts;
	}
	if (fits_elsewhere(planner, job) || fits(planner, job, VIEW_SPARE)) {
		start_placed(planner, job);
		return 1;
	}
	*wait = planner->last_wait = refuse(planner, job);
	planner->last_wait.estimate = 0;
	planner->last_refused = job;
	planner->plan->wants_nodes |=
		wait->cause != WAIT_NEVER_FITS && wait->cause != WAIT_NODE_OFFLINE;
	return turn->starts;
}

static bool prepare(struct planner *planner)
{
	struct arena *arena = planner->arena;
	size_t nodes = planner->snapshot->nodes.n, jobs = planner->snapshot->jobs.n;

	planner->placer = (struct placer){ .arena = arena, .nodes = &planner->snapshot->nodes };
	planner->plan->waits = arena_alloc(arena, jobs, sizeof *planner->plan->waits);
	planner->last_index = arena_alloc(arena, jobs, sizeof *planner->last_index);
	planner->later_loads = arena_alloc(arena, nodes, sizeof *planner->later_loads);
	planner->counted_now = arena_alloc(arena, planner->counted->n, sizeof(int64_t));
	planner->counted_later = arena_alloc(arena, planner->counted->n, sizeof(int64_t));
	for (size_t view = 0; view < VIEW_COUNT; view++)
		planner->views[view] = arena_alloc(arena, nodes, sizeof(struct vacancy));
	if (!bookings_open(&planner->bookings, arena, planner->snapshot))
		return false;
	for (size_t i = 0; i < nodes; i++) {
		planner->later_loads[i] = planner->bookings.loads[i];
		refresh(planner, i);
	}
	for (size_t i = 0; i < jobs; i++) {
		const struct job *job = &planner->snapshot->jobs.at[i];

		planner->last_index[i] = NO_INDEX;
		count_in(planner, planner->counted_now, &job->resources, job_is_placed(job));
		count_in(planner, planner->counted_later, &job->resources, job_is_placed(job));
	}
	return true;
}

static void note_jobs_out_of_line(const struct planner *planner, const struct policy *policy)
{
	struct plan *result = planner->plan;

	for (size_t i = 0; i < planner->snapshot->jobs.n; i++) {
		const struct job *job = &planner->snapshot->jobs.at[i];

		if (text_listed(&policy->stopped_queues, job->queue) &&
		    job_startable(job, planner->now))
			result->waits[i].cause = WAIT_QUEUE_STOPPED;
		if (job->not_before > planner->now && job_startable(job, job->not_before) &&
		    (!result->next_start_time || job->not_before < result->next_start_time))
			result->next_start_time = job->not_before;
	}
}

bool plan(struct arena *arena, const struct snapshot *snapshot, const struct policy *policy,
	  int64_t now, struct plan *result, struct error *err)
{
	struct planner planner = { .arena = arena,
				   .snapshot = snapshot,
				   .counted = &policy->counted,
				   .now = now,
				   .plan = result };
	struct branch *tree = sharetree_build(arena, snapshot, policy, now);

	*result = (struct plan){ 0 };
	if (!tree || !prepare(&planner))
		return out_of_memory(err);
	note_jobs_out_of_line(&planner, policy);
	for (const struct turn *turn; (turn = sharetree_front(tree));)
		sharetree_step(tree, serve(&planner, turn));
	name_shortages(&planner);
	return arena_check(arena, err);
}
