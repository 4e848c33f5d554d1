/*
 * When each waiting job starts, if every job uses its whole walltime, every dependency is met and
 * no other job comes. It goes on from a plan: the rest of the line, and then the jobs that are not
 * yet free to start, are each given the earliest room that the nodes and their hard limits allow.
 *
 * That work is bounded. Once it is spent, estimates are rough: the work ahead, divided by what the
 * nodes, or a limit, can do.
 */
#ifndef TICKQ_POLICY_FORECAST_H
#define TICKQ_POLICY_FORECAST_H

#include "libcore/model/advice.h"
#include "libcore/policy/situation.h"

/* For one of the world's jobs. */
struct forecast {
	bool is_wanted; /* set by the caller: the work ends when all such are known */
	struct estimate estimate;
	int64_t end; /* of its last run; UNDATED or later if there is no telling, 0 if it has none
		      */
};

/* A job that is not in the world, and takes no room: when would it start from that rank? */
struct probe {
	const struct job *job;
	size_t rank;
	struct estimate *estimate;
};
struct probe_list LIST_OF(struct probe);

/* `forecasts` has one for each of the world's jobs. Fails only for want of memory. */
MUST_CHECK bool forecast(struct arena *arena, struct situation *situation,
			 struct forecast *forecasts, const struct probe_list *probes,
			 struct error *err);

#endif
