/*
 * What qsub, jsub and g16sub share: submitting one job, and staying with it if its options say so.
 */
#ifndef TICKQ_CMD_SUBMITTING_H
#define TICKQ_CMD_SUBMITTING_H

#include "cmd/cli.h"
#include "libcore/dialect/pbs/submit.h"

/* A command's `prepare`, for settings that start with a struct pbs_settings. */
MUST_CHECK bool submitting_prepare(struct cli *cli, void *settings, struct error *err);

/* Submits it, or makes a dry run; on a terminal, shows a submitted job's notices. */
MUST_CHECK bool submitting_call(struct cli *cli, const struct pbs_settings *settings, bool dry_run,
				struct reply *reply, struct error *err);

/* Prints the id at once, unless the job is silent or interactive. */
MUST_CHECK bool submitting_announce(struct cli *cli, const struct pbs_settings *settings,
				    const char *id, struct error *err);
MUST_CHECK bool submitting_say_id(struct cli *cli, bool silent, const char *id, struct error *err);

/* Attends an interactive job, or awaits one that blocks. The first to fail sets the status. */
MUST_CHECK bool submitting_follow(struct cli *cli, const struct pbs_settings *settings,
				  const char *id, struct error *err);

/* So that the job is deleted when its user stops waiting for it. */
MUST_CHECK bool submitting_catch_interrupts(struct error *err);

/* How an interactive job is attended. */
struct manner {
	bool terminal, no_input;
	bool is_quiet; /* nothing is added to standard output */
	void (*on_start)(struct cli *cli, const struct job *job); /* optional */
};

/* Runs its program, or a shell, on this process's streams, and sets the status. */
MUST_CHECK bool submitting_attend(struct cli *cli, const struct manner *manner,
				  const struct job_detail *detail, const char *id,
				  struct error *err);

/* Waits for its end. */
MUST_CHECK bool submitting_await(struct cli *cli, const char *id, struct error *err);

#endif
