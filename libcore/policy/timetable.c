#include "libcore/policy/timetable.h"

/*
 * Steps of lanes looked at: a few tenths of a second, in which some thousands of runs are booked.
 */
#define WORK_LIMIT 100000000
#define WORK_OF_A_TRY 500
#define CAP_LIMIT (2 * HOLDER_KIND_COUNT + 1)

struct caps {
	struct cap *at[CAP_LIMIT];
	size_t n;
};

static struct cap cap_of(struct amount most)
{
	return (struct cap){ most, { .unheld = most } };
}

struct cap cap_on_tasks(int64_t limit)
{
	return cap_of((struct amount){ NO_LIMIT, limit, NO_LIMIT });
}

static struct caps caps_on(struct timetable *table, const struct party *party, struct cap *own)
{
	struct caps caps = { { own }, own != NULL };

	for (size_t i = 0; i < party->quota_count; i++)
		caps.at[caps.n++] = &table->caps.at[party->quotas[i]->place];
	return caps;
}

static void take(struct timetable *table, struct cap *cap, struct amount amount, int64_t start,
		 int64_t end)
{
	lane_add_step(&table->calendar.lanes, &cap->lane, end, amount, 1);
	lane_add_step(&table->calendar.lanes, &cap->lane, start, amount, -1);
	cap->busy_until = MAX(cap->busy_until, (double)start);
}

void timetable_count_task(struct timetable *table, struct cap *cap, int64_t end)
{
	take(table, cap, (struct amount){ .memory = 1 }, table->calendar.now, end);
}

int64_t timetable_end_of(const struct timetable *table, const struct running *job)
{
	return MIN(MAX(job->end, table->calendar.now + 1), UNDATED);
}

struct timetable *timetable_open(struct arena *arena, const struct snapshot *snapshot, int64_t now)
{
	struct timetable *table = arena_alloc(arena, 1, sizeof *table);

	if (!table || !calendar_open(&table->calendar, arena, snapshot, now))
		return NULL;
	table->latest = now;
	list_each (quota, &snapshot->census->quotas) {
		const int64_t *most = (*quota)->limits.hard;

		list_add(arena, &table->caps,
			 cap_of((struct amount){ most[MEASURE_CORES], most[MEASURE_JOBS],
						 most[MEASURE_GPUS] }));
	}
	if (arena->exhausted)
		return NULL;
	/* Latest first, so that each step goes to the front of its lane. */
	for (size_t i = snapshot->running.n; i-- > 0;) {
		const struct running *job = &snapshot->running.at[i];
		struct caps caps = caps_on(table, job->party, NULL);

		for (size_t k = 0; k < caps.n; k++)
			take(table, caps.at[k], (struct amount){ job->cores, 1, job->gpus }, now,
			     timetable_end_of(table, job));
	}
	return table;
}

static double *pool_of(struct timetable *table, const struct waiting *job)
{
	return &table->busy_until[__builtin_ffsll((long long)job->party->credentials.type)];
}

void timetable_enter(struct timetable *table, const struct runs *runs,
		     const struct holding_list *room, int64_t counted)
{
	const struct waiting *job = runs->job;
	const struct holding_list none = { 0 };
	struct caps caps = caps_on(table, job->party, runs->own_cap);
	int64_t start = runs->from, end = calendar_end_of(&table->calendar, job, start);

	/* The closure of its reservation holds its room. */
	calendar_book(&table->calendar, job->resources,
		      job->party->credentials.is_booked ? &none : room, start, end, 1);
	for (size_t i = 0; i < caps.n; i++)
		take(table, caps.at[i], (struct amount){ holdings_cores(room), 1, job->total.gpus },
		     counted, end);
}

/* Room only shrinks, so a job need not look where its like found none. */
static struct likeness *likeness_of(struct timetable *table, const struct waiting *job)
{
	uint64_t hash = ((job->party->leaf->place * 8191 + (uint64_t)job->total.cores) * 8191 +
			 (uint64_t)job->walltime) *
			UINT64_C(0x9e3779b97f4a7c15);
	struct likeness *like = &table->likenesses[(hash >> 32) % LIKENESSES_KEPT];

	if (like->job.party != job->party || like->job.walltime != job->walltime ||
	    !resources_same_shape(like->job.resources, job->resources))
		*like = (struct likeness){ *job };
	return like;
}

static int64_t within_caps(const struct timetable *table, const struct caps *caps,
			   const struct waiting *job, int64_t cores, int64_t from)
{
	for (size_t i = 0; i < caps->n && from < UNDATED; i++)
		from = lane_earliest(&table->calendar.lanes, &caps->at[i]->lane,
				     (struct amount){ cores, 1, job->total.gpus }, from,
				     job->walltime);
	return from;
}

/* If it is dated, the placer has the room. `by_nodes` tells whether the nodes alone decided. */
static int64_t find_start(struct timetable *table, const struct runs *runs, int64_t from,
			  bool *by_nodes)
{
	struct calendar *calendar = &table->calendar;
	struct caps caps = caps_on(table, runs->job->party, runs->own_cap);
	int64_t cores = runs->job->total.cores,
		allowed = within_caps(table, &caps, runs->job, cores, from), start = 0;

	while (start != allowed && allowed < UNDATED) {
		calendar->work = 0;
		start = calendar_earliest(calendar, runs->job, allowed);
		table->work += (calendar->work / MAX(calendar->lanes.all.n, 1) + 1) *
			       (calendar->lanes.steps.n + calendar->lanes.all.n + WORK_OF_A_TRY);
		*by_nodes = start > allowed;
		if (runs->job->resources->exclusive && start < UNDATED) {
			struct holding_list room = place_holdings(&calendar->placer);

			cores = holdings_cores(&room);
		}
		allowed = within_caps(table, &caps, runs->job, cores, start);
	}
	return allowed;
}

static double largest_part(struct amount part, struct amount whole)
{
	return MAX(MAX((double)part.cores / (double)MAX(whole.cores, 1),
		       (double)part.memory / (double)MAX(whole.memory, 1)),
		   (double)part.gpus / (double)MAX(whole.gpus, 1));
}

static double part_of_nodes(const struct timetable *table, const struct waiting *job)
{
	const struct site_node_list *nodes = &table->calendar.snapshot->nodes;
	struct amount all = { 0 }, taken = job->total;
	int64_t largest = 0;

	for (size_t i = 0; i < nodes->n; i += nodes->at[i].alike + 1) {
		const struct site_node *node = &nodes->at[i];

		if (node->presence > NODE_EXPECTED ||
		    node_welcome(node, &job->party->credentials) == WELCOME_NONE)
			continue;
		amount_add(&all, node->capacity, (int64_t)node->alike + 1);
		largest = MAX(largest, node->capacity.cores);
	}
	if (job->resources->exclusive)
		taken.cores = MAX(taken.cores, largest);
	return largest_part(taken, all);
}

/* Moves `booked` back to where that much more work would be done. */
static void queue_behind(double *busy_until, double each, int64_t count, struct booked *booked)
{
	double last = *busy_until + each * (double)MAX(count - 1, 0);

	booked->first = MAX(booked->first, (int64_t)MIN(*busy_until, (double)UNDATED));
	booked->last = MAX(booked->last, (int64_t)MIN(last, (double)UNDATED));
	*busy_until += each * (double)count;
}

static struct booked book_roughly(struct timetable *table, const struct runs *runs, int64_t from,
				  int64_t count)
{
	const struct waiting *job = runs->job;
	const struct amount counted = { job->total.cores, 1, job->total.gpus };
	struct caps caps = caps_on(table, job->party, runs->own_cap);
	double length = (double)(job->walltime ? job->walltime : UNDATED);
	struct booked booked = { from, from, true };

	*pool_of(table, job) = MAX(*pool_of(table, job), (double)table->calendar.now);
	queue_behind(pool_of(table, job), length * part_of_nodes(table, job), count, &booked);
	for (size_t i = 0; i < caps.n; i++) {
		struct cap *cap = caps.at[i];

		if (!amount_fits(counted, cap->most))
			return (struct booked){ NO_END, NO_END };
		cap->busy_until = MAX(cap->busy_until, (double)table->calendar.now);
		queue_behind(&cap->busy_until, length * largest_part(counted, cap->most), count,
			     &booked);
	}
	return booked;
}

struct booked timetable_book(struct timetable *table, const struct runs *runs)
{
	const struct waiting *job = runs->job;
	struct calendar *calendar = &table->calendar;
	struct likeness *like = likeness_of(table, job);
	bool backfills =
		calendar->snapshot->census->policy->ordering.backfill && job->party->qos->backfill;
	bool is_typical = runs->from <= MAX(like->start, calendar->now) && !runs->own_cap;
	struct runs one = *runs;
	struct booked booked = { 0 };

	one.from = MAX(MAX(runs->from, like->start), backfills ? calendar->now : table->latest);
	for (int64_t done = 0; done < MAX(runs->count, 1) && one.from < UNDATED; done++) {
		bool by_nodes = false;

		if (table->work > WORK_LIMIT) {
			struct booked rest =
				book_roughly(table, runs, one.from, runs->count - done);

			return done ? (struct booked){ booked.first, rest.last } : rest;
		}
		one.from = find_start(table, &one, one.from, &by_nodes);
		booked.first = done ? booked.first : one.from;
		like->start = is_typical ? one.from : like->start;
		if (runs->count && by_nodes && one.from != NO_END)
			table->latest = MAX(table->latest, one.from);
		if (!runs->count || one.from >= UNDATED)
			break;
		struct holding_list room = place_holdings(&calendar->placer);
		timetable_enter(table, &one, &room, one.from);
		if (by_nodes)
			*pool_of(table, job) = MAX(*pool_of(table, job), (double)one.from);
	}
	return (struct booked){ booked.first ? booked.first : one.from, one.from };
}
