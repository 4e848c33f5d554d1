#include "libcore/model/parts.h"

#include "libcore/base/text.h"

void parts_begin(struct arena *arena, struct job *job)
{
	struct text_list nodes = slots_nodes(arena, &job->slots);

	job->parts = (struct part_list){ 0 };
	list_each (node, &nodes)
		list_add(arena, &job->parts, (struct part){ .node = *node, .ending.text = "" });
}

struct part *part_on(const struct job *job, const char *node)
{
	list_each (part, &job->parts)
		if (text_is(part->node, node))
			return part;
	return NULL;
}

struct namemap jobs_by_node(struct arena *arena, const struct job_list *jobs)
{
	struct namemap index = { 0 };

	list_each (job, jobs)
		list_each (part, &job->parts) {
			struct job_ref_list *there = namemap_get(&index, part->node);

			if (!there && (there = arena_alloc(arena, 1, sizeof *there)))
				namemap_put(arena, &index, part->node, there);
			if (there)
				list_add(arena, there, job);
		}
	return index;
}

const struct job_ref_list *jobs_at_node(const struct namemap *index, const char *node)
{
	static const struct job_ref_list none;
	const struct job_ref_list *there = namemap_get(index, node);

	return there ? there : &none;
}

bool part_holds_slot(const struct job *job, const struct slot *slot)
{
	list_each (part, &job->parts)
		if (part->stage == STAGE_ENDED && text_is(part->node, slot->node))
			return false;
	return true;
}

bool parts_await_sisters(const struct job *job)
{
	for (size_t i = 1; i < job->parts.n; i++)
		if (!job->parts.at[i].was_ready)
			return true;
	return false;
}

bool parts_are_ending(const struct job *job)
{
	list_each (part, &job->parts)
		if (part->stage == STAGE_ENDED)
			return true;
	return false;
}

const struct part *parts_remaining(const struct job *job)
{
	list_each (part, &job->parts)
		if (part->stage != STAGE_ENDED)
			return part;
	return NULL;
}

bool part_update(struct job *job, struct part *part, const struct run_status *run, int64_t now_ms)
{
	enum stage stage = run->progress != PROGRESS_RUNNING ?
				   STAGE_ENDED :
				   MAX(part->stage, run->ready ? STAGE_READY : STAGE_CLAIMED);
	bool news = stage != part->stage || part->used.wall_ms != run->used.wall_ms;

	part->stage = stage;
	if (part == job->parts.at && stage == STAGE_READY && !part->was_ready)
		list_each (sister, &job->parts)
			sister->lead_ms = MAX(sister->used.wall_ms - run->used.wall_ms, 0);
	part->was_ready |= stage == STAGE_READY;
	part->used = run->used;
	if (stage == STAGE_ENDED) {
		part->ending = run->ending;
		part->refused = run->progress == PROGRESS_REFUSED;
		part->ended_ms = now_ms - run->ended_ms_ago;
	}
	if (part == job->parts.at) {
		news |= job->session != run->session;
		job->session = run->session;
		if (text_given(run->note) && !text_is(run->note, text_or(job->note, ""))) {
			job->note = run->note;
			news = true;
		}
		job->reported_ms = news ? now_ms : job->reported_ms;
	}
	job->used = (struct consumption){ .wall_ms = job->parts.at->used.wall_ms };
	list_each (each, &job->parts) {
		job->used.cpu_ms += each->used.cpu_ms;
		job->used.peak_memory += each->used.peak_memory;
	}
	return news;
}

/*
 * A sister that ended unasked explains why the script was stopped, or failed. A script that
 * succeeded stands, or a node that restarts just afterwards would have it run again.
 */
static const struct part *culprit_of(const struct job *job)
{
	const struct ending *script = &job->parts.at->ending;
	bool succeeded = ending_is_success(script);

	if (script->cause != END_EXITED &&
	    (script->cause != END_DELETED || job->state == JOB_STOPPING ||
	     job->state == JOB_RECALLED))
		return job->parts.at;
	for (size_t i = 1; i < job->parts.n; i++) {
		const struct part *sister = &job->parts.at[i];

		if (sister->ending.cause == END_MEMORY ||
		    (!succeeded && sister->ending.cause != END_DELETED))
			return sister;
	}
	return job->parts.at;
}

struct outcome parts_outcome(struct arena *arena, const struct job *job)
{
	const struct part *first = job->parts.at, *culprit = culprit_of(job);
	struct outcome outcome = { OUTCOME_ENDED, culprit->node, first->ending, first->ended_ms };
	enum end_cause cause = outcome.ending.cause = culprit->ending.cause;
	bool never_launched =
		culprit != first && first->ending.cause == END_DELETED && !job->session;

	if (culprit != first)
		outcome.ending.text =
			arena_printf(arena, "%s (on %s)", culprit->ending.text, culprit->node);
	if (culprit->refused || (never_launched && cause != END_NOT_STARTED)) {
		outcome.kind = cause == END_NOT_STARTED ? OUTCOME_SENT_BACK : OUTCOME_NODE_FAILED;
		outcome.ending.text = arena_printf(arena, "%s could not take it: %s", culprit->node,
						   culprit->ending.text);
	} else if (job->state == JOB_RECALLED && cause == END_DELETED) {
		outcome.kind = OUTCOME_RERUN;
		outcome.ending.text = "a rerun was asked";
	} else if (cause == END_WALLTIME && job->renewals) {
		outcome.kind = OUTCOME_RERUN;
		outcome.ending.text = arena_printf(
			arena, "its walltime ended, and it may go on; renewals left: %" PRId64,
			job->renewals - 1);
	} else if (cause == END_EXITED && job->obeys_exit_codes && culprit == first &&
		   job->state != JOB_STOPPING &&
		   (first->ending.exit_code == EXIT_REQUEUE ||
		    first->ending.exit_code == EXIT_ERROR)) {
		outcome.kind = OUTCOME_RERUN;
		outcome.ending.text =
			arena_printf(arena, "it exited with %" PRId64, first->ending.exit_code);
	} else if (cause == END_NODE_RESTARTED && job->rerunnable) {
		outcome.kind = OUTCOME_RERUN;
	}
	return outcome;
}
