/*
 * The order in which jobs are served: a share tree of projects, and of users within each.
 *
 * Among siblings that have jobs, each has a target in proportion to its shares, and an
 * entitlement in proportion to shares squared over decayed usage, but never more than the
 * compensation factor times its target. The next job comes from the sibling with the largest
 * entitlement / (1 + cores that it runs or has ahead in the order). A user's own jobs go by
 * priority, then by number.
 */
#ifndef TICKQ_POLICY_SHARETREE_H
#define TICKQ_POLICY_SHARETREE_H

#include "libcore/model/snapshot.h"

struct turn {
	const struct job *job;
	int64_t starts; /* how many it has left */
};

struct branch {
	const char *name;
	double shares, usage;
	double target, entitlement; /* fractions of the whole machine */
	double cores_ahead;
	bool capped;
	struct branch *parent, *next_up; /* the child whose turn it is; NULL when none has jobs */
	struct LIST_OF(struct branch *) children;
	struct LIST_OF(struct turn) turns; /* in a leaf */
	size_t turns_taken;
};

/* NULL if memory runs out. Jobs that cannot start now are left out. */
struct branch *sharetree_build(struct arena *arena, const struct snapshot *snapshot,
			       const struct policy *policy, int64_t now);

/* Whose turn it is, or NULL. */
const struct turn *sharetree_front(const struct branch *root);

/* Moves past that many starts of the front job. */
void sharetree_step(struct branch *root, int64_t starts);

#endif
