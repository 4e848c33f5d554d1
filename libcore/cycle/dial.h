/* Which nodes the head connects to, and when. */
#ifndef TICKQ_CYCLE_DIAL_H
#define TICKQ_CYCLE_DIAL_H

#include "libcore/cycle/cycle.h"
#include "libcore/policy/plan.h"

struct hello dial_hello(const struct instance *instance, const struct config *config,
			const char *spool_id, const struct node *node);

/* Cuts a link that holds no job, if its node has been removed or is now to be reached otherwise. */
void dial_drop_outdated(struct cycle *cycle, const struct node_record_list *records);

/*
 * Dials the nodes that hold jobs, are down or unfit, or have never answered; and all others too if
 * a job is waiting for room. Drops those long idle. Fills in what that means for the outlook.
 */
void dial_nodes(struct cycle *cycle, const struct node_record_list *records,
		const struct plan *plan, struct outlook *outlook);

#endif
