/* The sizes of job that are typical of a site. */
#ifndef TICKQ_POLICY_TYPICAL_H
#define TICKQ_POLICY_TYPICAL_H

#include "libcore/model/site.h"

struct size {
	struct chunk chunk;
	const struct jobtype *type; /* or NULL */
};
struct size_list LIST_OF(struct size);

/*
 * A few of each type, from its least up; with no types, parts and multiples of the largest node.
 * The site may refuse some of them.
 */
struct size_list typical_sizes(struct arena *arena, const struct jobtype_list *types,
			       const struct site_node_list *nodes);

#endif
