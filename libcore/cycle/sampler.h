/*
 * What a pass records for reports: a snapshot of a busy machine every SAMPLE_INTERVAL_S, and each
 * change in which nodes are absent. Otherwise it writes nothing.
 */
#ifndef TICKQ_CYCLE_SAMPLER_H
#define TICKQ_CYCLE_SAMPLER_H

#include "libcore/config/config.h"
#include "libcore/policy/survey.h"
#include "spool/spool.h"

struct sampling {
	struct use_sample sample; /* with no busy cores if none is due */
	struct absence_review review;
	bool is_due;
};

MUST_CHECK bool sampling_assess(struct txn *txn, const struct config *config,
				const struct world *world, const struct node_record_list *records,
				struct sampling *sampling, struct error *err);

MUST_CHECK transaction_fn sampling_store; /* from a struct sampling */

/* The date of the first snapshot after `now`. */
int64_t sampling_next(int64_t now);

#endif
