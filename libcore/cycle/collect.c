#include "libcore/base/clock.h"
#include "libcore/base/text.h"
#include "libcore/cycle/cycle.h"
#include "libcore/model/explain.h"
#include "spool/change.h"
#include "spool/site.h"

struct collection {
	struct cycle *cycle;
	struct collected news;
	struct text_list troubles, decisions; /* logged once they are committed */
	struct job_list placed;
};

static void note_change(struct txn *txn, struct collection *collection, const struct job *job,
			const char *text)
{
	list_add(txn->arena, &collection->decisions,
		 arena_printf(txn->arena, "job %s %s", job_label(txn->arena, job, ""), text));
	collection->news.jobs_changed = true;
}

static bool finish(struct txn *txn, struct collection *collection, struct job *job,
		   struct ending ending, int64_t ms_ago, struct error *err)
{
	int64_t ended_ms = MAX(txn->now_ms - ms_ago, MIN(job->modified * SECOND_MS, txn->now_ms));

	if (ending.cause == END_DELETED)
		ending.text = text_or(job->ending.text, "stopped by order of the head");
	if (!job_end(txn, job, ending, ended_ms, err))
		return false;
	note_change(txn, collection, job, explain_ending(txn->arena, job));
	return true;
}

/* A deleted job is never put back, whatever happened to it on the node. */
static bool requeue(struct txn *txn, struct collection *collection, struct job *job,
		    const char *why, struct error *err)
{
	if (job->state == JOB_STOPPING)
		return finish(txn, collection, job, job->ending, 0, err);
	note_change(txn, collection, job, arena_printf(txn->arena, "requeued: %s", why));
	return job_change(txn, job, EVENT_REQUEUED, why, err);
}

static bool apply_run(struct txn *txn, struct collection *collection, struct job *job,
		      const struct run_status *run, struct error *err)
{
	bool same = job->claimed && job->session == run->session &&
		    job->used.wall_ms == run->used.wall_ms;

	job->claimed = true;
	job->session = run->session;
	job->used = run->used;
	if (run->progress == PROGRESS_RUNNING)
		return same || job_store(txn, job, err);
	if (run->progress == PROGRESS_REFUSED)
		return requeue(txn, collection, job,
			       arena_printf(txn->arena, "%s could not take it: %s",
					    job->slots.at->node, run->ending.text),
			       err);
	bool recalled = job->state == JOB_RECALLED && run->ending.cause == END_DELETED;
	if (recalled || (run->ending.cause == END_NODE_RESTARTED && job->rerunnable)) {
		job->reruns++;
		return requeue(txn, collection, job,
			       recalled ? "a rerun was asked" : run->ending.text, err);
	}
	return finish(txn, collection, job, run->ending, run->ended_ms_ago, err);
}

static bool apply_report(struct txn *txn, struct collection *collection, const struct link *link,
			 struct node_record *record, struct error *err)
{
	static const struct ending forgotten = {
		.cause = END_LOST, .text = "its node's state folder was removed or replaced"
	};
	const struct report *report = &link->report;
	bool first = link->state == LINK_DIALLING, busy = report->runs.n > 0;

	/* A job that the node may have had, and has no longer, is not sent again: it might run
	 * twice. */
	bool amnesia =
		first && *record->memory_id && !text_is(record->memory_id, report->memory_id);

	list_each (job, &collection->placed) {
		if (!job_is_placed(job) || !text_is(job->slots.at->node, link->name))
			continue;
		const struct run_status *run = report_find(report, job->id, job->attempt);
		busy = true;
		if (run ? !apply_run(txn, collection, job, run, err) :
			  (amnesia || job->claimed) &&
				    !finish(txn, collection, job, forgotten, 0, err))
			return false;
	}

	/* Until it has answered orders of ours, older ones may yet arrive. */
	bool has_claims =
		busy || (record->has_claims && (!link->serial || link_awaits_answer(link)));
	if (!first && has_claims == record->has_claims)
		return true;
	if (record->down_since)
		list_add(txn->arena, &collection->troubles,
			 arena_printf(txn->arena, "node %s answers again", link->name));
	/* This commit also makes a new link's stamp later than any that an old one sent. */
	record->detected = report->detected;
	record->memory_id = report->memory_id;
	record->has_claims = has_claims;
	record->down_since = 0;
	record->trouble = "";
	collection->news.nodes_changed |= first;
	return codec_decode(txn->arena, &node_schema, buf_bytes(&link->settings), &record->settings,
			    err) &&
	       node_record_store(txn, record, err);
}

static bool apply_failure(struct txn *txn, struct collection *collection, const struct link *link,
			  struct node_record *record, struct error *err)
{
	collection->news.nodes_changed = true;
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

	*collection = (struct collection){ .cycle = collection->cycle };
	txn->policy = &collection->cycle->config.policy;
	if (!jobs_placed(txn, &collection->placed, err))
		return false;
	list_each (each, &collection->cycle->links) {
		const struct link *link = *each;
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

/* A node that cannot take jobs is treated as down for a while, so that they go elsewhere. */
static void drop_if_refusing(struct link *link, const struct job_list *placed)
{
	list_each (job, placed) {
		const struct run_status *run = report_find(&link->report, job->id, job->attempt);

		if (run && run->progress == PROGRESS_REFUSED) {
			link_fail(link, arena_printf(&link->memory, "it cannot start jobs: %s",
						     run->ending.text));
			return;
		}
	}
}

bool cycle_collect(struct cycle *cycle, struct collected *news, struct error *err)
{
	struct collection collection = { .cycle = cycle };

	if (!spool_write(cycle->spool, &cycle->scratch, collect, &collection, err))
		return false;
	list_each (line, &collection.troubles)
		cycle->log(LOG_TROUBLE, *line);
	list_each (line, &collection.decisions)
		cycle->log(LOG_DECISION, *line);
	list_each (each, &cycle->links) {
		struct link *link = *each;

		link->has_failure = false;
		if (!link->has_report)
			continue;
		link->has_report = false;
		link->state = LINK_UP;
		drop_if_refusing(link, &collection.placed);
	}
	*news = collection.news;
	return true;
}
