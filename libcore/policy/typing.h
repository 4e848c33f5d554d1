/*
 * Giving a request its job type, and the memory that comes with it. A refusal is ERROR_TOO_LARGE.
 */
#ifndef TICKQ_POLICY_TYPING_H
#define TICKQ_POLICY_TYPING_H

#include "libcore/model/jobtype.h"

struct typing {
	const char *named; /* the type that was asked for, or empty */
	bool is_exempt;	   /* from the limits on one job's size */
	bool no_fewer;	   /* the nearest request must not have fewer cores */
};

/*
 * The named type, or else the first that takes the request. If none does, NULL; the error then
 * gives the cause and the nearest request that some type would take.
 */
const struct jobtype *typing_choose(struct arena *arena, const struct jobtype_list *types,
				    const struct typing *typing, const struct resources *resources,
				    struct error *err);

/*
 * That nearest request, of chunks that are all alike and ask for no memory. NULL if there is none.
 */
const struct jobtype *typing_nearest(struct arena *arena, const struct jobtype_list *types,
				     const struct typing *typing, const struct resources *resources,
				     struct chunk *nearest);

/* Gives each chunk its memory, and the bill its type and rates. */
void typing_apply(const struct jobtype *type, struct resources *resources, struct bill *bill);

#endif
