/* Jobs in an advance reservation, whose room the calendar keeps from all others. */
#include "libcore/policy/planner.h"

/* A pass comes a little after the start, and a job as long as its reservation must still run. */
#define OPENING_GRACE_S 120

static void take_away(struct amount *left, const struct holding_list *holdings)
{
	holdings_each (node, holding, holdings)
		left[node] = amount_plus(left[node], holding->amount, -1);
}

static bool find_unheld(struct planner *planner)
{
	const struct snapshot *snapshot = planner->snapshot;

	planner->unheld = arena_alloc(planner->arena, snapshot->nodes.n, sizeof *planner->unheld);
	if (!planner->unheld)
		return false;
	for (size_t i = 0; i < snapshot->nodes.n; i++)
		planner->unheld[i] = snapshot->nodes.at[i].capacity;
	list_each (job, &snapshot->running)
		take_away(planner->unheld, &job->holdings);
	return true;
}

/* For each node, what the reservation has there that its own jobs do not hold. */
static struct amount *left_in(struct planner *planner, const struct closure *reservation)
{
	const struct snapshot *snapshot = planner->snapshot;
	struct amount **left = &planner->left[reservation - snapshot->closures.at];

	if (*left || !(*left = arena_alloc(planner->arena, snapshot->nodes.n, sizeof **left)))
		return *left;
	holdings_each (node, holding, &reservation->holdings)
		(*left)[node] = holding->amount;
	list_each (job, &snapshot->running)
		if (job->reservation == reservation)
			take_away(*left, &job->holdings);
	return *left;
}

/* The maintenance that begins on a node before a time, if any. */
static const struct closure *maintenance_on(const struct snapshot *snapshot, size_t node,
					    int64_t until)
{
	list_each (closure, &snapshot->closures)
		if (!closure->is_reservation && closure->start < until &&
		    (closure->is_total || holdings_cover(&closure->holdings, node)))
			return closure;
	return NULL;
}

/* A job from outside that has overrun may still hold some of its room. */
static bool fits(struct planner *planner, const struct waiting *job, const struct amount *left,
		 int64_t until)
{
	struct placer *placer = &planner->calendar.placer;

	if (!calendar_has_counted(&planner->calendar, job, planner->calendar.now) ||
	    !placer_begin(placer, &job->party->credentials, job->resources))
		return false;
	holdings_each (node, holding, &job->particulars->reservation->holdings) {
		const struct closure *closure = maintenance_on(planner->snapshot, node, until);

		if (closure)
			verdict_of(planner, job)->wait =
				(struct wait){ WAIT_MAINTENANCE,
					       .available = closure->start > planner->calendar.now ?
								    closure->start :
								    0,
					       .subject = closure->name };
		else if (planner->snapshot->nodes.at[node].presence == NODE_READY)
			placer_offer(placer, node, 1,
				     amount_least(left[node], planner->unheld[node]), PREFER_USUAL);
	}
	return place(placer, job->total);
}

void planner_serve_enclosed(struct planner *planner, const struct waiting *job)
{
	const struct closure *reservation = job->particulars->reservation;
	struct verdict_on *verdict = verdict_of(planner, job);
	int64_t now = planner->calendar.now,
		walltime = job->walltime ? job->walltime : reservation->end - now;
	const struct holding_list none = { 0 };

	if (now >= reservation->start && now <= reservation->start + OPENING_GRACE_S &&
	    now < reservation->end && walltime <= reservation->end - reservation->start)
		walltime = MIN(walltime, reservation->end - now);
	verdict->is_served = true;
	verdict->wait = (struct wait){ WAIT_OWN_RESERVATION };
	if (reservation->start > now)
		verdict->wait.estimate = reservation->start;
	else if (now + walltime > reservation->end)
		verdict->wait.available = reservation->end;
	if (verdict->wait.estimate || verdict->wait.available)
		return;
	if (!planner->left &&
	    !(find_unheld(planner) &&
	      (planner->left = arena_alloc(planner->arena, planner->snapshot->closures.n,
					   sizeof *planner->left))))
		return;

	struct amount *left = left_in(planner, reservation);
	for (const struct start *start; left && verdict->started < job->count &&
					fits(planner, job, left, now + walltime) &&
					(start = planner_start(planner, job, walltime));) {
		take_away(left, &start->holdings);
		take_away(planner->unheld, &start->holdings);
		calendar_start(&planner->calendar, job->resources, &none, now + walltime);
	}
	planner->plan->wants_nodes |= verdict->started < job->count;
}
