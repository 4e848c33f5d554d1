/* The requests that act on existing jobs: delete, hold, release, alter, signal and rerun. */
#include "libcore/base/process.h"
#include "libcore/base/text.h"
#include "libcore/model/notices.h"
#include "libcore/service/access.h"
#include "libcore/service/amend.h"
#include "libcore/service/sharing.h"
#include "spool/change.h"
#include "spool/depend.h"
#include "spool/jobs.h"
#include "spool/papers.h"
#include "spool/site.h"

#include <signal.h>

#define SIGNALS_KEPT 16

static const char *by_caller(struct txn *txn, const struct call *call)
{
	return arena_printf(txn->arena, "by %s", call->caller);
}

/* Does the same to those of an array's unfinished tasks that have records and allow it. */
static bool for_live_tasks(struct txn *txn, struct call *call, const struct job *job,
			   visitor_fn *act, struct error *err)
{
	struct job_list family = { 0 };

	if (job->array.live && !jobs_live(txn, job->id.number, &family, err))
		return false;
	list_each (task, &family) {
		if (!job_is_task(task))
			continue;
		if (!call_check_time(call, err))
			return false;
		if (!access_check_change(call, task, err))
			call_add_failure(call, job_label(txn->arena, task, call->reply.server),
					 err);
		else if (!act(txn, call, task, err) && err->kind == ERROR_SYSTEM)
			return false;
	}
	return true;
}

static bool has_lost_node(struct txn *txn, const struct job *job, bool *lost, struct error *err)
{
	struct node_record record;

	*lost = false;
	list_each (part, &job->parts) {
		if (!node_record_load(txn, part->node, &record, err))
			return false;
		*lost |= part->stage != STAGE_ENDED && record.down_since;
	}
	return true;
}

static bool abandon(struct txn *txn, struct call *call, struct job *job, struct error *err)
{
	const char *why = arena_printf(txn->arena, "deleted by force by %s", call->caller);

	if (job_is_array(job))
		return for_live_tasks(txn, call, job, abandon, err);
	if (!has_lost_node(txn, job, &job->bill.is_waived, err))
		return false;
	/* On nodes that answer, its owner's force would only give away cores that are still in use.
	 */
	if (!job->bill.is_waived && !call->is_manager)
		return true;
	return job_end(txn, job,
		       (struct ending){ .cause = END_DELETED, .signal = SIGKILL, .text = why },
		       txn->now_ms, err);
}

/* Even a job that is being deleted hears of it, as it may be copying its files out. */
static bool count_deletion(struct txn *txn, struct call *call, struct job *job, struct error *err)
{
	if (!job_is_placed(job))
		return for_live_tasks(txn, call, job, count_deletion, err);
	job->deletions++;
	return job_store(txn, job, err);
}

static bool delete_job(struct txn *txn, struct call *call, struct job *job, struct error *err)
{
	const struct request *request = &call->request;

	job->deleted_by_owner = text_is(job->owner, call->caller);
	if (job->state != JOB_FINISHED &&
	    (!count_deletion(txn, call, job, err) ||
	     !job_stop(txn, job, arena_printf(txn->arena, "deleted by %s", call->caller), err)))
		return false;
	if (request->force && job->state != JOB_FINISHED && !abandon(txn, call, job, err))
		return false;
	if (request->history && !job_is_task(job))
		list_add(call->arena, &call->to_purge, job->id.number);
	return true;
}

static bool change_holds(struct txn *txn, struct call *call, struct job *job, struct error *err)
{
	bool holding = call->request.kind == REQUEST_HOLD;
	int64_t named = call->request.holds & HOLD_ALL,
		holds = holding ? job->holds | named : job->holds & ~named;

	if (job->state == JOB_STOPPING)
		return fail(err, ERROR_JOB_STATE, "it is being deleted");
	if (!holding && !job->holds && job_is_placed(job))
		return fail(err, ERROR_JOB_STATE, "it is running, and has no hold");
	bool frees_tasks = !holding && named & HOLD_USER && job->array.held.n;
	if (frees_tasks)
		job->array.held = (struct indices){ 0 };
	if (holds != job->holds || frees_tasks) {
		job->holds = holds;
		if (!job_change(txn, job, holding ? EVENT_HELD : EVENT_RELEASED,
				by_caller(txn, call), err))
			return false;
	}
	return for_live_tasks(txn, call, job, change_holds, err);
}

static bool signal_job(struct txn *txn, struct call *call, struct job *job, struct error *err)
{
	enum request_kind kind = call->request.kind;
	const char *how = by_caller(txn, call);

	if (job->array.placed)
		return for_live_tasks(txn, call, job, signal_job, err);
	if (!job_is_placed(job))
		return fail(err, ERROR_JOB_STATE, "it is not running");
	if (kind != REQUEST_SIGNAL &&
	    job->state == (kind == REQUEST_SUSPEND ? JOB_SUSPENDED : JOB_RUNNING))
		return fail(err, ERROR_JOB_STATE, "it is %s suspended",
			    kind == REQUEST_SUSPEND ? "already" : "not");
	if (kind != REQUEST_SIGNAL)
		return job_change(txn, job,
				  kind == REQUEST_SUSPEND ? EVENT_SUSPENDED : EVENT_RESUMED, how,
				  err);
	if (call->request.signal < 0 || call->request.signal >= NSIG)
		return fail(err, ERROR_VALUE, "there is no signal %" PRId64, call->request.signal);
	if (job->signals.n >= SIGNALS_KEPT)
		job->signals = (struct int_list){ job->signals.at + 1, job->signals.n - 1, 0 };
	list_add(txn->arena, &job->signals, call->request.signal);
	job->signal_count++;
	return job_change(txn, job, EVENT_SIGNALLED,
			  arena_printf(txn->arena, "%s %s",
				       signal_name(txn->arena, call->request.signal), how),
			  err);
}

static bool rerun_job(struct txn *txn, struct call *call, struct job *job, struct error *err)
{
	if (job->interactive)
		return fail(err, ERROR_JOB_STATE, "it is interactive");
	if (!job->rerunnable)
		return fail(err, ERROR_JOB_STATE, "it is not rerunnable; qalter -r y makes it so");
	if (job->array.placed)
		return for_live_tasks(txn, call, job, rerun_job, err);
	if (!job_is_placed(job) || job->state == JOB_STOPPING)
		return fail(err, ERROR_JOB_STATE, "it is not running");
	if (!call->request.force)
		return job->state == JOB_RECALLED ||
		       job_change(txn, job, EVENT_RERUN_ASKED, by_caller(txn, call), err);
	job->reruns++;
	return has_lost_node(txn, job, &job->bill.is_waived, err) &&
	       job_change(txn, job, EVENT_REQUEUED,
			  arena_printf(txn->arena, "by force, by %s", call->caller), err);
}

/* The first thing in the submission that is settled once a job starts, or NULL. */
static const char *fixed_at_start(const struct submission *wanted)
{
	const struct job_detail *detail = &wanted->detail;

	if (wanted->wish.given & ~(WISH_WALLTIME | WISH_CPU_TIME) || wanted->foreign.n)
		return "cores, memory, GPUs and placement";
	if (*detail->output.path || *detail->error.path || *detail->keep ||
	    wanted->given & (GIVEN_JOIN | GIVEN_UMASK))
		return "output files";
	if (wanted->given & GIVEN_STAGING)
		return "staged files, sandbox and run count";
	if (wanted->given & (GIVEN_NOT_BEFORE | GIVEN_DEPENDENCIES))
		return "start time and dependencies";
	return *detail->shell || *detail->group || *wanted->project || *wanted->queue ?
		       "shell, group, project and queue" :
		       NULL;
}

/* What may be changed after the start passes from an array to its running tasks. */
static bool alter_task(struct txn *txn, struct call *call, struct job *task, struct error *err)
{
	struct submission *wanted = &call->request.submission;
	int64_t given = wanted->given;
	struct job_detail unused;

	codec_clear(&job_detail_schema, &unused);
	wanted->given &= ~GIVEN_TASK_LIMIT;
	bool ok = amend_job(txn, call, task, &unused, err) &&
		  job_change(txn, task, EVENT_ALTERED, by_caller(txn, call), err);
	wanted->given = given;
	return ok;
}

static bool alter_job(struct txn *txn, struct call *call, struct job *job, struct error *err)
{
	const struct submission *wanted = &call->request.submission;
	const char *fixed = fixed_at_start(wanted);
	const char *how = arena_printf(txn->arena, "%s: %.500s", by_caller(txn, call),
				       text_join(txn->arena, &wanted->detail.arguments, " "));
	struct job_detail detail;

	if (job->state == JOB_STOPPING)
		return fail(err, ERROR_JOB_STATE, "it is being deleted");
	if (fixed && (job->state != JOB_PENDING || job_is_task(job)))
		return fail(err, ERROR_JOB_RUNNING, "its %s were settled when it started", fixed);
	if (job_is_task(job) &&
	    (*wanted->detail.account || *wanted->detail.mail_points || *wanted->detail.mail_users))
		return fail(err, ERROR_JOB_STATE,
			    "a task has the account and the mail settings of its array; name the "
			    "whole array");
	if (!detail_load(txn, job->id.number, &detail, err))
		return false;
	size_t old_notices = detail.notices.n;
	bool may_drop_parents = job->dependencies.n && wanted->given & GIVEN_DEPENDENCIES;
	if (!amend_job(txn, call, job, &detail, err) ||
	    (may_drop_parents && !sharing_keep(txn, call, job, err)))
		return false;
	for (size_t i = old_notices; i < detail.notices.n; i++)
		notice_add(call->arena, &call->reply.warnings, "%s", detail.notices.at[i]);
	if (detail.points_notice)
		notice_add(call->arena, &call->reply.warnings, "%s", detail.points_notice);
	if (!detail_store(txn, job->id.number, &detail, err) ||
	    !job_change(txn, job, EVENT_ALTERED, how, err))
		return false;
	call->is_half_done = !amend_others(txn, call, job, err);
	return !call->is_half_done && job_settle(txn, job, err) &&
	       for_live_tasks(txn, call, job, alter_task, err);
}

/* The array keeps these holds, so that a held task costs no record and no place under its limit. */
static bool change_task_hold(struct txn *txn, struct call *call, const struct job *task,
			     struct error *err)
{
	bool holding = call->request.kind == REQUEST_HOLD, found;
	struct job whole;
	struct array *array = &whole.array;

	if (!(call->request.holds & HOLD_USER) || (holding && call->request.holds != HOLD_USER))
		return fail(
			err, ERROR_JOB_STATE,
			"a task that has not started takes only a user hold; name the whole array");
	if (!job_find(txn, (struct job_id){ task->id.number, NO_INDEX }, &whole, &found, err))
		return false;
	if (!found ||
	    holding == (whole.holds & HOLD_USER || indices_contain(&array->held, task->id.index)))
		return true;
	if (holding) {
		list_add(txn->arena, &array->held, (struct run){ task->id.index, task->id.index });
		array->held = indices_within(txn->arena, &array->untouched, &array->held);
	} else {
		array->held = indices_without(
			txn->arena, whole.holds & HOLD_USER ? &array->untouched : &array->held,
			task->id.index);
		whole.holds &= ~HOLD_USER;
	}
	call->ranges_seen += (int64_t)array->held.n;
	return indices_check(&array->held, err) &&
	       job_change(txn, &whole, holding ? EVENT_HELD : EVENT_RELEASED,
			  arena_printf(txn->arena, "%s, for task %" PRId64, by_caller(txn, call),
				       task->id.index),
			  err);
}

static bool act_on(struct txn *txn, struct call *call, struct job *job, struct error *err)
{
	const struct request *request = &call->request;
	bool deleting = request->kind == REQUEST_DELETE;

	if (!access_check_change(call, job, err))
		return false;
	if (job->state == JOB_FINISHED && !(deleting && request->history && !job_is_task(job)))
		return fail(err, ERROR_JOB_FINISHED, "it has finished");
	if (!job->revision && (request->kind == REQUEST_HOLD || request->kind == REQUEST_RELEASE))
		return change_task_hold(txn, call, job, err);
	if (!deleting && !job->revision)
		return fail(err, ERROR_JOB_STATE,
			    "a task that has not started can only be deleted or held; name the "
			    "whole array");
	if (deleting)
		return delete_job(txn, call, job, err);
	if (request->kind == REQUEST_RERUN)
		return rerun_job(txn, call, job, err);
	if (request->kind == REQUEST_HOLD || request->kind == REQUEST_RELEASE)
		return change_holds(txn, call, job, err);
	return (request->kind == REQUEST_ALTER ? alter_job : signal_job)(txn, call, job, err);
}

static bool act_and_note(struct txn *txn, struct call *call, struct job *job, struct error *err)
{
	bool ok = act_on(txn, call, job, err);

	call->changed |= ok;
	if (ok)
		list_add(call->arena, &call->reply.changed,
			 job_label(call->arena, job, call->reply.server));
	return ok;
}

static bool purge(struct txn *txn, struct call *call, struct error *err)
{
	struct job_list live = { 0 };

	/* Jobs that depend on these learn how they ended first. */
	if (!jobs_live(txn, EVERY_JOB, &live, err) || !jobs_settle(txn, &live, err))
		return false;
	list_each (number, &call->to_purge) {
		struct job job;
		bool found;

		if (!job_find(txn, (struct job_id){ *number, NO_INDEX }, &job, &found, err) ||
		    (found && job.state == JOB_FINISHED &&
		     !job_purge(txn, *number, job.ended, err)))
			return false;
		if (found && job.state != JOB_FINISHED)
			list_add(call->arena, &call->reply.warnings,
				 arena_printf(call->arena,
					      "%s is being stopped; repeat qdel -x when it has "
					      "ended, to delete its record",
					      job_label(txn->arena, &job, call->reply.server)));
	}
	return true;
}

bool handle_change(struct txn *txn, struct call *call, struct error *err)
{
	call->to_purge.n = 0;
	return call_visit_named(txn, call, act_and_note, err) &&
	       (!call->to_purge.n || purge(txn, call, err));
}
