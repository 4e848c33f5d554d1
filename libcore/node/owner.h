/*
 * Whom a job runs as. In a shared instance the head is trusted to name any person, but never root
 * or a system account. In a personal one the owner is NULL, which stands for ourselves.
 */
#ifndef TICKQ_NODE_OWNER_H
#define TICKQ_NODE_OWNER_H

#include "libcore/base/account.h"
#include "libcore/model/orders.h"

/* With their groups. The name and the user id must both be the same as on the head. */
MUST_CHECK bool owner_find(struct arena *arena, const struct launch *launch,
			   const struct account **owner, struct error *err);

/* By a name that owner_find has passed, or an empty one. */
MUST_CHECK bool owner_recall(struct arena *arena, const char *name, const struct account **owner,
			     struct error *err);

#endif
