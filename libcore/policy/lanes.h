/*
 * What is free over time. A lane is a run of like nodes that have the same future, so the work
 * follows the number of jobs and not of nodes; one is split when a booking covers only part of it.
 */
#ifndef TICKQ_POLICY_LANES_H
#define TICKQ_POLICY_LANES_H

#include "libcore/policy/snapshot.h"

/* A change in what is free. A lane's steps are linked in the order of time; 0 ends them. */
struct step {
	int64_t time;
	struct amount change;
	size_t next;
};

struct lane {
	size_t first, count;
	struct amount unheld; /* by running jobs, on each node */
	size_t steps;
	bool is_usable, is_ready;
	bool is_booked; /* some step takes away */
};

struct lanes {
	struct arena *arena;
	struct LIST_OF(struct lane) all; /* in no order; a split adds one */
	struct LIST_OF(struct step) steps;
	size_t nodes;
	uint64_t *starts;  /* a bit for each node that is a lane's first */
	uint32_t *lane_at; /* and for those, its place in `all` */
};

/* `expected` lanes and steps get room at once. False if memory runs out. */
MUST_CHECK bool lanes_open(struct lanes *lanes, struct arena *arena,
			   const struct site_node_list *nodes, size_t expected);

/* Valid until the next split. */
struct lane *lane_of(const struct lanes *lanes, size_t node);

/* Splits lanes so that these nodes are whole ones. */
void lanes_cut(struct lanes *lanes, size_t first, size_t count);

/* These two serve also for a lane that is not in `all`. */
void lane_add_step(struct lanes *lanes, struct lane *lane, int64_t time, struct amount amount,
		   int64_t sign);

/* The least that is free at any time from `start` up to `end`. */
struct amount lane_free(const struct lanes *lanes, const struct lane *lane, int64_t start,
			int64_t end);

/* The first time from `from` at which so much is free for so long (0: for ever); or NO_END. */
int64_t lane_earliest(const struct lanes *lanes, const struct lane *lane, struct amount amount,
		      int64_t from, int64_t duration);

#endif
