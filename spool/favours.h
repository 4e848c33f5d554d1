/* What administrators give beyond the configuration: override tickets and advance reservations. */
#ifndef TICKQ_SPOOL_FAVOURS_H
#define TICKQ_SPOOL_FAVOURS_H

#include "libcore/model/reservation.h"
#include "libcore/model/rules.h"
#include "spool/spool.h"

MUST_CHECK bool grants_load(struct txn *txn, struct grant_list *grants, struct error *err);

/* Replaces the holder's grant; no tickets removes it. Forgets those that have expired. */
MUST_CHECK bool grant_store(struct txn *txn, const struct grant *grant, struct error *err);

/* In the order of their numbers, which they take from the same series as jobs. */
MUST_CHECK bool reservations_load(struct txn *txn, struct reservation_list *reservations,
				  struct error *err);
MUST_CHECK bool reservation_store(struct txn *txn, const struct reservation *reservation,
				  struct error *err);

/* Removes it, and deletes its jobs. `how` completes "reservation R1 ...". */
MUST_CHECK bool reservation_close(struct txn *txn, const struct reservation *reservation,
				  const char *how, struct error *err);

#endif
