#include "libcore/model/cost.h"

#include "libcore/base/units.h"

/* A report is never much older than this while all is well, so a clock step adds no more. */
#define GUESS_LIMIT_MS 120000

static int64_t cores_charged(const struct job *job)
{
	return MAX(job->cores_held ? job->cores_held : job->bill.cores, 1);
}

static int64_t hourly_for_cores(const struct job *job)
{
	const struct bill *bill = &job->bill;
	int64_t cores = cores_charged(job),
		vnodes =
			bill->vnode_cores ? (cores + bill->vnode_cores - 1) / bill->vnode_cores : 0;

	return add_capped(multiply_capped(bill->rates.per_core, cores),
			  multiply_capped(bill->rates.per_vnode, vnodes));
}

static int64_t hourly_for_gpus(const struct job *job)
{
	return multiply_capped(job->bill.rates.per_gpu, resources_total(&job->resources).gpus);
}

int64_t cost_hourly(const struct job *job)
{
	return add_capped(hourly_for_cores(job), hourly_for_gpus(job));
}

int64_t cost_at_most(const struct job *job)
{
	int64_t hourly = cost_hourly(job);

	return hourly && !job->resources.walltime ?
		       NO_LIMIT :
		       multiply_capped(points_for(hourly, job->resources.walltime * 1000),
				       job->renewals + 1);
}

static int64_t cost_of(const struct job *job, struct consumption used)
{
	int64_t wall_ms = MAX(used.wall_ms, 0);

	if (rates_are_free(job->bill.rates))
		return 0;
	/* The time that it takes to stop a job is the site's. */
	if (job->resources.walltime)
		wall_ms = MIN(wall_ms,
			      MAX(job->resources.walltime, job->bill.former_walltime) * 1000);
	int64_t elapsed = points_for(cost_hourly(job), wall_ms);
	if (!job->bill.by_cpu)
		return elapsed;
	return MIN(elapsed, add_capped(points_for(hourly_for_cores(job), MAX(used.cpu_ms, 0)) /
					       cores_charged(job),
				       points_for(hourly_for_gpus(job), wall_ms)));
}

static int64_t unpaid(const struct job *job, struct consumption used)
{
	return MAX(cost_of(job, used) - job->bill.prepaid, 0);
}

int64_t cost_reported(const struct job *job)
{
	return unpaid(job, job->used);
}

struct consumption job_used_by(const struct job *job, int64_t now_ms)
{
	struct consumption used = job->used;

	if (job->state == JOB_RUNNING && job->parts.n && job->parts.at->stage != STAGE_SENT &&
	    job->parts.at->stage != STAGE_ENDED && job->wait.cause != WAIT_NODE_AWAY)
		used.wall_ms += MIN(MAX(now_ms - job->reported_ms, 0), GUESS_LIMIT_MS);
	return used;
}

int64_t cost_so_far(const struct job *job, int64_t now_ms)
{
	return job_is_placed(job) ? unpaid(job, job_used_by(job, now_ms)) : 0;
}
