/*
 * Handing the outbox to sendmail, a letter at a time and without waiting. A letter leaves the
 * outbox after sendmail has taken it, so a sched that is killed just then sends it twice.
 */
#ifndef TICKQ_CYCLE_POSTMAN_H
#define TICKQ_CYCLE_POSTMAN_H

#include "libcore/base/errand.h"
#include "libcore/cycle/cycle.h"

struct postman {
	struct errand sendmail;
	int64_t letter;	  /* the number of the one under way */
	bool is_stale;	  /* it has waited too long for another try */
	char subject[80]; /* its job */
	bool has_more;
	int64_t first_deferred; /* in this round, of the letters that sendmail could not take yet */
	int64_t retry_at;	/* on the boot clock */
};

MUST_CHECK bool postman_work(struct postman *postman, struct cycle *cycle, struct error *err);

/* When it next has something to do, or NEVER. */
int64_t postman_deadline(const struct postman *postman);
bool postman_is_busy(const struct postman *postman);

#endif
