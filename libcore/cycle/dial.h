/* Which nodes the head connects to, and when. */
#ifndef TICKQ_CYCLE_DIAL_H
#define TICKQ_CYCLE_DIAL_H

#include "libcore/cycle/cycle.h"
#include "libcore/policy/plan.h"

/*
 * Dials the nodes that hold jobs; all others too if a job is waiting for room; and, once, those
 * that are down or have never answered. Drops those long idle. Fills in what that means for the
 * outlook.
 */
void dial_nodes(struct cycle *cycle, const struct node_record_list *records,
		const struct plan *plan, struct outlook *outlook);

#endif
