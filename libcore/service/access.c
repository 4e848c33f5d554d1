#include "libcore/service/access.h"

#include "libcore/base/text.h"

static bool names_a_group(const struct text_list *people)
{
	list_each (entry, people)
		if (**entry == '@')
			return true;
	return false;
}

static bool groups_matter(const struct call *call)
{
	bool matter = *call->request.submission.detail.group ||
		      names_a_group(&call->config.managers) ||
		      names_a_group(&call->config.reservers);

	/* It may be an advance reservation, whose list is in the spool. */
	matter |= *call->request.submission.queue == 'R';
	/* So are the queue and the group of a job that is copied. */
	matter |= call->request.kind == REQUEST_RESUBMIT;
	list_each (qos, &call->config.policy.qos)
		matter |= names_a_group(&qos->users);

	list_each (queue, &call->config.queues)
		matter |= names_a_group(&queue->users);
	list_each (project, &call->config.policy.projects)
		matter |= names_a_group(&project->members);
	return matter;
}

static void list_projects(struct call *call)
{
	const char *usual = config_usual_project(&call->config, &call->identities);

	if (*usual)
		list_add(call->arena, &call->projects, usual);
	list_each (project, &call->config.policy.projects)
		if (project->members.n && access_admits(call, &project->members) &&
		    !text_is(project->name, usual))
			list_add(call->arena, &call->projects, project->name);
}

bool access_identify(struct call *call, struct error *err)
{
	struct account account = *call->account;

	if (request_submits(&call->request) || !call->writes)
		call->group = group_name(call->arena, account.gid);
	if (groups_matter(call) && !account_load_groups(call->arena, &account, err))
		return false;
	call->identities = account_identities(call->arena, &account);
	call->is_manager = call->instance->kind == INSTANCE_PERSONAL || !account.uid ||
			   (call->config.managers.n && access_admits(call, &call->config.managers));
	list_projects(call);
	return true;
}

bool access_admits(const struct call *call, const struct text_list *people)
{
	list_each (identity, &call->identities)
		if (text_listed(people, *identity))
			return true;
	return !people->n;
}

bool access_require_manager(const struct call *call, const char *deed, struct error *err)
{
	return call->is_manager || fail(err, ERROR_DENIED, "only a manager may %s", deed);
}

bool access_check_submitter(const struct call *call, struct error *err)
{
	if (call->instance->kind == INSTANCE_SHARED &&
	    !uid_is_ordinary(call->arena, call->account->uid))
		return fail(err, ERROR_DENIED,
			    "root and system accounts such as %s cannot run jobs; submit as an "
			    "ordinary user",
			    call->caller);
	return !(call->request.submission.holds & ~HOLD_USER) ||
	       access_require_manager(call, "set holds other than u", err);
}

bool access_check_copier(const struct call *call, const struct job *job, struct error *err)
{
	return text_is(job->owner, call->caller) ||
	       fail(err, ERROR_DENIED, "job %" PRId64 " belongs to %s, who alone may resubmit it",
		    job->id.number, job->owner);
}

static bool lengthens(int64_t asked, int64_t limit)
{
	return limit && (!asked || asked > limit);
}

/* What in the request is not for a job's owner to decide, or NULL. */
static const char *managers_deed(const struct request *request, const struct job *job)
{
	const struct submission *wanted = &request->submission;
	const struct wish *wish = &wanted->wish;

	switch (request->kind) {
	case REQUEST_SUSPEND:
	case REQUEST_RESUME:
		return "suspend or resume a job";
	case REQUEST_SIGNAL:
		return job->state == JOB_SUSPENDED ? "signal a suspended job" : NULL;
	case REQUEST_RERUN:
		if (job->state == JOB_SUSPENDED)
			return "rerun a suspended job";
		return request->force ? "requeue a job that may still be running" : NULL;
	case REQUEST_HOLD:
		return request->holds & ~HOLD_USER ? "set holds other than u" : NULL;
	case REQUEST_RELEASE:
		return request->holds & job->holds & ~HOLD_USER ? "release holds other than u" :
								  NULL;
	case REQUEST_ALTER:
		if (wanted->given & GIVEN_HOLDS && (wanted->holds ^ job->holds) & ~HOLD_USER)
			return "set or release holds other than u";
		if (job->state != JOB_PENDING &&
		    ((wish->given & WISH_WALLTIME &&
		      lengthens(wish->resources.walltime, job->resources.walltime)) ||
		     (wish->given & WISH_CPU_TIME &&
		      lengthens(wish->resources.cpu_time, job->resources.cpu_time))))
			return "give more time to a job that has started";
		return NULL;
	default:
		return NULL;
	}
}

/* Any of these would let a manager run code, or write files, as the owner. */
static bool acts_as_owner(const struct submission *wanted)
{
	const struct job_detail *detail = &wanted->detail;

	return *detail->shell || *detail->group || *detail->output.path || *detail->error.path ||
	       *detail->output.base || *detail->error.base || *detail->keep ||
	       wanted->given & GIVEN_UMASK;
}

bool access_check_change(const struct call *call, const struct job *job, struct error *err)
{
	const char *deed = managers_deed(&call->request, job);

	if (text_is(job->owner, call->caller))
		return !deed || access_require_manager(call, deed, err);
	if (!call->is_manager)
		return fail(err, ERROR_DENIED, "it belongs to %s", job->owner);
	return call->request.kind != REQUEST_ALTER || !acts_as_owner(&call->request.submission) ||
	       fail(err, ERROR_DENIED,
		    "only its owner, %s, may change its shell, group or output files", job->owner);
}

static bool may_pry(const struct call *call, const struct job *job)
{
	return text_is(job->owner, call->caller) || !call->account->uid;
}

void access_censor(const struct call *call, const struct job *job, struct job_detail *detail)
{
	detail->token = "";
	if (may_pry(call, job))
		return;
	detail->script_path = "";
	detail->variables = detail->arguments = detail->program = detail->script_arguments =
		detail->notices = (struct text_list){ 0 };
}

void access_censor_note(const struct call *call, struct job *job)
{
	if (text_given(job->note) && !may_pry(call, job))
		job->note = "";
}
