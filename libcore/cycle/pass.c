/* cycle_pass: read the world, settle it, plan outside any transaction, and commit what still holds.
 */
#include "libcore/base/clock.h"
#include "libcore/base/text.h"
#include "libcore/cycle/arrears.h"
#include "libcore/cycle/dial.h"
#include "libcore/cycle/sampler.h"
#include "libcore/model/explain.h"
#include "libcore/model/parts.h"
#include "libcore/policy/assign.h"
#include "spool/change.h"
#include "spool/depend.h"
#include "spool/favours.h"
#include "spool/journal.h"
#include "spool/site.h"
#include "spool/world.h"

/* So many old jobs are removed in one transaction, and then others get their turn. */
#define PRUNE_BATCH 1000

/*
 * A core that comes free changes the reason of every job in a long line. When more than so many
 * change, those that have no estimate are brought up to date only so often.
 */
#define REASONS_AT_ONCE 500
#define ALL_REASONS_EVERY_MS (5 * SECOND_MS)

struct pass {
	struct cycle *cycle;
	struct world world;
	struct node_record_list records;
	bool unsettled;
	struct arrears arrears;
	struct sampling sampling;
	int64_t now, oldest_end;
	struct survey survey;
	struct plan plan;
	struct assignment_list starts;
	struct aftermath *aftermath;
	bool store_reasons, skip_routine;
};

static bool load_world(struct txn *txn, void *context, struct error *err)
{
	struct pass *pass = context;
	struct world *world = &pass->world;

	pass->now = txn->now;
	if (!world_load(txn, world, err) || !node_records_load(txn, &pass->records, err) ||
	    !jobs_oldest_finished(txn, &(int64_t){ 0 }, &pass->oldest_end, err))
		return false;
	world->maintenance = pass->cycle->config.maintenance;
	pass->arrears = arrears_assess(txn->arena, &pass->cycle->config.policy, world, txn->now_ms);
	pass->unsettled = pass->arrears.is_due;
	list_each (reservation, &world->reservations)
		pass->unsettled |= reservation->end <= txn->now;
	for (size_t i = 0; i < world->jobs.n && !pass->unsettled; i++)
		if (!job_is_unsettled(txn, &world->jobs, &world->jobs.at[i], &pass->unsettled, err))
			return false;
	dial_drop_outdated(pass->cycle, &pass->records);
	world->nodes = site_nodes(txn->arena, &pass->cycle->config.nodes, &pass->records);
	list_each (node, &world->nodes) {
		struct link *link = link_find(&pass->cycle->links, node->name);

		if (!link || link->state != LINK_UP || node->presence != NODE_EXPECTED)
			continue;
		link->passed_over = link_is_slow(link);
		if (!link->passed_over)
			node->presence = NODE_READY;
	}
	return sampling_assess(txn, &pass->cycle->config, world, &pass->records, &pass->sampling,
			       err);
}

static bool settle(struct txn *txn, void *context, struct error *err)
{
	const struct pass *pass = context;
	struct reservation_list reservations;

	txn->policy = &pass->cycle->config.policy;
	if ((pass->arrears.is_due && !arrears_settle(txn, err)) ||
	    !jobs_settle(txn, &pass->world.jobs, err) ||
	    !reservations_load(txn, &reservations, err))
		return false;
	list_each (reservation, &reservations)
		if (reservation->end <= txn->now &&
		    !reservation_close(txn, reservation, "has ended", err))
			return false;
	return true;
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

static bool start_job(struct txn *txn, const struct assignment *start, struct error *err)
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
	job.bill.by_cpu = start->by_cpu;
	job.resources.walltime = start->walltime;
	parts_begin(txn->arena, &job);
	list_each (node, &nodes)
		if (!mark_claims(txn, *node, err))
			return false;
	return job_change(txn, &job, EVENT_STARTED, where, err) && job_end_rivals(txn, &job, err);
}

static bool same_wait(const struct wait *a, const struct wait *b)
{
	return a->cause == b->cause && a->measure == b->measure && a->available == b->available &&
	       a->ahead == b->ahead && a->estimate == b->estimate &&
	       text_is(text_or(a->subject, ""), text_or(b->subject, ""));
}

static bool same_promise(const struct promise *a, const struct promise *b)
{
	bool same = a->start == b->start && a->lodgings.n == b->lodgings.n;

	for (size_t i = 0; same && i < a->lodgings.n; i++)
		same = text_is(a->lodgings.at[i].node, b->lodgings.at[i].node) &&
		       a->lodgings.at[i].amount.cores == b->lodgings.at[i].amount.cores;
	return same;
}

enum reason_change { UNCHANGED, ROUTINE, URGENT };

static enum reason_change reason_change(const struct pass *pass, size_t i)
{
	const struct wait *old = &pass->world.jobs.at[i].wait, *new = &pass->aftermath[i].wait;

	if (!pass->store_reasons || !pass->aftermath[i].is_waiting || same_wait(old, new))
		return UNCHANGED;
	return old->cause == WAIT_UNSEEN || old->estimate || new->estimate ? URGENT : ROUTINE;
}

static void ration_reasons(struct pass *pass, struct outlook *outlook)
{
	int64_t *due = &pass->cycle->all_reasons_at, routine = 0;

	for (size_t i = 0; i < pass->world.jobs.n; i++)
		routine += reason_change(pass, i) == ROUTINE;
	if (routine <= REASONS_AT_ONCE)
		return;
	pass->skip_routine = clock_boot_ms() < *due;
	if (pass->skip_routine)
		outlook->again_at = MIN(outlook->again_at, *due);
	else
		*due = clock_boot_ms() + ALL_REASONS_EVERY_MS;
}

/* An array that has just started has lost its reason, whatever it was. */
static bool is_news(const struct pass *pass, size_t i, bool just_started)
{
	const struct aftermath *new = &pass->aftermath[i];
	const struct job *old = &pass->world.jobs.at[i];

	return new->is_waiting &&
	       (just_started ||
		reason_change(pass, i) > (pass->skip_routine ? ROUTINE : UNCHANGED) ||
		!same_promise(&old->promise, &new->promise) ||
		old->age.paused_at != new->age.paused_at || old->bypassed != new->bypassed);
}

/* The log gets a new cause, but not each change in its figures. */
static bool store_aftermath(struct txn *txn, const struct pass *pass, size_t i, struct job *job,
			    struct error *err)
{
	const struct aftermath *new = &pass->aftermath[i];

	job->age = new->age;
	job->promise = new->promise;
	job->bypassed = new->bypassed;
	if (pass->store_reasons)
		job->wait = new->wait;
	if (pass->store_reasons && pass->world.jobs.at[i].wait.cause != new->wait.cause)
		journal_note(txn, "job %s waits: %s", job_label(txn->arena, job, ""),
			     explain_wait(txn->arena, job, "", txn->now));
	return job_store_outlook(txn, job, err);
}

static bool commit(struct txn *txn, void *context, struct error *err)
{
	struct pass *pass = context;
	const struct job_list *jobs = &pass->world.jobs;
	bool *starting = arena_alloc(txn->arena, jobs->n, sizeof *starting);
	struct job stored;

	if (!starting)
		return out_of_memory(err);

	/* All checks come first, as starting a task changes its array. */
	list_each (start, &pass->starts)
		if (!is_current(txn, start->job, &stored, &starting[start->job - jobs->at], err))
			return false;
	list_each (start, &pass->starts)
		if (starting[start->job - jobs->at] && !start_job(txn, start, err))
			return false;
	for (size_t i = 0; i < jobs->n; i++) {
		bool untouched;

		if (!is_news(pass, i, starting[i]))
			continue;
		if (!is_current(txn, &jobs->at[i], &stored, &untouched, err))
			return false;
		if ((untouched || starting[i]) && !store_aftermath(txn, pass, i, &stored, err))
			return false;
	}
	return true;
}

static bool has_news(const struct pass *pass)
{
	for (size_t i = 0; i < pass->world.jobs.n; i++)
		if (is_news(pass, i, false))
			return true;
	return pass->starts.n > 0;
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
	int64_t next = pass->survey.next_event;

	if (history_is_overdue(pass) || made->wants_repeating)
		outlook->settled_at = clock_boot_ms();
	outlook->changed_jobs |= made->starts.n > 0;
	outlook->has_work = made->starts.n || made->wants_nodes || next;
	list_each (reservation, &pass->world.reservations)
		next = next ? MIN(next, reservation->end) : reservation->end;
	if (made->starts.n || pass->survey.snapshot.running.n)
		next = MIN(next ? next : NEVER, sampling_next(pass->now));
	if (next)
		outlook->again_at = MIN(outlook->again_at,
					clock_boot_ms() + next * SECOND_MS - clock_date_ms() + 1);
	if (pass->arrears.again_ms)
		outlook->again_at =
			MIN(outlook->again_at, clock_boot_ms() + pass->arrears.again_ms);
	/* What the jobs that it has just started will spend is not yet assessed. */
	if (made->starts.n && pass->world.balances.n)
		outlook->again_at = MIN(outlook->again_at, clock_boot_ms() + HEARTBEAT_MS);
	list_each (job, &pass->world.jobs) {
		outlook->has_work |= job_is_placed(job);
		if (made->starts.n && awaits_a_start(job))
			outlook->settled_at = clock_boot_ms();
	}
}

static bool decide(struct arena *arena, struct pass *pass, struct error *err)
{
	const struct snapshot *snapshot = &pass->survey.snapshot;

	if (!survey_take(&pass->survey, arena, &pass->world, &pass->cycle->config.policy, pass->now,
			 err) ||
	    !plan(arena, snapshot, &(struct plan_request){ pass->now, .explain = true },
		  &pass->plan, err))
		return false;
	pass->starts = assign_starts(arena, &pass->world, &pass->survey, &pass->plan);
	pass->aftermath = assign_aftermath(arena, &pass->world, snapshot, &pass->plan, pass->now);
	return pass->aftermath ? arena_check(arena, err) : out_of_memory(err);
}

bool cycle_pass(struct cycle *cycle, struct outlook *outlook, struct error *err)
{
	struct arena *scratch = &cycle->scratch;
	struct pass pass = { .cycle = cycle };

	*outlook = (struct outlook){ .again_at = NEVER };
	for (;;) {
		if (!spool_read(cycle->spool, scratch, load_world, &pass, err))
			return false;
		if (!pass.unsettled)
			break;
		if (!spool_write(cycle->spool, scratch, settle, &pass, err))
			return false;
		outlook->changed_jobs = true;
		arena_free(scratch);
	}
	if (!decide(scratch, &pass, err))
		return false;
	dial_nodes(cycle, &pass.records, &pass.plan, outlook);
	pass.store_reasons = !outlook->settled_at;
	ration_reasons(&pass, outlook);
	if (has_news(&pass) && !spool_write(cycle->spool, scratch, commit, &pass, err))
		return false;
	/* No job waits for a statistic; the next pass tries again. */
	if (pass.sampling.is_due)
		BEST_EFFORT(
			spool_write(cycle->spool, scratch, sampling_store, &pass.sampling, err));

	if (history_is_overdue(&pass) &&
	    !spool_write(cycle->spool, scratch, prune_history, &pass, err))
		return false;
	look_ahead(&pass, outlook);
	return arena_check(cycle->arena, err);
}
