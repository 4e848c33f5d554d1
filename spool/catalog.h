/*
 * What a submission needs to know of the unfinished jobs, kept so that it need not read them all:
 * how many each holder has, their names, and their files. All of it follows from their records.
 */
#ifndef TICKQ_SPOOL_CATALOG_H
#define TICKQ_SPOOL_CATALOG_H

#include "libcore/model/job.h"
#include "spool/spool.h"

/* The unfinished jobs and tasks that share these names. */
struct headcount {
	const char *owner, *group, *project, *queue, *jobtype;
	int64_t count;
};
struct headcount_list LIST_OF(struct headcount);

/* What one record adds. For an array, that is its tasks that have no record. */
struct headcount headcount_of(const struct job *job);

MUST_CHECK bool catalog_headcounts(struct txn *txn, struct headcount_list *all, struct error *err);

/* Both append jobs and arrays, but no tasks, in order. The pattern is a name, or a shell's. */
MUST_CHECK bool catalog_named(struct txn *txn, const char *owner, const char *pattern,
			      struct job_id_list *ids, struct error *err);
MUST_CHECK bool catalog_users_of(struct txn *txn, int64_t file, struct job_id_list *ids,
				 struct error *err);

/* For job_store. Either record is NULL if the job is then not among the unfinished. */
MUST_CHECK bool catalog_update(struct txn *txn, const struct job *old, const struct job *new,
			       struct error *err);

/* Fails, as for damage, unless it is what these jobs give. */
MUST_CHECK bool catalog_audit(struct txn *txn, const struct job_list *live, struct error *err);

#endif
