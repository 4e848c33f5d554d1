/*
 * Where each branch of the share tree stands. A branch is active if a job runs or waits below it.
 *
 * Among active siblings, each has a target in proportion to its shares, and an entitlement in
 * proportion to shares squared over decayed usage, but never more than the compensation factor
 * times its target. Its claim, by which its jobs are ordered, is the same with a steeper answer to
 * usage. Running jobs count as they go.
 */
#ifndef TICKQ_POLICY_SHARETREE_H
#define TICKQ_POLICY_SHARETREE_H

#include "libcore/policy/snapshot.h"

struct portion {
	double part; /* of the whole machine */
	bool is_capped;
};

struct standing {
	double usage;  /* in core-seconds */
	double target; /* a part of the whole machine */
	struct portion entitlement, claim;
	double rank; /* of a user under Fair Tree: 1 for the first, down to 1/N */
	int64_t running_jobs, running_cores;
	size_t waiting, active_children;
	bool is_active;
};

/* One for each branch, by its place; NULL if memory runs out. */
struct standing *sharetree_stand(struct arena *arena, const struct snapshot *snapshot, int64_t now);

#endif
