/*
 * Who there is: the share tree, and the holders of limits. A job's names are looked up here once,
 * so that a plan needs none. If memory runs out, a look-up gives NULL and the arena is marked.
 */
#ifndef TICKQ_POLICY_CENSUS_H
#define TICKQ_POLICY_CENSUS_H

#include "libcore/base/namemap.h"
#include "libcore/model/jobtype.h"
#include "libcore/model/shares.h"

/* Of the share tree: the root, a project, or one user within a project. */
struct branch {
	const char *name;
	size_t place; /* in the census, where it follows its parent */
	const struct branch *parent;
	bool is_user;
	double shares, tickets;
	const struct qos *qos;	  /* that a project's jobs must have, or NULL */
	int64_t first_allocation; /* of a project */
	struct usage usage;	  /* of a user's finished runs */
};

struct quota {
	const char *holder; /* such as "user alice" */
	size_t place;
	struct limits limits;
	enum holder_kind kind;
};

/* All that jobs with the same names have in common. */
struct party {
	struct branch *leaf;
	const struct quota *quotas[2 * HOLDER_KIND_COUNT]; /* on all its holders' jobs, and on those
							      of its type */
	size_t quota_count;
	const struct qos *qos;
	struct credentials credentials;
	int64_t queue_priority;
	bool is_stopped;
};

struct party_names {
	const char *holders[HOLDER_KIND_COUNT]; /* each may be empty */
	const char *qos;
	const char *jobtype, *demotion; /* each may be NULL */
	int64_t walltime;
	bool is_booked;
};

struct census {
	struct arena *arena;
	const struct policy *policy;
	struct LIST_OF(struct branch *) branches; /* the root first */
	struct LIST_OF(struct quota *) quotas;
	bool has_tickets;
	struct namemap known;
};

/* With the root and the configured projects. */
MUST_CHECK bool census_open(struct census *census, struct arena *arena,
			    const struct policy *policy);

struct branch *census_leaf(struct census *census, const char *project, const char *user);
const struct party *census_party(struct census *census, const struct party_names *names);

/*
 * For a project whose first points were granted, not configured. Call it before its jobs are met.
 */
void census_fund(struct census *census, const char *project, int64_t first_grant);

/* Gives a user's or a project's tickets to the branches that are there. */
void census_grant(struct census *census, const struct grant *grant);

#endif
