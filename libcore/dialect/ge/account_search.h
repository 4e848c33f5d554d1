/* Fetching the finished jobs that qacct is asked about, and no more of the history than it must. */
#ifndef TICKQ_DIALECT_GE_ACCOUNT_SEARCH_H
#define TICKQ_DIALECT_GE_ACCOUNT_SEARCH_H

#include "libcore/dialect/asker.h"
#include "libcore/dialect/ge/accounting.h"

/*
 * `job` is the value of -j: an id, a name or a pattern; empty for all; or NULL if no records are
 * to be shown. If it is taken for a name, it becomes the query's.
 */
MUST_CHECK bool ge_account_search(const struct asker *asker, const char *job,
				  struct ge_account_query *query, struct history *history,
				  struct error *err);

#endif
