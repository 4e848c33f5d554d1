#include "spool/depend.h"

#include "libcore/base/text.h"
#include "libcore/model/explain.h"
#include "spool/change.h"

struct judgement {
	enum verdict verdict;
	bool has_parent;
	struct job parent;
};

static bool judge(struct txn *txn, const struct dependency *dependency, struct judgement *result,
		  struct error *err)
{
	result->verdict = VERDICT_NOT_YET;
	if (dependency->met || dependency->kind > AFTER_ANY)
		return true;
	if (!job_find(txn, dependency->on, &result->parent, &result->has_parent, err))
		return false;
	result->verdict =
		dependency_verdict(dependency, result->has_parent ? &result->parent : NULL);
	return true;
}

static bool waits_by_task(const struct job *job)
{
	list_each (dependency, &job->dependencies)
		if (dependency->kind == AFTER_TASK && !dependency->met)
			return job_unstarted(job);
	return false;
}

/* A task covers the indices up to the next one's, and waits for those that cover any of them. */
static bool tasks_blocked(struct txn *txn, const struct job *job, struct indices *blocked,
			  struct error *err)
{
	struct run own = { job->id.index, job->id.index, 1 };
	struct indices spans = { 0 };

	list_each (dependency, &job->dependencies) {
		struct job_list family = { 0 };

		if (dependency->kind != AFTER_TASK || dependency->met)
			continue;
		if (!jobs_live(txn, dependency->on.number, &family, err))
			return false;
		if (!family.n || !job_is_array(family.at))
			continue;
		int64_t before = dependency->count - 1, after = family.at->array.all.at->step - 1;
		list_each (run, &family.at->array.untouched)
			list_add(txn->arena, &spans,
				 (struct run){ run->first - before, run->last + after });
		list_each (task, &family)
			if (job_is_task(task))
				list_add(txn->arena, &spans,
					 (struct run){ task->id.index - before,
						       task->id.index + after });
	}
	*blocked = indices_within(txn->arena,
				  job_is_array(job) ? &job->array.untouched :
						      &(struct indices){ &own, 1, 1 },
				  &spans);
	return arena_check(txn->arena, err);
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

		if (dependency->met || dependency->kind > AFTER_ANY)
			continue;
		const struct job *parent = find_live(live, dependency->on);
		const struct job *array =
			parent ?
				NULL :
				find_live(live, (struct job_id){ dependency->on.number, NO_INDEX });
		if (parent)
			judgement.verdict = dependency_verdict(dependency, parent);
		else if (!(array &&
			   indices_contain(&array->array.untouched, dependency->on.index)) &&
			 !judge(txn, dependency, &judgement, err))
			return false;
	}
	*unsettled = judgement.verdict != VERDICT_NOT_YET;
	if (*unsettled || !waits_by_task(job))
		return true;
	struct indices blocked;
	if (!tasks_blocked(txn, job, &blocked, err))
		return false;
	*unsettled = !blocked.n || (job_is_array(job) &&
				    indices_count(&blocked) != indices_count(&job->array.blocked));
	return true;
}

static const char *describe(struct txn *txn, const struct dependency *dependency)
{
	return dependency_format(txn->arena, dependency, spool_identity(txn->spool)->server);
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
	struct indices blocked = { 0 };
	bool by_task = waits_by_task(job);

	*never = "";
	if (by_task && !tasks_blocked(txn, job, &blocked, err))
		return false;
	if (job_is_array(job))
		job->array.blocked = blocked;
	list_each (dependency, &job->dependencies) {
		struct judgement judgement = { 0 };

		if (!judge(txn, dependency, &judgement, err))
			return false;
		if (dependency->kind == AFTER_TASK && !dependency->met && !blocked.n)
			judgement.verdict = VERDICT_MET;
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
	bool by_task = waits_by_task(job), was_awaiting = job_awaited(job);

	if (!job_judge(txn, job, &met, &never, err))
		return false;
	if (*never)
		return job_end(txn, job, (struct ending){ .cause = END_DEPENDENCY, .text = never },
			       txn->now_ms, err);
	if (job->state == JOB_PENDING && (*met || (was_awaiting && !job_awaited(job))))
		return job_change(txn, job, EVENT_DEPENDENCY_MET,
				  text_or(met, "for its first tasks"), err);
	return !by_task || job_store(txn, job, err);
}

static bool settle_stored(struct txn *txn, struct job_id id, bool *ended, struct error *err)
{
	struct arena scratch = { 0 }, *lasting = txn->arena;
	struct job job;
	bool found;

	txn->arena = &scratch;
	bool ok = job_find(txn, id, &job, &found, err);
	if (ok && found && job_unstarted(&job)) {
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

bool job_end_rivals(struct txn *txn, const struct job *job, struct error *err)
{
	const struct dependency *group = job_run_one_group(job);
	struct job_list live = { 0 };

	if (group && !jobs_live(txn, EVERY_JOB, &live, err))
		return false;
	list_each (other, &live) {
		const struct dependency *its = job_run_one_group(other);

		if (group && its && its->on.number == group->on.number &&
		    other->state == JOB_PENDING &&
		    !job_end(
			    txn, other,
			    (struct ending){ .cause = END_DEPENDENCY,
					     .text = arena_printf(
						     txn->arena,
						     "job %s runs in its place (dependency runone)",
						     job_label(txn->arena, job, "")) },
			    txn->now_ms, err))
			return false;
	}
	return true;
}
