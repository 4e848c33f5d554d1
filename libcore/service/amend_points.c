/* What job types and points ask of a job that is being submitted or altered. */
#include "libcore/base/units.h"
#include "libcore/model/cost.h"
#include "libcore/policy/typing.h"
#include "libcore/service/amend.h"

void amend_forget_type(const struct call *call, struct job *job)
{
	const struct jobtype *type =
		jobtype_find(&call->config.policy.charging.types, job->bill.jobtype);

	if (type && type->class.memory_per_core)
		list_each (chunk, &job->resources.chunks)
			chunk->each.memory = 0;
	if (!type || call->request.submission.wish.given & WISH_CHUNKS)
		job->bill.type_is_named = false;
	if (!job->bill.type_is_named)
		job->bill.jobtype = "";
}

bool amend_name_type(const struct call *call, const char *name, struct job *job, struct error *err)
{
	const struct jobtype_list *types = &call->config.policy.charging.types;
	const struct jobtype *type = jobtype_find(types, name);
	struct buf names = { .arena = call->arena };

	list_each (each, types)
		buf_join(&names, ", ", each->name);
	if (!type)
		return fail(err, ERROR_VALUE, "there is no job type \"%.80s\"; there %s %s", name,
			    types->n == 1 ? "is" : "are", buf_text(&names));
	job->bill.jobtype = type->name;
	job->bill.type_is_named = true;
	return true;
}

bool amend_type(struct arena *arena, const struct call *call, const struct queue *queue,
		struct job *job, struct error *err)
{
	const struct charging *charging = &call->config.policy.charging;

	job->bill.rates = charging->rates;
	job->bill.vnode_cores = 0;
	if (!charging->types.n)
		return true;
	const struct jobtype *type = typing_choose(
		arena, &charging->types, &(struct typing){ job->bill.jobtype, queue->is_exempt },
		&job->resources, err);
	if (type)
		typing_apply(type, &job->resources, &job->bill);
	return type != NULL;
}

static bool gives_points(const struct policy *policy)
{
	list_each (project, &policy->projects)
		if (project->has_points)
			return true;
	return false;
}

static void warn(struct arena *arena, const struct charging *charging, const struct funds *funds,
		 const struct job *job, struct job_detail *detail)
{
	int64_t most = multiply_capped(
		cost_at_most(job), job_is_array(job) ? indices_count(&job->array.untouched) : 1);
	bool may_outlast = most != NO_LIMIT && most > funds_left(funds);

	if (funds->is_out)
		detail->points_notice =
			arena_printf(arena, "%s, so the job has qos %s",
				     funds_sentence(arena, funds), charging->demotion);
	else if (funds->is_low || may_outlast)
		detail->points_notice = arena_printf(
			arena, "%s%s; when they run out, %s", funds_sentence(arena, funds),
			may_outlast ? arena_printf(arena, ", and this may cost %s",
						   points_format(arena, most)) :
				      "",
			charging_outcome(arena, charging));
}

bool amend_bill(struct txn *txn, const struct call *call, const struct queue *queue, int64_t cores,
		struct job *job, struct job_detail *detail, struct error *err)
{
	const struct policy *policy = &call->config.policy;
	struct funds funds;

	if (!call_project_funds(txn, job->project, &funds, err))
		return false;
	job->bill.cores = cores;
	job->bill.demotion = "";
	if (!queue->is_charged || !(policy->charging.is_on || funds.is_limited))
		job->bill.rates = (struct rates){ 0 };
	if (rates_are_free(job->bill.rates)) {
		job->bill.cores = 0;
		return true;
	}
	if (!*job->project && gives_points(policy))
		return fail(err, ERROR_DENIED,
			    "jobs here spend a project's points, and you have no usual project; "
			    "name one with -P, or ask an administrator to add you to one");
	if (funds.is_out && !policy->charging.demotion)
		return fail(err, ERROR_DENIED,
			    "%s, so it can have no new jobs; ask an administrator for more (see "
			    "showlim)",
			    funds_sentence(txn->arena, &funds));
	if (funds.is_out)
		job->bill.demotion = policy->charging.demotion;
	if (funds.is_limited)
		warn(txn->arena, &policy->charging, &funds, job, detail);
	return true;
}
