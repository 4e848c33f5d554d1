#include "libcore/policy/priority.h"
#include "libcore/base/units.h"

#include <math.h>

#define SHORTEST_RUN_S 10
#define USUAL_RUN_S 3600 /* for a job with no walltime, whose owner has run none */
#define LEAST_SCORE 0x1p-40

/* Parts of all usage, and of all cores, by which a user counts as filling the machine, or as new to
 * it. */
#define HEAVY_USAGE 0.5
#define HEAVY_CORES 0.8
#define LIGHT_USAGE 1e-5

/* An overdue factor that means a standing backlog: nearly three times overdue_after. */
#define BACKLOG 2.5

struct ranker {
	struct arena *arena;
	const struct snapshot *snapshot;
	const struct ordering *ordering;
	struct ranking *ranking;
	int64_t now;
	const struct waiting *focus;
	struct breakdown *breakdown;
	double cores, usage; /* of the whole machine */
	double most_overdue;
	int64_t *seen;		       /* for each branch, the jobs that run or came earlier */
	const struct waiting **oldest; /* likewise, of those that are not blocked */
};

/* Only ever for ordering: room is kept by walltimes. */
static double predicted_run(const struct waiting *job)
{
	const struct usage *past = &job->party->leaf->usage;
	int64_t run = past->run_before ? (past->last_run + past->run_before) / 2 : past->last_run;

	if (!run || (job->walltime && run > job->walltime))
		run = job->walltime ? job->walltime : USUAL_RUN_S;
	return (double)MAX(run, SHORTEST_RUN_S);
}

double priority_for_backfill(const struct waiting *job, const struct points *points)
{
	double run = predicted_run(job);

	return points->total - points->by_waiting - log2((double)job->total.cores * run * run) / 2;
}

/* A holder's tickets are shared among its jobs: the Kth to wait, with N running, has 1/(N+K) of
 * them. */
static double tickets_of(const struct ranker *ranker, const struct waiting *job)
{
	double tickets = job->particulars ? job->particulars->tickets : 0;

	for (const struct branch *branch = job->party->leaf; ranker->seen && branch;
	     branch = branch->parent) {
		tickets += branch->tickets / (double)(ranker->seen[branch->place] + 1);
		ranker->seen[branch->place] += job->count;
	}
	return tickets;
}

static bool is_overdue(const struct ranker *ranker, const struct waiting *job)
{
	return job && age_at(job->age, ranker->now) >= MAX(ranker->ordering->overdue_after, 1);
}

static bool fills_machine(const struct ranker *ranker, size_t leaf)
{
	const struct standing *standing = &ranker->ranking->standings[leaf];

	return standing->usage > HEAVY_USAGE * ranker->usage ||
	       (double)standing->running_cores > HEAVY_CORES * ranker->cores;
}

/* Only for a user's oldest job, or a stuffed queue would pass everyone. It grows, so the oldest
 * goes first. */
static double own_overdue(const struct ranker *ranker, size_t leaf)
{
	if (!is_overdue(ranker, ranker->oldest[leaf]) || fills_machine(ranker, leaf))
		return 0;
	return 1 + log2((double)age_at(ranker->oldest[leaf]->age, ranker->now) /
			(double)MAX(ranker->ordering->overdue_after, 1));
}

/* A standing backlog must not shut out a user who has had next to nothing. */
static double overdue(const struct ranker *ranker, const struct waiting *job)
{
	size_t leaf = job->party->leaf->place;

	if (!ranker->oldest || ranker->oldest[leaf] != job)
		return 0;
	const struct standing *standing = &ranker->ranking->standings[leaf];
	if (ranker->most_overdue > BACKLOG && !standing->running_jobs &&
	    standing->usage <= LIGHT_USAGE * ranker->usage)
		return ranker->most_overdue + 1;
	return own_overdue(ranker, leaf);
}

/* One who fills the machine waits behind their own jobs, so theirs passes only those. */
static void lift_among_own(const struct ranker *ranker, size_t leaf)
{
	const struct waiting_list *jobs = &ranker->snapshot->waiting;
	struct points *points = ranker->ranking->points,
		      *own = &points[ranker->oldest[leaf] - jobs->at];
	double best = own->total - own->tier;

	list_each (job, jobs)
		if (job->party->leaf->place == leaf && !job->obstacle && !job->party->is_stopped)
			best = MAX(best,
				   points[job - jobs->at].total - points[job - jobs->at].tier);
	double lift = best + own->tier - own->total + 1e-6;
	own->total += lift;
	if (ranker->oldest[leaf] == ranker->focus)
		ranker->breakdown->factors[TERM_OVERDUE] =
			lift / ranker->ordering->weights[TERM_OVERDUE];
}

static struct points own_points(const struct ranker *ranker, const struct waiting *job)
{
	const struct standing *standings = ranker->ranking->standings;
	const double *weights = ranker->ordering->weights;
	int64_t waited = age_at(job->age, ranker->now);
	double factors[TERM_COUNT], by[TERM_COUNT];
	struct points points = { 0 };

	factors[TERM_FAIR_SHARE] = 0;
	factors[TERM_USAGE] =
		standings ? -standings[job->party->leaf->place].usage / ranker->usage : 0;
	factors[TERM_SLOWDOWN] = weights[TERM_SLOWDOWN] != 0 || job == ranker->focus ?
					 log2(1 + (double)waited / predicted_run(job)) :
					 0;
	factors[TERM_OVERDUE] = overdue(ranker, job);
	factors[TERM_XFACTOR] =
		job->walltime ? 1 + (double)waited / (double)MAX(job->walltime,
								 ranker->ordering->xfactor_floor) :
				1;
	factors[TERM_WAIT] = (double)waited * (1.0 / 3600);
	factors[TERM_SIZE] = (double)job->total.cores;
	factors[TERM_BYPASS] = job->bypassed;
	factors[TERM_QUEUE] = (double)job->party->queue_priority;
	factors[TERM_QOS] = (double)job->party->qos->priority;
	factors[TERM_TICKETS] = tickets_of(ranker, job);
	factors[TERM_USER_PRIORITY] = job->priority;
	for (enum term term = 0; term < TERM_COUNT; term++) {
		by[term] = weights[term] * factors[term];
		points.total += by[term];
	}
	points.tier = by[TERM_QUEUE] + by[TERM_QOS] + by[TERM_TICKETS];
	points.by_waiting = by[TERM_SLOWDOWN] + by[TERM_XFACTOR] + by[TERM_WAIT];
	if (job == ranker->focus)
		memcpy(ranker->breakdown->factors, factors, sizeof factors);
	return points;
}

static bool look_over(struct ranker *ranker)
{
	const struct snapshot *snapshot = ranker->snapshot;
	const double *weights = ranker->ordering->weights;
	size_t branches = snapshot->census->branches.n;
	bool tickets = snapshot->census->has_tickets;

	if (!tickets && !ranker->focus && weights[TERM_FAIR_SHARE] == 0 &&
	    weights[TERM_USAGE] == 0 && weights[TERM_OVERDUE] == 0)
		return true;
	const struct standing *standings = ranker->ranking->standings =
		sharetree_stand(ranker->arena, snapshot, ranker->now);
	ranker->seen = tickets ? arena_alloc(ranker->arena, branches, sizeof *ranker->seen) : NULL;
	ranker->oldest = arena_alloc(ranker->arena, branches, sizeof *ranker->oldest);
	if (!standings || !ranker->oldest)
		return false;
	ranker->cores = 1;
	list_each (node, &snapshot->nodes)
		ranker->cores +=
			node->presence <= NODE_EXPECTED && node->capacity.cores < CORE_LIMIT ?
				(double)node->capacity.cores :
				0;
	ranker->ranking->cores = ranker->cores - 1;
	/* On a machine that has hardly been used, a first job is no great part of anything. */
	ranker->usage = MAX(standings[0].usage, ranker->cores * (double)DAY_S);
	for (size_t i = 0; ranker->seen && i < branches; i++)
		ranker->seen[i] = standings[i].running_jobs;
	list_each (job, &snapshot->waiting) {
		const struct waiting **oldest = &ranker->oldest[job->party->leaf->place];

		if (!job->obstacle && !job->party->is_stopped && !job->age.paused_at &&
		    (!*oldest || job->age.since < (*oldest)->age.since))
			*oldest = job;
	}
	for (size_t i = 0; i < branches; i++)
		if (ranker->oldest[i])
			ranker->most_overdue = MAX(ranker->most_overdue, own_overdue(ranker, i));
	return true;
}

static void sort_by_points(const struct ranking *ranking)
{
	for (size_t i = 0; i < ranking->count; i++)
		ranking->order[i].key =
			key_descending(ranking->points[ranking->order[i].place].total);
	keysort(ranking->order, ranking->spare, ranking->count);
}

/* Each user keeps the same places in the order, and fills them by -p. */
static bool exchange_places(const struct ranker *ranker)
{
	const struct waiting *jobs = ranker->snapshot->waiting.at;
	const struct ranking *ranking = ranker->ranking;
	struct keyed *places = arena_alloc(ranker->arena, ranking->count, sizeof *places),
		     *wished = arena_alloc(ranker->arena, ranking->count, sizeof *wished);
	double *totals = arena_alloc(ranker->arena, ranking->count, sizeof *totals);

	if (!places || !wished || !totals)
		return false;
	for (size_t i = 0; i < ranking->count; i++) {
		const struct waiting *job = &jobs[ranking->order[i].place];
		uint64_t leaf = job->party->leaf->place;

		places[i] = (struct keyed){ leaf, i };
		wished[i] =
			(struct keyed){ leaf << 32 | (uint32_t)(INT32_MAX - (int64_t)job->priority),
					ranking->order[i].place };
		totals[i] = ranking->points[wished[i].place].total -
			    ranking->points[wished[i].place].tier;
	}
	keysort(places, ranking->spare, ranking->count);
	keysort(wished, ranking->spare, ranking->count);
	for (size_t i = 0; i < ranking->count; i++) {
		struct points *points = &ranking->points[wished[i].place];
		double total = totals[places[i].place] + points->tier;

		if (&jobs[wished[i].place] == ranker->focus)
			ranker->breakdown->exchanged = total - points->total;
		points->total = total;
		ranking->order[places[i].place].place = wished[i].place;
	}
	sort_by_points(ranking);
	return true;
}

/* A job scores its branch's claim over one more than the cores that run, or are ahead of it,
 * there. */
static void score_line(const struct ranker *ranker, const struct standing *standing,
		       struct keyed *line, double *scores)
{
	double ahead = (double)standing->running_cores;

	for (size_t i = 0; i < standing->waiting; i++) {
		const struct waiting *job = &ranker->snapshot->waiting.at[line[i].place];

		scores[line[i].place] = standing->claim.part / (1 + ahead);
		line[i].key = key_descending(scores[line[i].place]);
		ahead += (double)job->total.cores * (double)job->count;
	}
}

/* From the users up, a branch merges its children's lines by score, and scores them afresh. */
static bool score_by_claim(const struct ranker *ranker, double *scores)
{
	const struct census *census = ranker->snapshot->census;
	const struct ranking *ranking = ranker->ranking;
	const struct standing *standings = ranking->standings;
	struct keyed *lines = arena_alloc(ranker->arena, ranking->count, sizeof *lines);
	struct {
		size_t first, next;
		bool has_rival;
	} *spans = arena_alloc(ranker->arena, census->branches.n, sizeof *spans);

	if (!lines || !spans)
		return false;
	for (size_t i = 1; i < census->branches.n; i++) {
		size_t parent = census->branches.at[i]->parent->place;

		spans[i].first = spans[i].next = spans[parent].next;
		spans[parent].next += standings[i].waiting;
		spans[i].has_rival =
			spans[parent].has_rival || standings[parent].active_children > 1;
	}
	for (size_t i = 0; i < ranking->count; i++)
		lines[spans[ranker->snapshot->waiting.at[ranking->order[i].place]
				    .party->leaf->place]
			      .next++] = ranking->order[i];
	for (size_t i = census->branches.n - 1; i > 0; i--) {
		bool is_user = census->branches.at[i]->is_user;

		if (!standings[i].waiting || (!is_user && !spans[i].has_rival))
			continue;
		if (!is_user)
			keysort(lines + spans[i].first, ranking->spare, standings[i].waiting);
		score_line(ranker, &standings[i], lines + spans[i].first, scores);
	}
	return true;
}

static bool add_fair_share(const struct ranker *ranker)
{
	const struct snapshot *snapshot = ranker->snapshot;
	const struct ranking *ranking = ranker->ranking;
	double *scores = arena_alloc(ranker->arena, snapshot->waiting.n, sizeof *scores);
	bool fair_tree = snapshot->census->policy->fair_tree;

	if (!scores || (!fair_tree && !score_by_claim(ranker, scores)))
		return false;
	for (size_t i = 0; i < snapshot->waiting.n; i++) {
		const struct waiting *job = &snapshot->waiting.at[i];
		double score =
			fair_tree ? ranking->standings[job->party->leaf->place].rank : scores[i];
		double factor = log2(MAX(score, LEAST_SCORE));

		ranking->points[i].total += ranker->ordering->weights[TERM_FAIR_SHARE] * factor;
		if (job == ranker->focus)
			ranker->breakdown->factors[TERM_FAIR_SHARE] = factor;
	}
	sort_by_points(ranking);
	return true;
}

bool priority_rank(struct arena *arena, const struct snapshot *snapshot, int64_t now,
		   const struct waiting *focus, struct breakdown *breakdown,
		   struct ranking *ranking)
{
	struct ranker ranker = { arena, snapshot, &snapshot->census->policy->ordering, ranking, now,
				 focus, breakdown };
	size_t count = snapshot->waiting.n;
	bool has_wishes = false;

	*ranking = (struct ranking){ .order = arena_alloc(arena, count, sizeof *ranking->order),
				     .spare = arena_alloc(arena, count, sizeof *ranking->spare),
				     .points = arena_alloc(arena, count, sizeof *ranking->points) };
	if (!ranking->order || !ranking->spare || !ranking->points || !look_over(&ranker))
		return false;
	for (size_t i = 0; i < count; i++) {
		const struct waiting *job = &snapshot->waiting.at[i];

		if (job->obstacle || job->party->is_stopped)
			continue;
		ranking->points[i] = own_points(&ranker, job);
		ranking->order[ranking->count++].place = i;
		has_wishes |= job->priority != 0;
	}
	for (size_t i = 0; ranker.oldest && ranker.ordering->weights[TERM_OVERDUE] > 0 &&
			   i < snapshot->census->branches.n;
	     i++)
		if (is_overdue(&ranker, ranker.oldest[i]) && fills_machine(&ranker, i))
			lift_among_own(&ranker, i);
	sort_by_points(ranking);
	if (has_wishes && !exchange_places(&ranker))
		return false;
	return (ranker.ordering->weights[TERM_FAIR_SHARE] == 0 && !focus) ||
	       add_fair_share(&ranker);
}
