/* qmod -d and -e. They name queue instances, but what goes out of service is a whole node. */
#ifndef TICKQ_DIALECT_GE_MARKING_H
#define TICKQ_DIALECT_GE_MARKING_H

#include "libcore/dialect/ge/instances.h"

struct ge_marking {
	bool disable;
	const char *user, *host; /* who asks, and where */
	struct text_list nodes;	 /* to mark */
	struct text_list lines;	 /* to say afterwards */
	bool has_unknown;
};

/*
 * Fills in the last three from patterns like QUEUE@NODE. A bare QUEUE is ERROR_VALUE if it would
 * take other queues with it.
 */
MUST_CHECK bool ge_marking_draft(struct arena *arena, const struct ge_instance_list *instances,
				 const struct text_list *patterns, struct ge_marking *marking,
				 struct error *err);

#endif
