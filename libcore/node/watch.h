/* The shepherd's watch over a job that is under way: orders, limits, visitors, and its last
 * process. */
#ifndef TICKQ_NODE_WATCH_H
#define TICKQ_NODE_WATCH_H

#include "libcore/node/claim.h"
#include "libcore/node/start.h"

struct shepherd {
	struct arena *arena;
	struct arena scratch; /* freed at each turn */
	const char *claim;
	struct launch launch;
	struct workspace workspace;
	struct start_plan plan;
	struct claim_state state;
	int signals, bell, door;
	int failures[2]; /* a pipe, on which the script's process says why it could not begin */

	int64_t walltime, cpu_time, cpu_elsewhere_ms, signals_sent;
	int64_t prologue_cpu_ms;
	bool idling;  /* it stays although it has no script: a sister, or a terminal yet to come */
	pid_t script; /* 0 once it has ended */
	int script_status;
	bool was_warned;  /* of its soft walltime */
	bool over_memory; /* at the last sample */

	/* On the boot clock. */
	int64_t began, suspended_since, kill_at, sample_at, status_at;
};

/* The latest orders, with a stop that came by the bell alone. */
MUST_CHECK bool watch_read_control(struct shepherd *shepherd, struct control *control,
				   struct error *err);

/* Starts the script, if the role has one. Returns when no process is left, with the ending in
 * `state`. */
MUST_CHECK bool watch_job(struct shepherd *shepherd, const struct control *control,
			  struct error *err);

#endif
