/* Mail that is owed. A letter is posted in the transaction of its event, so none is lost. */
#ifndef TICKQ_SPOOL_OUTBOX_H
#define TICKQ_SPOOL_OUTBOX_H

#include "libcore/model/letter.h"
#include "spool/spool.h"

MUST_CHECK bool outbox_post(struct txn *txn, const struct job *job, enum event_kind event,
			    struct error *err);

/* To those who get mail about the job. */
MUST_CHECK bool outbox_warn(struct txn *txn, const struct job *job, const char *warning,
			    struct error *err);

/* The oldest. */
MUST_CHECK bool outbox_first(struct txn *txn, struct letter *letter, bool *found,
			     struct error *err);
/* Gives it a new number, at the back. */
MUST_CHECK bool outbox_defer(struct txn *txn, int64_t *number, struct error *err);
MUST_CHECK bool outbox_remove(struct txn *txn, int64_t number, struct error *err);

#endif
