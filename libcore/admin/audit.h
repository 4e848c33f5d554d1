/* Replays the ledger, and compares the outcome with the stored balances. */
#ifndef TICKQ_ADMIN_AUDIT_H
#define TICKQ_ADMIN_AUDIT_H

#include "spool/spool.h"

struct ledger_audit {
	int64_t entries;
	struct text_list faults; /* a sentence for each */
};

MUST_CHECK bool ledger_audit(struct txn *txn, struct ledger_audit *audit, struct error *err);

#endif
