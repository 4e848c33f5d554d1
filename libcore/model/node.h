/* Nodes, as configured and as last heard from. */
#ifndef TICKQ_MODEL_NODE_H
#define TICKQ_MODEL_NODE_H

#include "libcore/model/jobtype.h"
#include "libcore/model/resources.h"

#define LOCAL_NODE "localhost"
#define NOT_CONFIGURED (-1)

/* A node's settings. Empty text stands for the default. */
struct node {
	const char *name;
	struct amount configured; /* each may be NOT_CONFIGURED */
	const char *address, *agent, *state_folder, *scratch_folder;
	struct text_list ssh_options, properties;
	struct text_list barred_queues; /* those whose jobs may not run here */
	struct duty duty;
};
struct node_list LIST_OF(struct node);

/* What an agent says of its node, besides the jobs. */
struct premises {
	const char *host, *folder; /* its own name for itself; where its claims are */
	const char *attach;	   /* the path of tickq-attach */
	const char *unfit;	   /* why it should get no new jobs, or empty */
};

/* What the spool remembers of a node. */
struct node_record {
	struct node settings;	/* to reach it after it has left the configuration */
	struct amount detected; /* no cores if it has never answered */
	const char *memory_id;	/* names its state folder: a new one means that it has forgotten */
	bool has_claims;	/* it may hold something of a job, running or not */
	struct premises premises;
	int64_t down_since;
	const char *trouble; /* why it is down */
	bool offline;	     /* taken out by an administrator */
	const char *comment; /* an administrator's */
};
struct node_record_list LIST_OF(struct node_record);

extern const struct schema node_schema, premises_schema, node_record_schema;

bool node_is_local(const struct node *node);

/* Configured figures win over detected ones. What is neither is given as `unknown`. */
struct amount node_capacity(const struct node *node, struct amount detected, struct amount unknown);

/* In a list sorted by name; NULL if it is not there. */
const struct node_record *node_record_find(const struct node_record_list *records,
					   const char *name);

/* 0 while its size is unknown. */
int64_t node_known_cores(const struct node *node, const struct node_record_list *records);

#endif
