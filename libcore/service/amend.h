/* Laying a submission over a job, new or old, with every check that the service owes the site. */
#ifndef TICKQ_SERVICE_AMEND_H
#define TICKQ_SERVICE_AMEND_H

#include "libcore/service/call.h"

/* Changes the two structs only; storing them is the caller's affair. */
MUST_CHECK bool amend_job(struct txn *txn, const struct call *call, struct job *job,
			  struct job_detail *detail, struct error *err);

/* Parts of that. */
MUST_CHECK bool amend_resources(struct txn *txn, const struct call *call, struct job *job,
				struct job_detail *detail, struct error *err);
void amend_notices(struct arena *arena, struct job_detail *detail, const char *notice);

#endif
