/* Laying a submission over a job, new or old, with every check that the service owes the site. */
#ifndef TICKQ_SERVICE_AMEND_H
#define TICKQ_SERVICE_AMEND_H

#include "libcore/service/call.h"

/* In submit.c: the job that the request would make. */
MUST_CHECK bool amend_draft(struct txn *txn, const struct call *call, struct job *job,
			    struct job_detail *detail, struct error *err);

/* In resubmit.c: likewise for REQUEST_RESUBMIT, with the script. */
MUST_CHECK bool amend_copy(struct txn *txn, const struct call *call, struct job *job,
			   struct job_detail *detail, struct bytes *script, struct error *err);

/* Changes the two structs only; storing them is the caller's affair. */
MUST_CHECK bool amend_job(struct txn *txn, const struct call *call, struct job *job,
			  struct job_detail *detail, struct error *err);

/* Parts of that. */
MUST_CHECK bool amend_resources(struct txn *txn, const struct call *call, struct job *job,
				struct job_detail *detail, struct error *err);
MUST_CHECK bool amend_shape(struct arena *arena, const struct call *call, struct job *job,
			    struct job_detail *detail, struct error *err);

/* In amend_dependencies.c. The second is for when the job is stored: it changes those that it is to
 * come before. */
MUST_CHECK bool amend_dependencies(struct txn *txn, const struct call *call, struct job *job,
				   struct error *err);
MUST_CHECK bool amend_others(struct txn *txn, const struct call *call, const struct job *job,
			     struct error *err);

/* In amend_policy.c. If the job's queue names an advance reservation, checks that and takes it. */
MUST_CHECK bool amend_reservation(struct txn *txn, const struct call *call, struct job *job,
				  struct error *err);
MUST_CHECK bool amend_qos(const struct call *call, const char *name, struct job *job,
			  struct error *err);

/* Refuses a job that the limits, the maintenance or its reservation would never let run. */
MUST_CHECK bool amend_check_policy(struct txn *txn, const struct call *call, const struct job *job,
				   int64_t cores, struct error *err);

/* In amend_points.c, in the order of their calls. The first undoes what the job's type gave it. */
void amend_forget_type(const struct call *call, struct job *job);
MUST_CHECK bool amend_name_type(const struct call *call, const char *name, struct job *job,
				struct error *err);
MUST_CHECK bool amend_type(struct arena *arena, const struct call *call, const struct queue *queue,
			   struct job *job, struct error *err);

/* Sets the rates; and refuses, demotes or warns, as its project's points call for. */
MUST_CHECK bool amend_bill(struct txn *txn, const struct call *call, const struct queue *queue,
			   int64_t cores, struct job *job, struct job_detail *detail,
			   struct error *err);

/* Adds a notice if the job's project overrides the qos that it names. */
MUST_CHECK bool amend_note_qos(const struct call *call, const struct job *job,
			       struct job_detail *detail, struct error *err);

#endif
