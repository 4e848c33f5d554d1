/*
 * The agent is the node's side of one connection with the head (see model/orders.h). It keeps
 * nothing in memory that the claims do not hold, and jobs outlive it. Agents of old and new
 * connections may overlap: they take turns, and orders older than the last ones are refused.
 */
#ifndef TICKQ_NODE_AGENT_H
#define TICKQ_NODE_AGENT_H

#include "libcore/base/arena.h"

/*
 * Serves the head on standard input and output, until it hangs up. With `shared` it is root, and
 * takes no path from the head.
 */
MUST_CHECK bool agent_run(struct arena *arena, bool shared, struct error *err);

#endif
