/* Everything that the policy may know about the world. */
#ifndef TICKQ_MODEL_SNAPSHOT_H
#define TICKQ_MODEL_SNAPSHOT_H

#include "libcore/model/job.h"
#include "libcore/model/node.h"
#include "libcore/model/shares.h"

enum presence {
	NODE_READY,
	NODE_EXPECTED, /* not known to be down: a job may wait for it, but cannot start on it yet */
	NODE_DOWN,
	NODE_UNFIT, /* it answers, but fails its health check */
	NODE_OFFLINE,
};

struct site_node {
	const char *name;
	struct amount capacity;
	enum presence presence;
	struct text_list properties, barred_queues;
};
struct site_node_list LIST_OF(struct site_node);

struct snapshot {
	struct site_node_list nodes;
	struct job_list jobs; /* all that have not finished, in the order of their ids */
	struct usage_list usage;
};

/*
 * One for each configured node, in the same order; none is NODE_READY. A node whose size is not
 * yet known counts as large enough for any job.
 */
struct site_node_list site_nodes(struct arena *arena, const struct node_list *configured,
				 const struct node_record_list *records);

#endif
