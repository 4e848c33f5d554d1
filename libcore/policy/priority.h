/*
 * The order in which waiting jobs are served: by the weighted sum of their terms, and then by
 * arrival. A user's own -p only exchanges the places of that user's jobs, unless it is given a
 * weight.
 */
#ifndef TICKQ_POLICY_PRIORITY_H
#define TICKQ_POLICY_PRIORITY_H

#include "libcore/base/keysort.h"
#include "libcore/policy/sharetree.h"

struct points {
	double total;
	double tier;	   /* the part that an administrator gave: queue, QoS and tickets */
	double by_waiting; /* the part that grows while it waits */
};

/* One job's priority, in full. */
struct breakdown {
	double factors[TERM_COUNT];
	double exchanged; /* what -p added or took away */
};

struct ranking {
	double cores;		     /* of the machine; known if the standings are */
	struct keyed *order, *spare; /* the places of the jobs that are in line, best first */
	size_t count;
	struct points *points;	    /* for each waiting job */
	struct standing *standings; /* NULL if no term needs them */
};

/* `breakdown` is filled in for the job `focus`, unless they are NULL. False if memory runs out. */
MUST_CHECK bool priority_rank(struct arena *arena, const struct snapshot *snapshot, int64_t now,
			      const struct waiting *focus, struct breakdown *breakdown,
			      struct ranking *ranking);

/* For backfill that tries the smallest first: its priority, with its smallness in place of its
 * wait. */
double priority_for_backfill(const struct waiting *job, const struct points *points);

#endif
