/*
 * Classes of nodes, and the types of job that a site gives to requests: which nodes a job may use,
 * what it may ask for, and what it pays.
 */
#ifndef TICKQ_MODEL_JOBTYPE_H
#define TICKQ_MODEL_JOBTYPE_H

#include "libcore/model/points.h"
#include "libcore/model/resources.h"

#define JOBTYPE_LIMIT 64 /* a node has a bit for each */

struct node_class {
	const char *name;
	int64_t memory_per_core; /* 0 if jobs ask for their own */
	int64_t vnode_cores;	 /* 0 if its nodes are not divided */
	bool by_cpu;
};
struct node_class_list LIST_OF(struct node_class);

/* Its limits are for one job; a maximum of 0 is none. */
struct jobtype {
	const char *name;
	struct node_class class;
	bool must_be_named, by_vnode;
	int64_t min_cores, max_cores, max_vnodes;
	int64_t min_gpus, max_gpus; /* it takes no GPUs unless one of these is set */
	int64_t min_cores_per_gpu, max_cores_per_gpu;
	int64_t borrow_walltime; /* up to which a job may use the nodes that are lent to the type */
	struct amount
		largest; /* cores and GPUs of one of its nodes; their limits if not configured */
	struct rates rates;
};
struct jobtype_list LIST_OF(struct jobtype);

/* Whom a node is for. A zeroed one is for everyone. */
struct duty {
	uint64_t barred,
		lent;	/* a bit for each job type, by its place; one that is lent is barred too */
	bool is_shared; /* among types, so that each tries its own nodes first */
	bool bars_long_jobs;
	bool by_cpu;
	const char *class;
	const char *owner; /* the queue that has it to itself, or NULL */
};

/* What a node asks of a job at its door. A zeroed one with a queue has no type, and is not long. */
struct credentials {
	const char *queue;
	uint64_t type; /* its bit, or 0 */
	bool may_borrow, is_long;
	bool is_booked; /* its nodes are those of an advance reservation, whoever they are for */
};

struct charging {
	bool is_on; /* it has job types, a rate, or a project with points */
	struct jobtype_list types;
	struct rates rates;	/* on a site with no types */
	int64_t front_end_rate; /* for an hour of CPU time */
	int64_t long_walltime;	/* beyond which a job is long; 0 if none is */
	int64_t warn_percent;
	const char *demotion; /* the qos for a project that is out; NULL to remove its jobs */
	struct text_list exempt_queues; /* free from limits on users, groups, projects and types */
};

/* NULL if there is none of that name. Case is ignored. */
const struct jobtype *jobtype_find(const struct jobtype_list *types, const char *name);

/* What becomes of the jobs of a project that is out of points: "its jobs are ...". */
const char *charging_outcome(struct arena *arena, const struct charging *charging);

bool jobtype_takes_gpus(const struct jobtype *type);

/* `jobtype` may be empty, or one that the site no longer has; `walltime` is 0 for none. */
struct credentials credentials_for(const struct charging *charging, const char *queue,
				   const char *jobtype, int64_t walltime);
bool credentials_equal(const struct credentials *a, const struct credentials *b);
bool duties_equal(const struct duty *a, const struct duty *b);

#endif
