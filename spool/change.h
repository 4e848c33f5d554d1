/*
 * The one way in which a job's state changes in the spool. In the caller's transaction it checks
 * that the change is legal, logs the event, stores the job, posts any mail, charges a run that is
 * over, and keeps the counts of a task's array, which it ends with its last task. So reload an
 * array after changing one of its tasks.
 */
#ifndef TICKQ_SPOOL_CHANGE_H
#define TICKQ_SPOOL_CHANGE_H

#include "spool/jobs.h"

/* `text` gives the event's particulars. */
MUST_CHECK bool job_change(struct txn *txn, struct job *job, enum event_kind event,
			   const char *text, struct error *err);

/* Ends the job, as of `ended_ms`. An array takes with it the tasks that have yet to start. */
MUST_CHECK bool job_end(struct txn *txn, struct job *job, struct ending ending, int64_t ended_ms,
			struct error *err);

/* Ends a pending job, and asks for the end of one that runs, or of an array's tasks. */
MUST_CHECK bool job_stop(struct txn *txn, struct job *job, const char *why, struct error *err);

/* Charges every run under way for what its nodes have reported. */
MUST_CHECK bool jobs_charge_so_far(struct txn *txn, const char *why, struct error *err);

#endif
