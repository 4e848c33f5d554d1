/* Why each job waits, by what is free after the plan's starts; and when it should start. */
#include "libcore/policy/planner.h"

/* Estimates are for so many jobs beyond the reservations, or until so many lanes have been looked
 * at. */
#define ESTIMATE_DEPTH 100
#define ESTIMATE_WORK 200000
#define VACANCIES_KEPT 256

struct vacancy {
	const struct credentials *credentials;
	struct amount free;
};

struct explainer {
	struct planner *planner;
	struct LIST_OF(struct vacancy) vacancies;
};

static struct amount free_for(struct explainer *explainer, const struct credentials *credentials)
{
	const struct planner *planner = explainer->planner;
	const struct site_node_list *nodes = &planner->snapshot->nodes;
	struct amount free = { 0 };

	list_each (known, &explainer->vacancies)
		if (credentials_equal(known->credentials, credentials))
			return known->free;
	list_each (lane, &planner->calendar.lanes.all)
		if (lane->is_ready &&
		    node_welcome(&nodes->at[lane->first], credentials) != WELCOME_NONE)
			amount_add(&free,
				   (struct amount){ MAX(lane->unheld.cores, 0),
						    MAX(lane->unheld.memory, 0),
						    MAX(lane->unheld.gpus, 0) },
				   (int64_t)lane->count);
	if (explainer->vacancies.n < VACANCIES_KEPT)
		list_add(planner->arena, &explainer->vacancies,
			 (struct vacancy){ credentials, free });
	return free;
}

/* The first that a run from now would meet. */
static const struct closure *closure_ahead(const struct planner *planner, const struct waiting *job,
					   bool total)
{
	const struct closure *first = NULL;

	list_each (closure, &planner->snapshot->closures)
		if (closure->is_total == total &&
		    (!job->walltime || closure->start < planner->calendar.now + job->walltime) &&
		    (!first || closure->start < first->start))
			first = closure;
	return first;
}

static struct wait closed_by(const struct planner *planner, const struct closure *closure)
{
	return (struct wait){ closure->is_reservation ? WAIT_RESERVED : WAIT_MAINTENANCE,
			      .available =
				      closure->start > planner->calendar.now ? closure->start : 0,
			      .subject = closure->name };
}

static bool lacks_counted(const struct planner *planner, const struct waiting *job,
			  struct wait *wait)
{
	const struct counted_list *counted = &planner->snapshot->census->policy->counted;

	for (size_t i = 0; i < counted->n && job->resources->counted.n; i++) {
		int64_t free = MAX(planner->calendar.counted[i].unheld.cores, 0);

		*wait = (struct wait){ WAIT_COUNTED, .available = free,
				       .subject = counted->at[i].name };
		if (counted_amount(&job->resources->counted, wait->subject) > free)
			return true;
	}
	return false;
}

/* For a job that would fit, but for what is kept or closed. */
static struct wait kept_from(struct planner *planner, const struct waiting *job, int64_t free_cores)
{
	const struct waiting *first = planner->first_waiting;
	const struct closure *closure = closure_ahead(planner, job, false);

	if (first && first != job && !(planner->ordering->backfill && job->party->qos->backfill))
		return (struct wait){ WAIT_NO_BACKFILL, .ahead = first->number,
				      .subject = planner->ordering->backfill ?
							 job->party->qos->name :
							 "" };
	if (closure && (!first || first == job || !planner->plan->reservations.n ||
			closure->start <= planner->plan->reservations.at->start))
		return closed_by(planner, closure);
	return (struct wait){ first && first != job ? WAIT_IN_LINE : WAIT_LAYOUT,
			      .available = free_cores, .ahead = first ? first->number : 0 };
}

static struct wait shortage(struct explainer *explainer, const struct waiting *job)
{
	struct planner *planner = explainer->planner;
	const struct closure *closure = closure_ahead(planner, job, true);
	struct amount free = free_for(explainer, &job->party->credentials);
	struct wait wait;

	if (closure)
		return closed_by(planner, closure);
	if (lacks_counted(planner, job, &wait))
		return wait;
	if (job->total.gpus > free.gpus)
		return (struct wait){ WAIT_GPUS, .available = free.gpus };
	if (job->total.cores > free.cores)
		return (struct wait){ WAIT_CORES, .available = free.cores };
	if (job->total.memory > free.memory)
		return (struct wait){ WAIT_MEMORY, .available = free.memory };
	if (!calendar_fits_bare(&planner->calendar, job))
		return (struct wait){ WAIT_LAYOUT, .available = free.cores };
	return kept_from(planner, job, free.cores);
}

/* As if each in turn had a reservation, and every job ran to the end of its walltime. */
static void estimate(struct planner *planner)
{
	const struct ranking *ranking = &planner->plan->ranking;
	const struct snapshot *snapshot = planner->snapshot;
	struct calendar *calendar = &planner->calendar;
	int64_t latest = calendar->now;
	size_t made = 0;

	list_each (room, &planner->plan->reservations) {
		verdict_of(planner, room->job)->wait.estimate =
			room->start > calendar->now && room->start < UNDATED ? room->start : 0;
		latest = MAX(latest, room->start);
	}
	calendar->work = 0;
	for (size_t rank = 0;
	     rank < ranking->count && made < ESTIMATE_DEPTH && calendar->work < ESTIMATE_WORK;
	     rank++) {
		const struct waiting *job = &snapshot->waiting.at[ranking->order[rank].place];
		struct verdict_on *verdict = verdict_of(planner, job);

		if (verdict->started == job->count || verdict->blocked || verdict->has_room ||
		    verdict->is_served)
			continue;
		made++;
		int64_t start = calendar_earliest(
			calendar, job,
			planner->ordering->backfill && job->party->qos->backfill ? calendar->now :
										   latest);
		if (start == NO_END)
			continue;
		struct holding_list room = place_holdings(&calendar->placer);
		calendar_book(calendar, job->resources, &room, start,
			      calendar_end_of(calendar, job, start), 1);
		latest = MAX(latest, start);
		if (start > calendar->now &&
		    start < (snapshot->horizon ? snapshot->horizon : UNDATED))
			verdict->wait.estimate = start;
	}
}

/* What ends at a job's estimate is what keeps it out, whatever else comes first. */
static void name_true_obstacle(const struct planner *planner, struct wait *wait)
{
	int64_t start = wait->estimate;

	if (!start || (wait->cause != WAIT_RESERVED && wait->cause != WAIT_MAINTENANCE &&
		       wait->cause != WAIT_IN_LINE))
		return;
	list_each (room, &planner->plan->reservations)
		if (wait->cause == WAIT_IN_LINE && room->job->walltime &&
		    room->start + room->job->walltime == start)
			wait->ahead = room->job->number;
	list_each (closure, &planner->snapshot->closures)
		if (closure->end == start)
			*wait = closed_by(planner, closure);
	wait->estimate = start;
}

void planner_explain(struct planner *planner)
{
	struct explainer explainer = { planner };

	list_each (deferred, &planner->deferred) {
		const struct waiting *job =
			&planner->snapshot->waiting
				 .at[planner->plan->ranking.order[deferred->place].place];
		struct verdict_on *verdict = verdict_of(planner, job);

		if (verdict->started < job->count && verdict->wait.cause == WAIT_UNSEEN &&
		    !verdict->has_room)
			BEST_EFFORT(quota_may_run(planner->tallies, job->party, job->total.cores,
						  job->total.gpus, true, &verdict->wait));
	}

	list_each (job, &planner->snapshot->waiting) {
		struct verdict_on *verdict = verdict_of(planner, job);

		if (verdict->started < job->count && verdict->wait.cause == WAIT_UNSEEN)
			verdict->wait = shortage(&explainer, job);
	}
	estimate(planner);
	list_each (job, &planner->snapshot->waiting)
		name_true_obstacle(planner, &verdict_of(planner, job)->wait);
}
