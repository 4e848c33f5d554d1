/*
 * Acting on projects that are low on points or out of them: warning their members, and deleting or
 * demoting their jobs. It goes by what the nodes have reported, so no clock step can delete a job.
 */
#ifndef TICKQ_CYCLE_ARREARS_H
#define TICKQ_CYCLE_ARREARS_H

#include "libcore/policy/survey.h"
#include "spool/spool.h"

struct arrears {
	bool is_due;	  /* arrears_settle has something to do */
	int64_t again_ms; /* after so long, running jobs may have made it so; or 0 */
};

struct arrears arrears_assess(struct arena *arena, const struct policy *policy,
			      const struct world *world, int64_t now_ms);

/* Also enters the configured allocations in the ledger. */
MUST_CHECK bool arrears_settle(struct txn *txn, struct error *err);

#endif
