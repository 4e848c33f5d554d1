/*
 * The scheduling policy. plan() is pure: it reads no clock, file or process, and the same input
 * gives the same plan. sched, qsub --dry-run, qshare and qsim all call it.
 *
 * Jobs are taken in the order of priority.h. One over a hard limit is blocked, and one over a soft
 * limit is left for a second round. Jobs start while they fit; the first few that do not each get a
 * reservation, of named nodes at the earliest time; the rest may start where they move none of
 * those.
 */
#ifndef TICKQ_POLICY_PLAN_H
#define TICKQ_POLICY_PLAN_H

#include "libcore/policy/place.h"
#include "libcore/policy/priority.h"

struct start {
	const struct waiting *job;
	struct piece_list pieces;
	struct holding_list holdings;
	int64_t walltime; /* the job's, or what is left of its advance reservation if it has none */
};

struct room_kept {
	const struct waiting *job;
	int64_t start; /* UNDATED or later, behind a job with no walltime */
	struct holding_list holdings;
};

/* For one waiting job. */
struct verdict_on {
	int64_t started;  /* of its count */
	int32_t bypasses; /* by this plan's backfill */
	bool blocked;	  /* it must not age */
	bool has_room;	  /* it is among the reservations */
	bool is_served;	  /* apart from the line: by a promise, or in an advance reservation */
	struct wait wait; /* complete only if the plan was asked to explain */
};

struct plan_request {
	int64_t now;
	bool explain;		     /* give reasons and estimates, which changes no decision */
	const struct waiting *focus; /* whose priority to break down, or NULL */
};

struct plan {
	struct LIST_OF(struct start) starts;
	struct LIST_OF(struct room_kept) reservations;
	struct verdict_on *verdicts;
	bool wants_nodes;     /* some job waits that a further node might help */
	bool wants_repeating; /* its starts have made room in line for blocked jobs */
	struct ranking ranking;
	struct breakdown breakdown;
};

/* Fails only for want of memory. */
MUST_CHECK bool plan(struct arena *arena, const struct snapshot *snapshot,
		     const struct plan_request *request, struct plan *result, struct error *err);

#endif
