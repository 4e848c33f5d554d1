#include "libcore/base/clock.h"
#include "libcore/base/text.h"
#include "libcore/cycle/dial.h"
#include "libcore/model/explain.h"
#include "libcore/model/parts.h"
#include "libcore/policy/plan.h"
#include "spool/change.h"
#include "spool/journal.h"
#include "spool/site.h"

/* So many old jobs are removed in one transaction, and then others get their turn. */
#define PRUNE_BATCH 1000

struct pass {
	struct cycle *cycle;
	struct snapshot snapshot;
	struct node_record_list records;
	bool unsettled;
	int64_t now, oldest_end;
	struct plan plan;
	bool store_reasons;
};

static bool take_snapshot(struct txn *txn, void *context, struct error *err)
{
	struct pass *pass = context;
	struct snapshot *snapshot = &pass->snapshot;

	*snapshot = (struct snapshot){ 0 };
	pass->now = txn->now;
	pass->unsettled = false;
	if (!jobs_live(txn, EVERY_JOB, &snapshot->jobs, err) ||
	    !usage_load(txn, &snapshot->usage, err) ||
	    !node_records_load(txn, &pass->records, err) ||
	    !jobs_oldest_finished(txn, &(int64_t){ 0 }, &pass->oldest_end, err))
		return false;
	for (size_t i = 0; i < snapshot->jobs.n && !pass->unsettled; i++)
		if (!job_is_unsettled(txn, &snapshot->jobs, &snapshot->jobs.at[i], &pass->unsettled,
				      err))
			return false;
	dial_drop_outdated(pass->cycle, &pass->records);
	snapshot->nodes = site_nodes(txn->arena, &pass->cycle->config.nodes, &pass->records);
	list_each (node, &snapshot->nodes) {
		struct link *link = link_find(&pass->cycle->links, node->name);

		if (!link || link->state != LINK_UP || node->presence != NODE_EXPECTED)
			continue;
		link->passed_over = link_is_slow(link);
		if (!link->passed_over)
			node->presence = NODE_READY;
	}
	return true;
}

static bool settle_dependencies(struct txn *txn, void *pass, struct error *err)
{
	return jobs_settle(txn, &((const struct pass *)pass)->snapshot.jobs, err);
}

static bool history_is_overdue(const struct pass *pass)
{
	int64_t keep = pass->cycle->config.keep_history;

	return keep && pass->oldest_end < pass->now - keep;
}

/* Only after dependencies are settled, so that no job is left wondering how its parent ended. */
static bool prune_history(struct txn *txn, void *context, struct error *err)
{
	struct pass *pass = context;
	int64_t number;

	for (int pruned = 0; jobs_oldest_finished(txn, &number, &pass->oldest_end, err); pruned++) {
		if (pruned == PRUNE_BATCH || !history_is_overdue(pass))
			return true;
		if (!job_purge(txn, number, pass->oldest_end, err))
			break;
	}
	return false;
}

static bool check_online(struct txn *txn, const struct text_list *nodes, bool *online,
			 struct error *err)
{
	struct node_record record = { 0 };

	for (size_t i = 0; i < nodes->n && !record.offline; i++)
		if (!node_record_load(txn, nodes->at[i], &record, err))
			return false;
	*online = !record.offline;
	return true;
}

static bool mark_claims(struct txn *txn, const char *node, struct error *err)
{
	struct node_record record;

	if (!node_record_load(txn, node, &record, err))
		return false;
	if (record.has_claims)
		return true;
	record.has_claims = true;
	return node_record_store(txn, &record, err);
}

/* The plan was made outside this transaction: a job that has been touched since is left alone. */
static bool is_current(struct txn *txn, const struct job *planned, struct job *stored,
		       bool *current, struct error *err)
{
	if (!job_find(txn, planned->id, stored, current, err))
		return false;
	*current = *current && stored->revision == planned->revision;
	return true;
}

static bool start_job(struct txn *txn, const struct start *start, struct error *err)
{
	struct text_list nodes = slots_nodes(txn->arena, &start->slots);
	const char *where = arena_printf(txn->arena, "on %s", text_join(txn->arena, &nodes, ", "));
	struct job job;
	bool found, online;

	if (!job_find(txn, (struct job_id){ start->job->id.number, start->index }, &job, &found,
		      err) ||
	    !check_online(txn, &nodes, &online, err))
		return false;
	if (!found || job.state != JOB_PENDING || !online)
		return true;
	job.slots = start->slots;
	job.cores_held = start->cores_held;
	parts_begin(txn->arena, &job);
	list_each (node, &nodes)
		if (!mark_claims(txn, *node, err))
			return false;
	return job_change(txn, &job, EVENT_STARTED, where, err);
}

/* An array that has just started has lost its reason, whatever it was. */
static bool reason_is_news(const struct pass *pass, size_t i, bool just_started)
{
	const struct wait *old = &pass->snapshot.jobs.at[i].wait, *new = &pass->plan.waits[i];

	return pass->store_reasons && new->cause != WAIT_UNSEEN &&
	       (just_started || old->cause != new->cause || old->available != new->available ||
		old->ahead != new->ahead || old->estimate != new->estimate ||
		!text_is(old->subject, text_or(new->subject, "")));
}

/* The log gets a new cause, but not each change in its figures. */
static bool store_reason(struct txn *txn, struct job *job, const struct wait *old,
			 const struct wait *new, struct error *err)
{
	job->wait = *new;
	if (old->cause != new->cause)
		journal_note(txn, "job %s waits: %s", job_label(txn->arena, job, ""),
			     explain_wait(txn->arena, job, "", txn->now));
	return job_store(txn, job, err);
}

static bool commit(struct txn *txn, void *context, struct error *err)
{
	struct pass *pass = context;
	const struct job_list *jobs = &pass->snapshot.jobs;
	bool *starting = arena_alloc(txn->arena, jobs->n, sizeof *starting);
	struct job stored;

	if (!starting)
		return out_of_memory(err);

	/* All checks come first, as starting a task changes its array. */
	list_each (start, &pass->plan.starts)
		if (!is_current(txn, start->job, &stored, &starting[start->job - jobs->at], err))
			return false;
	list_each (start, &pass->plan.starts)
		if (starting[start->job - jobs->at] && !start_job(txn, start, err))
			return false;
	for (size_t i = 0; i < jobs->n; i++) {
		bool untouched;

		if (!reason_is_news(pass, i, starting[i]))
			continue;
		if (!is_current(txn, &jobs->at[i], &stored, &untouched, err))
			return false;
		if ((untouched || starting[i]) &&
		    !store_reason(txn, &stored, &jobs->at[i].wait, &pass->plan.waits[i], err))
			return false;
	}
	return true;
}

static bool has_news(const struct pass *pass)
{
	for (size_t i = 0; i < pass->snapshot.jobs.n; i++)
		if (reason_is_news(pass, i, false))
			return true;
	return pass->plan.starts.n > 0;
}

static bool awaits_a_start(const struct job *job)
{
	list_each (dependency, &job->dependencies)
		if (!dependency->met && dependency->kind == AFTER_START)
			return true;
	return false;
}

static void look_ahead(const struct pass *pass, struct outlook *outlook)
{
	const struct plan *made = &pass->plan;

	if (history_is_overdue(pass))
		outlook->settled_at = clock_boot_ms();
	outlook->changed_jobs |= made->starts.n > 0;
	outlook->has_work = made->starts.n || made->wants_nodes || made->next_start_time;
	if (made->next_start_time)
		outlook->again_at =
			MIN(outlook->again_at, clock_boot_ms() + made->next_start_time * SECOND_MS -
						       clock_date_ms() + 1);
	list_each (job, &pass->snapshot.jobs) {
		outlook->has_work |= job_is_placed(job);
		if (made->starts.n && awaits_a_start(job))
			outlook->settled_at = clock_boot_ms();
	}
}

bool cycle_pass(struct cycle *cycle, struct outlook *outlook, struct error *err)
{
	struct arena *scratch = &cycle->scratch;
	struct pass pass = { .cycle = cycle };

	*outlook = (struct outlook){ .again_at = NEVER };
	for (;;) {
		if (!spool_read(cycle->spool, scratch, take_snapshot, &pass, err))
			return false;
		if (!pass.unsettled)
			break;
		if (!spool_write(cycle->spool, scratch, settle_dependencies, &pass, err))
			return false;
		outlook->changed_jobs = true;
		arena_free(scratch);
	}
	if (!plan(scratch, &pass.snapshot, &cycle->config.policy, pass.now, &pass.plan, err))
		return false;
	dial_nodes(cycle, &pass.records, &pass.plan, outlook);
	pass.store_reasons = !outlook->settled_at;
	if (has_news(&pass) && !spool_write(cycle->spool, scratch, commit, &pass, err))
		return false;

	if (history_is_overdue(&pass) &&
	    !spool_write(cycle->spool, scratch, prune_history, &pass, err))
		return false;
	look_ahead(&pass, outlook);
	return arena_check(cycle->arena, err);
}
