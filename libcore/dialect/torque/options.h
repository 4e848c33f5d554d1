/* The options of qsub that only TORQUE has. Any of them makes the job a TORQUE job. */
#ifndef TICKQ_DIALECT_TORQUE_OPTIONS_H
#define TICKQ_DIALECT_TORQUE_OPTIONS_H

#include "libcore/dialect/pbs/options.h"

/* They fill in a struct pbs_settings. */
extern const struct option torque_qsub_options[];

/* What they leave to be done when all options have been read: the folders of -d and -w. */
MUST_CHECK bool torque_finish_submission(struct pbs_settings *settings, struct error *err);

#endif
