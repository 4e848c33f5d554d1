/* What stands between one waiting job and its start. */
#ifndef TICKQ_POLICY_COUNSEL_H
#define TICKQ_POLICY_COUNSEL_H

#include "libcore/policy/forecast.h"

/*
 * Fills in the counsel's nodes, line, use of a limit, and what its start comes after. `wait` is why
 * the job at that place of the world waits.
 */
void counsel_fill(struct arena *arena, const struct situation *situation,
		  const struct forecast *forecasts, size_t place, const struct wait *wait,
		  struct counsel *counsel);

#endif
