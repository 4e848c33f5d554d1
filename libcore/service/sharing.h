/*
 * Keeps two unfinished jobs from one file, if either says that it writes it, unless the later waits
 * for the end of the earlier. A job's record holds only hashes of the paths, which all may see.
 */
#ifndef TICKQ_SERVICE_SHARING_H
#define TICKQ_SERVICE_SHARING_H

#include "libcore/model/request.h"
#include "spool/spool.h"

/* For a new job whose dependencies are set. Fills in its `files`. */
MUST_CHECK bool sharing_admit(struct txn *txn, const struct submission *wanted, struct job *job,
			      struct error *err);

#endif
