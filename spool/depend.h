/* Judging jobs' dependencies against the spool, and acting on the outcome. */
#ifndef TICKQ_SPOOL_DEPEND_H
#define TICKQ_SPOOL_DEPEND_H

#include "spool/jobs.h"

/* Whether job_settle would do anything. `live` holds all live jobs, and spares looking them up. */
MUST_CHECK bool job_is_unsettled(struct txn *txn, const struct job_list *live,
				 const struct job *job, bool *unsettled, struct error *err);

/* Marks, in the struct only, the dependencies that are now met and lists them; or says why one
 * never can be. */
MUST_CHECK bool job_judge(struct txn *txn, struct job *job, const char **met, const char **never,
			  struct error *err);

/* Judges the job's dependencies and records the outcome, which may be its end. */
MUST_CHECK bool job_settle(struct txn *txn, struct job *job, struct error *err);

/* Settles every job among `live` that needs it, and those that wait on any that ends meanwhile. */
MUST_CHECK bool jobs_settle(struct txn *txn, const struct job_list *live, struct error *err);

/* For a job that has just started: ends the others of its RUN_ONE group, if it has one. */
MUST_CHECK bool job_end_rivals(struct txn *txn, const struct job *job, struct error *err);

#endif
