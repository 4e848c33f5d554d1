/*
 * One input on its way to being a job. Call read, ask the service what fits, and call finish; then
 * draft_save. Only the last writes anything. A failure is one that --force does not override.
 */
#ifndef TICKQ_GAUSSIAN_DRAFT_H
#define TICKQ_GAUSSIAN_DRAFT_H

#include "libcore/base/namemap.h"
#include "libcore/gaussian/files.h"
#include "libcore/gaussian/sizing.h"
#include "libcore/model/request.h"

struct gaussian_draft {
	const struct gaussian_options *options;
	const struct revision *revision;
	const char *input; /* as the user named it */
	struct surroundings around;
	struct findings findings;
	struct deck deck;
	struct sizing sizing;
	struct files files; /* with the copy and the log */

	const char *stem;
	const char *copy, *script, *log; /* names in the job's folder */
	const char *fresh_checkpoint;	 /* see files_repair */
	const char *copy_text, *script_text;
	size_t steps;
	unsigned umask;

	const char *restart;		/* what a restart does; or NULL */
	const char *resumed_checkpoint; /* to be backed up; or NULL */
	int64_t done_before;
};
struct gaussian_draft_list LIST_OF(struct gaussian_draft);

/* The members up to `around`, and the sizing's site, are set by the caller. */
MUST_CHECK bool draft_read(struct gaussian_draft *draft, struct error *err);
struct request draft_fit_request(const struct gaussian_draft *draft);

/* `fit` is NULL if the service could not be asked. */
MUST_CHECK bool draft_finish(struct gaussian_draft *draft, const struct fit *fit,
			     struct error *err);

/* For each draft of a call in turn. False, and a finding, if it clashes with an earlier one. */
bool draft_claim_files(struct gaussian_draft *draft, struct namemap *claims);

MUST_CHECK bool draft_save(const struct gaussian_draft *draft, struct error *err);

/* A name in the job's folder, as the user would reach it. */
const char *draft_shown(const struct gaussian_draft *draft, const char *name);

#endif
