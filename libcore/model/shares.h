/* The site's policy on sharing, and the decaying record of what each user has had. */
#ifndef TICKQ_MODEL_SHARES_H
#define TICKQ_MODEL_SHARES_H

#include "libcore/model/resources.h"

#define DEFAULT_SHARES 1

struct holder {
	const char *name;
	int64_t shares;
	struct text_list members; /* of a project: users and @groups; none means everyone */
};
struct holder_list LIST_OF(struct holder);

struct policy {
	int64_t half_life;   /* of usage, in seconds; 0 never forgets */
	double compensation; /* the ceiling on entitlement, over the target; 0 for none */
	struct holder_list projects, users;
	bool ignore_projects; /* users make up their own, and must not gain a share by that */
	struct text_list stopped_queues;
	struct counted_list counted; /* all that the site has */
};

/* Core-seconds that one user has had in one project, decayed to the time `as_of`. */
struct usage {
	const char *project, *user;
	double core_seconds;
	int64_t as_of;
};
struct usage_list LIST_OF(struct usage);

extern const struct schema usage_schema;

/* NULL if it is not listed. */
const struct holder *holder_find(const struct holder_list *holders, const char *name);

/* What is left of the usage at `now`. Time that runs backwards counts as none. */
double usage_at(const struct usage *usage, int64_t now, const struct policy *policy);

/* What is left, at its end, of a run on that many cores. */
double usage_of_run(int64_t cores, double seconds, const struct policy *policy);

#endif
