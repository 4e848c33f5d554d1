#include "spool/change.h"

#include "libcore/base/clock.h"
#include "libcore/model/explain.h"
#include "spool/journal.h"
#include "spool/ledger.h"
#include "spool/outbox.h"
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

static bool count_in_array(struct txn *txn, const struct job *task, bool was_placed, int64_t charge,
			   int64_t when_ms, struct error *err)
{
	struct job parent;
	struct array *array = &parent.array;

	if (!array_of(txn, task, &parent, err))
		return false;
	if (task->revision == 1) {
		array->untouched = indices_without(txn->arena, &array->untouched, task->id.index);
		array->live++;
	}
	parent.bill.charged += charge;
	array->placed += job_is_placed(task) - was_placed;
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
	if (!event_store(txn, &event, job->revision, err) || !job_store(txn, job, err))
		return false;
	journal_note(txn, "job %s %s: %s", job_label(txn->arena, job, ""), event_names[kind], text);
	if (letter_is_due(job, kind) && !outbox_post(txn, job, kind, err))
		return false;

	return !job_is_task(job) || count_in_array(txn, job, was_placed, charge, when_ms, err);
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
	array->untouched = (struct indices){ 0 };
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

struct judgement {
	enum verdict verdict;
	bool has_parent;
	struct job parent;
};

static bool judge(struct txn *txn, const struct dependency *dependency, struct judgement *result,
		  struct error *err)
{
	result->verdict = VERDICT_NOT_YET;
	if (dependency->met)
		return true;
	if (!job_find(txn, dependency->on, &result->parent, &result->has_parent, err))
		return false;
	result->verdict =
		dependency_verdict(dependency->kind, result->has_parent ? &result->parent : NULL);
	return true;
}

static int compare_with_id(const void *id, const void *job)
{
	return job_id_compare(*(const struct job_id *)id, ((const struct job *)job)->id);
}

static const struct job *find_live(const struct job_list *live, struct job_id id)
{
	return live->n ? bsearch(&id, live->at, live->n, sizeof *live->at, compare_with_id) : NULL;
}

bool job_is_unsettled(struct txn *txn, const struct job_list *live, const struct job *job,
		      bool *unsettled, struct error *err)
{
	struct judgement judgement = { .verdict = VERDICT_NOT_YET };

	for (size_t i = 0; i < job->dependencies.n && judgement.verdict == VERDICT_NOT_YET; i++) {
		const struct dependency *dependency = &job->dependencies.at[i];

		if (dependency->met)
			continue;
		const struct job *parent = find_live(live, dependency->on);
		const struct job *array =
			parent ?
				NULL :
				find_live(live, (struct job_id){ dependency->on.number, NO_INDEX });
		if (parent)
			judgement.verdict = dependency_verdict(dependency->kind, parent);
		else if (!(array &&
			   indices_contain(&array->array.untouched, dependency->on.index)) &&
			 !judge(txn, dependency, &judgement, err))
			return false;
	}
	*unsettled = judgement.verdict != VERDICT_NOT_YET;
	return true;
}

static const char *describe(struct txn *txn, const struct dependency *dependency)
{
	return arena_printf(txn->arena, "%s:%s", dependency_names[dependency->kind],
			    job_id_format(txn->arena, dependency->on, dependency->on_array,
					  spool_identity(txn->spool)->server));
}

/* A parent that never started for the same reason is not quoted: in a chain that would pile up. */
static const char *fate(struct arena *arena, const struct judgement *judgement)
{
	if (!judgement->has_parent)
		return "its record was deleted";
	return judgement->parent.ending.cause == END_DEPENDENCY ?
		       "it could not start either" :
		       explain_ending(arena, &judgement->parent);
}

bool job_judge(struct txn *txn, struct job *job, const char **met, const char **never,
	       struct error *err)
{
	struct buf names = { .arena = txn->arena };

	*never = "";
	list_each (dependency, &job->dependencies) {
		struct judgement judgement;

		if (!judge(txn, dependency, &judgement, err))
			return false;
		if (judgement.verdict == VERDICT_NEVER) {
			*never = arena_printf(txn->arena, "dependency %s can never be met (%s)",
					      describe(txn, dependency),
					      fate(txn->arena, &judgement));
			break;
		}
		if (judgement.verdict == VERDICT_MET) {
			dependency->met = true;
			if (judgement.has_parent && judgement.parent.slots.n)
				job->near = slots_nodes(txn->arena, &judgement.parent.slots);
			buf_join(&names, ", ", describe(txn, dependency));
		}
	}
	*met = buf_text(&names);
	return true;
}

bool job_settle(struct txn *txn, struct job *job, struct error *err)
{
	const char *met, *never;

	if (!job_judge(txn, job, &met, &never, err))
		return false;
	if (*never)
		return job_end(txn, job, (struct ending){ .cause = END_DEPENDENCY, .text = never },
			       txn->now_ms, err);
	return !*met || job_change(txn, job, EVENT_DEPENDENCY_MET, met, err);
}

static bool settle_stored(struct txn *txn, struct job_id id, bool *ended, struct error *err)
{
	struct arena scratch = { 0 }, *lasting = txn->arena;
	struct job job;
	bool found;

	txn->arena = &scratch;
	bool ok = job_find(txn, id, &job, &found, err);
	if (ok && found && job.state == JOB_PENDING) {
		ok = job_settle(txn, &job, err) && arena_check(&scratch, err);
		*ended |= job.state == JOB_FINISHED;
	}
	txn->arena = lasting;
	arena_free(&scratch);
	return ok;
}

/* In the order of ids, so that a failure runs down a whole chain in one sweep. */
bool jobs_settle(struct txn *txn, const struct job_list *live, struct error *err)
{
	bool ended = false;

	list_each (job, live) {
		bool unsettled = ended && job_awaited(job);

		if ((!unsettled && !job_is_unsettled(txn, live, job, &unsettled, err)) ||
		    (unsettled && !settle_stored(txn, job->id, &ended, err)))
			return false;
	}
	return true;
}
