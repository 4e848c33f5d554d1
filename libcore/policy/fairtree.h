/*
 * Fair Tree: users are ranked by a walk of the tree, depth first, that takes siblings in the order
 * of their share over their part of the usage. So all of a better project precede all of a worse
 * one.
 *
 * Users who tie share a rank, and the ranks after it are skipped. Projects that tie pool their
 * children. A user who ties with a project ranks with its best user.
 */
#ifndef TICKQ_POLICY_FAIRTREE_H
#define TICKQ_POLICY_FAIRTREE_H

#include "libcore/policy/sharetree.h"

/* Fills in each user's `rank`, given the usage. False if memory runs out. */
MUST_CHECK bool fairtree_rank(struct arena *arena, const struct census *census,
			      struct standing *standings);

#endif
