/* Writing a replay down as a chronicle, for qreport. */
#ifndef TICKQ_SIM_RECORD_H
#define TICKQ_SIM_RECORD_H

#include "libcore/model/chronicle.h"
#include "libcore/sim/replay.h"

/* A run that ends, or is lost, at the date `now`. */
void record_stint(struct arena *arena, const struct trace_job *job, const struct fate *fate,
		  const struct running *running, int64_t now, struct chronicle *chronicle);

/*
 * The period, the nodes and their outages, once the replay is over. `began` is the date of time 0.
 */
void record_machine(const struct machine *machine, const struct replay *replay, int64_t began,
		    struct chronicle *chronicle);

#endif
