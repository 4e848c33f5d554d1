/* What a job costs by its bill, in thousandths of a point. For an array, one task. */
#ifndef TICKQ_MODEL_COST_H
#define TICKQ_MODEL_COST_H

#include "libcore/model/job.h"

/* For an hour with all its cores busy. */
int64_t cost_hourly(const struct job *job);

/* If it runs to the end of its walltime and of each renewal; NO_LIMIT if it has none and is not
 * free. */
int64_t cost_at_most(const struct job *job);

/*
 * What the present run has yet to pay, by what its nodes last reported. Time beyond its walltime is
 * free, and its part in a period that has closed is paid.
 */
int64_t cost_reported(const struct job *job);

/* What a placed job has used by now: its last report, and the short time since. */
struct consumption job_used_by(const struct job *job, int64_t now_ms);

/* The same, by that; 0 unless it is placed. */
int64_t cost_so_far(const struct job *job, int64_t now_ms);

#endif
