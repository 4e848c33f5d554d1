#include "libcore/model/shares.h"

#include "libcore/base/text.h"

#include <math.h>

SCHEMA(usage, VALUE(1, usage, project), VALUE(2, usage, user), VALUE(3, usage, core_seconds),
       VALUE(4, usage, as_of), VALUE(5, usage, last_run), VALUE(6, usage, run_before));

const struct holder *holder_find(const struct holder_list *holders, const char *name)
{
	list_each (holder, holders)
		if (text_is(holder->name, name))
			return holder;
	return NULL;
}

double usage_at(const struct usage *usage, int64_t now, const struct policy *policy)
{
	if (!policy->half_life || now <= usage->as_of)
		return usage->core_seconds;
	return usage->core_seconds * exp2((double)(usage->as_of - now) / (double)policy->half_life);
}

double usage_of_run(double cores, double seconds, const struct policy *policy)
{
	double mean_life = (double)policy->half_life / M_LN2;

	if (seconds <= 0)
		return 0;
	if (!policy->half_life)
		return cores * seconds;
	return cores * mean_life * -expm1(-seconds / mean_life);
}

void usage_add(struct usage *total, const struct usage *charge, int64_t now,
	       const struct policy *policy)
{
	total->core_seconds = usage_at(total, now, policy) + usage_at(charge, now, policy);
	total->as_of = now;
	if (charge->last_run) {
		total->run_before = total->last_run;
		total->last_run = charge->last_run;
	}
}

double usage_rate(int64_t cores, struct consumption used, const struct policy *policy)
{
	return policy->usage_by_cpu && used.wall_ms > 0 ?
		       (double)used.cpu_ms / (double)used.wall_ms :
		       (double)cores;
}

bool policy_states_shares(const struct policy *policy)
{
	return policy->projects.n || policy->users.n;
}
