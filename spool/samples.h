/* How the machine was used: snapshots, and the absences of nodes. Both are kept for five years. */
#ifndef TICKQ_SPOOL_SAMPLES_H
#define TICKQ_SPOOL_SAMPLES_H

#include "libcore/model/chronicle.h"
#include "spool/spool.h"

MUST_CHECK bool sample_exists(struct txn *txn, int64_t date, bool *found, struct error *err);
MUST_CHECK bool sample_store(struct txn *txn, const struct use_sample *sample, struct error *err);

/* Each appends, by date. */
MUST_CHECK bool samples_load(struct txn *txn, struct use_sample_list *samples, struct error *err);
MUST_CHECK bool absences_load_over(struct txn *txn, struct absence_list *over, struct error *err);

/* Reviews the open absences as of now, and stores nothing. */
MUST_CHECK bool absences_load_review(struct txn *txn, const struct absence_causes *causes,
				     struct absence_review *review, struct error *err);
MUST_CHECK bool absences_store(struct txn *txn, const struct absence_review *review,
			       struct error *err);

#endif
