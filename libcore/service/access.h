/*
 * Who may do what. A manager may do almost anything to any job; in a personal instance the caller
 * is one. A refusal is ERROR_DENIED.
 */
#ifndef TICKQ_SERVICE_ACCESS_H
#define TICKQ_SERVICE_ACCESS_H

#include "libcore/service/call.h"

/* Looks up the caller's groups if they matter. That may be slow, so it comes before the
 * transaction. */
MUST_CHECK bool access_identify(struct call *call, struct error *err);

/* Whether a list of users and @groups has the caller in it. An empty one admits everyone. */
bool access_admits(const struct call *call, const struct text_list *people);

/* `deed` ends the sentence "only a manager may ...". */
MUST_CHECK bool access_require_manager(const struct call *call, const char *deed,
				       struct error *err);

/* Whether the caller may have jobs at all; and may do what the request asks to this one. */
MUST_CHECK bool access_check_submitter(const struct call *call, struct error *err);
MUST_CHECK bool access_check_change(const struct call *call, const struct job *job,
				    struct error *err);

/* Not even a manager may copy the script and the environment of another. */
MUST_CHECK bool access_check_copier(const struct call *call, const struct job *job,
				    struct error *err);

/* Takes out of a job's detail what is for its owner alone. */
void access_censor(const struct call *call, const struct job *job, struct job_detail *detail);
void access_censor_note(const struct call *call, struct job *job);

#endif
