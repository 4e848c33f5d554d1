#include "libcore/policy/plan.h"

#include "libcore/policy/planner.h"

static const struct waiting *job_at(const struct planner *planner, size_t rank)
{
	return &planner->snapshot->waiting.at[planner->plan->ranking.order[rank].place];
}

static bool block(struct verdict_on *verdict)
{
	verdict->blocked = true;
	return false;
}

const struct start *planner_start(struct planner *planner, const struct waiting *job,
				  int64_t walltime)
{
	struct placer *placer = &planner->calendar.placer;
	struct start start = { job, placer->pieces, place_holdings(placer), walltime };
	struct verdict_on *verdict = verdict_of(planner, job);
	int64_t cores = holdings_cores(&start.holdings);

	/* Only now is it known how much a job takes that has its nodes to itself. */
	if (!quota_may_run(planner->tallies, job->party, cores, job->total.gpus, false,
			   &verdict->wait) ||
	    !list_reserve(planner->arena, &planner->plan->starts, 1)) {
		verdict->blocked = true;
		return NULL;
	}
	placer->pieces = (struct piece_list){ 0 };
	quota_count_running(planner->tallies, job->party, cores, job->total.gpus);
	verdict->started++;
	for (const struct branch *branch = job->party->leaf; planner->started_cores && branch;
	     branch = branch->parent)
		planner->started_cores[branch->place] += cores;
	list_add(planner->arena, &planner->plan->starts, start);
	return &planner->plan->starts.at[planner->plan->starts.n - 1];
}

enum clearance { CLEARED, DEFERRED, BLOCKED };

static enum clearance check_limits(struct planner *planner, const struct waiting *job,
				   bool first_round)
{
	struct verdict_on *verdict = verdict_of(planner, job);
	struct wait ignored;

	if (!job->party->quota_count)
		return CLEARED;
	verdict->blocked = !quota_may_run(planner->tallies, job->party, job->total.cores,
					  job->total.gpus, false, &verdict->wait);
	if (verdict->blocked)
		return BLOCKED;
	return !first_round || quota_may_run(planner->tallies, job->party, job->total.cores,
					     job->total.gpus, true, &ignored) ?
		       CLEARED :
		       DEFERRED;
}

static bool is_under(const struct waiting *job, const struct branch *branch)
{
	const struct branch *at = job->party->leaf;

	while (at && at != branch)
		at = at->parent;
	return at != NULL;
}

/* A project that runs all that its ceiling allows does not backfill past another's job. */
static bool is_at_ceiling(const struct planner *planner, const struct waiting *job)
{
	const struct ranking *ranking = &planner->plan->ranking;

	if (!planner->started_cores)
		return false;
	for (const struct branch *branch = job->party->leaf->parent; branch;
	     branch = branch->parent) {
		const struct standing *standing = &ranking->standings[branch->place];
		int64_t cores = standing->running_cores + planner->started_cores[branch->place];

		if (standing->claim.is_capped &&
		    (double)cores >= standing->claim.part * ranking->cores &&
		    !is_under(planner->first_waiting, branch))
			return true;
	}
	return false;
}

static bool may_backfill(const struct planner *planner, const struct waiting *job)
{
	return !planner->first_waiting ||
	       (planner->ordering->backfill && job->party->qos->backfill &&
		!is_at_ceiling(planner, job));
}

/* Starts as many of it as can be. True if some is left that is in line for room. */
static bool try_to_start(struct planner *planner, size_t rank, bool first_round, bool in_turn)
{
	const struct waiting *job = job_at(planner, rank);
	struct calendar *calendar = &planner->calendar;

	while (verdict_of(planner, job)->started < job->count) {
		enum clearance clearance = check_limits(planner, job, first_round);

		if (clearance == DEFERRED)
			list_add(planner->arena, &planner->deferred, (struct keyed){ rank, rank });
		if (clearance != CLEARED)
			return false;
		if (!(in_turn || may_backfill(planner, job)) || !calendar_fits_now(calendar, job))
			return true;
		const struct start *start = planner_start(planner, job, job->walltime);
		if (!start)
			return false;
		calendar_start(calendar, job->resources, &start->holdings,
			       calendar_end_of(calendar, job, calendar->now));
		if (planner->passings && planner->first_waiting)
			planner->passings[rank]++;
	}
	return false;
}

/* It counts against its limits from now on, or its owner's backfill could block it. */
static void keep_room(struct planner *planner, struct room_kept room)
{
	const struct waiting *job = room.job;

	calendar_book(&planner->calendar, job->resources, &room.holdings, room.start,
		      calendar_end_of(&planner->calendar, job, room.start), 1);
	quota_count_running(planner->tallies, job->party, holdings_cores(&room.holdings),
			    job->total.gpus);
	list_add(planner->arena, &planner->plan->reservations, room);
	verdict_of(planner, job)->has_room = true;
	if (!planner->first_waiting)
		planner->first_waiting = job;
}

/* False if there is none in sight; then it holds nobody up. */
static bool find_room(struct planner *planner, const struct waiting *job, struct room_kept *room)
{
	struct calendar *calendar = &planner->calendar;
	struct verdict_on *verdict = verdict_of(planner, job);
	int64_t start = calendar_earliest(calendar, job, calendar->now),
		horizon = planner->snapshot->horizon;

	if (start == NO_END ||
	    (horizon && start < UNDATED && (!job->walltime || start + job->walltime > horizon)))
		return false;
	const char *awaited = start == calendar->now ?
				      place_node_that_is(&calendar->placer, NODE_EXPECTED) :
				      NULL;
	*room = (struct room_kept){ job, start, place_holdings(&calendar->placer) };
	if (awaited)
		verdict->wait = (struct wait){ WAIT_NODE_AWAY, .subject = awaited };
	return quota_may_run(planner->tallies, job->party, holdings_cores(&room->holdings),
			     job->total.gpus, false, &verdict->wait) ||
	       block(verdict);
}

static bool has_depth_left(const struct planner *planner)
{
	return (int64_t)planner->plan->reservations.n <
	       (planner->ordering->backfill ? planner->ordering->reservation_depth : 1);
}

static void serve_at_front(struct planner *planner, size_t rank, bool first_round)
{
	const struct waiting *job = job_at(planner, rank);
	struct room_kept room;

	if (!try_to_start(planner, rank, first_round, false))
		return;
	if (!has_depth_left(planner))
		planner->first_waiting = job;
	else if (may_backfill(planner, job) && find_room(planner, job, &room))
		keep_room(planner, room);
}

static void take_in_turn(struct planner *planner, size_t rank, bool first_round)
{
	if (!planner->first_waiting || has_depth_left(planner))
		serve_at_front(planner, rank, first_round);
	else if (planner->ordering->backfill &&
		 job_at(planner, rank)->total.cores <= planner->calendar.profile.at->cores)
		list_add(planner->arena, &planner->hopefuls, (struct keyed){ rank, rank });
}

/* Hopefuls lie scattered in memory. Inline, or gcc drops the call as having no effect. */
__attribute__((always_inline)) static inline void fetch_ahead(const struct planner *planner,
							      size_t next)
{
	const struct keyed *hopefuls = planner->hopefuls.at + next;

	if (next + 16 >= planner->hopefuls.n)
		return;
	__builtin_prefetch(&planner->plan->ranking.order[hopefuls[16].place]);
	__builtin_prefetch(job_at(planner, hopefuls[12].place));
	__builtin_prefetch(verdict_of(planner, job_at(planner, hopefuls[12].place)));
	__builtin_prefetch(job_at(planner, hopefuls[8].place)->resources);
	__builtin_prefetch(job_at(planner, hopefuls[4].place)->resources->chunks.at);
}

static void backfill(struct planner *planner, bool first_round)
{
	const struct ranking *ranking = &planner->plan->ranking;

	if (planner->ordering->smallest_first) {
		list_each (hopeful, &planner->hopefuls) {
			size_t place = ranking->order[hopeful->place].place;

			hopeful->key = key_descending(priority_for_backfill(
				&planner->snapshot->waiting.at[place], &ranking->points[place]));
		}
		keysort(planner->hopefuls.at, ranking->spare, planner->hopefuls.n);
	}
	for (size_t i = 0; i < planner->hopefuls.n; i++) {
		fetch_ahead(planner, i);
		BEST_EFFORT(
			try_to_start(planner, planner->hopefuls.at[i].place, first_round, false));
	}
	planner->hopefuls.n = 0;
}

/* Whether it is in line at all. Blocked jobs take no place there. */
static bool admit(struct planner *planner, const struct waiting *job)
{
	struct verdict_on *verdict = verdict_of(planner, job);
	int64_t longest = planner->snapshot->longest_run;

	if (longest && (!job->walltime || job->walltime > longest)) {
		verdict->wait = (struct wait){ WAIT_TOO_LONG, .available = longest };
		return block(verdict);
	}
	if (check_limits(planner, job, false) == BLOCKED)
		return false;
	if (job->party->quota_count &&
	    !quota_may_queue(planner->tallies, job->party, &verdict->wait)) {
		planner->has_blocked_line = true;
		return block(verdict);
	}
	if (planner->in_line < planner->ordering->queue_depth)
		return true;
	planner->has_blocked_line = true;
	verdict->wait =
		(struct wait){ WAIT_QUEUE_DEPTH, .available = planner->ordering->queue_depth };
	return false;
}

static void count_in_line(struct planner *planner, const struct waiting *job)
{
	const struct verdict_on *verdict = verdict_of(planner, job);

	if (verdict->blocked || verdict->started == job->count)
		return;
	planner->in_line++;
	planner->plan->wants_nodes = true;
	if (job->party->quota_count)
		quota_count_queued(planner->tallies, job->party);
}

static struct room_kept promised_to(const struct waiting *job)
{
	return (struct room_kept){ job, job->particulars->promised,
				   job->particulars->promised_room };
}

/* The ranks of those that keep their room, earliest promise first. One that an administrator has
 * put behind does not. */
static struct keyed_list list_promised(struct planner *planner)
{
	const struct ranking *ranking = &planner->plan->ranking;
	struct keyed_list promised = { 0 };

	for (size_t rank = 0;
	     rank < ranking->count && (int64_t)promised.n < planner->ordering->reservation_depth;
	     rank++) {
		const struct waiting *job = job_at(planner, rank);

		if (job->particulars && job->particulars->promised &&
		    ranking->points[ranking->order[rank].place].tier >=
			    ranking->points[ranking->order->place].tier)
			list_add(planner->arena, &promised,
				 (struct keyed){ (uint64_t)job->particulars->promised, rank });
	}
	keysort(promised.at, ranking->spare, promised.n);
	return promised;
}

static void renew_promise(struct planner *planner, size_t rank, int64_t booked_until)
{
	const struct waiting *job = job_at(planner, rank);
	struct verdict_on *verdict = verdict_of(planner, job);
	struct room_kept old = promised_to(job), room;
	bool is_booked = booked_until != 0;

	if (is_booked)
		calendar_book(&planner->calendar, job->resources, &old.holdings, old.start,
			      booked_until, -1);
	verdict->is_served = true;
	/* On larger nodes a job that has them to itself would count for more against a limit. */
	if (is_booked && job->party->quota_count && job->resources->exclusive)
		planner->calendar.only = &old.holdings;
	if (admit(planner, job) && try_to_start(planner, rank, false, true)) {
		bool found = find_room(planner, job, &room);

		if (is_booked && !verdict->started && !verdict->blocked &&
		    (!found || room.start > old.start))
			keep_room(planner, old);
		else if (found)
			keep_room(planner, room);
	}
	planner->calendar.only = NULL;
	count_in_line(planner, job);
}

/*
 * All promises are booked, and then each in turn is lifted and placed anew, so none moves later.
 * Once one no longer holds, as when a job overruns, it and those after it are placed anew in their
 * order.
 */
static void keep_promises(struct planner *planner)
{
	struct keyed_list promised = list_promised(planner);
	struct calendar *calendar = &planner->calendar;
	int64_t *ends = arena_alloc(planner->arena, promised.n, sizeof *ends);

	if (!ends)
		return;
	for (size_t booked = 0; booked < promised.n; booked++) {
		struct room_kept old = promised_to(job_at(planner, promised.at[booked].place));

		if (old.start < calendar->now || old.start >= UNDATED ||
		    !calendar_has_room(calendar, old.job, &old.holdings, old.start))
			break;
		ends[booked] = calendar_end_of(calendar, old.job, old.start);
		calendar_book(calendar, old.job->resources, &old.holdings, old.start, ends[booked],
			      1);
	}
	for (size_t i = 0; i < promised.n; i++)
		renew_promise(planner, promised.at[i].place, ends[i]);
}

static void serve_all(struct planner *planner)
{
	const struct ranking *ranking = &planner->plan->ranking;

	for (size_t rank = 0; planner->snapshot->closures.n && rank < ranking->count; rank++)
		if (job_at(planner, rank)->particulars &&
		    job_at(planner, rank)->particulars->reservation)
			planner_serve_enclosed(planner, job_at(planner, rank));
	if (planner->ordering->keep_reservations && planner->ordering->backfill)
		keep_promises(planner);
	for (size_t rank = 0; rank < ranking->count; rank++) {
		const struct waiting *job = job_at(planner, rank);

		if (verdict_of(planner, job)->is_served || !admit(planner, job))
			continue;
		take_in_turn(planner, rank, true);
		count_in_line(planner, job);
	}
	backfill(planner, true);
	keysort(planner->deferred.at, ranking->spare, planner->deferred.n);
	list_each (deferred, &planner->deferred)
		take_in_turn(planner, deferred->place, false);
	backfill(planner, false);
}

static void count_bypasses(const struct planner *planner)
{
	int32_t behind = 0;

	for (size_t rank = planner->plan->ranking.count; rank-- > 0;
	     behind += planner->passings[rank])
		if (!verdict_of(planner, job_at(planner, rank))->blocked)
			verdict_of(planner, job_at(planner, rank))->bypasses = behind;
}

static void note_jobs_out_of_line(const struct planner *planner)
{
	list_each (job, &planner->snapshot->waiting) {
		if (!job->party->is_stopped && !job->obstacle)
			continue;
		struct verdict_on *verdict = verdict_of(planner, job);
		verdict->wait = job->party->is_stopped ? (struct wait){ WAIT_QUEUE_STOPPED } :
							 *job->obstacle;
		verdict->blocked = job->party->is_stopped;
		planner->plan->wants_nodes |= verdict->wait.cause == WAIT_NODE_AWAY ||
					      verdict->wait.cause == WAIT_NODE_UNFIT;
	}
}

bool plan(struct arena *arena, const struct snapshot *snapshot, const struct plan_request *request,
	  struct plan *result, struct error *err)
{
	const struct ordering *ordering = &snapshot->census->policy->ordering;
	struct planner planner = { arena, snapshot, ordering, result,
				   .tallies = quota_tally(arena, snapshot) };
	size_t count = snapshot->waiting.n;

	*result = (struct plan){ .verdicts = arena_alloc(arena, count, sizeof *result->verdicts) };
	if (ordering->weights[TERM_BYPASS] != 0)
		planner.passings = arena_alloc(arena, count, sizeof *planner.passings);
	if (ordering->weights[TERM_FAIR_SHARE] > 0 && !snapshot->census->policy->fair_tree)
		planner.started_cores = arena_alloc(arena, snapshot->census->branches.n,
						    sizeof *planner.started_cores);
	if (arena->exhausted ||
	    !priority_rank(arena, snapshot, request->now, request->focus, &result->breakdown,
			   &result->ranking) ||
	    !calendar_open(&planner.calendar, arena, snapshot, request->now))
		return out_of_memory(err);
	if (result->ranking.count < count)
		note_jobs_out_of_line(&planner);
	serve_all(&planner);
	if (planner.passings)
		count_bypasses(&planner);
	result->wants_repeating = planner.has_blocked_line && result->starts.n;
	if (request->explain)
		planner_explain(&planner);
	return arena_check(arena, err);
}
