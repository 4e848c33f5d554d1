/*
 * From Grid Engine's options to a submission. This runs as the user, before the service. Where the
 * job may go, and how many slots it gets, is left in `needs` and `queues` for ge/placing.h.
 */
#ifndef TICKQ_DIALECT_GE_SUBMIT_H
#define TICKQ_DIALECT_GE_SUBMIT_H

#include "libcore/dialect/ge/arguments.h"
#include "libcore/dialect/view.h"

struct ge_command_line {
	struct text_list words;
	struct ge_arguments arguments;
	const char *site_folder; /* which may have a file sge_request */
};

/* From the weakest: the site's request file, the home's, this folder's, the script, the command. */
MUST_CHECK bool ge_prepare_submission(struct ge_settings *settings,
				      const struct ge_command_line *line, struct error *err);

/* The same for qrsh and qlogin. The job's program is the command; none means a shell. */
MUST_CHECK bool ge_prepare_session(struct ge_settings *settings, const struct ge_command_line *line,
				   const char *name, struct error *err);

/* The changes to one job. Resources that are not named stay as they are. */
MUST_CHECK bool ge_prepare_alteration(struct ge_settings *settings,
				      const struct ge_command_line *line,
				      const struct job_view *view, struct error *err);

#endif
