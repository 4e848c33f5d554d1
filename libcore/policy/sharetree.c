#include "libcore/policy/sharetree.h"

#include "libcore/policy/fairtree.h"

#include <math.h>

/*
 * Where a site states shares, jobs are ordered by a claim that answers steeply to usage: backfill
 * favours narrow jobs, and the entitlement's gentle answer leaves their group several points over
 * its share. A claim stops short of the ceiling, as jobs come in whole pieces. Its gentle part
 * keeps the heavy users in order.
 */
#define STEEPNESS 32
#define GENTLE_PART 0.01
#define CLAIMED_PART_OF_CEILING 0.9

struct siblings {
	const struct branch *const *at;
	size_t n;
	struct standing *standings;
};

static void add_up(struct standing *standings, const struct snapshot *snapshot, int64_t now)
{
	const struct census *census = snapshot->census;

	list_each (job, &snapshot->running) {
		struct standing *leaf = &standings[job->party->leaf->place];

		leaf->usage +=
			usage_of_run(job->rate, (double)(now - job->started), census->policy);
		leaf->running_jobs++;
		leaf->running_cores += job->cores;
	}
	list_each (job, &snapshot->waiting)
		if (!job->obstacle && !job->party->is_stopped)
			standings[job->party->leaf->place].waiting++;
	for (size_t i = census->branches.n - 1; i > 0; i--) {
		const struct branch *branch = census->branches.at[i];
		struct standing *own = &standings[i], *parent = &standings[branch->parent->place];

		if (branch->usage.core_seconds > 0)
			own->usage += usage_at(&branch->usage, now, census->policy);
		own->is_active = own->waiting || own->running_jobs;
		parent->usage += own->usage;
		parent->running_jobs += own->running_jobs;
		parent->running_cores += own->running_cores;
		parent->waiting += own->waiting;
		parent->active_children += own->is_active;
	}
}

static double shares_per_usage(const struct siblings *siblings, size_t i)
{
	const struct standing *standing = &siblings->standings[siblings->at[i]->place];

	return standing->target > 0 ?
		       siblings->at[i]->shares / MAX(standing->usage, standing->target) :
		       0;
}

static struct portion *portion_of(const struct siblings *siblings, size_t i, bool steep)
{
	struct standing *standing = &siblings->standings[siblings->at[i]->place];

	return steep ? &standing->claim : &standing->entitlement;
}

/* Leaves the weight of each uncapped one in its portion, and returns their sum. */
static double weigh(const struct siblings *siblings, bool steep)
{
	double best = 0, sum = 0;

	for (size_t i = 0; i < siblings->n; i++)
		if (!portion_of(siblings, i, steep)->is_capped)
			best = MAX(best, shares_per_usage(siblings, i));
	for (size_t i = 0; i < siblings->n; i++) {
		struct portion *portion = portion_of(siblings, i, steep);
		double due = best > 0 ? shares_per_usage(siblings, i) / best : 0;

		if (portion->is_capped)
			continue;
		portion->part = siblings->at[i]->shares *
				(steep ? pow(due, STEEPNESS) + GENTLE_PART * due : due);
		sum += portion->part;
	}
	return sum;
}

/* Pins those over the ceiling at it, shares out what they leave, and repeats until none is over. */
static void share_out(const struct siblings *siblings, bool steep, double left, double ceiling)
{
	for (bool capped_one = true; capped_one;) {
		double weights = weigh(siblings, steep), rest = MAX(left, 0);

		capped_one = false;
		for (size_t i = 0; i < siblings->n; i++) {
			struct portion *portion = portion_of(siblings, i, steep);
			double most = ceiling * siblings->standings[siblings->at[i]->place].target;

			if (portion->is_capped)
				continue;
			portion->part = weights > 0 ? rest * portion->part / weights : 0;
			if (ceiling > 0 && portion->part > most) {
				*portion = (struct portion){ most, true };
				left -= most;
				capped_one = true;
			}
		}
	}
}

static bool settle(struct arena *arena, const struct census *census, struct standing *standings)
{
	size_t count = census->branches.n, taken = 0;
	const struct branch **children = arena_alloc(arena, count, sizeof *children);
	size_t *ends = arena_alloc(arena, count, sizeof *ends);
	double ceiling = census->policy->compensation;

	if (!children || !ends)
		return false;
	/* Each branch's active children, side by side. */
	for (size_t i = 0; i < count; taken += standings[i++].active_children)
		ends[i] = taken;
	for (size_t i = 1; i < count; i++)
		if (standings[i].is_active)
			children[ends[census->branches.at[i]->parent->place]++] =
				census->branches.at[i];

	standings[0].target = standings[0].entitlement.part = standings[0].claim.part = 1;
	for (size_t i = 0; i < count; i++) {
		size_t own = standings[i].active_children;
		const struct branch *const *first = children + ends[i] - own;
		double shares = 0;

		for (size_t k = 0; k < own; k++)
			shares += first[k]->shares;
		for (size_t k = 0; shares > 0 && k < own; k++)
			standings[first[k]->place].target =
				standings[i].target * first[k]->shares / shares;
		const struct siblings siblings = { first, own, standings };
		share_out(&siblings, false, standings[i].entitlement.part, ceiling);
		if (policy_states_shares(census->policy))
			share_out(&siblings, true, standings[i].claim.part,
				  ceiling > 1 ? MAX(CLAIMED_PART_OF_CEILING * ceiling, 1) :
						ceiling);
		else
			for (size_t k = 0; k < own; k++)
				standings[first[k]->place].claim =
					standings[first[k]->place].entitlement;
	}
	return true;
}

struct standing *sharetree_stand(struct arena *arena, const struct snapshot *snapshot, int64_t now)
{
	const struct census *census = snapshot->census;
	struct standing *standings = arena_alloc(arena, census->branches.n, sizeof *standings);

	if (!standings)
		return NULL;
	add_up(standings, snapshot, now);
	return settle(arena, census, standings) && (!census->policy->fair_tree ||
						    fairtree_rank(arena, census, standings)) ?
		       standings :
		       NULL;
}
