/* Queue instances: Grid Engine sees a site as each queue on each of its nodes. */
#ifndef TICKQ_DIALECT_GE_INSTANCES_H
#define TICKQ_DIALECT_GE_INSTANCES_H

#include "libcore/model/request.h"

#define GE_INSTANCE_STATES "acdosuACDES"

struct ge_instance {
	const struct queue *queue;
	const struct node_view *node;
	const char *name;   /* workq@n1 */
	const char *states; /* d if disabled, au if silent, E if unfit */
	int64_t used;	    /* cores, by this queue's jobs */
	struct amount free; /* of the node, which other queues may share */
};
struct ge_instance_list LIST_OF(struct ge_instance);

/* By queue, and then by node. `nodes` is the reply to REQUEST_NODES. */
struct ge_instance_list ge_instances(struct arena *arena, const struct queue_list *queues,
				     const struct reply *nodes);

struct ge_site {
	struct house house;
	struct queue_list queues; /* the default one first */
	struct reply nodes;	  /* to REQUEST_NODES, with the jobs on them */
	struct ge_instance_list instances;
};

/* The queue that a pattern names outright, if the site has none of that name; else NULL. */
const char *ge_absent_queue(struct arena *arena, const struct ge_site *site, const char *pattern);

/* The node that the configuration calls localhost also answers to this host's name. */
bool ge_host_matches(struct arena *arena, const char *pattern, const char *node);

/* For a pattern QUEUE or QUEUE@HOST. */
bool ge_instance_matches(struct arena *arena, const char *pattern, const char *queue,
			 const char *node);
bool ge_instance_is_named(struct arena *arena, const char *pattern,
			  const struct ge_instance *instance);

/* Something that an instance has, as qstat -F shows it: hl:num_proc=2. */
struct ge_offer {
	const char *source, *name, *value;
};
struct ge_offer_list LIST_OF(struct ge_offer);

struct ge_offer_list ge_offers(struct arena *arena, const struct ge_instance *instance);

/* The name under which a resource is offered: mem_free for mf, and so on. */
const char *ge_offer_name(const char *name);

/* Which instances to show. An empty member leaves none out. */
struct ge_instance_filter {
	struct text_list queues;    /* patterns */
	struct text_list resources; /* NAME[=VALUE], all of which it must offer */
	struct text_list users;	    /* and @groups, one of whom may use it */
	const char *states;	    /* one of which it is in */
};

bool ge_instance_filter_is_set(const struct ge_instance_filter *filter);

/* ERROR_VALUE for a resource that none has, or an amount that is malformed. */
MUST_CHECK bool ge_instances_keep(struct arena *arena, struct ge_instance_list *instances,
				  const struct ge_instance_filter *filter, struct error *err);

/* Why it is in those of its states that are among `letters`. */
struct text_list ge_instance_reasons(struct arena *arena, const struct ge_instance *instance,
				     const char *letters);

/* The slots of one queue, as qstat -g c counts them. */
struct ge_queue_sum {
	const char *name;
	int64_t used, available, total, unusable, unknown, disabled, in_error;
};
struct ge_queue_sum_list LIST_OF(struct ge_queue_sum);

struct ge_queue_sum_list ge_queue_sums(struct arena *arena,
				       const struct ge_instance_list *instances);

#endif
