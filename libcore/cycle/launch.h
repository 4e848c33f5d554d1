/* Turning a placed job into all that one of its nodes needs to start its part. */
#ifndef TICKQ_CYCLE_LAUNCH_H
#define TICKQ_CYCLE_LAUNCH_H

#include "libcore/cycle/cycle.h"

/* Gives an encoded struct launch. */
MUST_CHECK bool launch_encode(struct txn *txn, const struct cycle *cycle, const struct job *job,
			      const struct part *part, struct bytes *encoded, struct error *err);

#endif
