/* What is free and what waits: on each node, and for each kind of job. */
#ifndef TICKQ_MODEL_SUMMARY_H
#define TICKQ_MODEL_SUMMARY_H

#include "libcore/model/resources.h"

/* These enumerations travel in replies: add at the end. */

enum usability {
	USABLE_NOW,
	USABLE_UNKNOWN, /* it has never answered, and its size is not configured */
	USABLE_DOWN,
	USABLE_OFFLINE,
	USABLE_CLOSED, /* for maintenance */
	USABILITY_COUNT
};

struct node_use {
	const char *name, *class;
	enum usability usability;
	struct amount capacity; /* each 0 if it is not known */
	struct amount free;	/* of jobs and advance reservations; nothing unless it is usable */
	int64_t jobs;
};
struct node_use_list LIST_OF(struct node_use);

/* A site with no long_walltime, and a type that must be named, have only LENGTH_ANY. */
enum length { LENGTH_ANY, LENGTH_SHORT, LENGTH_LONG, LENGTH_COUNT };

/* For the jobs of one queue, type and length. Nodes that they could only borrow do not count. */
struct supply {
	const char *queue, *jobtype;
	enum length length;
	bool must_be_named, has_gpus;
	int64_t idle_nodes, free_cores, free_gpus;
	int64_t waiting_jobs, wanted_cores, wanted_gpus; /* but for those that are held */
};
struct supply_list LIST_OF(struct supply);

struct machine_summary {
	const char *only_queue; /* empty on a site with several */
	int64_t long_walltime;
	struct node_use_list nodes;
	struct supply_list supplies; /* by queue, then by length; types that must be named last */
};

extern const struct schema machine_summary_schema;

#endif
