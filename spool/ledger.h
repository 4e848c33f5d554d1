/*
 * The ledger and its balances, which change only together. History is pruned; the ledger never is.
 */
#ifndef TICKQ_SPOOL_LEDGER_H
#define TICKQ_SPOOL_LEDGER_H

#include "libcore/model/ledger.h"
#include "spool/spool.h"

/*
 * Numbers, dates and appends the entry, and applies it to the balances. NULL text counts as empty.
 */
MUST_CHECK bool ledger_post(struct txn *txn, struct posting *entry, struct error *err);

/* Enters the difference, for each project whose configured points are not what the ledger has. */
MUST_CHECK bool ledger_allocate(struct txn *txn, struct error *err);

/* Whether ledger_allocate would do anything. */
bool ledger_lags(const struct books *books);

/* Posts what is not yet paid of the job's present run, and notes that in the struct. */
MUST_CHECK bool ledger_charge_run(struct txn *txn, struct job *job, const char *why,
				  int64_t *amount, struct error *err);

/* The entry that opened the present period; its serial is 0 if none has. */
MUST_CHECK bool ledger_period(struct txn *txn, struct posting *period, struct error *err);

/*
 * Visits the entries from that serial on, until `*stop` is set. An entry lasts for that call only.
 */
typedef bool entry_visitor(const struct posting *entry, void *context, bool *stop,
			   struct error *err);
MUST_CHECK bool ledger_walk(struct txn *txn, int64_t serial, entry_visitor *visit, void *context,
			    struct error *err);

/* The serial that the last entry was given. */
MUST_CHECK bool ledger_length(struct txn *txn, int64_t *length, struct error *err);

/* How many records of an accounting file, which is known by its first, have been charged. */
MUST_CHECK bool import_load(struct txn *txn, struct bytes first, int64_t *records,
			    struct error *err);
MUST_CHECK bool import_store(struct txn *txn, struct bytes first, int64_t records,
			     struct error *err);

/* Of one project, or with NULL of all; sorted. */
MUST_CHECK bool balances_load(struct txn *txn, const char *project, struct balance_list *balances,
			      struct error *err);
MUST_CHECK bool balance_mark_warned(struct txn *txn, const char *project, bool is_warned,
				    struct error *err);

/* Those balances, and the placed jobs, under the transaction's policy. */
MUST_CHECK bool books_load(struct txn *txn, const char *project, struct books *books,
			   struct error *err);

#endif
