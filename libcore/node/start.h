/*
 * Becoming the job, in the shepherd's child: session, cores, output files, environment, exec.
 *
 * A script first gets the user's login profile, as under PBS, so that `module` and the like are
 * defined. The login shell is given one fixed command, which runs tickq-start; that puts the
 * job's own variables back over the profile's and runs the script. No text of the user's is ever
 * read by that shell.
 */
#ifndef TICKQ_NODE_START_H
#define TICKQ_NODE_START_H

#include "libcore/model/orders.h"

/* These return only on failure, having left its cause for start_failure. */
void start_job(struct arena *arena, const char *claim, const struct launch *launch,
	       const char *temporary_folder);
void start_after_profile(struct arena *arena, struct error *err);

/* After the child has ended: why the job never began, or NULL if it did. */
const char *start_failure(struct arena *arena, const char *claim);

/* At the end: if the job wrote files beside its script, moves them out of the claim and says where.
 */
const char *start_rescue_files(struct arena *arena, const char *claim, const struct launch *launch);

/* Adds a line to the job's error file, if that can be done at once. */
void start_append_error(struct arena *arena, const struct launch *launch, const char *line);

#endif
