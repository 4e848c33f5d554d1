/* What is on a node and how it fares, for the layouts of OpenPBS and TORQUE. */
#ifndef TICKQ_DIALECT_PBS_OCCUPANCY_H
#define TICKQ_DIALECT_PBS_OCCUPANCY_H

#include "libcore/model/request.h"

struct occupancy {
	struct amount booked;
	bool exclusive;
	int64_t suspended;
	struct text_list jobs, numbers; /* each job's id, with and without the server */
	struct buf cores;		/* ID/CORE, for each core */
};

struct occupancy pbs_occupancy(struct arena *arena, const struct reply *reply, const char *node);

/* It takes no jobs. */
bool pbs_node_is_troubled(const struct node_view *node);
const char *pbs_node_state(struct arena *arena, const struct node_view *node,
			   const struct occupancy *use);
const char *pbs_node_comment(struct arena *arena, const struct node_view *node);

#endif
