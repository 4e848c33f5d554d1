/*
 * All that a job is given on a node's disk: one private folder under the scratch folder. It is the
 * owner's, so it is touched only with the owner's rights.
 *
 *     job/      the script, the node file and the like; scripts often change to this folder
 *     NAME/     its TMPDIR
 *     entry     the last step of the start, while the login profile is read
 *     note      what the job says of itself
 *     staged    what the stage-in has made
 *     failure   why that step failed
 */
#ifndef TICKQ_NODE_WORKSPACE_H
#define TICKQ_NODE_WORKSPACE_H

#include "libcore/base/account.h"
#include "libcore/model/orders.h"

struct workspace {
	const char *path;
	const struct account *owner;
	bool made;
	int lock, note;
};

/* On failure errno tells the cause. */
MUST_CHECK bool workspace_make(struct arena *arena, struct workspace *workspace,
			       const struct launch *launch, struct error *err);

/* The path of one of the launch's files, or of "script". */
const char *workspace_job_file(struct arena *arena, const struct workspace *workspace,
			       const char *name);

const char *workspace_note_path(struct arena *arena, const struct workspace *workspace);

/* Read through a descriptor, so that the owner cannot put in its place a file that blocks. */
const char *workspace_note(struct arena *arena, const struct workspace *workspace);

/* Why the script never began after the profile, or NULL if it did. */
const char *workspace_failure(struct arena *arena, const struct workspace *workspace);

/* If the job wrote files beside its script, moves them out and says where. Else NULL. */
const char *workspace_rescue(struct arena *arena, const struct workspace *workspace,
			     const struct launch *launch);

MUST_CHECK bool workspace_remove(const char *path, const struct account *owner, struct error *err);

#endif
