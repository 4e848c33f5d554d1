/*
 * The scheduling policy. plan() is pure: it reads no clock, file or process, and the same input
 * gives the same plan.
 *
 * Jobs are tried in share-tree order. The first that cannot start, and could if the nodes were
 * empty, is first in line: what it will need when enough jobs have ended is kept for it. Jobs
 * behind it start only on what it will not need, so it cannot be starved.
 */
#ifndef TICKQ_POLICY_PLAN_H
#define TICKQ_POLICY_PLAN_H

#include "libcore/model/snapshot.h"

struct start {
	const struct job *job; /* in the snapshot */
	int64_t index;	       /* of the task, if the job is an array; else the job's own */
	struct slot_list slots;
	int64_t cores_held;
};

struct plan {
	struct LIST_OF(struct start) starts;
	struct wait *waits; /* one for each job of the snapshot; WAIT_UNSEEN if it is not in line */
	bool wants_nodes;   /* some job waits that a further node might help */
	int64_t next_start_time; /* the nearest that a job waits for, or 0 */
};

/* Fails only for want of memory. */
MUST_CHECK bool plan(struct arena *arena, const struct snapshot *snapshot,
		     const struct policy *policy, int64_t now, struct plan *result,
		     struct error *err);

#endif
