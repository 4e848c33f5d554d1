/* The spool's part of what a plan is made from. */
#ifndef TICKQ_SPOOL_WORLD_H
#define TICKQ_SPOOL_WORLD_H

#include "libcore/model/world.h"
#include "spool/spool.h"

/* Leaves the nodes and the maintenance empty, as those come from the configuration. */
MUST_CHECK bool world_load(struct txn *txn, struct world *world, struct error *err);

#endif
