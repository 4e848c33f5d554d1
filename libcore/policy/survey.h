/* From the spool's records to a snapshot. */
#ifndef TICKQ_POLICY_SURVEY_H
#define TICKQ_POLICY_SURVEY_H

#include "libcore/model/world.h"
#include "libcore/policy/place.h"

/* It points into itself, and into the world. A job's tag is its place among the world's. */
struct survey {
	struct census census;
	struct snapshot snapshot;
	struct namemap nodes;
	int64_t next_event; /* the nearest date at which a waiting job's lot changes by itself, or 0
			     */
};

MUST_CHECK bool survey_take(struct survey *survey, struct arena *arena, const struct world *world,
			    const struct policy *policy, int64_t now, struct error *err);

/* Opens a census that knows each project's first allocation. */
MUST_CHECK bool survey_census(struct census *census, struct arena *arena,
			      const struct policy *policy, const struct balance_list *balances);
const struct party *survey_party(struct census *census, const struct job *job);

/* Adds the windows of the coming weeks, and sets `longest_run` and `horizon`. */
void survey_maintenance(struct arena *arena, const struct maintenance_list *all, int64_t now,
			struct snapshot *snapshot);

#endif
