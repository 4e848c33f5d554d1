/* The site's policy, and the decaying record of what each user has had. */
#ifndef TICKQ_MODEL_SHARES_H
#define TICKQ_MODEL_SHARES_H

#include "libcore/model/jobtype.h"
#include "libcore/model/rules.h"

#define DEFAULT_SHARES 1

struct holder {
	const char *name;
	int64_t shares;
	struct text_list members; /* of a project: users and @groups; none means everyone */
	const char *parent, *qos; /* of a project; each may be empty */
	bool has_points;
	int64_t points;	   /* of a project: its allocation for each period */
	bool is_unlimited; /* whatever it has been granted */
};
struct holder_list LIST_OF(struct holder);

struct queue_rank {
	const char *queue;
	int64_t priority;
};

struct policy {
	int64_t half_life;   /* of usage, in seconds; 0 never forgets */
	double compensation; /* the ceiling on entitlement, over the target; 0 for none */
	bool fair_tree;	     /* rank users, in place of entitlements */
	bool usage_by_cpu;   /* count the CPU time used, in place of the cores held */
	struct holder_list projects, users; /* a project comes after its parent */
	bool ignore_projects; /* users make up their own, and must not gain a share by that */
	struct ordering ordering;
	struct limit_rule_list limits;
	struct qos_list qos;
	struct LIST_OF(struct queue_rank) queue_ranks;
	struct text_list stopped_queues;
	struct counted_list counted; /* all that the site has */
	struct charging charging;
};

/* Core-seconds that one user has had in one project, decayed to the time `as_of`. */
struct usage {
	const char *project, *user;
	double core_seconds;
	int64_t as_of;
	int64_t last_run, run_before; /* in seconds, or 0: they predict the next */
};
struct usage_list LIST_OF(struct usage);

extern const struct schema usage_schema;

/* NULL if it is not listed. */
const struct holder *holder_find(const struct holder_list *holders, const char *name);

/* What is left of the usage at `now`. Time that runs backwards counts as none. */
double usage_at(const struct usage *usage, int64_t now, const struct policy *policy);

/* What is left, at its end, of a run that kept that many cores busy. */
double usage_of_run(double cores, double seconds, const struct policy *policy);

/* Adds a charge, whose `last_run` may be 0, and brings the total up to `now`. */
void usage_add(struct usage *total, const struct usage *charge, int64_t now,
	       const struct policy *policy);

/* How many cores count as busy in a run that holds so many, and has used so much. */
double usage_rate(int64_t cores, struct consumption used, const struct policy *policy);

/* Whether the site has any section for a project or a user. */
bool policy_states_shares(const struct policy *policy);

#endif
