/* The nodes, as the policy sees them. */
#ifndef TICKQ_MODEL_SITE_H
#define TICKQ_MODEL_SITE_H

#include "libcore/model/job.h"
#include "libcore/model/node.h"
#include "libcore/model/shares.h"

/* From the best to the worst. */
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
	struct duty duty;
	size_t alike; /* how many of those that follow differ only in name; see site_nodes_group */
};
struct site_node_list LIST_OF(struct site_node);

/*
 * One for each configured node, in the same order; none is NODE_READY. A node whose size is not
 * yet known counts as large enough for any job.
 */
struct site_node_list site_nodes(struct arena *arena, const struct node_list *configured,
				 const struct node_record_list *records);

enum welcome { WELCOME_NONE, WELCOME_LENT, WELCOME_SHARED, WELCOME_OWN };

enum welcome node_welcome(const struct site_node *node, const struct credentials *job);

/* Lets a plan treat a run of like nodes as one. Call it again after changing any of them. */
void site_nodes_group(const struct site_node_list *nodes);

#endif
