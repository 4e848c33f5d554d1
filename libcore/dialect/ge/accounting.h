/* qacct: finished jobs as Grid Engine's accounting records, and their sums. */
#ifndef TICKQ_DIALECT_GE_ACCOUNTING_H
#define TICKQ_DIALECT_GE_ACCOUNTING_H

#include "libcore/dialect/view.h"

/* What sums can be split by, in the order of their columns. */
enum ge_key {
	GE_BY_HOST,
	GE_BY_QUEUE,
	GE_BY_GROUP,
	GE_BY_OWNER,
	GE_BY_PROJECT,
	GE_BY_DEPARTMENT,
	GE_BY_PE,
	GE_BY_SLOTS,
	GE_BY_RESERVATION,
	GE_BY_ACCOUNT,
	GE_KEY_COUNT
};

struct ge_account_query {
	/* NULL if it is not asked for; empty for a column; else also a pattern to match. */
	const char *keys[GE_KEY_COUNT];
	const char *name;	    /* a pattern for the job's, or NULL */
	struct indices tasks;	    /* none for all */
	struct text_list resources; /* NAME[=VALUE], all of which it asked for */
	int64_t begin, end;	    /* of its start; each 0 for no bound */
	bool by_end;		    /* of its end instead */
};

/* Whether that can only be told from a history with details. */
bool ge_account_needs_details(const struct ge_account_query *query);

/* Leaves the jobs that match. */
MUST_CHECK bool ge_account_select(struct history *history, const struct ge_account_query *query,
				  struct error *err);

MUST_CHECK bool ge_show_accounts(const struct history *history, struct sink *sink,
				 struct error *err);
MUST_CHECK bool ge_show_account_sums(struct arena *arena, const struct history *history,
				     const struct ge_account_query *query, struct buf *out,
				     struct error *err);

#endif
