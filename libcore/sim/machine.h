/* The simulated site: its nodes, the shapes and queues that it gives to logged jobs, and its
 * outages. */
#ifndef TICKQ_SIM_MACHINE_H
#define TICKQ_SIM_MACHINE_H

#include "libcore/config/config.h"
#include "libcore/policy/survey.h"
#include "libcore/sim/trace.h"

/* A request's resources, and whether they fit, for jobs with the same credentials. */
struct shape {
	const struct resources *resources;
	struct amount total;
	struct credentials credentials;
	struct bill bill; /* with its type and rates */
	int64_t cores_held;
	bool can_fit;
	const struct wait *obstacle; /* as of `judged` */
	int64_t judged;
};

struct machine {
	struct arena *arena;
	const struct config *config;
	struct site_node_list whole, nodes; /* with nothing broken; as they are now */
	bool is_flat;
	int64_t cores, usual_node;
	int64_t changes;			 /* to `nodes` so far */
	struct closure_list announced, failures; /* the trace's outages, as dates */
	struct namemap shapes;
};

/* With `procs`, or with no node sections, it is one flat pool. `began` is the date of time 0. */
MUST_CHECK bool machine_open(struct machine *machine, struct arena *arena,
			     const struct config *config, const struct trace *trace, int64_t procs,
			     int64_t began, struct error *err);

/* In its own queue if the site has that, or else the first that takes it. NULL, with the reason, if
 * none does. */
struct shape *machine_admit(struct machine *machine, const struct trace_job *job, int64_t *walltime,
			    const char **reason);

const struct wait *machine_obstacle(struct machine *machine, struct shape *shape);

/* Applies the failures that are under way. */
void machine_break(struct machine *machine, int64_t now);

/* Core-seconds between two dates in which nodes were broken or in maintenance. */
double machine_downtime(const struct machine *machine, int64_t from, int64_t to);

#endif
