/* What Grid Engine's qsub, qalter, qrsh and qlogin share. Their settings are a struct ge_run. */
#ifndef TICKQ_CMD_GE_SUBMITTING_H
#define TICKQ_CMD_GE_SUBMITTING_H

#include "cmd/cli.h"
#include "libcore/dialect/ge/submit.h"

struct ge_run {
	struct ge_settings settings;
	const struct option *const *tables;
	struct ge_command_line line;
	struct script_copy script;
};

/* A command's `prepare`. It takes the arguments for itself, and leaves only --help or --version. */
MUST_CHECK bool ge_run_prepare(struct cli *cli, void *run, struct error *err);

/* Finds the site's defaults. */
MUST_CHECK bool ge_run_open(struct cli *cli, struct ge_run *run, struct error *err);

/* Places and submits the job, unless an option only asks about it: then `reply` has no job. */
MUST_CHECK bool ge_run_submit(struct cli *cli, struct ge_run *run, struct reply *reply,
			      struct error *err);

/* "Your job ... has been submitted", or with -terse the id. */
MUST_CHECK bool ge_run_announce(struct cli *cli, const struct ge_settings *settings,
				const struct job *job, struct error *err);

/* For -now y: waits for the scheduler's word on the job, and deletes it unless it has started. */
MUST_CHECK bool ge_run_insist(struct cli *cli, const char *id, struct error *err);

/* Prints a failure as qsub does. */
void ge_run_report(struct cli *cli, const struct ge_run *run, const struct failure *failure);

#endif
