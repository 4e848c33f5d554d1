/* Recording what a node has reported. */
#include "libcore/base/clock.h"
#include "libcore/base/text.h"
#include "libcore/base/units.h"
#include "libcore/cycle/cycle.h"
#include "libcore/model/parts.h"
#include "spool/change.h"
#include "spool/journal.h"
#include "spool/site.h"

/* After so many refusals by a prologue, the job is held rather than sent round for ever. */
#define SETBACK_LIMIT 10

/* Beyond hook_timeout, for every sister to be ready. */
#define SISTER_PATIENCE_S 120

/* A node that cannot take jobs is treated as down for a while, so that they go elsewhere. */
struct refusal {
	struct link *link;
	const char *cause;
};

struct collection {
	struct cycle *cycle;
	struct collected news;
	struct text_list troubles; /* told once they are committed */
	struct namemap placed;	   /* jobs, by node */
	struct LIST_OF(struct refusal) refusals;
};

static bool finish(struct txn *txn, struct job *job, struct ending ending, int64_t ended_ms,
		   struct error *err)
{
	if (ending.cause == END_DELETED)
		ending.text = text_or(job->ending.text, "stopped by order of the head");
	return job_end(txn, job, ending, MAX(ended_ms, MIN(job->modified * SECOND_MS, txn->now_ms)),
		       err);
}

/* A deleted job is never put back, whatever happened to it on the node. */
static bool requeue(struct txn *txn, struct job *job, const char *why, struct error *err)
{
	if (job->state == JOB_STOPPING)
		return finish(txn, job, job->ending, txn->now_ms, err);
	return job_change(txn, job, EVENT_REQUEUED, why, err);
}

static void remember_run(struct arena *arena, struct job *job, int64_t now)
{
	int64_t seconds = (job->used.wall_ms + SECOND_MS - 1) / SECOND_MS;
	struct renewed_run run = { job->started, MAX(MIN(seconds, now - job->started), 0),
				   job->resources.walltime, job_cores(job) };

	list_each (slot, &job->slots) {
		size_t count = run.lodgings.n;

		if (count && text_is(run.lodgings.at[count - 1].node, slot->node))
			run.lodgings.at[count - 1].amount.cores += (int64_t)slot->cores.n;
		else
			list_add(arena, &run.lodgings,
				 (struct lodging){ slot->node, { (int64_t)slot->cores.n } });
	}
	list_add(arena, &job->renewed_runs, run);
}

static bool conclude(struct txn *txn, struct job *job, struct error *err)
{
	struct outcome outcome = parts_outcome(txn->arena, job);

	job->bill.is_waived =
		outcome.kind == OUTCOME_NODE_FAILED || outcome.kind == OUTCOME_SENT_BACK ||
		outcome.ending.cause == END_LOST || outcome.ending.cause == END_NODE_RESTARTED;
	if (outcome.kind == OUTCOME_ENDED)
		return finish(txn, job, outcome.ending, outcome.ended_ms, err);
	job->reruns += outcome.kind == OUTCOME_RERUN && job->state != JOB_STOPPING;
	if (outcome.kind == OUTCOME_RERUN) {
		job->was_renewed = outcome.ending.cause == END_WALLTIME;
		job->renewals -= job->was_renewed;
		if (job->was_renewed && job->state != JOB_STOPPING)
			remember_run(txn->arena, job, txn->now);
		job->in_error = outcome.ending.cause == END_EXITED &&
				outcome.ending.exit_code == EXIT_ERROR;
		job->holds |= job->in_error ? HOLD_USER : 0;
		/* Or a script that always exits so would have sched spin. */
		if (outcome.ending.cause == END_EXITED && !job->in_error && job->reruns > 1)
			job->not_before = txn->now + MIN(job->reruns - 1, MINUTE_S);
	}
	job->shunned = outcome.kind == OUTCOME_RERUN ? "" : outcome.node;
	if (outcome.kind != OUTCOME_NODE_FAILED)
		job->setbacks = outcome.kind == OUTCOME_SENT_BACK ? job->setbacks + 1 : 0;
	/* At once the first time; then after 2, 4, 8 ... seconds. */
	if (outcome.kind == OUTCOME_SENT_BACK && job->setbacks > 1 && job->setbacks < SETBACK_LIMIT)
		job->not_before = txn->now + (INT64_C(1) << (job->setbacks - 1));
	if (!requeue(txn, job, outcome.ending.text, err))
		return false;
	if (job->state != JOB_PENDING || job->setbacks < SETBACK_LIMIT)
		return true;
	job->holds |= HOLD_SYSTEM;
	job->setbacks = 0;
	return job_change(
		txn, job, EVENT_HELD,
		arena_printf(txn->arena, "because it was sent back %d times", SETBACK_LIMIT), err);
}

/* For a job whose script has surely not been sent, so that no word from that node is needed. */
static bool give_up_part(struct txn *txn, struct collection *collection, struct job *job,
			 struct part *part, const char *why, struct error *err)
{
	const struct run_status refusal = { .progress = PROGRESS_REFUSED,
					    .ending = { .cause = END_LOST, .text = why } };

	collection->news.jobs_changed |= part_update(job, part, &refusal, txn->now_ms);
	return parts_remaining(job) ? job_store(txn, job, err) : conclude(txn, job, err);
}

static bool apply_run(struct txn *txn, struct collection *collection, struct job *job,
		      struct part *part, const struct run_status *run, struct error *err)
{
	bool was_away = job->wait.cause == WAIT_NODE_AWAY && text_is(job->wait.subject, part->node);
	bool news = part_update(job, part, run, txn->now_ms);

	if (was_away)
		job->wait = (struct wait){ .subject = "" };
	if (part->stage == STAGE_ENDED && text_given(run->remark))
		list_add(txn->arena, &collection->troubles,
			 arena_printf(txn->arena, "job %s on %s: %s",
				      job_label(txn->arena, job, ""), part->node, run->remark));
	collection->news.jobs_changed |= part->stage == STAGE_ENDED;
	if (part != job->parts.at && part->stage == STAGE_CLAIMED &&
	    txn->now - job->started > collection->cycle->config.hook_timeout + SISTER_PATIENCE_S)
		return give_up_part(txn, collection, job, part, "it did not get ready in time",
				    err);
	if (!parts_remaining(job))
		return conclude(txn, job, err);
	return !(news || was_away) || job_store(txn, job, err);
}

static void note_node_news(struct txn *txn, struct collection *collection, const struct link *link,
			   const struct node_record *record)
{
	const struct node *node = config_node(&collection->cycle->config, link->name);
	const char *unfit = link->report.premises.unfit;
	int64_t memory = link->report.detected.memory;
	struct arena *arena = txn->arena;

	if (record->down_since)
		list_add(arena, &collection->troubles,
			 arena_printf(arena, "node %s answers again", link->name));
	if (!*unfit != !*record->premises.unfit)
		list_add(arena, &collection->troubles,
			 *unfit ? arena_printf(arena, "node %s takes no jobs: %s", link->name,
					       unfit) :
				  arena_printf(arena, "node %s is fit again", link->name));
	if (node && memory != record->detected.memory && memory < node->configured.memory)
		journal_note(txn,
			     "node %s has %s of memory, less than the %s configured; it stays in "
			     "service",
			     link->name, format_size(arena, memory),
			     format_size(arena, node->configured.memory));
}

static bool apply_report(struct txn *txn, struct collection *collection, struct link *link,
			 struct node_record *record, struct error *err)
{
	static const struct run_status forgotten = {
		.progress = PROGRESS_ENDED,
		.ending = { .cause = END_LOST,
			    .text = "its node's state folder was removed or replaced" }
	};
	const struct report *report = &link->report;
	bool first = link->state == LINK_DIALLING, busy = report->runs.n > 0;

	/* A job that the node may have had, and has no longer, is not sent again: it might run
	 * twice. */
	bool amnesia =
		first && *record->memory_id && !text_is(record->memory_id, report->memory_id);

	list_each (each, jobs_at_node(&collection->placed, link->name)) {
		struct job *job = *each;
		struct part *part = part_on(job, link->name);

		if (!part || part->stage == STAGE_ENDED)
			continue;
		const struct run_status *run = report_find(report, job->id, job->attempt);
		struct run_status lost = forgotten;
		lost.used = part->used;
		lost.session = job->session;
		busy = true;
		if (run && run->progress == PROGRESS_REFUSED &&
		    run->ending.cause != END_NOT_STARTED)
			list_add(txn->arena, &collection->refusals,
				 (struct refusal){ link, arena_printf(txn->arena,
								      "it cannot start jobs: %s",
								      run->ending.text) });
		if ((run || amnesia || part->stage != STAGE_SENT) &&
		    !apply_run(txn, collection, job, part, run ? run : &lost, err))
			return false;
	}

	/* Until it has answered orders of ours, older ones may yet arrive. */
	bool has_claims =
		busy || (record->has_claims && (!link->serial || link_awaits_answer(link)));
	bool changed = first || !text_is(record->premises.unfit, report->premises.unfit);
	collection->news.nodes_changed |= changed || link->passed_over;
	if (!changed && has_claims == record->has_claims)
		return true;
	note_node_news(txn, collection, link, record);
	/* This commit also makes a new link's stamp later than any that an old one sent. */
	record->detected = report->detected;
	record->memory_id = report->memory_id;
	record->premises = report->premises;
	record->has_claims = has_claims;
	record->down_since = 0;
	record->trouble = "";
	return codec_decode(txn->arena, &node_schema, buf_bytes(&link->settings), &record->settings,
			    err) &&
	       node_record_store(txn, record, err);
}

/* Silence is not death; but a job whose script has surely not been sent can go elsewhere. */
static bool miss_node(struct txn *txn, struct collection *collection, struct job *job,
		      const char *node, struct error *err)
{
	struct part *part = part_on(job, node);

	if (!part || part->stage == STAGE_ENDED)
		return true;
	if (parts_await_sisters(job))
		return give_up_part(txn, collection, job, part, "it went down before the job began",
				    err);
	if (job->wait.cause == WAIT_NODE_AWAY)
		return true;
	job->wait = (struct wait){ .cause = WAIT_NODE_AWAY, .subject = part->node };
	return job_store(txn, job, err);
}

static bool apply_failure(struct txn *txn, struct collection *collection, struct link *link,
			  struct node_record *record, struct error *err)
{
	collection->news.nodes_changed = true;
	list_each (job, jobs_at_node(&collection->placed, link->name))
		if (!miss_node(txn, collection, *job, link->name, err))
			return false;
	if (record->down_since && text_is(record->trouble, link->failure.text))
		return true;
	list_add(txn->arena, &collection->troubles,
		 arena_printf(txn->arena, "node %s is down: %s", link->name, link->failure.text));
	record->down_since = record->down_since ? record->down_since : txn->now;
	record->trouble = link->failure.text;
	return node_record_store(txn, record, err);
}

static bool collect(struct txn *txn, void *context, struct error *err)
{
	struct collection *collection = context;
	struct job_list placed = { 0 };

	*collection = (struct collection){ .cycle = collection->cycle };
	txn->policy = &collection->cycle->config.policy;
	if (!jobs_placed(txn, &placed, err))
		return false;
	collection->placed = jobs_by_node(txn->arena, &placed);
	if (!arena_check(txn->arena, err))
		return false;
	list_each (each, &collection->cycle->links) {
		struct link *link = *each;
		struct node_record record;

		if (!link->has_report && !link->has_failure)
			continue;
		if (!node_record_load(txn, link->name, &record, err) ||
		    !(link->has_report ? apply_report : apply_failure)(txn, collection, link,
								       &record, err))
			return false;
	}
	return true;
}

bool cycle_collect(struct cycle *cycle, struct collected *news, struct error *err)
{
	struct collection collection = { .cycle = cycle };

	if (!spool_write(cycle->spool, &cycle->scratch, collect, &collection, err))
		return false;
	list_each (line, &collection.troubles)
		cycle_complain(cycle, *line);
	list_each (each, &cycle->links) {
		struct link *link = *each;

		link->has_failure = false;
		if (!link->has_report)
			continue;
		link->has_report = link->is_urgent = link->passed_over = false;
		link->state = LINK_UP;
	}
	list_each (refusal, &collection.refusals)
		if (refusal->link->state == LINK_UP)
			link_fail(refusal->link, refusal->cause);
	*news = collection.news;
	return true;
}
