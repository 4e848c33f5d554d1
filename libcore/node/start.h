/*
 * Becoming the job, in the shepherd's child: cores, identity, output files, environment, exec.
 *
 * A script first gets the user's login profile, as under PBS, so that `module` and the like are
 * defined. The login shell is given one fixed command, which runs tickq-start; that puts the
 * job's own variables back over the profile's and runs the script. No text of the user's is ever
 * read by that shell.
 */
#ifndef TICKQ_NODE_START_H
#define TICKQ_NODE_START_H

#include "libcore/node/workspace.h"

#define BASIC_PATH "/usr/local/bin:/usr/bin:/bin"

/* Names the variables in which a visitor's value gives way to the node's. */
#define NODE_VARIABLES "TICKQ_NODE_VARIABLES"

struct start_plan {
	const struct launch *launch;
	const struct workspace *workspace;
	const char *cgroup;
	struct int_list cpus; /* by the kernel's numbers; none for all */
};

/* The CPUs to confine the job to. None, on a node that is configured with more than it has. */
struct int_list start_cpus(struct arena *arena, const struct launch *launch);

/* For a process that has become the owner. */
const char *start_home(struct arena *arena, const struct launch *launch);

/* These return only on failure. The second runs tickq-attach for the visitor on that socket. */
void start_script(struct arena *arena, const struct start_plan *plan, struct error *err);
void start_visit(struct arena *arena, const struct start_plan *plan, int visitor,
		 struct error *err);

/* Likewise, and leaves the cause for workspace_failure. */
void start_after_profile(struct arena *arena, struct error *err);

/* Adds a line to the job's error file, as its owner, if that can be done soon. */
void start_append_error(struct arena *arena, const struct start_plan *plan, const char *line);

#endif
