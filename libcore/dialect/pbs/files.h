/*
 * Whether a job's output files can be written, and spare its script. This runs as the user, for
 * the commands of every dialect. A path that names a folder gets a slash.
 */
#ifndef TICKQ_DIALECT_PBS_FILES_H
#define TICKQ_DIALECT_PBS_FILES_H

#include "libcore/dialect/pbs/options.h"
#include "libcore/dialect/view.h"

/* For a new job. `script` is the path of that file, or NULL; the submission notes it. */
MUST_CHECK bool pbs_check_files(struct pbs_settings *settings, const char *script,
				struct error *err);

/* For an alteration: the paths that it gives, and then what it would make of each job. */
MUST_CHECK bool pbs_check_new_streams(struct pbs_settings *settings, struct error *err);
MUST_CHECK bool pbs_check_altered(const struct pbs_settings *settings, const struct job_view *view,
				  struct error *err);

#endif
