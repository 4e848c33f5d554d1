/*
 * Replaying a trace through plan() with a virtual clock, which jumps from event to event. At each,
 * jobs end, nodes fail or return, jobs arrive, and then there is a pass. It always ends: what can
 * never run is dropped.
 */
#ifndef TICKQ_SIM_REPLAY_H
#define TICKQ_SIM_REPLAY_H

#include "libcore/model/chronicle.h"
#include "libcore/sim/machine.h"

struct replay_options {
	int64_t procs;	   /* a flat pool, whatever the configuration has; or 0 */
	int64_t min_queue; /* jobs are drawn early while fewer than this are in line */
	void (*progress)(size_t done, size_t total); /* optional */
	struct chronicle *chronicle; /* optional: the replay is written down there */
};

/* Of one job of the trace, in its times. */
struct fate {
	int64_t submit, start, run;
	int64_t effective_wait; /* without the time for which it was blocked, or ran in vain */
	int64_t points;		/* counted, but no project runs out of them */
	const char *queue, *qos, *project;
	const char *dropped; /* the reason, or NULL if it ran */
};

struct replay {
	struct fate *fates;
	struct drop_list drops; /* with the trace's own */
	int64_t cores, first_submit, last_end;
	int64_t passes, requeued;
	double downtime; /* in core-seconds, between those two */
};

MUST_CHECK bool replay_run(struct arena *arena, const struct config *config,
			   const struct trace *trace, const struct replay_options *options,
			   struct replay *result, struct error *err);

#endif
