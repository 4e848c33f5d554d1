#include "libcore/service/amend.h"

#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/model/letter.h"
#include "libcore/model/notices.h"
#include "libcore/service/access.h"
#include "spool/jobs.h"

#include <unistd.h>

static bool take_text(const char *what, const char *given, size_t limit, const char **stored,
		      struct error *err)
{
	if (strlen(given) > limit)
		return fail(err, ERROR_VALUE, "the %s is %zu bytes long; the limit is %zu", what,
			    strlen(given), limit);
	if (*given)
		*stored = given;
	return true;
}

static bool take_stream(const char *what, const struct stream *given, struct stream *stored,
			struct error *err)
{
	return take_text(what, given->path, TEXT_LIMIT, &stored->path, err) &&
	       take_text("working folder", given->base, TEXT_LIMIT, &stored->base, err);
}

static bool take_traits(struct arena *arena, const struct text_list *given,
			struct text_list *stored, struct error *err)
{
	list_each (trait, given) {
		if (!strchr(*trait, '=') || strlen(*trait) > TEXT_LIMIT || stored->n >= TRAIT_LIMIT)
			return fail(err, ERROR_VALUE,
				    "\"%.40s...\" is too long, or one option too many; the limits "
				    "are %d bytes and %d",
				    *trait, TEXT_LIMIT, TRAIT_LIMIT);
		variable_put(arena, stored, *trait);
	}
	return true;
}

static bool amend_detail(struct arena *arena, const struct submission *wanted,
			 struct job_detail *detail, struct error *err)
{
	const struct job_detail *given = &wanted->detail;

	if (wanted->given & GIVEN_JOIN)
		detail->join = given->join;
	if (wanted->given & GIVEN_UMASK)
		detail->umask = given->umask & 0777;
	list_each (notice, &given->notices)
		notice_add(arena, &detail->notices, "%s", *notice);
	if (wanted->given & GIVEN_STOP_STYLE)
		detail->stop_style = given->stop_style;
	if (given->soft_walltime < 0 || given->soft_walltime > DURATION_LIMIT)
		return fail(err, ERROR_VALUE, "the soft walltime is out of range");
	if (given->soft_walltime)
		detail->soft_walltime = given->soft_walltime;
	if (strlen(given->mail_users) <= TEXT_LIMIT &&
	    text_split(arena, given->mail_users, ',').n > RECIPIENT_LIMIT)
		return fail(
			err, ERROR_VALUE,
			"the job has more mail addresses than the limit of %d; use a mailing list",
			RECIPIENT_LIMIT);
	return take_traits(arena, &given->traits, &detail->traits, err) &&
	       take_text("folder to start in", given->start_folder, TEXT_LIMIT,
			 &detail->start_folder, err) &&
	       take_text("input path", given->input, TEXT_LIMIT, &detail->input, err) &&
	       take_stream("output path", &given->output, &detail->output, err) &&
	       take_stream("error path", &given->error, &detail->error, err) &&
	       take_text("list of streams to keep", given->keep, LABEL_LIMIT, &detail->keep, err) &&
	       take_text("account", given->account, TEXT_LIMIT, &detail->account, err) &&
	       take_text("shell", given->shell, TEXT_LIMIT, &detail->shell, err) &&
	       take_text("group", given->group, TEXT_LIMIT, &detail->group, err) &&
	       take_text("list of mail events", given->mail_points, LABEL_LIMIT,
			 &detail->mail_points, err) &&
	       take_text("list of mail addresses", given->mail_users, TEXT_LIMIT,
			 &detail->mail_users, err);
}

static bool amend_queue(struct txn *txn, const struct call *call, struct job *job,
			struct error *err)
{
	struct arena *arena = txn->arena;
	const struct config *config = &call->config;
	const struct queue *named = config_queue(config, "default");

	if (job->state != JOB_NEW && !*call->request.submission.queue)
		return true;
	job->queue = text_or(call->request.submission.queue, config->any_queue.name);
	if (text_is(job->queue, "default") && (!named || named == &config->any_queue))
		job->queue = config->any_queue.name;
	if (!amend_reservation(txn, call, job, err))
		return false;
	if (job->reservation)
		return true;
	const struct queue *queue = call_queue(arena, call, job->queue, err);
	if (!queue || !label_check("queue", job->queue, err))
		return false;
	if (!call->is_manager && !access_admits(call, &queue->users))
		return fail(err, ERROR_DENIED,
			    "queue %s is only for %.500s; qstat -Q lists the others", job->queue,
			    text_join(arena, &queue->users, ", "));
	return queue->enabled ||
	       fail(err, ERROR_QUEUE_DISABLED,
		    "queue %s takes no new jobs; qstat -Q shows which do", job->queue);
}

static bool amend_project(struct arena *arena, const struct call *call, struct job *job,
			  struct error *err)
{
	const struct holder_list *projects = &call->config.policy.projects;
	const char *wanted = call->request.submission.project;
	struct buf names = { .arena = arena };

	if (!*wanted && job->state == JOB_NEW)
		wanted = call->projects.n ? call->projects.at[0] : "";
	if (!*wanted)
		return true;
	job->project = wanted;
	const struct holder *found = holder_find(projects, wanted);
	if (!projects->n || (found && (call->is_manager || access_admits(call, &found->members))))
		return label_check("project", wanted, err);
	list_each (project, projects)
		if (call->is_manager || access_admits(call, &project->members))
			buf_join(&names, ", ", project->name);
	const char *choice = names.size ?
				     arena_printf(arena, "the projects are %s", buf_text(&names)) :
				     "ask an administrator to add you to one";
	if (found)
		return fail(err, ERROR_DENIED, "you are not a member of project %s; %s%s", wanted,
			    names.size ? "for you " : "", choice);
	return fail(err, ERROR_VALUE, "there is no project \"%.80s\"; %s", wanted, choice);
}

/* group_list is GROUP[@HOST][,...], and often names a group of some other site. */
static void amend_group(struct arena *arena, const struct call *call, struct job_detail *detail)
{
	const char *given = call->request.submission.detail.group,
		   *name = arena_text(arena, given, strcspn(given, "@,"));

	if (!*given)
		return;
	detail->run_group =
		call->instance->kind != INSTANCE_PERSONAL &&
				text_listed(&call->identities, arena_printf(arena, "@%s", name)) ?
			name :
			"";
	if (!*detail->run_group)
		notice_add(
			arena, &detail->notices, "%s",
			call->instance->kind == INSTANCE_PERSONAL ?
				"-W group_list has no effect: the job runs with your own groups" :
				arena_printf(
					arena,
					"-W group_list has no effect: you are not in group %.80s",
					name));
}

static void amend_mail(struct arena *arena, const struct call *call, struct job *job,
		       struct job_detail *detail)
{
	const struct submission *wanted = &call->request.submission;

	if (wanted->given & GIVEN_MAIL)
		job->mail = wanted->mail;
	else if (job->state == JOB_NEW &&
		 (call->instance->kind == INSTANCE_SHARED || *wanted->detail.mail_users))
		job->mail = MAIL_ABORT;
	if (wanted->mail && access(call->config.sendmail, F_OK) != 0)
		notice_add(arena, &detail->notices,
			   "-m has no effect: there is no %s to send mail with",
			   call->config.sendmail);
}

static bool amend_numbers(const struct submission *wanted, struct job *job, struct error *err)
{
	if (wanted->priority < PRIORITY_LEAST || wanted->priority > PRIORITY_MOST ||
	    wanted->task_limit < 0 || wanted->not_before < 0 || wanted->not_before > LATEST_DATE)
		return fail(err, ERROR_VALUE,
			    "the priority, the task limit or the start time is out of range");
	if (wanted->given & GIVEN_TASK_LIMIT && !job_is_array(job))
		return fail(err, ERROR_VALUE, "only an array can have a limit on running tasks");
	if (wanted->given & GIVEN_TASK_LIMIT)
		job->array.limit = wanted->task_limit;
	if (wanted->given & GIVEN_PRIORITY)
		job->priority = wanted->priority;
	if (wanted->given & GIVEN_HOLDS)
		job->holds = wanted->holds & HOLD_ALL;
	if (wanted->given & GIVEN_NOT_BEFORE)
		job->not_before = wanted->not_before;
	if (wanted->given & GIVEN_RERUNNABLE)
		job->rerunnable = wanted->rerunnable && !job->interactive;
	return true;
}

bool amend_job(struct txn *txn, const struct call *call, struct job *job, struct job_detail *detail,
	       struct error *err)
{
	const struct submission *wanted = &call->request.submission;

	if (*wanted->run_as && !text_is(wanted->run_as, job->owner))
		return fail(err, ERROR_DENIED, "a job runs as its owner, %s, and not as %.80s",
			    job->owner, wanted->run_as);
	amend_group(txn->arena, call, detail);
	job->group = text_or(detail->run_group, job->group);
	amend_mail(txn->arena, call, job, detail);
	return take_text("job's name", wanted->name, NAME_LIMIT, &job->name, err) &&
	       amend_numbers(wanted, job, err) && amend_queue(txn, call, job, err) &&
	       amend_project(txn->arena, call, job, err) &&
	       amend_detail(txn->arena, wanted, detail, err) &&
	       amend_resources(txn, call, job, detail, err) &&
	       amend_dependencies(txn, call, job, err);
}
