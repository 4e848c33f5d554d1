/*
 * Everything that a plan may know, with no names left to look up. sched builds one from the spool
 * for each pass (survey.h); qsim keeps one up to date as its clock moves.
 */
#ifndef TICKQ_POLICY_SNAPSHOT_H
#define TICKQ_POLICY_SNAPSHOT_H

#include "libcore/model/job.h"
#include "libcore/model/site.h"
#include "libcore/policy/census.h"

#define NO_END INT64_MAX

/* So much of each of a run of nodes. A job that has its nodes to itself holds all of them. */
struct holding {
	size_t first, count; /* by their places among the nodes */
	struct amount amount;
};
struct holding_list LIST_OF(struct holding);

/* NOLINTBEGIN(bugprone-macro-parentheses): a declared name cannot take them */
/* Declares `node`, the place of each node of each holding in turn. */
#define holdings_each(node, holding, list) \
	list_each (holding, list) \
		for (size_t node = (holding)->first; (node) < (holding)->first + (holding)->count; \
		     (node)++)

/* NOLINTEND(bugprone-macro-parentheses) */

/* A window of maintenance, or an advance reservation. */
struct closure {
	const char *name;
	int64_t start, end;
	struct holding_list holdings;
	bool is_total; /* it takes every node whole, and lists none */
	bool is_reservation;
};
struct closure_list LIST_OF(struct closure);

struct running {
	const struct party *party;
	const struct resources *resources;
	struct holding_list holdings;
	int64_t started, end; /* by its walltime, or NO_END */
	int64_t cores, gpus;
	double rate;			   /* the cores that count as busy */
	const struct closure *reservation; /* that it runs in, or NULL */
	size_t tag;			   /* the caller's */
};
struct running_list LIST_OF(struct running);

/* What few waiting jobs have. */
struct particulars {
	double tickets;
	const struct closure *reservation;
	struct LIST_OF(size_t) near, shunned; /* nodes to try first, and last */
	int64_t promised; /* the start of the room that the last plan kept for it, or 0 */
	struct holding_list promised_room;
};

/* A job that is free to start, or some tasks of an array. */
struct waiting {
	const struct party *party;
	const struct resources *resources; /* but for the walltime */
	struct amount total;
	int64_t walltime; /* 0 for none */
	int64_t number, count;
	struct age age;
	int32_t bypassed, priority;
	const struct wait
		*obstacle; /* NULL if it would fit were the nodes empty; see place_obstacle */
	struct particulars *particulars; /* or NULL */
	size_t tag;			 /* the caller's */
};
struct waiting_list LIST_OF(struct waiting);

struct snapshot {
	const struct census *census; /* with the policy */
	struct site_node_list nodes;
	struct closure_list closures; /* that have not ended */
	int64_t longest_run; /* between weekly maintenances of every node; 0 if there are none */
	int64_t horizon; /* beyond which there are windows that are not listed; 0 if there are none
			  */
	struct running_list running; /* by `end`, and then by `started` */
	struct waiting_list waiting; /* in the order of their arrival */
};

#endif
