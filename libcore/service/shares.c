/* The requests about fair share and priority: showing them, and granting override tickets. */
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/model/explain.h"
#include "libcore/service/access.h"
#include "spool/favours.h"
#include "spool/jobs.h"
#include "spool/journal.h"

static int by_name(const void *left, const void *right)
{
	const struct branch *a = *(struct branch *const *)left, *b = *(struct branch *const *)right;

	return strcmp(a->name, b->name);
}

struct branch_list LIST_OF(const struct branch *);

static void add_children(struct call *call, const struct branch_list *children,
			 const struct standing *standings, size_t parent, int64_t depth)
{
	list_each (each, &children[parent]) {
		const struct branch *branch = *each;
		const struct standing *standing = &standings[branch->place];

		list_add(call->arena, &call->reply.shares,
			 (struct share_view){ branch->name, depth, (int64_t)branch->shares,
					      standing->running_cores, branch->is_user,
					      standing->is_active, standing->usage,
					      standing->target, standing->entitlement.part,
					      standing->rank, branch->tickets });
		add_children(call, children, standings, branch->place, depth + 1);
	}
}

static bool show_tree(struct txn *txn, struct call *call, const struct survey *survey,
		      struct error *err)
{
	const struct census *census = &survey->census;
	const struct standing *standings = sharetree_stand(txn->arena, &survey->snapshot, txn->now);
	struct branch_list *children =
		arena_alloc(txn->arena, census->branches.n, sizeof *children);

	if (!standings || !children)
		return out_of_memory(err);
	for (size_t i = 1; i < census->branches.n; i++)
		list_add(txn->arena, &children[census->branches.at[i]->parent->place],
			 census->branches.at[i]);
	for (size_t i = 0; i < census->branches.n; i++)
		list_sort(&children[i], by_name);
	add_children(call, children, standings, 0, 0);
	return true;
}

static void add_terms(struct call *call, const struct plan *made, size_t place)
{
	struct priority_view *view = &call->reply.priority;
	const struct ranking *ranking = &made->ranking;

	for (size_t rank = 0; rank < ranking->count; rank++)
		if (ranking->order[rank].place == place)
			view->place = (int64_t)rank + 1;
	if (!view->place)
		return;
	view->in_line = (int64_t)ranking->count;
	view->total = ranking->points[place].total;
	for (enum term term = 0; term < TERM_COUNT; term++)
		list_add(call->arena, &view->terms,
			 (struct term_view){ term_names[term], made->breakdown.factors[term],
					     call->config.policy.ordering.weights[term] });
	list_add(call->arena, &view->terms,
		 (struct term_view){ "own_order", made->breakdown.exchanged, 1 });
}

static bool weigh_job(struct txn *txn, struct call *call, struct job *job, struct error *err)
{
	struct plan_request request = { txn->now, .explain = true };
	struct survey survey;
	struct world world;
	struct plan made;

	if (job->state == JOB_FINISHED)
		return fail(err, ERROR_JOB_FINISHED, "it has finished");
	if (job_is_placed(job) || call->reply.jobs.n)
		return fail(err, ERROR_JOB_STATE,
			    call->reply.jobs.n ? "name one job" :
						 "it has started, and has no priority any more");
	if (!call_world(txn, call, &world, err) ||
	    !survey_take(&survey, txn->arena, &world, &call->config.policy, txn->now, err))
		return false;
	/* A task that has no record of its own stands in line with its array. */
	struct job_id id = { job->id.number, job->revision ? job->id.index : NO_INDEX };
	list_each (waiting, &survey.snapshot.waiting)
		if (!request.focus && !job_id_compare(world.jobs.at[waiting->tag].id, id))
			request.focus = waiting;
	if (request.focus && !plan(txn->arena, &survey.snapshot, &request, &made, err))
		return false;
	if (request.focus)
		add_terms(call, &made, (size_t)(request.focus - survey.snapshot.waiting.at));
	list_add(call->arena, &call->reply.jobs, *job);
	return true;
}

bool handle_shares(struct txn *txn, struct call *call, struct error *err)
{
	struct survey survey;
	struct world world;

	call->reply.fair_tree = call->config.policy.fair_tree;
	if (call->request.names.n)
		return call_visit_named(txn, call, weigh_job, err);
	if (!call_world(txn, call, &world, err) ||
	    !survey_take(&survey, txn->arena, &world, &call->config.policy, txn->now, err))
		return false;
	list_each (grant, &world.grants)
		if (grant->expires > txn->now)
			list_add(call->arena, &call->reply.grants, *grant);
	return show_tree(txn, call, &survey, err);
}

static bool check_holder(struct txn *txn, const struct call *call, struct grant *grant,
			 struct error *err)
{
	const struct policy *policy = &call->config.policy;
	struct job_reference reference;
	struct account account;
	struct job job;
	bool found = false;

	if (!label_check(grant_kind_names[grant->kind], grant->name, err))
		return false;
	if (grant->kind == GRANT_USER)
		return !grant->tickets || text_is(grant->name, call->caller) ||
		       account_by_name(txn->arena, grant->name, &account, err) ||
		       fail(err, ERROR_VALUE, "%s", err->text);
	if (grant->kind == GRANT_PROJECT)
		return !grant->tickets || holder_find(&policy->projects, grant->name) ||
		       (!policy->projects.n && !policy->ignore_projects) ||
		       fail(err, ERROR_VALUE,
			    "there is no project \"%s\" in the configuration; qshare lists them",
			    grant->name);
	if (job_reference_parse(txn->arena, grant->name, &reference) &&
	    reference.first == NO_INDEX &&
	    !job_find(txn, (struct job_id){ reference.number, NO_INDEX }, &job, &found, err))
		return false;
	if (!found || (grant->tickets && job.state == JOB_FINISHED))
		return fail(err, ERROR_UNKNOWN_JOB, "%s; name an unfinished job, or a whole array",
			    grant->name);
	grant->name = format_integer(txn->arena, reference.number);
	return true;
}

bool handle_grant(struct txn *txn, struct call *call, struct error *err)
{
	struct grant grant = call->request.grant;

	if (!access_require_manager(call, "grant tickets", err) ||
	    !check_holder(txn, call, &grant, err))
		return false;
	if (grant.tickets < 0 || grant.tickets > TICKET_LIMIT ||
	    (grant.tickets && (grant.expires <= txn->now || grant.expires > LATEST_DATE)))
		return fail(err, ERROR_VALUE,
			    "tickets must number from 0 to %d, and expire in the future",
			    TICKET_LIMIT);
	grant.by = call->caller;
	journal_note(txn, "%s %s was given %" PRId64 " tickets by %s, until %s",
		     grant_kind_names[grant.kind], grant.name, grant.tickets, grant.by,
		     format_time(txn->arena, DATE_LAYOUT, grant.expires));
	list_add(call->arena, &call->reply.grants, grant);
	call->changed = true;
	return grant_store(txn, &grant, err);
}
