/*
 * The request for where the caller stands: their projects' points, and their jobs against limits.
 */
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/service/access.h"
#include "spool/jobs.h"
#include "spool/ledger.h"

static bool choose_projects(struct call *call, struct text_list *chosen, struct error *err)
{
	const struct holder_list *projects = &call->config.policy.projects;
	const char *named = call->request.submission.project;
	const struct holder *found = holder_find(projects, named);

	if (call->request.everyone) {
		list_each (project, projects)
			list_add(call->arena, chosen, project->name);
		return access_require_manager(call, "see the points of every project", err);
	}
	if (!*named) {
		*chosen = call->projects;
		return true;
	}
	if (!found && projects->n)
		return fail(err, ERROR_VALUE, "there is no project \"%.80s\"; qshare lists them",
			    named);
	list_add(call->arena, chosen, named);
	return label_check("project", named, err) &&
	       (!found || call->is_manager || access_admits(call, &found->members) ||
		fail(err, ERROR_DENIED, "you are not a member of project %s", named));
}

static int by_text(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Those whom the project lists. A manager who only looks at it is not one. */
static void add_members(struct call *call, const char *project, struct text_list *users)
{
	const struct holder *holder = holder_find(&call->config.policy.projects, project);

	if (text_listed(&call->projects, project) ||
	    (!call->request.everyone && (!holder || !holder->members.n)))
		list_add(call->arena, users, call->caller);
	if (!holder || !call->request.details)
		return;
	list_each (member, &holder->members) {
		if (**member == '@')
			group_add_members(call->arena, *member + 1, users);
		else
			list_add(call->arena, users, *member);
	}
}

/* The project's, and then those of the caller and of whoever has spent; with `details`, of all. */
static void add_funds(struct call *call, const struct books *books, const char *project)
{
	struct text_list users = { 0 };

	list_add(call->arena, &users, "");
	add_members(call, project, &users);
	list_each (balance, &books->balances)
		if (text_is(balance->project, project) && (balance->jobs || balance->front_end))
			list_add(call->arena, &users, balance->user);
	list_each (job, &books->jobs)
		if (text_is(job->project, project))
			list_add(call->arena, &users, job->owner);
	list_sort(&users, by_text);
	list_each (user, &users)
		if (user == users.at || !text_is(*user, user[-1]))
			list_add(call->arena, &call->reply.funds, funds_of(books, project, *user));
}

static void add_holder(struct call *call, struct limited holder, bool always)
{
	const struct policy *policy = &call->config.policy;

	for (size_t i = 0; i <= policy->charging.types.n; i++) {
		struct holder_view view = { holder.kind, holder.name,
					    i ? policy->charging.types.at[i - 1].name : "" };

		holder.jobtype = view.jobtype;
		if (limits_for(&policy->limits, &holder, &view.limits) || (always && !i))
			list_add(call->arena, &call->reply.standing.holders, view);
	}
}

static void count_job(struct holder_view *view, const struct job *job)
{
	const char *holders[HOLDER_KIND_COUNT] = { job->owner, job->group, job->project,
						   job->queue };

	if (!text_is(holders[view->kind], view->name) ||
	    (*view->jobtype && !text_is(view->jobtype, job->bill.jobtype)))
		return;
	int64_t tasks = job_is_array(job) ? indices_count(&job->array.untouched) : 1,
		*counts = job_is_placed(job)		 ? view->running :
			  job->holds || job_awaited(job) ? view->held :
							   view->queued;
	const int64_t each[MEASURE_COUNT] = { 1, job_cores(job),
					      resources_total(&job->resources).gpus };
	for (enum measure measure = 0; measure < MEASURE_COUNT; measure++)
		counts[measure] =
			add_capped(counts[measure], multiply_capped(each[measure], tasks));
}

bool handle_standing(struct txn *txn, struct call *call, struct error *err)
{
	const struct charging *charging = &call->config.policy.charging;
	struct standing_view *standing = &call->reply.standing;
	struct job_list live = { 0 };
	struct posting period;
	struct books books;
	int64_t postings;

	if (!choose_projects(call, &standing->projects, err) || !books_load(txn, "", &books, err) ||
	    !ledger_length(txn, &postings, err) || !ledger_period(txn, &period, err) ||
	    !jobs_live(txn, EVERY_JOB, &live, err))
		return false;
	standing->user = call->caller;
	standing->is_charging = charging->is_on || postings;
	standing->period = period.period;
	standing->period_began = period.date;
	standing->demotion = charging->demotion;
	add_holder(call, (struct limited){ HOLDER_USER, call->caller }, true);
	add_holder(call, (struct limited){ HOLDER_GROUP, call->group }, !standing->projects.n);
	list_each (project, &standing->projects) {
		/* Its own alone, so that the cost does not grow with the site. */
		if (!balances_load(txn, *project, &books.balances, err))
			return false;
		add_funds(call, &books, *project);
		add_holder(call,
			   (struct limited){ HOLDER_PROJECT, *project, "",
					     funds_of(&books, *project, "").first },
			   true);
	}
	if (!standing->projects.n && standing->is_charging && !call->request.everyone)
		list_add(call->arena, &call->reply.funds, funds_of(&books, "", call->caller));
	list_each (job, &live)
		if (!text_listed(&charging->exempt_queues, job->queue))
			list_each (view, &standing->holders)
				count_job(view, job);
	return true;
}
