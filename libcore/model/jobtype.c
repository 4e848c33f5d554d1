#include "libcore/model/jobtype.h"

#include "libcore/base/text.h"

#include <strings.h>

const struct jobtype *jobtype_find(const struct jobtype_list *types, const char *name)
{
	list_each (type, types)
		if (strcasecmp(type->name, name) == 0)
			return type;
	return NULL;
}

const char *charging_outcome(struct arena *arena, const struct charging *charging)
{
	return charging->demotion ?
		       arena_printf(arena, "its waiting jobs get qos %s", charging->demotion) :
		       "its jobs are deleted, running ones too";
}

bool jobtype_takes_gpus(const struct jobtype *type)
{
	return type->min_gpus || type->max_gpus;
}

struct credentials credentials_for(const struct charging *charging, const char *queue,
				   const char *jobtype, int64_t walltime)
{
	const struct jobtype *type = jobtype_find(&charging->types, jobtype);

	return (struct credentials){
		.queue = queue,
		.type = type ? UINT64_C(1) << (type - charging->types.at) : 0,
		.may_borrow = type && walltime && walltime <= type->borrow_walltime,
		.is_long = charging->long_walltime &&
			   (!walltime || walltime > charging->long_walltime) &&
			   !text_listed(&charging->exempt_queues, queue),
	};
}

bool credentials_equal(const struct credentials *a, const struct credentials *b)
{
	return a->type == b->type && a->may_borrow == b->may_borrow && a->is_long == b->is_long &&
	       a->is_booked == b->is_booked && text_is(a->queue, b->queue);
}

bool duties_equal(const struct duty *a, const struct duty *b)
{
	return a->barred == b->barred && a->lent == b->lent && a->is_shared == b->is_shared &&
	       a->bars_long_jobs == b->bars_long_jobs && a->owner == b->owner;
}
