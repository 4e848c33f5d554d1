/* Checking nodes by the very way that sched reaches them. The caller must be the account that runs
 * sched. */
#ifndef TICKQ_ADMIN_PROBE_H
#define TICKQ_ADMIN_PROBE_H

#include "libcore/config/instance.h"
#include "libcore/model/inspection.h"

void probe_nodes(struct arena *arena, const struct instance *instance, const struct config *config,
		 const struct node_list *nodes, struct finding_list *findings);

#endif
