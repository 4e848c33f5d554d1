/* The scheduler's loop: wait for news, collect, pass, dispatch; and when to leave. */
#ifndef TICKQ_CYCLE_SCHEDULER_H
#define TICKQ_CYCLE_SCHEDULER_H

#include "libcore/cycle/cycle.h"

struct scheduler_options {
	int64_t linger_ms; /* stay until nothing has happened for so long; 0 for one pass */
	bool until_idle;   /* and while a job runs, or waits for a node or a time */
	void (*complain)(const char *line); /* optional: gets trouble */
	void (*echo)(const char *line);	    /* optional: gets all that goes in the log */
	bool unattended;		    /* a broken configuration is only logged */
};

/*
 * Sets `successor` if this sched was counted on to stay, and did not. With a broken
 * configuration it works by the last good one, and fails at the end.
 */
MUST_CHECK bool scheduler_run(struct arena *arena, const struct instance *instance,
			      const struct scheduler_options *options, bool *successor,
			      struct error *err);

#endif
