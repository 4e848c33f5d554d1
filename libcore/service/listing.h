/* Listing jobs: handle_list, and the steps that other requests share with it. For this folder. */
#ifndef TICKQ_SERVICE_LISTING_H
#define TICKQ_SERVICE_LISTING_H

#include "libcore/service/call.h"

MUST_CHECK bool listing_check_queue(struct txn *txn, const struct call *call, const char *name,
				    struct error *err);

/* Whether the job passes the request's queues, and call_wants_job. */
bool listing_wants(const struct call *call, const struct job *job);

/* Appends the finished jobs that the request's `history`, `since` and `recent` ask for. */
MUST_CHECK bool listing_borrow_finished(struct txn *txn, const struct call *call,
					struct loan_list *loans, struct error *err);

/* Decodes them into the reply's jobs. */
MUST_CHECK bool listing_add_loans(struct txn *txn, struct call *call, const struct loan_list *loans,
				  struct error *err);

/* Gives the reply's jobs their details if the request asks for those, and else trims them. */
MUST_CHECK bool listing_finish(struct txn *txn, struct call *call, struct error *err);

#endif
