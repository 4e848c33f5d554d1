/* What is kept of a job beside its record, and is not read by a pass or a plain listing. */
#ifndef TICKQ_SPOOL_PAPERS_H
#define TICKQ_SPOOL_PAPERS_H

#include "libcore/model/lifecycle.h"
#include "spool/spool.h"

MUST_CHECK bool detail_load(struct txn *txn, int64_t number, struct job_detail *detail,
			    struct error *err);
MUST_CHECK bool detail_store(struct txn *txn, int64_t number, const struct job_detail *detail,
			     struct error *err);
MUST_CHECK bool script_load(struct txn *txn, int64_t number, struct bytes *script,
			    struct error *err);
MUST_CHECK bool script_store(struct txn *txn, int64_t number, struct bytes script,
			     struct error *err);
MUST_CHECK bool script_remove(struct txn *txn, int64_t number, struct error *err);

MUST_CHECK bool event_store(struct txn *txn, const struct event *event, int64_t revision,
			    struct error *err);
MUST_CHECK bool events_of(struct txn *txn, struct job_id id, struct event_list *events,
			  struct error *err);

/* Notes the job as a successor of each that it still waits for. */
MUST_CHECK bool successors_note(struct txn *txn, const struct job *job, struct error *err);
/* Appends, in the order of their ids, all that wait for that job, and any that once did. */
MUST_CHECK bool successors_of(struct txn *txn, int64_t number, struct job_id_list *ids,
			      struct error *err);

MUST_CHECK bool papers_remove(struct txn *txn, int64_t number, struct error *err);

#endif
