#include "libcore/cycle/arrears.h"

#include "libcore/base/clock.h"
#include "libcore/base/text.h"
#include "spool/change.h"
#include "spool/journal.h"
#include "spool/ledger.h"
#include "spool/outbox.h"

/* Between the looks at a project that is about to cross a line, until a node's report says that it
 * has. */
#define LEAST_DELAY_MS (2 * SECOND_MS)

struct audit {
	struct books books;
	struct funds_list funds; /* of each configured project */
	struct namemap out;	 /* those that are */
};

static struct audit audit_of(struct arena *arena, struct books books)
{
	struct audit audit = { books };

	audit.books.reported_only = true;
	list_each (project, &books.policy->projects)
		list_add(arena, &audit.funds, funds_of(&audit.books, project->name, ""));
	list_each (funds, &audit.funds)
		if (funds->is_out)
			namemap_put(arena, &audit.out, funds->project, funds);
	return audit;
}

static bool warning_is_stale(const struct audit *audit, const struct funds *funds)
{
	const struct balance *balance = balance_find(&audit->books.balances, funds->project, "");

	return funds->is_low != (balance && balance->is_warned);
}

enum due { DUE_NOTHING, DUE_DELETION, DUE_DEMOTION, DUE_PARDON };

static enum due due_to(const struct audit *audit, const struct job *job)
{
	const char *demotion = audit->books.policy->charging.demotion;
	bool is_out = audit->out.count && !rates_are_free(job->bill.rates) &&
		      namemap_get(&audit->out, job->project);

	if (job->state == JOB_STOPPING || (!is_out && !*job->bill.demotion))
		return DUE_NOTHING;
	if (is_out && !demotion)
		return DUE_DELETION;
	if (job_is_placed(job) || (is_out && text_is(job->bill.demotion, demotion)))
		return DUE_NOTHING;
	return is_out ? DUE_DEMOTION : DUE_PARDON;
}

static int64_t until_next_line(const struct books *books, const struct funds *reported)
{
	struct funds now = funds_of(books, reported->project, "");
	int64_t line =
		reported->is_low ? 0 : now.limit / 100 * books->policy->charging.warn_percent;
	double hours = (double)(funds_left(&now) - line) / (double)now.hourly;

	return MAX((int64_t)(MIN(MAX(hours, 0), 1) * HOUR_MS), LEAST_DELAY_MS);
}

struct arrears arrears_assess(struct arena *arena, const struct policy *policy,
			      const struct world *world, int64_t now_ms)
{
	struct books books = { policy, world->balances, .now_ms = now_ms };
	struct arrears arrears = { ledger_lags(&books) };

	if (!world->balances.n && !policy->charging.is_on)
		return arrears;
	list_each (job, &world->jobs)
		if (job_is_placed(job))
			list_add(arena, &books.jobs, *job);
	struct audit audit = audit_of(arena, books);
	list_each (job, &world->jobs)
		arrears.is_due |= due_to(&audit, job) != DUE_NOTHING;
	list_each (funds, &audit.funds) {
		arrears.is_due |= warning_is_stale(&audit, funds);
		if (!funds->is_limited || funds->is_out || !funds->hourly)
			continue;
		int64_t delay = until_next_line(&books, funds);
		arrears.again_ms = arrears.again_ms ? MIN(arrears.again_ms, delay) : delay;
	}
	return arrears;
}

/* Each owner who takes mail about some job of the project gets one letter. */
static bool warn(struct txn *txn, const struct funds *funds, const struct job_list *live,
		 struct error *err)
{
	const char *warning =
		arena_printf(txn->arena, "%s; %s%s", funds_sentence(txn->arena, funds),
			     funds->is_out ? "" : "when they run out, ",
			     charging_outcome(txn->arena, &txn->policy->charging));
	struct text_list told = { 0 };

	journal_note(txn, "%s", warning);
	list_each (job, live) {
		if (!job->mail || !text_is(job->project, funds->project) ||
		    text_listed(&told, job->owner))
			continue;
		list_add(txn->arena, &told, job->owner);
		if (!outbox_warn(txn, job, warning, err))
			return false;
	}
	return true;
}

static bool act_on(struct txn *txn, const struct audit *audit, struct job_id id, struct error *err)
{
	struct job job;
	bool found;

	/* Loaded afresh, as a change to an array changes its tasks, and the other way round. */
	if (!job_find(txn, id, &job, &found, err))
		return false;
	enum due due = found && job.state != JOB_FINISHED ? due_to(audit, &job) : DUE_NOTHING;
	if (due == DUE_NOTHING)
		return true;
	if (due == DUE_PARDON) {
		job.bill.demotion = "";
		return job_change(txn, &job, EVENT_ALTERED,
				  arena_printf(txn->arena,
					       "no longer demoted, as project %s has points again",
					       job.project),
				  err);
	}
	const char *cause = funds_sentence(txn->arena, namemap_get(&audit->out, job.project));
	if (due == DUE_DELETION)
		return job_stop(txn, &job, arena_printf(txn->arena, "deleted because %s", cause),
				err);
	job.bill.demotion = txn->policy->charging.demotion;
	return job_change(
		txn, &job, EVENT_ALTERED,
		arena_printf(txn->arena, "demoted to qos %s because %s", job.bill.demotion, cause),
		err);
}

bool arrears_settle(struct txn *txn, struct error *err)
{
	struct job_list live = { 0 };
	struct books books;

	if (!ledger_allocate(txn, err) || !books_load(txn, NULL, &books, err) ||
	    !jobs_live(txn, EVERY_JOB, &live, err))
		return false;
	struct audit audit = audit_of(txn->arena, books);
	list_each (funds, &audit.funds)
		if (warning_is_stale(&audit, funds) &&
		    (!balance_mark_warned(txn, funds->project, funds->is_low, err) ||
		     (funds->is_low && !warn(txn, funds, &live, err))))
			return false;
	list_each (job, &live)
		if (due_to(&audit, job) != DUE_NOTHING && !act_on(txn, &audit, job->id, err))
			return false;
	return true;
}
