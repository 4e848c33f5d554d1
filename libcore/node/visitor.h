/* The outside of a visit (see model/visit.h): this process's streams, carried into a job. */
#ifndef TICKQ_NODE_VISITOR_H
#define TICKQ_NODE_VISITOR_H

#include "libcore/model/visit.h"

/* Among the doors of the job that this process is in. */
MUST_CHECK bool visitor_find_door(struct arena *arena, const char *host, struct door *door,
				  struct error *err);

/*
 * Runs the visit, and gives the command's exit status. Without `input` the command reads nothing.
 * For a visit with a terminal, standard input must be one, and is in raw mode meanwhile;
 * ERROR_JOB_STATE then means that the job is being ended.
 */
MUST_CHECK bool visitor_run(struct arena *arena, const struct door *door, struct visit visit,
			    bool input, int *status, struct error *err);

#endif
