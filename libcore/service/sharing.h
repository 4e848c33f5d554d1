/*
 * Keeps two unfinished jobs from one file, if either says that it writes it, unless the later waits
 * for the end of the earlier. A job's record holds only hashes of the paths, which all may see.
 */
#ifndef TICKQ_SERVICE_SHARING_H
#define TICKQ_SERVICE_SHARING_H

#include "libcore/service/call.h"

/* For a new job whose dependencies are set. Fills in its `files`. */
MUST_CHECK bool sharing_admit(struct txn *txn, const struct submission *wanted, struct job *job,
			      struct error *err);

/* For a job whose dependencies have changed, before it is stored; also for those behind it. */
MUST_CHECK bool sharing_keep(struct txn *txn, const struct call *call, const struct job *altered,
			     struct error *err);

#endif
