/* Jobs in the spool. Lists come in the order of ids, an array before its tasks. */
#ifndef TICKQ_SPOOL_JOBS_H
#define TICKQ_SPOOL_JOBS_H

#include "libcore/model/lifecycle.h"
#include "spool/spool.h"

#define EVERY_JOB 0

/* The highest number that has been given out. */
MUST_CHECK bool jobs_last_number(struct txn *txn, int64_t *number, struct error *err);
MUST_CHECK bool jobs_set_last_number(struct txn *txn, int64_t number, struct error *err);

/* Finds a live job or a finished one. A task that has no record is made up from its array. */
MUST_CHECK bool job_find(struct txn *txn, struct job_id id, struct job *job, bool *found,
			 struct error *err);

/* Appends the records of one job number, or of EVERY_JOB. */
MUST_CHECK bool jobs_live(struct txn *txn, int64_t number, struct job_list *jobs,
			  struct error *err);

MUST_CHECK bool jobs_placed(struct txn *txn, struct job_list *jobs, struct error *err);

/* For listings of any length: likewise the live records or the finished, left as they are stored.
 */
MUST_CHECK bool jobs_borrow(struct txn *txn, int64_t number, bool finished, struct loan_list *loans,
			    struct error *err);
/* The jobs and arrays, but no tasks, that ended at `since` or later, in that order. */
MUST_CHECK bool jobs_borrow_ended(struct txn *txn, int64_t since, struct loan_list *loans,
				  struct error *err);
int job_loans_compare(const void *a, const void *b);
bool job_loan_is_task(const struct loan *loan);

/* Stores a job whose state has not changed. For one that has, see change.h. */
MUST_CHECK bool job_store(struct txn *txn, const struct job *job, struct error *err);

/* Quicker, for a waiting job in which only what a plan gives has changed: reason, age, promise. */
MUST_CHECK bool job_store_outlook(struct txn *txn, const struct job *job, struct error *err);

/* Whether the stored record of the job holds slots. */
MUST_CHECK bool job_was_placed(struct txn *txn, struct job_id id, bool *placed, struct error *err);

/* Removes every trace of a finished job, tasks included. */
MUST_CHECK bool job_purge(struct txn *txn, int64_t number, int64_t ended, struct error *err);

/* The job that ended first. With no history, `ended` is INT64_MAX. */
MUST_CHECK bool jobs_oldest_finished(struct txn *txn, int64_t *number, int64_t *ended,
				     struct error *err);

/*
 * Visits the jobs, arrays and tasks with records that ended from `since` up to but not including
 * `until`, in no fixed order. The job, and whatever `visit` allocates in the
 * transaction's arena, last for that call only.
 */
typedef bool history_visitor(struct txn *txn, const struct job *job, void *context,
			     struct error *err);
MUST_CHECK bool jobs_walk_finished(struct txn *txn, int64_t since, int64_t until,
				   history_visitor *visit, void *context, struct error *err);

/* Likewise the finished tasks of one array that have records. */
MUST_CHECK bool jobs_walk_tasks(struct txn *txn, int64_t number, history_visitor *visit,
				void *context, struct error *err);

/* The job that this owner has submitted with that token, if any. job_purge forgets it. */
MUST_CHECK bool token_find(struct txn *txn, const char *owner, const char *token, struct job_id *id,
			   bool *found, struct error *err);
MUST_CHECK bool token_store(struct txn *txn, const struct job *job, const char *token,
			    struct error *err);

#endif
