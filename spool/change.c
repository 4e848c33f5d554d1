#include "spool/change.h"

#include "libcore/base/clock.h"
#include "libcore/model/explain.h"
#include "spool/journal.h"
#include "spool/ledger.h"
#include "spool/outbox.h"
#include "spool/papers.h"
#include "spool/site.h"

static bool record_usage(struct txn *txn, const struct job *run, int64_t ended, struct error *err)
{
	double seconds = (double)run->used.wall_ms / SECOND_MS;
	struct usage charge = {
		.project = txn->policy->ignore_projects ? "" : run->project,
		.user = run->owner,
		.core_seconds = usage_of_run(usage_rate(job_cores(run), run->used, txn->policy),
					     seconds, txn->policy),
		.as_of = ended,
		.last_run = (run->used.wall_ms + SECOND_MS - 1) / SECOND_MS,
	};

	return usage_charge(txn, &charge, err);
}

static bool array_of(struct txn *txn, const struct job *task, struct job *parent, struct error *err)
{
	bool found;

	return job_find(txn, (struct job_id){ task->id.number, NO_INDEX }, parent, &found, err) &&
	       (found ||
		fail(err, ERROR_SYSTEM, "the spool has a task of job %" PRId64 ", but not the job",
		     task->id.number));
}

static bool count_in_array(struct txn *txn, const struct job *task, bool was_placed,
			   bool was_parked, int64_t charge, int64_t when_ms, struct error *err)
{
	struct job parent;
	struct array *array = &parent.array;

	if (!array_of(txn, task, &parent, err))
		return false;
	if (task->revision == 1) {
		array->untouched = indices_without(txn->arena, &array->untouched, task->id.index);
		array->blocked = indices_without(txn->arena, &array->blocked, task->id.index);
		array->held = indices_without(txn->arena, &array->held, task->id.index);
		array->live++;
	}
	parent.bill.charged += charge;
	array->placed += job_is_placed(task) - was_placed;
	array->parked += task->is_parked - was_parked;
	if (task->state == JOB_FINISHED) {
		array->live--;
		array->failed += !job_succeeded(task);
		array->killed += task->ending.cause != END_EXITED;
	}
	if (!array->live && !array->untouched.n)
		return job_end(txn, &parent, parent.ending, when_ms, err);
	if (parent.state == JOB_PENDING && task->started)
		return job_change(txn, &parent, EVENT_STARTED, "with its first task", err);
	return job_store(txn, &parent, err);
}

static bool change_at(struct txn *txn, struct job *job, enum event_kind kind, const char *text,
		      int64_t when_ms, struct error *err)
{
	struct event event = { job->id, when_ms, kind, text };
	struct job before = *job;
	int64_t charge = 0;
	bool was_placed;

	if (!job_was_placed(txn, job->id, &was_placed, err) ||
	    !job_advance(job, kind, when_ms / SECOND_MS, err))
		return false;
	if (was_placed && !job_is_placed(job) &&
	    (!record_usage(txn, &before, when_ms / SECOND_MS, err) ||
	     !ledger_charge_run(txn, &before, kind == EVENT_ENDED ? "" : "it is run again", &charge,
				err)))
		return false;
	job->bill.charged += charge;
	job->is_parked = job_is_task(job) && job->state == JOB_PENDING && job->holds;
	if (!event_store(txn, &event, job->revision, err) || !job_store(txn, job, err))
		return false;
	if ((kind == EVENT_SUBMITTED || kind == EVENT_ALTERED) && !job_is_task(job) &&
	    !successors_note(txn, job, err))
		return false;
	journal_note(txn, "job %s %s: %s", job_label(txn->arena, job, ""), event_names[kind], text);
	if (letter_is_due(job, kind) && !outbox_post(txn, job, kind, err))
		return false;

	return !job_is_task(job) ||
	       count_in_array(txn, job, was_placed, before.is_parked, charge, when_ms, err);
}

bool job_change(struct txn *txn, struct job *job, enum event_kind event, const char *text,
		struct error *err)
{
	return change_at(txn, job, event, text, txn->now_ms, err);
}

bool jobs_charge_so_far(struct txn *txn, const char *why, struct error *err)
{
	struct job_list placed = { 0 };
	struct job parent;
	int64_t charge;

	if (!jobs_placed(txn, &placed, err))
		return false;
	list_each (job, &placed) {
		if (!ledger_charge_run(txn, job, why, &charge, err) || !job_store(txn, job, err))
			return false;
		if (!job_is_task(job))
			continue;
		if (!array_of(txn, job, &parent, err))
			return false;
		parent.bill.charged += charge;
		if (!job_store(txn, &parent, err))
			return false;
	}
	return true;
}

static void drop_untouched(struct array *array)
{
	int64_t count = indices_count(&array->untouched);

	array->failed += count;
	array->killed += count;
	array->untouched = array->blocked = array->held = (struct indices){ 0 };
}

bool job_end(struct txn *txn, struct job *job, struct ending ending, int64_t ended_ms,
	     struct error *err)
{
	drop_untouched(&job->array);
	job->ending = ending;
	if (job_is_array(job) && ending.cause == END_NONE) {
		job->ending.cause = END_EXITED;
		job->ending.exit_code = job->array.killed ? 2 : job->array.failed > 0;
	}
	return change_at(txn, job, EVENT_ENDED, explain_ending(txn->arena, job), ended_ms, err);
}

bool job_stop(struct txn *txn, struct job *job, const char *why, struct error *err)
{
	struct ending deleted = { .cause = END_DELETED, .text = why };
	struct job_list family = { 0 };

	if (job->state == JOB_STOPPING)
		return true;
	if (job->state == JOB_PENDING || (job_is_array(job) && !job->array.live))
		return job_end(txn, job, deleted, txn->now_ms, err);
	drop_untouched(&job->array);
	job->ending = deleted;
	if (!job_change(txn, job, EVENT_STOP_ASKED, why, err) ||
	    (job_is_array(job) && !jobs_live(txn, job->id.number, &family, err)))
		return false;
	list_each (task, &family) {
		task->deleted_by_owner = job->deleted_by_owner;
		if (job_is_task(task) && !job_stop(txn, task, why, err))
			return false;
	}
	return true;
}
