/* A plan in the making. For the files of this folder. */
#ifndef TICKQ_POLICY_PLANNER_H
#define TICKQ_POLICY_PLANNER_H

#include "libcore/policy/calendar.h"
#include "libcore/policy/plan.h"
#include "libcore/policy/quota.h"

struct keyed_list LIST_OF(struct keyed);

struct planner {
	struct arena *arena;
	const struct snapshot *snapshot;
	const struct ordering *ordering;
	struct plan *plan;
	struct calendar calendar;
	struct tally *tallies;
	struct amount *unheld,
		**left; /* of each node, in all and in each closure; see enclosed.c */

	const struct waiting *first_waiting; /* in line, of those that could not start */
	int64_t in_line;
	bool has_blocked_line; /* some job is over a limit on eligible jobs */
	struct keyed_list hopefuls,
		deferred;	/* for backfill; for the second round. Keys are ranks */
	int32_t *passings;	/* for each rank, the jobs that started from there out of turn */
	int64_t *started_cores; /* for each branch, if the share tree has a ceiling */
};

static inline struct verdict_on *verdict_of(const struct planner *planner,
					    const struct waiting *job)
{
	return &planner->plan->verdicts[job - planner->snapshot->waiting.at];
}

/* Starts one, on the placer's pieces, unless that is over a hard limit. In plan.c. */
const struct start *planner_start(struct planner *planner, const struct waiting *job,
				  int64_t walltime);

/* Serves a job of an advance reservation, in the order of priority. In enclosed.c. */
void planner_serve_enclosed(struct planner *planner, const struct waiting *job);

/* Gives reasons and estimates, once all is decided. In reasons.c. */
void planner_explain(struct planner *planner);

#endif
