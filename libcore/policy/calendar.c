#include "libcore/policy/calendar.h"

/* Longer than any walltime, so that undated ends keep their order whatever runs between them. */
#define UNDATED_SPACING (INT64_C(1) << 33)

/* The place of that time in the profile, where it is added if need be. */
static size_t moment_at(struct calendar *calendar, int64_t time)
{
	struct moment_list *profile = &calendar->profile;
	size_t low = 0, high = profile->n;

	while (high - low > 1) {
		size_t middle = (low + high) / 2;

		*(profile->at[middle].time <= time ? &low : &high) = middle;
	}
	if (profile->at[low].time >= time || !list_reserve(calendar->arena, profile, 1))
		return low;
	memmove(profile->at + low + 1, profile->at + low,
		(profile->n++ - low) * sizeof *profile->at);
	profile->at[low + 1].time = time;
	return low + 1;
}

static void change_profile(struct calendar *calendar, int64_t start, int64_t end, int64_t cores)
{
	size_t first = moment_at(calendar, start), last = moment_at(calendar, end);

	for (size_t i = first; i < last; i++)
		calendar->profile.at[i].cores += cores;
	calendar->dips_are_stale = true;
}

static void book_lane(struct calendar *calendar, struct lane *lane, struct amount amount,
		      int64_t start, int64_t end, int64_t sign)
{
	lane_add_step(&calendar->lanes, lane, end, amount, sign);
	lane_add_step(&calendar->lanes, lane, start, amount, -sign);
	lane->is_booked = true;
}

static void hold_lane(struct calendar *calendar, struct lane *lane, struct amount amount,
		      int64_t end)
{
	lane->unheld = amount_plus(lane->unheld, amount, -1);
	lane_add_step(&calendar->lanes, lane, end, amount, 1);
}

static const struct counted_list *counted_of(const struct calendar *calendar)
{
	return &calendar->snapshot->census->policy->counted;
}

static struct amount counted_need(const struct calendar *calendar,
				  const struct resources *resources, size_t which)
{
	return (struct amount){ counted_amount(&resources->counted,
					       counted_of(calendar)->at[which].name) };
}

/* The lane after that one within the holding, or with NULL its first; NULL after its last. */
static struct lane *next_lane(const struct calendar *calendar, const struct holding *holding,
			      const struct lane *lane)
{
	size_t node = lane ? lane->first + lane->count : holding->first;

	return node < holding->first + holding->count ? lane_of(&calendar->lanes, node) : NULL;
}

static int64_t hold(struct calendar *calendar, const struct resources *resources,
		    const struct holding_list *room, int64_t end)
{
	int64_t cores = 0;

	list_each (holding, room) {
		lanes_cut(&calendar->lanes, holding->first, holding->count);
		for (struct lane *lane = NULL; (lane = next_lane(calendar, holding, lane));) {
			if (!lane->is_usable)
				continue;
			hold_lane(calendar, lane, holding->amount, end);
			cores += holding->amount.cores * (int64_t)lane->count;
		}
	}
	for (size_t i = 0; resources->counted.n && i < counted_of(calendar)->n; i++)
		hold_lane(calendar, &calendar->counted[i], counted_need(calendar, resources, i),
			  end);
	return cores;
}

void calendar_start(struct calendar *calendar, const struct resources *resources,
		    const struct holding_list *room, int64_t end)
{
	change_profile(calendar, calendar->now, end, -hold(calendar, resources, room, end));
}

static void book_nodes(struct calendar *calendar, const struct holding_list *room, int64_t start,
		       int64_t end, int64_t sign)
{
	list_each (holding, room) {
		lanes_cut(&calendar->lanes, holding->first, holding->count);
		for (struct lane *lane = NULL; (lane = next_lane(calendar, holding, lane));)
			book_lane(calendar, lane, holding->amount, start, end, sign);
	}
}

void calendar_book(struct calendar *calendar, const struct resources *resources,
		   const struct holding_list *room, int64_t start, int64_t end, int64_t sign)
{
	book_nodes(calendar, room, start, end, sign);
	for (size_t i = 0; resources->counted.n && i < counted_of(calendar)->n; i++)
		book_lane(calendar, &calendar->counted[i], counted_need(calendar, resources, i),
			  start, end, sign);
	change_profile(calendar, start, end, -sign * holdings_cores(room));
}

int64_t calendar_end_of(struct calendar *calendar, const struct waiting *job, int64_t start)
{
	if (job->walltime)
		return start + job->walltime;
	calendar->undated = MAX(calendar->undated, (start - UNDATED) / UNDATED_SPACING) + 1;
	return UNDATED + calendar->undated * UNDATED_SPACING;
}

/* Latest first, so that each step goes to the front of its lane. One that is overdue may end any
 * second. */
static void add_running(struct calendar *calendar)
{
	const struct running_list *running = &calendar->snapshot->running;
	struct moment *moments = calendar->profile.at;
	const struct holding_list none = { 0 };
	int64_t cores = 0;

	for (size_t i = running->n; i > 0; i--) {
		const struct running *job = &running->at[i - 1];
		int64_t end = job->end == NO_END ? UNDATED + (int64_t)i * UNDATED_SPACING :
						   MAX(job->end, calendar->now + 1);

		/* The closure of its reservation holds its room. */
		moments[i] = (struct moment){ end, hold(calendar, job->resources,
							job->reservation ? &none : &job->holdings,
							end) };
	}
	calendar->undated = (int64_t)running->n;
	list_each (lane, &calendar->lanes.all)
		cores += MAX(lane->unheld.cores, 0) * (int64_t)lane->count;
	moments[calendar->profile.n++] = (struct moment){ calendar->now, cores };
	for (size_t i = 1; i <= running->n; i++) {
		cores += moments[i].cores;
		calendar->profile.n += moments[i].time != moments[calendar->profile.n - 1].time;
		moments[calendar->profile.n - 1] = (struct moment){ moments[i].time, cores };
	}
}

/* They may overlap each other and running jobs, so the profile, which must not be too low, leaves
 * them out. */
static void add_closures(struct calendar *calendar)
{
	list_each (closure, &calendar->snapshot->closures) {
		book_nodes(calendar, &closure->holdings, MAX(closure->start, calendar->now),
			   closure->end, 1);
		BEST_EFFORT(moment_at(calendar, closure->end));
	}
}

bool calendar_open(struct calendar *calendar, struct arena *arena, const struct snapshot *snapshot,
		   int64_t now)
{
	const struct counted_list *counted = &snapshot->census->policy->counted;
	size_t holdings = 4;

	*calendar = (struct calendar){
		arena, snapshot, now, { arena, &snapshot->nodes }, .dips_are_stale = true
	};
	list_each (job, &snapshot->running)
		holdings += job->holdings.n;
	calendar->counted = arena_alloc(arena, counted->n, sizeof *calendar->counted);
	if (!calendar->counted ||
	    !lanes_open(&calendar->lanes, arena, &snapshot->nodes, holdings) ||
	    !list_reserve(arena, &calendar->profile,
			  snapshot->running.n + snapshot->closures.n + 8))
		return false;
	for (size_t i = 0; i < counted->n; i++)
		calendar->counted[i].unheld.cores = counted->at[i].count;
	add_running(calendar);
	add_closures(calendar);
	return !arena->exhausted;
}

static int64_t needed_until(const struct waiting *job, int64_t start)
{
	return job->walltime ? start + job->walltime : NO_END;
}

bool calendar_has_counted(const struct calendar *calendar, const struct waiting *job, int64_t start)
{
	for (size_t i = 0; i < counted_of(calendar)->n && job->resources->counted.n; i++) {
		int64_t need = counted_need(calendar, job->resources, i).cores;

		if (need && need > lane_free(&calendar->lanes, &calendar->counted[i], start,
					     needed_until(job, start))
					    .cores)
			return false;
	}
	return true;
}

static bool is_open_for(const struct calendar *calendar, const struct waiting *job, int64_t start)
{
	list_each (closure, &calendar->snapshot->closures)
		if (closure->is_total && closure->start < needed_until(job, start) &&
		    closure->end > start)
			return false;
	return calendar_has_counted(calendar, job, start);
}

static bool is_listed(const size_t *nodes, size_t count, size_t node)
{
	for (size_t i = 0; i < count; i++)
		if (nodes[i] == node)
			return true;
	return false;
}

static void offer(struct calendar *calendar, const struct waiting *job, const struct lane *lane,
		  struct amount free, bool gladly)
{
	const struct particulars *own = job->particulars;
	enum preference preference = gladly ? PREFER_GLADLY : PREFER_USUAL;

	if (calendar->only && !holdings_cover(calendar->only, lane->first))
		return;
	if (own && is_listed(own->shunned.at, own->shunned.n, lane->first))
		preference = PREFER_NOT;
	else if (own && is_listed(own->near.at, own->near.n, lane->first))
		preference = PREFER_NEAR;
	placer_offer(&calendar->placer, lane->first, lane->count, free, preference);
}

static bool begin_offers(struct calendar *calendar, const struct waiting *job)
{
	const struct particulars *own = job->particulars;

	for (size_t i = 0; own && i < own->near.n + own->shunned.n; i++)
		lanes_cut(&calendar->lanes,
			  i < own->near.n ? own->near.at[i] : own->shunned.at[i - own->near.n], 1);
	return placer_begin(&calendar->placer, &job->party->credentials, job->resources);
}

/* Past the number that is kept, the last one stands for all the rest. */
static void note_room(struct calendar *calendar, struct amount unheld)
{
	struct amount *kept = calendar->roomiest,
		      room = { unheld.cores, MAX(unheld.memory, 0), MAX(unheld.gpus, 0) };
	size_t count = 0;

	for (size_t i = 0; i < calendar->roomiest_count; i++)
		if (amount_fits(room, kept[i]))
			return;
	for (size_t i = 0; i < calendar->roomiest_count; i++)
		if (!amount_fits(kept[i], room))
			kept[count++] = kept[i];
	if (count == ROOMIEST_KEPT) {
		count--;
		room = (struct amount){ MAX(room.cores, kept[count].cores),
					MAX(room.memory, kept[count].memory),
					MAX(room.gpus, kept[count].gpus) };
	}
	kept[count] = room;
	calendar->roomiest_count = count + 1;
}

/* It is found once: what is free now only shrinks during a plan. */
static bool might_fit(struct calendar *calendar, const struct resources *resources)
{
	if (!calendar->roomiest_count) {
		note_room(calendar, (struct amount){ 0 });
		list_each (lane, &calendar->lanes.all)
			if (lane->is_ready && lane->unheld.cores > 0)
				note_room(calendar, lane->unheld);
	}
	list_each (chunk, &resources->chunks) {
		size_t i = 0;

		while (i < calendar->roomiest_count &&
		       !amount_fits(chunk->each, calendar->roomiest[i]))
			i++;
		if (i == calendar->roomiest_count)
			return false;
	}
	return true;
}

/* It gladly takes nodes that are reserved for later, which leaves the others to longer jobs. */
static bool fit_on_open_nodes(struct calendar *calendar, const struct waiting *job, bool bare)
{
	int64_t until = needed_until(job, calendar->now);

	if (!might_fit(calendar, job->resources) || !begin_offers(calendar, job))
		return false;
	list_each (lane, &calendar->lanes.all)
		if (lane->is_ready && lane->unheld.cores >= calendar->placer.smallest.cores)
			offer(calendar, job, lane,
			      lane->is_booked && !bare ?
				      lane_free(&calendar->lanes, lane, calendar->now, until) :
				      lane->unheld,
			      lane->is_booked);
	return place(&calendar->placer, job->total);
}

static void find_dips(struct calendar *calendar)
{
	calendar->dips.n = 0;
	list_each (moment, &calendar->profile)
		if (!calendar->dips.n ||
		    moment->cores < calendar->dips.at[calendar->dips.n - 1].cores)
			list_add(calendar->arena, &calendar->dips, *moment);
	calendar->dips_are_stale = false;
}

bool calendar_fits_now(struct calendar *calendar, const struct waiting *job)
{
	if (job->total.cores > calendar->profile.at->cores)
		return false;
	if (calendar->dips_are_stale)
		find_dips(calendar);
	list_each (dip, &calendar->dips)
		if (dip->cores < job->total.cores && dip->time < needed_until(job, calendar->now))
			return false;
	return is_open_for(calendar, job, calendar->now) && fit_on_open_nodes(calendar, job, false);
}

bool calendar_fits_bare(struct calendar *calendar, const struct waiting *job)
{
	return fit_on_open_nodes(calendar, job, true);
}

/*
 * It gladly takes nodes that are busy until then, which leaves those that are free now to backfill.
 */
static bool fit_later(struct calendar *calendar, const struct waiting *job, int64_t start)
{
	int64_t until = needed_until(job, start);

	if (!is_open_for(calendar, job, start) || !begin_offers(calendar, job))
		return false;
	list_each (lane, &calendar->lanes.all) {
		struct amount free = lane_free(&calendar->lanes, lane, start, until);

		if (free.cores >= calendar->placer.smallest.cores && lane->is_usable)
			offer(calendar, job, lane, free,
			      lane->is_ready && free.cores > lane->unheld.cores);
	}
	calendar->work += calendar->lanes.all.n;
	return place(&calendar->placer, job->total);
}

int64_t calendar_earliest(struct calendar *calendar, const struct waiting *job, int64_t from)
{
	size_t first = moment_at(calendar, from), clear = first;
	const struct moment *moments = calendar->profile.at;

	/* The moments from i up to `clear` are known to have the cores. */
	for (size_t i = first; i < calendar->profile.n; i++) {
		int64_t until = needed_until(job, moments[i].time);

		for (clear = MAX(clear, i); clear < calendar->profile.n &&
					    moments[clear].time < until &&
					    moments[clear].cores >= job->total.cores;)
			clear++;
		if (clear < calendar->profile.n && moments[clear].time < until)
			i = clear;
		else if (fit_later(calendar, job, moments[i].time))
			return moments[i].time;
	}
	return NO_END;
}

bool calendar_has_room(const struct calendar *calendar, const struct waiting *job,
		       const struct holding_list *room, int64_t start)
{
	list_each (holding, room)
		for (const struct lane *lane = NULL; (lane = next_lane(calendar, holding, lane));)
			if (!lane->is_usable ||
			    !amount_fits(holding->amount, lane_free(&calendar->lanes, lane, start,
								    needed_until(job, start))))
				return false;
	return holdings_cores(room) >= job->total.cores && is_open_for(calendar, job, start);
}
