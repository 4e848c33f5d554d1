/*
 * The shepherd tends one job on its node, from start to result, and needs neither the agent nor
 * the head meanwhile. It enforces the limits itself, and writes the result only when the job's
 * last process is gone.
 */
#ifndef TICKQ_NODE_SHEPHERD_H
#define TICKQ_NODE_SHEPHERD_H

#include "libcore/base/arena.h"

/* Standard input must be the claim's lock. With `shared` it is root, and the job is its owner's. */
MUST_CHECK bool shepherd_run(struct arena *arena, const char *claim, bool shared,
			     struct error *err);

#endif
