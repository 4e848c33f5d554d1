/* Where a user and their projects stand: their points, and their jobs against their limits. */
#ifndef TICKQ_MODEL_STANDING_H
#define TICKQ_MODEL_STANDING_H

#include "libcore/model/ledger.h"

/* The unfinished jobs of one holder, of one type or of all; each task of an array counts. */
struct holder_view {
	enum holder_kind kind;
	const char *name;
	const char *jobtype; /* empty for all its jobs; a type is listed only if it has limits */
	struct limits limits;
	int64_t running[MEASURE_COUNT], queued[MEASURE_COUNT], held[MEASURE_COUNT];
};
struct holder_view_list LIST_OF(struct holder_view);

struct standing_view {
	const char *user;
	struct text_list projects; /* the usual one first; none on a site that has none */
	bool is_charging;	   /* the site has rates, or gives some project points */
	const char *period;	   /* its name; empty until one is opened */
	int64_t period_began;
	const char *demotion; /* the qos of a project that is out; empty if its jobs are removed */
	struct holder_view_list holders;
};

extern const struct schema limits_schema, standing_view_schema;

#endif
