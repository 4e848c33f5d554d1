/*
 * Whether a node is fit for new jobs: its health check passes, its state folder has room, and, in a
 * shared instance, no job from before a restore holds cores that the head knows nothing of.
 */
#ifndef TICKQ_NODE_HEALTH_H
#define TICKQ_NODE_HEALTH_H

#include "libcore/node/hook.h"

struct health {
	bool shared;
	const char *hook_folder, *state_folder; /* the second is NULL in an inspection */
	int64_t interval_s;

	struct errand check;
	bool is_known;	    /* false until the first check is over */
	int64_t checked_at; /* on the boot clock */
	char failure[600];
};

/* Starts a check that is due, and takes in one that is over; never waits. True if that was news. */
bool health_advance(struct arena *arena, struct health *health);

/* When health_advance is next needed, unless a child ends first. */
int64_t health_deadline(const struct health *health);

/* Empty if it is fit. */
const char *health_verdict(struct arena *arena, const struct health *health);

#endif
