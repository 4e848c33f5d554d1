#include "libcore/model/shares.h"

#include "libcore/base/text.h"

#include <math.h>

SCHEMA(usage, VALUE(1, usage, project), VALUE(2, usage, user), VALUE(3, usage, core_seconds),
       VALUE(4, usage, as_of));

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

double usage_of_run(int64_t cores, double seconds, const struct policy *policy)
{
	double mean_life = (double)policy->half_life / M_LN2;

	if (seconds <= 0)
		return 0;
	if (!policy->half_life)
		return (double)cores * seconds;
	return (double)cores * mean_life * -expm1(-seconds / mean_life);
}
